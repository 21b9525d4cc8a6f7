// What JSX runs among. It comes to a list of `{type, props, children}`, and touches no document.

/**
 * @param {string} source The body of a function that returns the JSX.
 * @returns {Promise<string>} Its elements, as JSON.
 */
globalThis.run = async (source) => {
  /** @type {(children: unknown[]) => unknown[]} */
  const flatten = (children) =>
    children
      .flat(Infinity)
      .filter((child) => child !== null && child !== undefined && child !== "" && typeof child !== "boolean")
      .map((child) => (typeof child === "object" ? child : String(child)));

  const names = "Frame View Rectangle Rect Ellipse Text Line Star Polygon Vector Group Section Component".split(" ");
  const scope = {
    ...Object.fromEntries(names.map((name) => [name, name])),
    /** @type {(props: {children: unknown}) => unknown} */
    Fragment: ({ children }) => children,
    /** @type {(type: string | Function, props: {children?: unknown} | null, ...children: unknown[]) => unknown} */
    __element(type, props, ...given) {
      const { children: inProps, ...rest } = props ?? {};
      const children = flatten(given.length > 0 ? given : [inProps]);
      return typeof type === "function" ? type({ ...rest, children }) : { type, props: rest, children };
    },
  };
  const elements = flatten([new Function(...Object.keys(scope), source)(...Object.values(scope))]);
  // JSON would turn these into null, which means "not set".
  return JSON.stringify(elements, (_, value) => (typeof value === "number" && !isFinite(value) ? String(value) : value));
};

// The `figma` object of scripts. Each node is a proxy, and each use of one is a question to the server.

/**
 * @param {string} source The body of an async function.
 * @param {(line: string) => string} exchange Sends a line to the server, and returns its reply.
 * @returns {Promise<string>} What the function returns, as JSON.
 */
globalThis.run = async (source, exchange) => {
  /** @type {Map<string, object>} */
  const proxies = new Map();
  /** @type {WeakMap<object, string>} */
  const targets = new WeakMap();

  let missing = "";

  /**
   * A value with ids for its nodes, and text for the numbers that JSON would turn into null.
   * @type {(value: any) => unknown}
   */
  const plain = (value) => {
    if (typeof value === "number" && !isFinite(value)) return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (targets.has(value)) return targets.get(value);
    if (Array.isArray(value)) return value.map(plain);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]));
  };

  /** @type {(target: string, member: string, values?: unknown[]) => any} */
  const ask = (target, member, values) => {
    const line = JSON.stringify({ ask: [target, member, plain(values ?? null)] });
    const reply = JSON.parse(exchange(line), (_, value) => (value?.$node ? proxy(value.$node) : value));
    if ("Err" in reply) throw new Error(reply.Err);
    return reply.Ok;
  };

  /** @typedef {(node: any) => unknown} Test */
  /** @type {Record<string, (node: any, ...values: any[]) => unknown>} */
  const local = {
    findAll: (node, /** @type {Test} */ test = () => true) => node.descendants.filter(test),
    findOne: (node, /** @type {Test} */ test) => node.descendants.find(test) ?? null,
    findChildren: (node, /** @type {Test} */ test = () => true) => node.children.filter(test),
    findChild: (node, /** @type {Test} */ test) => node.children.find(test) ?? null,
    findAllWithCriteria: (node, { types }) => node.findAll((/** @type {any} */ inner) => types.includes(inner.type)),
    insertCharacters(node, at, text) {
      node.characters = node.characters.slice(0, at) + text + node.characters.slice(at);
    },
    deleteCharacters(node, start, end) {
      node.characters = node.characters.slice(0, start) + node.characters.slice(end);
    },
  };

  /** @type {(target: string) => object} */
  const proxy = (target) => {
    const known = proxies.get(target);
    if (known) return known;
    /** @type {(_: object, member: string | symbol) => unknown} */
    const get = (_, member) => {
      if (typeof member === "symbol" || member === "then") return undefined;
      if (member === "toString") return () => `[${target}]`;
      if (Object.hasOwn(local, member)) return local[member].bind(null, made);
      // Figma has many members in two forms.
      const name = member.replace(/Async$/, "");
      const found = ask(target, name);
      if (found?.$missing) missing = member;
      if (!found?.$method) return found?.$missing ? undefined : found;
      return name === member
        ? (/** @type {unknown[]} */ ...values) => ask(target, name, values)
        : async (/** @type {unknown[]} */ ...values) => ask(target, name, values);
    };
    /** @type {object} */
    const made = new Proxy(
      {},
      {
        get,
        has: (inner, member) => get(inner, member) !== undefined,
        set: (_, member, value) => ask(target, "=", [member, value]) === null,
      },
    );
    proxies.set(target, made);
    targets.set(made, target);
    return made;
  };

  const quiet = () => {};
  const AsyncFunction = /** @type {FunctionConstructor} */ (globalThis.run.constructor);
  const script = new AsyncFunction("figma", "console", source);
  try {
    const result = await script(proxy("figma"), { log: quiet, info: quiet, warn: quiet, error: quiet });
    return JSON.stringify(result) ?? "null";
  } catch (error) {
    // The engine does not say what was not a function.
    if (error instanceof TypeError && missing) error.message += ` (\`${missing}\` is not available here)`;
    throw error;
  }
};

// Shows files in headless Chromium. It is given a list of {path, tailwind, width} as a file of JSON. For each it saves
// a picture beside the file and, for a page, prints the boxes of its layers: as it is, and then at that width.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.cwd()}/`);
const [chromium, list] = process.argv.slice(2);
const browser = await require("playwright-core").chromium.launch({ executablePath: chromium });
const page = await browser.newPage({ viewport: { width: 2000, height: 1200 } });

const boxes = () =>
  page.$$eval("[data-id]", (all) => {
    const origin = all[0].getBoundingClientRect();
    const box = ({ x, y, width, height }) => [x - origin.x, y - origin.y, width, height];
    return Object.fromEntries(all.map((element) => [element.dataset.id, box(element.getBoundingClientRect())]));
  });

const results = [];
for (const { path, tailwind, width } of JSON.parse(readFileSync(list, "utf8"))) {
  await page.goto(pathToFileURL(path).href);
  if (path.endsWith(".svg")) {
    await page.screenshot({ path: `${path}.png`, clip: await page.locator("svg").boundingBox() });
    continue;
  }
  if (tailwind) {
    await page.addScriptTag({ path: require.resolve("@tailwindcss/browser") });
    await page.waitForFunction(() => getComputedStyle(document.body).margin === "0px");
  }
  await page.evaluate(() => document.fonts.ready);
  const root = page.locator("[data-id]").first();
  await root.screenshot({ path: `${path}.png` });
  const before = await boxes();
  await root.evaluate((element, pixels) => (element.style.width = `${pixels}px`), width);
  results.push([before, await boxes()]);
}
console.log(JSON.stringify(results));
await browser.close();

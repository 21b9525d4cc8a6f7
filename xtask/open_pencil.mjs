// Preloaded into OpenPencil's CLI, it reports the peak memory. Run with two paths, it times that
// package's own edit and save: the median of five, in one process.

import { closeSync, fsyncSync, openSync, readFileSync, writeSync } from "node:fs";

if (import.meta.main) {
  const { exportFigFile, parseFigFile } = await import("@open-pencil/core");
  const [source, target] = process.argv.slice(2);
  const graph = await parseFigFile(new Uint8Array(readFileSync(source)).buffer);
  const times = [];
  for (let run = 0; run < 5; run++) {
    const started = performance.now();
    graph.updateNode(graph.getPages()[0].id, { name: `Page ${run}` });
    const file = openSync(target, "w");
    writeSync(file, await exportFigFile(graph));
    fsyncSync(file);
    closeSync(file);
    times.push(performance.now() - started);
  }
  console.log(`\n${times.toSorted((a, b) => a - b)[2]}`);
  process.exit(0);
} else {
  process.on("exit", () => console.log(`\n${/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] / 1024}`));
}

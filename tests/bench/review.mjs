import { setTimeout as sleep } from "node:timers/promises";
import { median, timeKey } from "./measure.mjs";

/** Source files in which every line holds the word `before`. */
function sources(files, lines) {
  const line = (file) => (_, number) => `export const value${number} = compute("before", ${file}, ${number});\n`;
  const source = (_, file) => [
    `src/part${file % 40}/file${file}.ts`,
    Array.from({ length: lines }, line(file)).join(""),
  ];
  return Object.fromEntries(Array.from({ length: files }, source));
}

/** Each line counts twice: removed and added. */
const SHAPES = {
  "2,000 files": [2000, 5],
  "50,000 lines in 100 files": [100, 250],
  "50,000 lines in one file": [1, 25_000],
};

export async function review(world, { report, quick }) {
  const app = await world.launch();
  for (const [name, [files, lines]] of Object.entries(SHAPES)) {
    const workspace = await world.workspace(sources(files, lines), `repository-${files}`);
    const samples = [];
    for (let round = 0; round < (quick ? 2 : 5); round++) {
      // A change and a page that nobody has seen, so that no cache helps.
      const command = `find src -name '*.ts' -exec sed -i s/before/after${round}/ {} +`;
      const operation = await world.start(workspace, `Rewrite ${name}`, { command });
      await world.reaches(operation, "review");
      await app.send("POST", "/refresh");
      await app.find("[aria-label='Needs you'] [aria-current=true]");
      await sleep(2000);
      const firstFile = { selector: "[aria-label=Diff] .review-line", text: "compute" };
      samples.push((await timeKey(world, "Return", firstFile)).painted);
      await world.call("operation.halt", { operation, halt: "cancel" });
    }
    report(`${name}: key to the first file, median`, median(samples), "ms");
    report(`${name}: key to the first file, slowest`, Math.max(...samples), "ms", { atMost: 500 });
  }
}

// Every kind of edit, by keyboard, in the middle of a factory of the largest size.

import { setTimeout as sleep } from "node:timers/promises";
import { button, field } from "../desktop/harness/index.mjs";
import { median, percentile, timeKey } from "./measure.mjs";

/** One short of the limit, which the step that each round adds then reaches. */
const STEPS = 255;
const PROMPT = "Read the handoff, make the change that it asks for, and say what you checked. ".repeat(6);

/** Stages of ten steps, each with two branches, a loop and a path of failure. */
function largest() {
  const steps = Array.from({ length: STEPS }, (_, at) => {
    const [id, to] = [`s${at}`, (by) => (at + by < STEPS ? `s${at + by}` : null)];
    const agent = { id, role: "mason", prompt: PROMPT };
    const stage = {
      4: { id, kind: "command", run: "make test", on_success: to(1), on_loop: { to: to(-3), max: 2 } },
      5: { id, kind: "parallel", branches: [to(1), to(2)], on_success: to(3) },
      6: agent,
      7: agent,
      8: { id, kind: "gate", on_success: to(2), on_failure: to(1) },
      9: { id, kind: "human", on_success: to(1) },
    };
    return stage[at % 10] ?? { ...agent, on_success: to(1) };
  });
  return { name: "largest", roles: [{ name: "mason", tools: ["edit"] }], steps };
}

export async function editor(world, { report, quick }) {
  await world.workspace();
  await world.call("factory.save", { factory: largest() });
  const app = await world.launch();
  await app.find(field("Objective"));
  await app.press("Control+8");
  await app.click(button("largest", "nav[aria-label=Factories]"));
  await app.press("Enter");
  await app.see("Valid", "main header");
  await app.press("/");
  await app.write("s121\n");

  const samples = {};
  const time = async (name, keys, selector, text, present) => {
    await sleep(100 + Math.random() * 100);
    samples[name] = [...(samples[name] ?? []), (await timeKey(world, keys, { selector, text, present })).painted];
  };
  const selected = (id) => `[data-step=${id}][aria-selected=true]`;
  const edge = (says) => `.inspector [aria-label='${says}']`;
  for (let round = 0; round < (quick ? 5 : 20); round++) {
    await time("select the next step", "Down", selected("s122"));
    await time("add a step", "1", selected("agent"));
    await app.press("r", "n");
    await time("rename it", "Return", selected("n"));
    await app.press("Enter");
    await time("type in its prompt", "x", ".inspector textarea", "x");
    await app.press("Escape");
    await time("open the list of steps", "l", "dialog [role=option]");
    await app.write("s1");
    await time("connect it", "Return", edge("Loop to: s1"));
    await time("move it earlier", "shift+Up", edge("On success: s122"));
    await time("remove it", "Delete", selected("s122"));
    await time("undo", "ctrl+z", selected("n"));
    await time("redo", "ctrl+shift+z", selected("s122"));
    await app.press("ArrowUp");
  }
  for (const [name, times] of Object.entries(samples)) {
    report(`${name}, median`, median(times), "ms");
    report(`${name}, p95`, percentile(times, 0.95), "ms", { under: 250 });
  }
}

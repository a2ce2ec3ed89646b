// Project memory: how well it finds, and how its speed and size grow.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { output } from "../desktop/harness/processes.mjs";
import { ROOT } from "../desktop/harness/world.mjs";
import { inParallel, median, percentile, pss } from "./measure.mjs";

const MODELS = join(ROOT, "tests/models/cache");
const sqlite = (...args) => output("python3", [join(ROOT, "tests/bench/memory-sqlite.py"), ...args]);

async function reeve(world, args, cwd) {
  const reply = await world.reeve(args, cwd);
  if (reply.error) throw new Error(`reeve ${args.join(" ")}: ${reply.error.message}`);
  return reply;
}

/** One memory for each conversation and one file for each turn, named so that it tells nothing. */
export async function retrieval(world, { report, locomo, quick }) {
  if (!locomo) return console.log("  not measured: give the data with --locomo PATH");
  world.env.HF_HOME = MODELS;
  const fileOf = (turn) => `${createHash("sha256").update(turn).digest("hex").slice(0, 16)}.txt`;
  const questions = [];
  for (const [number, conversation] of JSON.parse(readFileSync(locomo, "utf8")).entries()) {
    const repository = await world.repository(undefined, `conversation-${number}`);
    const turns = Object.fromEntries(conversation.turns.map(({ id, text }) => [fileOf(id), text]));
    await reeve(world, ["memory", "add", world.write(`turns-${number}`, turns)], repository);
    const { passages, embedded } = await reeve(world, ["memory", "status"], repository);
    if (embedded !== passages) throw new Error("The embedding model is missing: run tests/models/install.");
    questions.push(...conversation.questions.map((question) => ({ ...question, repository })));
  }
  const ways = [["words and meaning", "--no-rerank", 0.66], ...(quick ? [] : [["reranked", "--rerank", 0.7]])];
  for (const [name, option, atLeast] of ways) {
    const shares = await inParallel(questions, async ({ question, evidence, repository }) => {
      const hits = await reeve(world, ["memory", "search", question, "--limit", "10", option], repository);
      return evidence.filter((turn) => hits.some(({ path }) => path.endsWith(fileOf(turn)))).length / evidence.length;
    });
    const recall = shares.reduce((sum, share) => sum + share) / shares.length;
    report(`recall@10 over ${shares.length} questions, ${name} (${recall.toFixed(4)})`, recall, "", { atLeast });
  }
}

/** Gives texts of made-up words, as common as Zipf's law has them. None is a stop word, so a query pays for each. */
function writer() {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const syllable = (digit) => "bdfgklmnprstvz"[digit % 14] + "aiou"[Math.floor(digit / 14) % 4];
  const words = Array.from({ length: 30_000 }, (_, rank) =>
    [rank, rank / 56, rank / 3136].map((digit) => syllable(Math.floor(digit))).join(""),
  );
  return (count) => Array.from({ length: count }, () => words[Math.floor(words.length ** random()) - 1]).join(" ");
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Through the socket, the query's embedding included. */
async function searches(world, workspace, text, count) {
  const samples = [];
  for (let round = 0; round <= count; round++) {
    const params = { workspace: workspace.id, query: text(6), rerank: false };
    const search = async () => {
      const { hits, semantic, notes } = await world.call("memory.search", params);
      if (hits.length < 10 || !semantic || notes.length > 0) throw new Error(`An incomplete search. ${notes}`);
    };
    samples.push(await timed(search));
  }
  return samples;
}

export async function passages(world, { report, quick }) {
  const [text, sizes, all] = [writer(), [], []];
  for (const count of [10_000, 100_000]) {
    const notes = Array.from({ length: count }, (_, it) => [`${it % 100}/note-${it}.md`, `${text(120)}.\n`]);
    const folder = world.write(`notes-${count}`, Object.fromEntries(notes));
    const [indexed, bare, rounds] = [[], [], count === 10_000 && !quick ? 5 : 1];
    let workspace;
    for (let round = 0; round < rounds; round++) {
      workspace = await world.workspace(undefined, `app-${count}-${round}`);
      all.push(workspace);
      await output("sync");
      bare.push(Number(await sqlite("bare", join(world.scratch, `bare-${count}-${round}.db`), folder)));
      indexed.push(await timed(() => reeve(world, ["memory", "add", folder], workspace.path)));
    }
    const size = { count, workspace, indexed: median(indexed) };
    report(`${count} notes: reeve memory add, lexical`, size.indexed, "ms");
    report(`${count} notes: a bare FTS5 insert`, median(bare), "ms");
    report(`${count} notes: the ratio`, size.indexed / median(bare), "×", count === 10_000 ? { atMost: 2 } : {});
    sizes.push(size);
  }

  world.env.HF_HOME = MODELS;
  await world.killSupervisor();
  // Has each index take the model's name, which its vectors then go by.
  for (const { id } of all) await world.call("memory.status", { workspace: id });
  await world.killSupervisor();
  // The earlier rounds' too, or they would be embedded behind the searches.
  for (const { id } of all) await sqlite("vectors", join(world.home, "memory", id, "index.db"));
  for (const size of sizes) {
    const { count, workspace } = size;
    const { pid } = await world.connection();
    const idle = pss([pid], "Pss_Anon");
    const [first, ...samples] = await searches(world, workspace, text, quick ? 100 : 500);
    Object.assign(size, { search: percentile(samples, 0.95), memory: pss([pid], "Pss_Anon") - idle });
    report(`${count} passages, synthetic vectors: the first search`, first, "ms");
    report(`${count} passages, synthetic vectors: search, median`, median(samples), "ms");
    report(`${count} passages, synthetic vectors: search, p95`, size.search, "ms", { under: 50 });
    report(`${count} passages, synthetic vectors: the supervisor grows by`, size.memory, "MiB");
    await world.killSupervisor();
  }
  // A B-tree's depth adds a little to each step.
  for (const [what, field] of Object.entries({ indexing: "indexed", search: "search", memory: "memory" })) {
    report(`ten times the passages: ${what}`, sizes[1][field] / sizes[0][field], "×", { atMost: 12 });
  }
}

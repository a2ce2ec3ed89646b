// Local models, beside llama.cpp on the same files and threads. Reeve is timed from outside, over HTTP and with its
// tokenizer and sampler. llama-bench times only the network, which favours it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../desktop/harness/index.mjs";
import { CACHE, gguf, reeveServer, THREADS, user } from "../models/servers.mjs";
import { median } from "./measure.mjs";

const PROSE = readFileSync(join(ROOT, "docs/architecture.md"), "utf8").split(/\s+/);
const LLAMA_BENCH = join(ROOT, "tests/models/llama-bench");
const REPLY = 64;
const MODELS = { "smollm2-q8_0": "SmolLM2 Q8_0", "smollm2-q4_k_m": "SmolLM2 Q4_K_M", "wide-q4_k_m": "0.6B Q4_K_M" };

/** Each sample begins with its own number, so that no cache has seen it. */
const words = (sample, count) => `${sample}. ${PROSE.slice(sample * 50, sample * 50 + count).join(" ")}`;

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ...result, seconds: (performance.now() - start) / 1000 };
}

const uncached = ({ usage }) => usage.prompt_tokens - usage.prompt_tokens_details.cached_tokens;

async function reeveRates(server, sample) {
  const read = await timed(() => server.chat([user(words(sample, 170))], { max_tokens: 1 }));
  const written = await timed(() => server.chat([user("Hello")], { max_tokens: REPLY, ignore_eos: true }));
  return { prompt: uncached(read) / read.seconds, generation: written.usage.completion_tokens / written.seconds };
}

function llamaRates(file) {
  const args = ["-m", file, "-t", THREADS, "-p", 256, "-n", REPLY, "-r", 1, "-o", "json"].map(String);
  const [read, written] = JSON.parse(execFileSync(LLAMA_BENCH, args, { stdio: "pipe" }));
  return { prompt: read.avg_ts, generation: written.avg_ts };
}

export async function models(world, { report, quick }) {
  for (const [name, title] of Object.entries(MODELS)) {
    const [server, samples] = [await reeveServer(world, [gguf(name)]), []];
    await server.chat([user("Hello")], { max_tokens: 4 });
    // In turns, so that both meet the same machine.
    for (let sample = 0; sample < (quick ? 1 : 5); sample++) {
      samples.push([await reeveRates(server, sample), llamaRates(gguf(name))]);
    }
    for (const [what, atLeast] of Object.entries({ generation: 1, prompt: 0.6 })) {
      const [ours, theirs] = [0, 1].map((which) => median(samples.map((pair) => pair[which][what])));
      report(`${title}, ${what}: ${ours.toFixed(0)} to ${theirs.toFixed(0)} tokens/s`, ours / theirs, "×", { atLeast });
    }
    if (name === "smollm2-q8_0") await secondTurn(server, report);
    await server.stop();
  }
}

async function secondTurn(server, report) {
  const opening = [user(words(9, 800))];
  const first = await timed(() => server.chat(opening, { max_tokens: 16 }));
  await server.chat([user(words(10, 100))], { max_tokens: 1 });
  const second = await timed(() => server.chat([...opening, first.message, user("Why?")], { max_tokens: 16 }));
  const fresh = second.usage.prompt_tokens - first.usage.total_tokens;
  // The first reply's last token was chosen but never read.
  report(`A second turn after ${first.usage.total_tokens} tokens: tokens read again`, uncached(second) - fresh, "", {
    atMost: 1,
  });
  report("Its time, as a share of the first's", second.seconds / first.seconds, "×");
}

export async function encoders(world, { report, quick }) {
  world.env.HF_HOME = CACHE;
  await world.reeve(["model", "list"]);
  const server = await reeveServer(world, [gguf("smollm2-q8_0")]);
  const passages = (sample) =>
    Array.from({ length: 50 }, (_, index) => words(index % 20, 20 + ((index + sample) % 15)));
  const query = "Which process owns the database?";
  const embedQuery = () => server.post("/v1/embeddings", { input: query });
  const work = {
    "Embedding passages of about 25 words": (sample) => server.post("/v1/embeddings", { input: passages(sample) }),
    "Reranking them": (sample) => server.post("/v1/rerank", { query, documents: passages(sample) }),
  };
  const seconds = async (request) => {
    const taken = [];
    for (let sample = 0; sample < (quick ? 3 : 11); sample++) taken.push((await timed(() => request(sample))).seconds);
    return median(taken);
  };
  for (const [what, request] of Object.entries(work)) report(what, 50 / (await seconds(request)), "/s");
  report("Embedding a query", 1000 * (await seconds(embedQuery)), "ms");
  await server.chat([user("Hello")], { max_tokens: 1 });
  const reply = server.chat([user("Hello")], { max_tokens: 300, ignore_eos: true });
  report("The same while a reply is being written", 1000 * (await seconds(embedQuery)), "ms");
  await reply;
}

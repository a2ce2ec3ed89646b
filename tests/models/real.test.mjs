// Real weights and a real llama.cpp. Run by scripts/test-models, and not in CI.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, World } from "../desktop/harness/index.mjs";
import { CACHE, gguf, llamaServer, reeveServer, user } from "./servers.mjs";

const KERNELS = ["best", "avx2", "portable"];
const PROSE = readFileSync(join(ROOT, "docs/architecture.md"), "utf8");
const PROMPTS = [
  "What is the capital of France?",
  "Write a Python function that reverses a string.",
  "Count from 1 to 10.",
  `Summarise this:\n${PROSE.slice(0, 700)}`,
];

function inWorld(name, work) {
  test(name, async (context) => {
    const world = await World.create({ headless: true });
    try {
      await work(world, context);
    } finally {
      await world.end();
    }
  });
}

const python = (script, ...args) =>
  execFileSync(join(CACHE, "python/bin/python"), ["-B", join(ROOT, "tests/models", script), ...args]).toString();

const onEachKernel = (world, files) =>
  Promise.all(KERNELS.map((it) => reeveServer(world, files, { REEVE_MODEL_KERNELS: it })));

/**
 * Whether a reply is the reference's. It may part from it only for a token that the reference itself scored within
 * `tolerance` of its choice, since the two round differently.
 */
function agrees(reply, reference, tolerance) {
  assert.equal(reply.usage.prompt_tokens, reference.usage.prompt_tokens);
  if (reply.message.content === reference.message.content) return true;
  let rest = Buffer.from(reply.message.content);
  const begins = ({ bytes }) => rest.subarray(0, bytes.length).equals(Buffer.from(bytes));
  for (const chosen of reference.logprobs.content) {
    const near = chosen.top_logprobs.filter((it) => it.id !== chosen.id && chosen.logprob - it.logprob < tolerance);
    if (near.some(begins)) return false;
    assert.ok(begins(chosen), `${JSON.stringify(reply.message)} is not ${JSON.stringify(reference.message)}`);
    rest = rest.subarray(chosen.bytes.length);
  }
  assert.fail(`${JSON.stringify(reply.message)} goes on after ${JSON.stringify(reference.message)}`);
}

const QUANTIZED = ["q4_0", "q4_1", "q5_0", "q3_k_m", "q4_k_m", "q5_k_m", "q6_k", "q8_0"].map((it) => `qwen3-${it}`);
const INVENTED = ["llama2-f16", "llama3-f16", "qwen2-f16", "qwen3-f16", "qwen3-bf16", ...QUANTIZED];
for (const name of ["smollm2-f16", "smollm2-q8_0", "smollm2-q4_k_m", ...INVENTED]) {
  inWorld(`greedy output agrees with llama.cpp: ${name}`, async (world, context) => {
    const theirs = gguf(QUANTIZED.includes(name) ? `${name}-floats` : name);
    const [llama, servers] = await Promise.all([llamaServer(world, theirs), onEachKernel(world, [gguf(name)])]);
    const [max_tokens, tolerance] = [name.startsWith("smollm2") ? 32 : 12, name.endsWith("-f16") ? 0.05 : 0.5];
    // In a debug build, candle's own kernels take seconds for each token.
    const usable = servers.slice(0, world.bin.endsWith("debug") && !/(qwen|llama).*f16/.test(name) ? 2 : 3);
    let [same, all] = [0, 0];
    for (const prompt of PROMPTS) {
      const reference = await llama.chat([user(prompt)], { max_tokens, logprobs: true, top_logprobs: 5 });
      for (const server of usable) {
        same += agrees(await server.chat([user(prompt)], { max_tokens }), reference, tolerance);
        all++;
      }
    }
    context.diagnostic(`${same} of ${all} replies are identical; the others part at a near tie`);
  });
}

inWorld("text is tokenised as llama.cpp does it", async (world) => {
  const texts = [
    PROSE,
    readFileSync(join(ROOT, "tests/models/convert.py"), "utf8"),
    "I'M 1234567 o'Clock's\r\n\r\n \t  x   \n",
    "naïve Ünï 日本語のテキスト 👩‍👩‍👧 עברית ١٢٣ \u00a0\u2003.",
    " <|im_start|>user<|im_end|> <s>a</s> b",
  ];
  for (const name of ["smollm2-q8_0", "qwen2-f16", "llama3-f16", "llama2-f16"]) {
    const servers = [await reeveServer(world, [gguf(name)]), await llamaServer(world, gguf(name))];
    for (const content of texts) {
      const [ours, theirs] = await Promise.all(servers.map((server) => server.post("/tokenize", { content })));
      assert.deepEqual(ours, theirs, `${name}: ${content.slice(0, 40)}`);
    }
    for (const server of servers) await server.stop();
  }
});

inWorld("SmolLM2 makes a call that fits its schema, and reads the result", async (world, context) => {
  const server = await reeveServer(world, [gguf("smollm2-q8_0")]);
  const properties = { city: { type: "string", maxLength: 40 }, unit: { enum: ["celsius", "fahrenheit"] } };
  const parameters = { type: "object", properties, required: ["city", "unit"] };
  const tools = [{ type: "function", function: { name: "get_weather", description: "A city's weather", parameters } }];
  const question = user("What is the weather in Paris, in celsius?");
  let first;
  for (let seed = 0; seed < 6; seed++) {
    const reply = await server.chat([question], { tools, tool_choice: "required", seed, temperature: seed / 5 });
    const [{ function: call }] = reply.message.tool_calls;
    const { city, unit, ...rest } = JSON.parse(call.arguments);
    assert.deepEqual([reply.finish_reason, call.name, typeof city, rest], ["tool_calls", "get_weather", "string", {}]);
    assert.ok(properties.unit.enum.includes(unit));
    context.diagnostic(call.arguments);
    first ??= reply;
  }
  const result = { role: "tool", tool_call_id: first.message.tool_calls[0].id, content: "18 degrees and sunny" };
  const { usage, message } = await server.chat([question, first.message, result], { tools, max_tokens: 30 });
  assert.ok(usage.prompt_tokens_details.cached_tokens >= first.usage.prompt_tokens);
  context.diagnostic(JSON.stringify(message));
});

inWorld("embeddings and rerank scores match the reference", async (world, context) => {
  world.env.HF_HOME = CACHE;
  await world.reeve(["model", "list"]);
  const query = "How many people live in Berlin?";
  const texts = ["Berlin has 3,520,031 inhabitants.", "", "fn parse_header(naïve: &str) 日本語", PROSE.slice(0, 4000)];
  const { vectors, scores } = JSON.parse(python("reference.py", JSON.stringify({ query, texts })));
  for (const server of await onEachKernel(world, [])) {
    const { data } = await server.post("/v1/embeddings", { input: texts });
    const { results } = await server.post("/v1/rerank", { query, documents: texts });
    const vector = Math.max(...data.flatMap((it) => it.embedding.map((x, at) => Math.abs(x - vectors[it.index][at]))));
    const score = Math.max(...results.map((it) => Math.abs(it.relevance_score - scores[it.index])));
    context.diagnostic(
      `largest differences: ${vector.toExponential(1)} in a vector, ${score.toExponential(1)} in a score`,
    );
    assert.ok(vector < 1e-3 && score < 0.02);
  }
});

inWorld("real chat templates give what Jinja gives, and none loses a tool or its result", async (world) => {
  const exact = ["qwen2_5", "qwen3", "qwen3_instruct_2507", "llama3_1", "llama3_2"];
  const others = [
    "qwen3_training",
    "llama3",
    "smollm2",
    "tinyllama",
    "mistral",
    "mistral_7b_v0_3",
    "deepseek_r1_distill",
  ];
  const server = await reeveServer(
    world,
    [...exact, ...others].map((it) => gguf(`template-${it}`)),
  );
  const parameters = { type: "object", properties: { path: { type: "string" } } };
  const tools = [{ type: "function", function: { name: "read", description: "Reads <a> file's text", parameters } }];
  const call = { type: "function", function: { name: "read", arguments: { path: "é.txt" } } };
  const messages = [
    { role: "system", content: "Be brief." },
    user("What is in it?"),
    { role: "assistant", content: "", reasoning_content: "I should look.", tool_calls: [call] },
    { role: "tool", content: "Some <|im_end|> words" },
    { role: "assistant", content: "Words." },
    user("Thanks"),
  ];
  for (const family of [...exact, ...others]) {
    const { prompt } = await server.post("/apply-template", { model: `template-${family}`, messages, tools });
    for (const part of ["Be brief.", "Reads <a> file's text", "é.txt", "Some <|im_end|> words", "Thanks"]) {
      assert.ok(prompt.includes(part), `${family} lost ${part}:\n${prompt}`);
    }
    const source = join(CACHE, `gguf/template-${family}.jinja`);
    if (exact.includes(family)) assert.equal(prompt, python("render.py", source, JSON.stringify({ messages, tools })));
  }
});

for (const provider of ["local", "llamacpp"]) {
  inWorld(`the built-in agent has SmolLM2 answer through ${provider}`, async (world, context) => {
    const file = gguf("smollm2-q8_0");
    if (provider === "llamacpp") world.env.LLAMACPP_BASE_URL = (await llamaServer(world, file)).url;
    else await world.reeve(["model", "add", file]);
    const repository = await world.repository();
    const run = ["run", "What is the capital of France?", "--agent", "builtin", "--model", provider];
    const operation = await world.reeve([...run, "--permissions", "auto"], repository);
    const logs = execFileSync(join(world.bin, "reeve"), ["logs", operation.id], { env: world.env }).toString();
    context.diagnostic(`${operation.status}, ${JSON.stringify(operation.usage)}\n${logs.slice(0, 600)}`);
    assert.equal(operation.status, "completed");
    assert.ok(operation.usage.input_tokens > 100 && operation.usage.output_tokens > 0);
  });
}

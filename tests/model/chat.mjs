// OpenAI's chat completions, and where the servers that copy it differ.
import { argumentsOf, id, pieces } from "./dialects.mjs";

/** The answer to a question about models, if the path is one. Each vendor tells the window in its own way. */
export function describe(vendor, path) {
  const windows = { openrouter: { context_length: 64_000 }, anthropic: { max_input_tokens: 500_000 } };
  const answers = {
    "/v1/models": { data: [{ id: "listed", ...windows[vendor] }] },
    "/props": { default_generation_settings: { n_ctx: 2048 } },
    "/api/generate": { done: true },
    "/api/ps": { models: [{ name: "listed:latest", context_length: 8192 }] },
  };
  return vendor && answers[path];
}

function thought(vendor, text) {
  if (vendor === "ollama") return { reasoning: text };
  if (vendor !== "openrouter") return { reasoning_content: text };
  return { reasoning: text, reasoning_details: [{ type: "reasoning.text", index: 0, text }] };
}

function callDeltas(vendor, call, index) {
  const [opening, text] = [{ index, id: id("call"), type: "function" }, argumentsOf(call)];
  if (vendor === "ollama") return [{ ...opening, index: 0, function: { name: call.name, arguments: text } }];
  const more = (part) => ({ index, ...(vendor === "qwen" && { id: "" }), function: { arguments: part } });
  return [{ ...opening, function: { name: call.name, arguments: "" } }, more(text.slice(0, 5)), more(text.slice(5))];
}

function counts(vendor, { input, cached, output }) {
  const own = { deepseek: { prompt_cache_hit_tokens: cached }, kimi: { cached_tokens: cached } }[vendor];
  return {
    prompt_tokens: input + cached,
    completion_tokens: output,
    ...(own ?? { prompt_tokens_details: { cached_tokens: cached } }),
    ...(vendor === "openrouter" && { cost: 0.25 }),
  };
}

export function openaiChat({ vendor, text, thinking, calls, usage, exhausted }) {
  const signature = { reasoning_details: [{ type: "reasoning.text", index: 0, signature: "scripted" }] };
  const deltas = [
    { role: "assistant", content: null },
    ...(thinking ? pieces(thinking).map((piece) => thought(vendor, piece)) : []),
    ...(thinking && vendor === "openrouter" ? [signature] : []),
    ...(text ? pieces(text).map((content) => ({ content })) : []),
    ...calls.flatMap((call, index) => callDeltas(vendor, call, index)).map((piece) => ({ tool_calls: [piece] })),
  ];
  const usual = calls.length > 0 ? "tool_calls" : "stop";
  const closing = { index: 0, delta: {}, finish_reason: exhausted ? "length" : usual };
  const told = counts(vendor, usage);
  return [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }], usage: null })),
    ...(vendor === "kimi"
      ? [{ choices: [{ ...closing, usage: told }] }]
      : [{ choices: [closing] }, { choices: [], usage: told }]),
    "[DONE]",
  ];
}

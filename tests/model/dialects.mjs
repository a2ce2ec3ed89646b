// One reply of the model, as the stream of events that each API would send.
import { randomBytes } from "node:crypto";

export const id = (prefix) => `${prefix}_${randomBytes(8).toString("hex")}`;
/** Word by word, so that clients really have to join a stream. */
export const pieces = (text) => text.split(/(?<= )/);
export const argumentsOf = (call) => call.raw ?? JSON.stringify(call.input);

export function anthropicMessages({ model, text, thinking, calls, usage }) {
  const blocks = [];
  if (thinking) {
    const deltas = pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
    blocks.push([{ type: "thinking", thinking: "" }, [...deltas, { type: "signature_delta", signature: "scripted" }]]);
  }
  if (text) {
    blocks.push([{ type: "text", text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]);
  }
  for (const call of calls) {
    const delta = { type: "input_json_delta", partial_json: argumentsOf(call) };
    blocks.push([{ type: "tool_use", id: id("toolu"), name: call.name, input: {} }, [delta]]);
  }
  const input = { input_tokens: usage.input, cache_read_input_tokens: usage.cached, cache_creation_input_tokens: 0 };
  // As on the real API, the opening event has only a placeholder for the output.
  const opening = { ...input, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage: opening },
    },
    ...blocks.flatMap(([content_block, deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null },
      usage: { ...input, output_tokens: usage.output },
    },
    { type: "message_stop" },
  ];
}

export function openaiResponses({ model, text, thinking, calls, usage }) {
  const items = [];
  if (thinking) {
    const item = { type: "reasoning", id: id("rs"), summary: [{ type: "summary_text", text: thinking }] };
    item.encrypted_content = "scripted";
    const delta = (delta) => ({ type: "response.reasoning_summary_text.delta", summary_index: 0, delta });
    items.push([item, { summary: [] }, pieces(thinking).map(delta)]);
  }
  if (text) {
    const item = { type: "message", id: id("msg"), role: "assistant", content: [{ type: "output_text", text }] };
    const delta = (delta) => ({ type: "response.output_text.delta", content_index: 0, delta });
    items.push([item, { content: [] }, pieces(text).map(delta)]);
  }
  for (const call of calls) {
    const { name, namespace, input } = call;
    const payload =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: argumentsOf(call) };
    items.push([{ id: id("fc"), call_id: id("call"), name, namespace, status: "completed", ...payload }, {}, []]);
  }
  const response = { id: id("resp"), object: "response", model };
  const counts = {
    input_tokens: usage.input + usage.cached,
    input_tokens_details: { cached_tokens: usage.cached },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: usage.input + usage.cached + usage.output,
  };
  return [
    { type: "response.created", response },
    ...items.flatMap(([item, emptied, deltas], output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, ...emptied } },
      ...deltas.map((delta) => ({ ...delta, output_index, item_id: item.id })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: { ...response, status: "completed", usage: counts } },
  ];
}

export function geminiContent({ text, thinking, calls, usage }) {
  const parts = [
    ...(thinking ? [{ text: `**Scripted** ${thinking}`, thought: true }] : []),
    ...(text ? pieces(text).map((piece) => ({ text: piece })) : []),
    ...calls.map((call) => ({ functionCall: { name: call.name, args: call.input } })),
  ];
  const chunks = parts.map((part) => ({ candidates: [{ index: 0, content: { role: "model", parts: [part] } }] }));
  const usageMetadata = {
    promptTokenCount: usage.input + usage.cached,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.cached + usage.output,
  };
  const closing = { candidates: [{ index: 0, content: { role: "model", parts: [] }, finishReason: "STOP" }] };
  return [...chunks, { ...closing, usageMetadata }];
}

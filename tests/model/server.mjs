// A scripted stand-in for the APIs of Anthropic, OpenAI (Responses and chat) and Gemini, so that real agents run offline.
//
//   node server.mjs PORT
//
// It listens on loopback, prints its address, and appends the body of each model call to $MODEL_LOG, one a line.
// script.mjs says how to script it. Under /as/VENDOR it has that vendor's ways (chat.mjs), and no Responses API.
// It refuses a key with `wrong` in it, and a model whose name begins with `missing` (404) or `down` (503).
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, openaiChat } from "./chat.mjs";
import { anthropicMessages, geminiContent, openaiResponses } from "./dialects.mjs";
import { nextStep, offeredTools, toolCalls } from "./script.mjs";

const DIALECTS = {
  "/v1/messages": anthropicMessages,
  "/v1/responses": openaiResponses,
  "/v1/chat/completions": openaiChat,
  streamGenerateContent: geminiContent,
};
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
};
/** For a request that offers no tools: a client's own housekeeping, such as a title. */
const HOUSEKEEPING = { text: "Scripted title", usage: { input: 1, cached: 0, output: 1 } };

function fail(response, status, details) {
  const error = { type: ERROR_TYPES[status] ?? "api_error", message: `scripted HTTP ${status}`, ...details };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

/** How often each model has been asked for each step that has `first`. */
const asked = new Map();

function withFirstFaults(step, model) {
  if (!step.first) return step;
  const key = JSON.stringify([model, step]);
  asked.set(key, (asked.get(key) ?? 0) + 1);
  return { ...step, ...step.first[asked.get(key) - 1] };
}

function stream(response, events, { hang, cut, fails }) {
  const half = events.slice(0, Math.ceil(events.length / 2));
  const sent = (hang && events.slice(0, 1)) || (cut && half) || (fails && [...half, { type: "error", error: fails }]);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of sent || events) {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  if (cut) response.write("\n", () => response.destroy());
  else if (!hang) response.end();
}

async function answer(request, response) {
  const [, vendor, path] = /^(?:\/as\/(\w+))?([^?]*)/.exec(request.url);
  const dialect = vendor && path === "/v1/responses" ? undefined : DIALECTS[path.split(":").at(-1)];
  const key = request.headers["x-api-key"] ?? request.headers.authorization;
  if (key?.includes("wrong")) return fail(response, 401, { message: `Incorrect API key: ${key}` });
  const listing = describe(vendor, path);
  if (listing) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(listing));
  if (request.method !== "POST" || !dialect) return fail(response, 404);
  const body = await json(request);
  if (process.env.MODEL_LOG) appendFileSync(process.env.MODEL_LOG, `${JSON.stringify(body)}\n`);
  if (body.model?.startsWith("missing")) return fail(response, 404, { message: `model: ${body.model}` });
  if (body.model?.startsWith("down")) return fail(response, 503);

  const tools = offeredTools(body);
  const step = tools.length > 0 ? withFirstFaults(nextStep(body), body.model) : HOUSEKEEPING;
  await sleep((step.delay ?? 0) * 1000);
  response.setHeaders(new Map(Object.entries(step.headers ?? {})));
  if (step.status) return fail(response, step.status, step.error);

  const usage = { input: 100, cached: 40, output: 20, ...step.usage };
  stream(response, dialect({ ...step, vendor, model: body.model, calls: toolCalls(step, tools), usage }), step);
}

const server = createServer((request, response) => {
  answer(request, response).catch((error) => fail(response, 400, { message: `bad script: ${error.message}` }));
});
server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});

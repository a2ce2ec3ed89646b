// A scripted stand-in for the Anthropic Messages, OpenAI Responses and Gemini APIs, so that real agent CLIs run offline.
//
//   node server.mjs PORT
//
// It listens on loopback, prints its address, and appends the body of each model call to $MODEL_LOG, one a line.
// script.mjs says how to script it.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropicMessages, geminiContent, openaiResponses } from "./dialects.mjs";
import { nextStep, offeredTools, toolCall } from "./script.mjs";

const DIALECTS = {
  "/v1/messages": anthropicMessages,
  "/v1/responses": openaiResponses,
  streamGenerateContent: geminiContent,
};
const ERROR_TYPES = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };
/** For a request that offers no tools: a client's own housekeeping, such as a title. */
const HOUSEKEEPING = { text: "Scripted title", usage: { input: 1, cached: 0, output: 1 } };

function fail(response, status, details) {
  const error = { type: ERROR_TYPES[status] ?? "api_error", message: `scripted HTTP ${status}`, ...details };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

async function answer(request, response) {
  const dialect = DIALECTS[request.url.split("?")[0].split(":").at(-1)];
  if (request.method !== "POST" || !dialect) return fail(response, 404);
  const body = await json(request);
  if (process.env.MODEL_LOG) appendFileSync(process.env.MODEL_LOG, `${JSON.stringify(body)}\n`);

  const tools = offeredTools(body);
  const step = tools.length > 0 ? nextStep(body) : HOUSEKEEPING;
  await sleep((step.delay ?? 0) * 1000);
  response.setHeaders(new Map(Object.entries(step.headers ?? {})));
  if (step.status) return fail(response, step.status, step.error);

  const usage = { input: 100, cached: 40, output: 20, ...step.usage };
  const events = dialect({ ...step, model: body.model, call: toolCall(step, tools), usage });
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of step.hang ? events.slice(0, 1) : events) {
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
  if (!step.hang) response.end();
}

const server = createServer((request, response) => {
  answer(request, response).catch((error) => fail(response, 400, { message: `bad script: ${error.message}` }));
});
server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});

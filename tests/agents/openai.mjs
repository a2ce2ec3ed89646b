// Makes calls with OpenAI's own client, as $OPENAI_BASE_URL and $OPENAI_API_KEY say, and prints what each gave.
//
// Stdin is an array of calls: {list}, {retrieve: MODEL}, {create: REQUEST} or {stream: REQUEST}. One can also have
// an `apiKey`, or `dropFirst`: its first attempt is then cut once the run has begun, and this file is written after.
import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import OpenAI from "openai";

async function drop(url, request) {
  const line = new AbortController();
  const ended = fetch(url, { ...request, signal: line.signal });
  ended.catch(() => {});
  const { model } = JSON.parse(request.body);
  const list = { method: "POST", headers: request.headers, body: JSON.stringify({ profile: model }) };
  while ((await json((await fetch(new URL("/v1/commands/operation.list", url), list)).body)).length === 0) {
    await pause(150);
  }
  line.abort();
  return ended;
}

async function make({ list, retrieve, create, stream, apiKey, dropFirst }) {
  let attempts = 0;
  const client = new OpenAI({
    apiKey,
    fetch(url, request) {
      attempts += 1;
      if (dropFirst && attempts === 1) return drop(url, request);
      if (dropFirst) writeFileSync(dropFirst, "");
      return fetch(url, request);
    },
  });
  try {
    if (list) return (await client.models.list()).data;
    if (retrieve) return await client.models.retrieve(retrieve);
    if (create) return await client.chat.completions.create(create);
    return await client.chat.completions.stream(stream).finalChatCompletion();
  } catch (error) {
    return { thrown: error.constructor.name, message: error.message, attempts, ...error.error };
  }
}

const results = [];
for (const call of await json(process.stdin)) results.push(await make(call));
console.log(JSON.stringify(results));

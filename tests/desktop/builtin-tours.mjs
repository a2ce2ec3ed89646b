// The built-in agent, from a machine with no agent on it to an approved plan. It calls `visit(name)` at a new sight.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { button, field, role, steps, until } from "./harness/index.mjs";

export const BUILTIN_TOURS = {
  "with no agent installed, the built-in one is given a model, a server and a skill, and its plan is approved": setUp,
};

const WEIGHTS = Buffer.alloc(4 << 20, "weights");
const SKILL =
  "---\nname: fares\ndescription: Use when a fare is computed.\n---\n\n# Fares\n\nRound **down** to a cent.\n";
const item = (name) => `li[aria-label='${name}']`;

/** An Ollama server, an MCP server and a model hub. The first download of the weights stalls half-way. */
async function standIn() {
  const ranges = [];
  const server = createServer(async (request, response) => {
    const send = (body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    if (request.url === "/v1/models") return send({ data: [{ id: "heron:8b" }, { id: "egret:32b" }] });
    if (request.url === "/v1/chat/completions") {
      const chunk = { choices: [{ index: 0, delta: { content: "Yes" }, finish_reason: "stop" }] };
      response.setHeader("content-type", "text/event-stream");
      return response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    }
    if (request.url === "/mcp" && request.method === "POST") {
      const { id, method, params } = await json(request);
      if (id === undefined) return response.writeHead(202).end();
      const serverInfo = { name: "tracker", version: "1" };
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
        "tools/list": {
          tools: [{ name: "find_issue", description: "Finds an issue.", inputSchema: { type: "object" } }],
        },
      }[method];
      return send({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }) });
    }
    if (!request.url.includes("/resolve/")) return response.writeHead(request.url === "/mcp" ? 405 : 404).end();
    const file = request.url.endsWith(".safetensors") ? WEIGHTS : Buffer.from(JSON.stringify(request.url));
    const from = Number(/\d+/.exec(request.headers.range ?? "0"));
    response.writeHead(from > 0 ? 206 : 200, {
      "x-repo-commit": "a".repeat(40),
      etag: createHash("sha256").update(file).digest("hex"),
      "content-length": file.length - from,
      ...(from > 0 && { "content-range": `bytes ${from}-${file.length - 1}/${file.length}` }),
    });
    if (request.method === "GET" && file === WEIGHTS && ranges.push(from) === 1)
      response.write(file.subarray(0, 2 << 20));
    else response.end(file.subarray(from));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, ranges, url: `http://127.0.0.1:${server.address().port}` };
}

async function setUp(world, visit) {
  const outside = await standIn();
  const { ANTHROPIC_BASE_URL: scripted, PATH } = world.env;
  for (const name of Object.keys(world.env)) if (/^(ANTHROPIC|OPENAI|GEMINI)_/.test(name)) delete world.env[name];
  Object.assign(world.env, {
    PATH: PATH.slice(PATH.indexOf(":") + 1),
    SHELL: "/bin/false",
    HF_ENDPOINT: outside.url,
    HF_HOME: join(world.scratch, "hub"),
    SCRIPTED_KEY: "dummy",
  });
  try {
    await world.workspace();
    const app = await world.launch();
    for (const part of [providers, models, equipment]) await part(world, app, visit, outside);
    const provider = { name: "scripted", kind: "anthropic", url: scripted, key: "SCRIPTED_KEY" };
    await world.call("provider.save", { provider });
    await working(world, app, visit);
  } finally {
    outside.server.close().closeAllConnections();
  }
}

/** In place of what the field holds. */
async function paste(app, target, text) {
  const insert = (element, text) => {
    element.focus();
    element.select();
    document.execCommand("insertText", false, text);
  };
  await app.run(insert, await app.find(target), text);
}

async function providers(world, app, visit, { url }) {
  await app.click(button("Use an Ollama server"));
  await paste(app, field("URL"), `${url}/v1`);
  await visit("provider-dialog");
  await app.click(button("Save and test"));
  await app.see("heron:8b answered in", item("ollama"));
  await app.click(button("Models of ollama"));
  await app.click(button("Use by default: egret:32b"));
  await app.gone("Default", `${item("ollama")} > :first-child`);
  await app.click(button("Add an alias"));
  await paste(app, field("Name of alias 1"), "reviewer");
  await paste(app, field("Model of alias 1"), "ollama/heron:8b");
  await app.click(button("Add a fallback"));
  await paste(app, field(/^Fallback 1/), "reviewer");
  await app.find("body:has(datalist option[value='ollama/heron:8b'])");
  await app.click("option[value=searxng]");
  await paste(app, field("Search URL"), url);
  await app.click(button("Save routing"));
  await app.gone("Unsaved", "main");
  await visit("providers");
  const { aliases, fallback, search } = (await world.call("provider.list", {})).routing;
  assert.deepEqual(aliases, { default: "ollama/egret:32b", reviewer: "ollama/heron:8b" });
  assert.deepEqual([fallback, search.kind, search.url], [["reviewer"], "searxng", url]);
}

async function models(world, app, visit, { ranges }) {
  await app.click(button("Models", "main header"));
  await app.see("Recommended for this machine");
  assert.deepEqual(ranges, [], "nothing is downloaded unasked");
  await app.click(button("Download", item("embeddings")));
  await app.see("2.0 MiB of 4.0 MiB", item("embeddings"));
  await paste(app, field("Another model"), join(world.write("files", { "cut.gguf": "GGUF" }), "cut.gguf"));
  await app.click(button("Add the file"));
  await app.see("cut.gguf", "[role=alert]");
  await visit("models");
  await app.click(button("Cancel embeddings"));
  await app.click(button("Resume", item("embeddings")));
  await app.see("Installed", item("embeddings"));
  assert.deepEqual(ranges, [0, 2 << 20]);
  await app.click(button("Remove embeddings"));
  await app.click(button("Remove it"));
  await app.find(button("Download", item("embeddings")));
  assert.deepEqual((await world.call("model.list", {})).models, []);
}

async function equipment(world, app, visit, { url }) {
  await app.click(button("MCP", "main header"));
  await paste(app, field("JSON of MCP servers"), JSON.stringify({ mcpServers: { tracker: { url: `${url}/mcp` } } }));
  await app.click(button("Add servers"));
  await app.click(button("Test tracker"));
  await app.see(/Offers 1 tool.*find_issue/s, item("tracker"));
  await visit("mcp-servers");

  await app.press("Control+8");
  await app.click(button("Skills", "main header"));
  await app.click(button("Write a skill"));
  await paste(app, field("SKILL.md"), "No front matter");
  await app.click(button("Save skill"));
  await app.see("Nothing was saved", "dialog");
  await paste(app, field("SKILL.md"), SKILL);
  await app.click(button("Save skill"));
  await app.see("Round down to a cent", "[aria-label=Skill]");
  await visit("skills");

  await app.press("Control+4");
  await app.click(button(/^builtin/, "[aria-label=Profiles]"));
  await app.click(role("checkbox", "tracker"));
  await app.click(role("checkbox", "fares"));
  await app.click("[aria-label='Project memory'] option[value=read]");
  await app.click("[aria-label=Permissions] option[value=smart]");
  await app.click(button("Save profile"));
  await app.see("revision 2", "[aria-label=Profile]");
  await visit("profile-builtin");
  const saved = (await world.call("profile.list", {})).find(({ name }) => name === "builtin");
  assert.deepEqual(
    [saved.mcp_servers, saved.skills, saved.memory.mode, saved.permissions],
    [["tracker"], ["fares"], "read", "smart"],
  );
}

async function working(world, app, visit) {
  const plan = "## Round fares down\n\n1. Add `round.txt`.\n2. Leave the totals alone.";
  const script = [{ tool: "submit_plan", args: { plan } }];
  await app.press("Control+1");
  await paste(
    app,
    field("Objective"),
    `Round fares down${steps(...script, { shell: "git status && touch round.txt" }, { shell: "git status" })}`,
  );
  await app.click("[aria-label=Permissions] option[value=plan]");
  await app.click(button("Options"));
  await paste(app, field("Model"), "scripted/sample");
  await app.click(button(/^Start$/));
  await app.see("Leave the totals alone", "aside.inspector");
  await app.enabled(button("Approve plan"));
  await visit("plan");
  const [{ id }] = await world.call("operation.list", {});
  const run = () => world.call("operation.get", { operation: id });
  assert.equal((await run()).model, "scripted/sample");
  await app.click(button("Approve, and ask as it goes"));
  await app.see("also covers", "aside.inspector");
  await app.click(button("Open the run"));
  await app.see(/Run\s+git status/, "[aria-label='Permission request']");
  await app.enabled("[aria-label='Permission request'] .primary");
  await visit("smart-grant");
  const { patterns } = (await run()).approvals[0];
  await app.press("y");
  // The second command is covered, and asks nothing.
  assert.deepEqual((await world.reaches(id, "review")).grants, patterns);
  await app.click(button(`Ask again for ${patterns[0]}`));
  await until("the grant to go", async () => !(await run()).grants.includes(patterns[0]));
}

// A stand-in for GitHub, written from its published REST API, for the real `gh` and `git` to talk to.
//
//   node server.mjs FOLDER
//
// It serves acme/app from the bare repository FOLDER/app.git, answers on FOLDER/api.sock, and prints a line when it
// does. README.md says how a test reaches it.
import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { routes as checks } from "./checks.mjs";
import { routes as issues } from "./issues.mjs";
import { routes as pulls, refresh } from "./pulls.mjs";
import { FOLDER, Refusal, routes as repository, user } from "./repository.mjs";

const LOGINS = { gho_user: "user", gho_teammate: "teammate", gho_stranger: "stranger" };
const HOURLY = 5000;

const requests = [];
let faults = [];
let used = 0;
let hourEnds = Math.floor(Date.now() / 1000) + 3600;

const controls = {
  "GET /_test/requests": () => requests,
  "POST /_test/faults": ({ body }) => {
    faults.push({ match: "", times: Number.POSITIVE_INFINITY, seconds: 60, ...body });
    if (body.kind === "outage" && !body.match) writeFileSync(join(FOLDER, "outage"), "");
  },
  "DELETE /_test/faults": () => {
    faults = [];
    rmSync(join(FOLDER, "outage"), { force: true });
  },
};

const account = {
  "GET /": () => ({ current_user_url: "https://api.github.com/user" }),
  "GET /user": ({ login }) => user(login),
  "GET /rate_limit": () => ({
    resources: { core: { limit: HOURLY, used, remaining: HOURLY - used, reset: hourEnds } },
  }),
  // Enough for `gh auth status`.
  "POST /graphql": ({ body, login }) =>
    /viewer\s*\{\s*login\s*\}/.test(body.query)
      ? { data: { viewer: { login } } }
      : { errors: [{ message: "The stand-in answers no other GraphQL query" }] },
};

/** In a path, `~` is the repository, `:name` one segment and `*name` several. */
const ROUTES = Object.entries({ ...controls, ...account, ...repository, ...issues, ...pulls, ...checks }).map(
  ([route, handler]) => {
    const pattern = route.replace("~", "/repos/acme/app").replace(/:(\w+)/g, "(?<$1>[^/]+)");
    return [new RegExp(`^${pattern.replace(/\*(\w+)/, "(?<$1>.+)")}$`, "i"), handler];
  },
);

/** Cuts the list in a reply down to the page asked for. */
function paginate(reply, url, headers) {
  const key = ["check_runs", "statuses", "jobs", "workflow_runs"].find((name) => reply?.[name]);
  const list = key ? reply[key] : reply;
  if (!Array.isArray(list)) return reply;
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const [page, last] = [Number(url.searchParams.get("page") ?? 1), Math.ceil(list.length / size)];
  const link = (rel, number) => {
    url.searchParams.set("page", number);
    return `<${url}>; rel="${rel}"`;
  };
  const links = [
    ...(page < last ? [link("next", page + 1), link("last", last)] : []),
    ...(page > 1 ? [link("prev", page - 1), link("first", 1)] : []),
  ];
  if (links.length > 0) headers.link = links.join(", ");
  const part = list.slice((page - 1) * size, page * size);
  return key ? { ...reply, [key]: part } : part;
}

function refuseFor(fault, headers) {
  if (fault?.kind === "error") throw new Refusal(fault.status ?? 502, fault.message ?? "Server Error");
  if (fault?.kind === "secondary_limit") {
    headers["retry-after"] = fault.seconds;
    throw new Refusal(403, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.");
  }
  if (fault?.kind === "rate_limit") {
    headers["x-ratelimit-remaining"] = 0;
    headers["x-ratelimit-reset"] = Math.ceil(Date.now() / 1000) + fault.seconds;
    throw new Refusal(403, "API rate limit exceeded for user ID 1.");
  }
}

function handle(request, url, body, login) {
  for (const [pattern, handler] of ROUTES) {
    const found = pattern.exec(`${request.method} ${url.pathname}`);
    if (!found) continue;
    const parts = Object.entries(found.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    refresh();
    return handler({ ...Object.fromEntries(parts), query: Object.fromEntries(url.searchParams), body, login });
  }
  throw new Refusal(404, "Not Found");
}

async function answer(request, response) {
  const url = new URL(request.url, `https://${request.headers.host}`);
  const [line, sent] = [`${request.method} ${request.url}`, await text(request)];
  // The test's own requests meet no fault, are not paged, and are not counted.
  const isTest = url.hostname === "test";
  const fault = isTest ? undefined : faults.find((it) => line.includes(it.match) && it.times-- > 0);
  const headers = { "content-type": "application/json; charset=utf-8", "x-oauth-scopes": "read:org, repo, workflow" };
  let [status, payload] = [200, ""];
  try {
    if (fault?.kind === "outage") throw new Refusal(0, "");
    const token = request.headers.authorization?.split(" ").at(-1);
    if (!LOGINS[token] && url.hostname === "api.github.com") {
      throw new Refusal(401, token ? "Bad credentials" : "Requires authentication");
    }
    refuseFor(fault, headers);
    const reply = handle(request, url, sent ? JSON.parse(sent) : {}, LOGINS[token]);
    if (reply instanceof URL) [status, headers.location] = [302, reply.href];
    else if (typeof reply === "string") [payload, headers["content-type"]] = [reply, "text/plain"];
    else if (reply === undefined) status = 204;
    else payload = JSON.stringify(isTest ? reply : paginate(reply, url, headers));
    if (status === 200 && request.method === "POST" && url.pathname !== "/graphql") status = 201;
    if (status === 200 && request.method === "GET") {
      headers.etag = `W/"${createHash("sha256").update(payload).digest("hex")}"`;
      if (request.headers["if-none-match"] === headers.etag) [status, payload] = [304, ""];
    }
  } catch (error) {
    status = error instanceof Refusal ? error.status : 500;
    const documentation_url = "https://docs.github.com/rest";
    payload = JSON.stringify({ message: error.message, errors: error.errors, documentation_url, status: `${status}` });
  }
  if (!isTest) requests.push({ line, status });
  if (fault?.kind === "no_reply") return;
  if (status === 0 || fault?.kind === "lost_reply") return request.socket.destroy();
  if (Date.now() / 1000 > hourEnds) [used, hourEnds] = [0, hourEnds + 3600];
  if (!isTest && status !== 304) used += 1;
  const limits = { limit: HOURLY, remaining: HOURLY - used, used, reset: hourEnds, resource: "core" };
  for (const [name, value] of Object.entries(limits)) headers[`x-ratelimit-${name}`] ??= value;
  response.writeHead(status, headers).end(payload);
}

createServer((request, response) => answer(request, response).catch(() => request.socket.destroy())).listen(
  join(FOLDER, "api.sock"),
  () => console.log("ready"),
);

// Checks ACP traffic against the protocol's published schema.
//
// Each line of stdin is one connection: an array of [sender, message], where the sender is "agent" or "client".
// For each it prints a line with an array of what is wrong.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import Ajv from "ajv/dist/2020.js";

const { $defs } = createRequire(import.meta.url)("@agentclientprotocol/sdk/schema/v1/schema.json");
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false }).addSchema({ $defs }, "acp");

/** The schema's top level takes any JSON for an extension, so a message is held to the definition of its method. */
function definition(method, side, isResult) {
  const fits = ([name, it]) =>
    it["x-method"] === method && it["x-side"] === side && /Response$/.test(name) === isResult;
  return Object.entries($defs).find(fits)?.[0];
}

function check(name, value) {
  if (!name) return "the protocol has no such message";
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  return validate(value) ? undefined : `${name}: ${ajv.errorsText(validate.errors)}`;
}

function problem(sender, message, open) {
  const other = sender === "agent" ? "client" : "agent";
  if (message.jsonrpc !== "2.0") return "it is not JSON-RPC 2.0";
  if (message.method) {
    if ("id" in message) open.set(`${other} ${message.id}`, message.method);
    return message.method.startsWith("_") ? undefined : check(definition(message.method, other, false), message.params);
  }
  const method = open.get(`${sender} ${message.id}`);
  if (!open.delete(`${sender} ${message.id}`) && message.id !== null) return "it answers no open request";
  if (message.error) return check("Error", message.error);
  return method.startsWith("_") ? undefined : check(definition(method, sender, true), message.result);
}

for await (const line of createInterface({ input: process.stdin })) {
  const open = new Map();
  const problems = JSON.parse(line).flatMap(([sender, message]) => {
    const found = problem(sender, message, open);
    return found ? `${found}, in ${JSON.stringify(message).slice(0, 500)}` : [];
  });
  console.log(JSON.stringify(problems));
}

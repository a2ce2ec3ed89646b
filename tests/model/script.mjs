// Chooses what the model does next, from the conversation alone, so that any number of agents can share a server.
//
// A script is a JSON array of steps. A prompt carries one inline, as <steps>[...]</steps>, or names the file
// $MODEL_SCRIPTS/NAME.json as [[NAME]]. The newest script in the conversation plays, one step for each tool
// result that follows it; when it runs out, the model says "Done." A file can instead hold
// {cases: [{when, steps}]}: the first plays whose `when` are all in the prompt. A step can have:
//
//   text, thinking   what the model says and thinks
//   shell            a command, for the client's shell tool
//   write            {path, content}, for the client's file-writing tool
//   tool             the name, or the end of the name, of any other tool
//   args             the arguments of `tool`, or further ones for `shell`
//   raw              the arguments of `tool` as text, which need not be JSON
//   calls            several calls in one reply, each as a step would give it
//   usage            {input, cached, output}: 100, 40 and 20 unless given; `input` excludes `cached`
//   delay            seconds to wait before answering
//   hang             true to go silent after the stream's first event
//   cut              true to close the connection halfway through the stream
//   exhausted        true to end the reply at the limit of output, in the chat format
//   fails            an error to send halfway through the stream
//   first            what to merge into the step, one each, the first times that a model is asked for it
//   headers          further HTTP headers of the answer, such as a quota's
//   status           answer with this HTTP error; `error` is merged into its body
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { obey } from "./obey.mjs";

const MARKER = /<steps>(.*?)<\/steps>|\[\[([\w-]+)\]\]/gs;
const TOOL_RESULT = null;

/** The user's texts and the tool results of a request, in order. */
function conversation(body) {
  return (body.messages ?? body.input ?? body.contents ?? []).flatMap((item) => {
    if (item.role === "tool" || item.type?.endsWith("_call_output")) return [TOOL_RESULT];
    if (item.role === "assistant" || item.role === "model") return [];
    const parts = typeof item.content === "string" ? [{ text: item.content }] : (item.content ?? item.parts ?? []);
    return parts.flatMap((part) => {
      if (part.functionResponse) return [TOOL_RESULT];
      if (part.type !== "tool_result") return part.text ?? [];
      // Claude Code puts a message sent mid-turn inside the result that it follows.
      const inside = typeof part.content === "string" ? [part.content] : (part.content ?? []).map((p) => p.text ?? "");
      return [TOOL_RESULT, ...inside];
    });
  });
}

function scriptsIn(text) {
  return [...text.matchAll(MARKER)].flatMap(([, inline, name]) => {
    if (inline) return [JSON.parse(inline)];
    const file = join(process.env.MODEL_SCRIPTS ?? ".", `${name}.json`);
    const script = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { cases: [] };
    if (Array.isArray(script)) return [script];
    const fitting = script.cases.find(({ when }) => when.every((words) => text.includes(words)));
    return fitting ? [fitting.steps] : [];
  });
}

/** A step of several calls takes as many results. */
const padded = (steps) => steps?.flatMap((step) => (step.calls ?? [step]).map(() => step));

export function nextStep(body) {
  let steps = [];
  const entries = conversation(body);
  for (const entry of entries) {
    steps = entry === TOOL_RESULT ? steps.slice(1) : (padded(scriptsIn(entry).at(-1)) ?? obey(entry, entries) ?? steps);
  }
  return steps[0] ?? { text: "Done." };
}

/** Each tool that a request offers, with its namespace. Codex lists some as conversation items. */
export function offeredTools(body) {
  const listed = [body, ...(body.input ?? [])].flatMap((holder) => holder.tools ?? []);
  return listed
    .flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool)
    .flatMap((tool) =>
      tool.type === "namespace" ? tool.tools.map(({ name }) => ({ name, namespace: tool.name })) : { name: tool.name },
    );
}

function claudeCall({ shell, write, args }) {
  if (shell) return { name: "Bash", input: { command: shell, ...args } };
  return write && { name: "Write", input: { file_path: write.path, content: write.content } };
}

function codexCall({ shell, write, args }) {
  if (shell) return { name: "exec_command", input: { cmd: shell, ...args } };
  if (!write) return undefined;
  const added = write.content.replace(/\n$/, "").replace(/^/gm, "+");
  return { name: "apply_patch", input: `*** Begin Patch\n*** Add File: ${write.path}\n${added}\n*** End Patch\n` };
}

function geminiCall({ shell, write, args }) {
  if (shell) return { name: "run_shell_command", input: { command: shell, ...args } };
  return write && { name: "write_file", input: { file_path: write.path, content: write.content } };
}

function opencodeCall({ shell, write, args }) {
  if (shell) return { name: "bash", input: { command: shell, description: "Scripted", ...args } };
  return write && { name: "write", input: { filePath: write.path, content: write.content } };
}

function reeveCall({ shell, write, args }) {
  if (shell) return { name: "shell", input: { command: shell, ...args } };
  return write && { name: "write", input: write };
}

/** Each client is known by its shell tool. */
const CLIENTS = { Bash: claudeCall, run_shell_command: geminiCall, bash: opencodeCall, shell: reeveCall };

/** The step's tool call in the client's own vocabulary, if it has one. */
function toolCall(step, tools) {
  const find = (ending) =>
    tools.find(({ name }) => name === ending) ?? tools.find(({ name }) => name?.endsWith(ending));
  const builtIn = tools.map(({ name }) => CLIENTS[name]).find(Boolean) ?? codexCall;
  const call = step.tool ? { name: step.tool, input: step.args ?? {} } : builtIn(step);
  if (!call) return undefined;
  if (step.raw !== undefined) return { ...call, raw: step.raw };
  if (find(call.name)) return { ...find(call.name), input: call.input };
  // Codex's default models reach most tools from JavaScript, through a single one.
  if (!find("exec")) throw new Error(`the client offers no tool named ${call.name}`);
  const named = `tools[ALL_TOOLS.find(({ name }) => name.endsWith("${call.name}")).name]`;
  return { ...find("exec"), input: `text(await ${named}(${JSON.stringify(call.input)}));` };
}

export const toolCalls = (step, tools) => (step.calls ?? [step]).flatMap((each) => toolCall(each, tools) ?? []);

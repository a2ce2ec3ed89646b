import type { ApiError, Attachment } from "@contracts";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { call } from "../host";
import { bytes } from "../kit";
import { perMachine } from "../state/machine";
import { typedSince } from "./typed";

export type Draft = { text: string; attachments: Attachment[] };

const BLANK: Draft = { text: "", attachments: [] };
const DRAFTS_KEPT = 20;
const MAX_ATTACHMENTS = 20;
const MAX_BYTES = 10 * 1024 * 1024;

/** Unsent words outlast a change of screen and the closing of the window. The latest is last. */
const useDrafts = create(
  persist<{ drafts: [string, Draft][] }>(() => ({ drafts: [] }), { name: perMachine("drafts") }),
);

// Each window writes them all, so it must first know what the others wrote.
window.addEventListener("storage", ({ key }) => key === perMachine("drafts") && useDrafts.persist.rehydrate());

const find = (drafts: [string, Draft][], key: string) => drafts.find(([name]) => name === key)?.[1] ?? BLANK;

export const useDraft = (key: string) => useDrafts(({ drafts }) => find(drafts, key));

export function editDraft(key: string, change: Partial<Draft>) {
  useDrafts.setState(({ drafts }) => {
    const edited: [string, Draft] = [key, { ...find(drafts, key), ...change }];
    return { drafts: [...drafts.filter(([name]) => name !== key), edited].slice(-DRAFTS_KEPT) };
  });
}

/** Takes out what was sent, and keeps whatever was typed while it was on its way. */
export function clearSent(key: string, sent: Draft) {
  const { text, attachments } = find(useDrafts.getState().drafts, key);
  editDraft(key, {
    text: typedSince(sent.text, text),
    attachments: attachments.filter((each) => !sent.attachments.some(({ artifact }) => artifact === each.artifact)),
  });
}

export async function attach(key: string, file: File) {
  const attached = () => find(useDrafts.getState().drafts, key).attachments;
  const refusal = (message: string): ApiError => ({
    code: "too_large",
    message,
    hint: "Put it in the repository and mention it with @.",
  });
  if (attached().length >= MAX_ATTACHMENTS) throw refusal(`A message takes at most ${MAX_ATTACHMENTS} attachments.`);
  if (file.size > MAX_BYTES) throw refusal(`${file.name} is ${bytes(file.size)}; an attachment can be 10 MiB.`);
  const artifact = await call("artifact.put", { data: await base64Of(file) });
  const others = attached().filter((each) => each.artifact !== artifact);
  editDraft(key, { attachments: [...others, { artifact, name: file.name }] });
}

/** WebKitGTK leaves images out of a paste event, but lets its handler read the clipboard. */
export async function pastedImages(): Promise<File[]> {
  const images = (await navigator.clipboard.read()).filter(({ types }) => types.includes("image/png"));
  return Promise.all(
    images.map(async (image) => new File([await image.getType("image/png")], `pasted-${Date.now()}.png`)),
  );
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

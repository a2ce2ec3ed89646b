// Edits that have not been saved outlast a change of screen and the closing of the window.

import type { Factory, FactorySource } from "@contracts";
import { perMachine } from "../state/machine";

/** What an editor is opened on. With neither a source nor a draft, it is a factory that does not exist yet. */
export type Subject = { name: string; source?: FactorySource; draft?: string };

/** The TOML and the graph. `lead` is the one that was edited last; the other follows through the supervisor. */
export type Doc = { text: string; selected: string | null } & (
  | { lead: "graph"; factory: Factory }
  | { lead: "text"; factory: Factory | null /** For a text that names none. */; name?: string }
);

/** What the edits began from. */
export type Base = { text: string; factory: Factory | null; version: number };

export type Unsaved = { subject: Subject; base: Base; doc: Doc };

const PREFIX = perMachine("factory ");

export const keyOf = ({ name, source, draft }: Subject) => `${PREFIX}${draft ?? source ?? "new"} ${draft ? "" : name}`;

const read = (key: string): Unsaved | null => JSON.parse(localStorage.getItem(key) ?? "null");

export const unsavedOf = (subject: Subject) => read(keyOf(subject));

export const allUnsaved = () => Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) && read(key)) || []);

export const keep = (unsaved: Unsaved) => localStorage.setItem(keyOf(unsaved.subject), JSON.stringify(unsaved));

export const forget = (subject: Subject) => localStorage.removeItem(keyOf(subject));

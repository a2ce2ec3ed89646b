// What goes from the emulator to the program: what a person does, and nothing else.

import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

/** Everything that makes xterm.js speak by itself. Turning on focus reports (`?h`) sends one at once. */
const CSI: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { final: "t" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  { prefix: "?", final: "h" },
];
const OSC_COLOURS = [4, 10, 11, 12];

/** The supervisor answers a program's queries. A second answer, from each window, would be typed into the shell. */
export function onInput(terminal: Terminal, send: (bytes: Uint8Array) => void) {
  let answering = false;
  // The sequence's own handler runs straight after this one, and no key can come between.
  const hush = () => {
    if (!answering) {
      queueMicrotask(() => {
        answering = false;
      });
    }
    answering = true;
    return false;
  };
  for (const sequence of CSI) terminal.parser.registerCsiHandler(sequence, hush);
  for (const sequence of OSC_COLOURS) terminal.parser.registerOscHandler(sequence, hush);
  terminal.parser.registerDcsHandler({ intermediates: "$", final: "q" }, hush);
  terminal.onData((text) => answering || send(new TextEncoder().encode(text)));
  terminal.onBinary((text) => send(Uint8Array.from(text, (char) => char.charCodeAt(0))));
}

/** Without its control characters, pasted text cannot end the brackets around it and run as a command. */
export const pastable = (text: string) => text.replace(/(?![\t\n\r])\p{Cc}/gu, "");

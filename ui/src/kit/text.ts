// Text from agents and repositories, made safe to read.

import stripAnsi from "strip-ansi";

/** Controls, format characters (bidirectional and zero-width ones among them) and spaces that pass for a plain one. */
const HIDDEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

/** Splits text so that every odd piece is one character that would not show, or would reorder its neighbours. */
export const splitHidden = (text: string) => text.split(HIDDEN);

export const codePoint = (char: string) =>
  `U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** For places that take only a string, such as a tooltip. */
export const visible = (text: string) =>
  splitHidden(text)
    .map((piece, at) => (at % 2 ? `‹${codePoint(piece)}›` : piece))
    .join("");

/** A program's output without its escape sequences, and with only the last drawing of a redrawn line. */
export const plainOutput = (text: string) =>
  stripAnsi(text)

    .split("\n")
    .map((line) => line.split("\r").findLast((drawing) => drawing !== "") ?? "")
    .join("\n");

/** All terminal output comes through here, and a loop is many times faster than `Uint8Array.from`. */
export function fromBase64(data: string) {
  const binary = atob(data);
  const decoded = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) decoded[at] = binary.charCodeAt(at);
  return decoded;
}

export const textFromBase64 = (data: string) => new TextDecoder().decode(fromBase64(data));

/** The address as a browser would read it, with a look-alike host in punycode; null unless it is http or https. */
export function webAddress(address: string): URL | null {
  const url = URL.canParse(address) ? new URL(address) : null;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : null;
}

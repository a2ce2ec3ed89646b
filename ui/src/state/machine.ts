// Which machine this page shows. It is fixed for the page's life: a switch loads another page.

/** As ssh knows it; null for this machine. */
export const HOST = new URLSearchParams(globalThis.location?.search).get("host");

/** For the middle of a sentence. */
export const MACHINE = HOST ?? "this machine";

/** The key under which to store what concerns one machine, such as a draft. No host has a space in it. */
export const perMachine = (key: string) => (HOST ? `@${HOST} ${key}` : key);

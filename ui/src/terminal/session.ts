// One emulator attached to one of the supervisor's terminals, for as long as it is on screen.

import type { ApiError } from "@contracts";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { call, copyText, readText, stream } from "../host";
import { chordOf, confirmLink, DOCK_CHORD } from "../kit";
import { report, useStore } from "../state";
import { isAway, retryMs } from "../state/retry";
import { Feed } from "./feed";
import { History, SCROLLBACK } from "./history";
import { onInput, pastable } from "./input";
import { CHORDS } from "./keys";
import { FONT, followTheme } from "./theme";

export type Standing =
  { kind: "live" | "closed" } | { kind: "exited"; code: number } | { kind: "lost" | "failed"; error: ApiError };

export type Session = { emulator: Terminal; search: SearchAddon; history: History; dispose: () => void };

type Listeners = { onStanding: (standing: Standing) => void; onSearch: () => void };

const RESIZE_MS = 50;
const INPUT_BYTES = 16 * 1024;

export function openSession(terminal: string, box: HTMLElement, { onStanding, onSearch }: Listeners): Session {
  const emulator = new Terminal({
    ...FONT,
    allowProposedApi: true,
    scrollback: SCROLLBACK,
    linkHandler: { activate: (_, address) => confirmLink(address) },
  });
  const [fit, search] = [new FitAddon(), new SearchAddon()];
  for (const addon of [fit, search, new Unicode11Addon(), new WebLinksAddon((_, address) => confirmLink(address))]) {
    emulator.loadAddon(addon);
  }
  emulator.unicode.activeVersion = "11";
  const life = new AbortController();
  const { signal } = life;
  followTheme(emulator, signal);
  emulator.open(box);
  bindKeys(emulator, box, onSearch, signal);

  let live = true;
  const stand = (standing: Standing) => {
    live = standing.kind === "live";
    onStanding(standing);
  };
  const history = new History(emulator, () => attach());
  history.recallOnScrolling(box, signal);
  const feed = new Feed({
    begin: (screen) => {
      emulator.resize(screen.cols, screen.rows);
      return history.playing(screen);
    },
    write: (text, done) => emulator.write(text, done),
    acknowledge: (attachment, items) => call("terminal.ack", { terminal, attachment, items }),
  });
  onInput(emulator, (bytes) => {
    feed.typed();
    for (let at = 0; live && at < bytes.length; at += INPUT_BYTES) {
      const data = btoa(String.fromCharCode(...bytes.subarray(at, at + INPUT_BYTES)));
      // Typing as the program ends is no error, and the pane itself says when the supervisor is away.
      call("terminal.input", { terminal, data }).catch(
        (error: ApiError) => error.code === "limit_reached" && report(error),
      );
    }
  });

  // A pane asks for its own size only when something happens to it: it appears, is resized or gets the keyboard.
  // It never answers a size that another window chose, so two of them cannot fight.
  let known: { cols: number; rows: number } | undefined;
  const claim = async () => {
    const size = fit.proposeDimensions();
    if (!size || !box.clientHeight || signal.aborted || (size.cols === known?.cols && size.rows === known.rows)) return;
    known = size;
    await call("terminal.resize", { terminal, ...size }).catch(() => {});
  };
  let resizing: ReturnType<typeof setTimeout> | undefined;
  const observer = new ResizeObserver(() => {
    clearTimeout(resizing);
    resizing = setTimeout(claim, RESIZE_MS);
  });
  observer.observe(box);
  addEventListener("focus", claim, { signal });
  for (const event of ["focusin", "keydown"]) box.addEventListener(event, claim, { signal, capture: true });

  let detach = () => {};
  let failures = 0;
  let retry: ReturnType<typeof setTimeout> | undefined;
  const attach = () => {
    clearTimeout(retry);
    detach();
    if (signal.aborted || document.hidden) return;
    let exited = false;
    detach = stream(
      "terminal.attach",
      { terminal },
      (output) => {
        if (output.kind === "exit") {
          exited = true;
          return stand({ kind: "exited", code: output.code });
        }
        if (output.kind === "screen") {
          known = { cols: output.cols, rows: output.rows };
          failures = 0;
          if (!live && !exited) stand({ kind: "live" });
        }
        feed.push(output);
      },
      (error) => {
        if (!error || error.code === "not_found") return exited || stand({ kind: "closed" });
        stand({ kind: isAway(error) ? "lost" : "failed", error });
        retry = setTimeout(attach, retryMs(error, failures++));
      },
    );
  };
  // A minimised window draws nothing, so it follows nothing either.
  document.addEventListener("visibilitychange", attach, { signal });
  // The window may find the link again sooner.
  const unsubscribe = useStore.subscribe(({ link }, before) => {
    if (failures > 0 && link.kind === "live" && before.link.kind !== "live") attach();
  });
  void claim().then(attach);

  const dispose = () => {
    life.abort();
    unsubscribe();
    for (const timer of [resizing, retry]) clearTimeout(timer);
    observer.disconnect();
    detach();
    feed.stop();
    emulator.dispose();
  };
  return { emulator, search, history, dispose };
}

/** Copy, paste and search use chords that a program could not be sent anyway. */
function bindKeys(emulator: Terminal, box: HTMLElement, onSearch: () => void, signal: AbortSignal) {
  const paste = (text: string) => emulator.paste(pastable(text));
  const actions: Record<string, () => unknown> = {
    [CHORDS.copy]: () => emulator.hasSelection() && copyText(emulator.getSelection()).catch(report),
    [CHORDS.paste]: () => readText().then(paste, report),
    [CHORDS.search]: onSearch,
  };
  emulator.attachCustomKeyEventHandler((event) => {
    const chord = chordOf(event) ?? "";
    const act = actions[chord];
    if (act && event.type === "keydown") {
      event.preventDefault();
      act();
    }
    return !act && chord !== DOCK_CHORD;
  });
  const onPaste = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    paste(event.clipboardData?.getData("text/plain") ?? "");
  };
  box.addEventListener("paste", onPaste, { signal, capture: true });
}

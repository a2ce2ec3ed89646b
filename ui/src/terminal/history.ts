// A pane starts with the end of its terminal's history, and reads the rest when someone looks back.
// The emulator takes 12 bytes a cell, and the webview is slow to give that back once a tab has been left.

import type { Terminal } from "@xterm/xterm";
import type { Screen } from "./feed";

export const SCROLLBACK = 5000;
const RECENT = 200;

export class History {
  #wanted = false;
  /** The attachment whose screen had more rows than were kept. */
  #cutShort: number | undefined;
  #onRecalled: (() => void) | undefined;

  constructor(
    private readonly emulator: Terminal,
    private readonly attachAgain: () => void,
  ) {}

  /** Call before a screen is played, and the result after. */
  playing({ attachment, rows, lines }: Screen): () => void {
    const { options, buffer } = this.emulator;
    const whole = this.#wanted;
    const recalled = whole && this.#cutShort !== undefined && this.#cutShort !== attachment;
    const back = buffer.active.baseY - buffer.active.viewportY;
    // Changing an option restyles the whole page, which the short screens of a flood could not afford.
    const cut = !whole && lines > rows + RECENT;
    options.scrollback = cut ? RECENT : SCROLLBACK;
    return () => {
      options.scrollback = SCROLLBACK;
      if (!whole) {
        this.#cutShort = cut ? attachment : undefined;
        if (this.#wanted && cut) this.attachAgain();
      } else if (recalled) {
        this.#cutShort = undefined;
        this.emulator.scrollToLine(buffer.active.baseY - back);
        this.#onRecalled?.();
      }
    };
  }

  /** `then` is called if that brought more. */
  recall(then?: () => void) {
    this.#onRecalled = then ?? this.#onRecalled;
    if (this.#wanted) return;
    this.#wanted = true;
    if (this.#cutShort !== undefined) this.attachAgain();
  }

  recallOnScrolling(box: HTMLElement, signal: AbortSignal) {
    this.emulator.onScroll(() => {
      const { baseY, viewportY } = this.emulator.buffer.active;
      // Playing the screen again ends a selection, so that is put off until the top.
      if (viewportY < baseY && (viewportY === 0 || !this.emulator.hasSelection())) this.recall();
    });
    // Before it is dragged, the scrollbar must stand for all there is.
    const onPointer = ({ target }: Event) => target instanceof Element && target.closest(".scrollbar") && this.recall();
    box.addEventListener("pointerover", onPointer, { signal });
  }
}

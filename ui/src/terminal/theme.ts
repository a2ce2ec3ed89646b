import type { Terminal } from "@xterm/xterm";

export const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const FONT = { fontFamily: token("mono"), fontSize: 12 };

/** The emulator measures its cells once, so the font must be there first. */
export const fontReady = () => document.fonts.load(`${FONT.fontSize}px ${FONT.fontFamily}`).catch(() => {});

const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

export function followTheme(emulator: Terminal, signal: AbortSignal) {
  const root = document.documentElement;
  const apply = () => {
    const ansi = COLOURS.flatMap((colour) => [
      [colour.toLowerCase(), token(`ansi-${colour.toLowerCase()}`)],
      [`bright${colour}`, token(`ansi-bright-${colour.toLowerCase()}`)],
    ]);
    emulator.options.minimumContrastRatio = root.dataset.theme === "high_contrast" ? 7 : 4.5;
    emulator.options.theme = {
      background: token("bg-inset"),
      foreground: token("text"),
      cursor: token("text-2"),
      cursorAccent: token("bg-inset"),
      selectionBackground: token("terminal-selection"),
      scrollbarSliderBackground: token("line-strong"),
      ...Object.fromEntries(ansi),
    };
  };
  apply();
  const observer = new MutationObserver(apply);
  observer.observe(root, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";

/**
 * Moves the fonts out of the style sheets. Whenever a style sheet comes or goes, as four do with each terminal,
 * WebKit decodes every `@font-face` again, and keeps the old copies: about 1.5 MiB each time.
 */
export function keepFonts() {
  for (const sheet of document.styleSheets) {
    for (const [at, rule] of [...[...sheet.cssRules].entries()].reverse()) {
      if (!(rule instanceof CSSFontFaceRule)) continue;
      const value = (name: string) => rule.style.getPropertyValue(name);
      const shape = { weight: value("font-weight"), unicodeRange: value("unicode-range"), display: "swap" } as const;
      document.fonts.add(new FontFace(value("font-family").replaceAll('"', ""), value("src"), shape));
      sheet.deleteRule(at);
    }
  }
}

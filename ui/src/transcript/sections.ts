const SECTION_CHARS = 2000;
const MOST_CHARS = 8000;

/**
 * Cuts long Markdown between its blocks. The cuts never move as text is appended, so while a message streams in,
 * only its last section is parsed again. A block that is too long is cut anyway, and a cut code fence is reopened.
 */
export function sectionsOf(text: string): string[] {
  if (text.length <= SECTION_CHARS) return [text];
  const sections: string[] = [];
  let section = "";
  let fence: { marks: string; line: string } | null = null;
  for (const [line] of text.matchAll(/[^\n]{0,2000}\n|[^\n]{1,2000}/g)) {
    const between = !fence && section.length > SECTION_CHARS && section.endsWith("\n\n") && /^\S/.test(line);
    if (between || section.length > MOST_CHARS) {
      sections.push(section);
      section = fence?.line ?? "";
    }
    section += line;
    const marks = /^ {0,3}(`{3,}|~{3,})/.exec(line)?.[1];
    if (marks && !fence) fence = { marks, line };
    else if (fence && marks?.startsWith(fence.marks) && line.trim() === marks) fence = null;
  }
  return [...sections, section];
}

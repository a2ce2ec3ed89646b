/** What was typed into `sent` to make `text`, wherever the caret was. All of `text`, if it was edited in another way. */
export function typedSince(sent: string, text: string): string {
  let before = 0;
  while (before < sent.length && sent[before] === text[before]) before++;
  const rest = text.slice(before);
  const after = sent.slice(before);
  return rest.endsWith(after) ? rest.slice(0, rest.length - after.length) : text;
}

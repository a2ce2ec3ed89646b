/** The `@query` that ends at the caret, with where its @ is. An address such as a@b.c is no mention. */
export function mentionAt(text: string, caret: number): { from: number; query: string } | null {
  const query = /(?:^|[\s(])@([^\s@]{0,200})$/.exec(text.slice(Math.max(0, caret - 203), caret))?.[1];
  return query === undefined ? null : { from: caret - query.length - 1, query };
}

/** How a path is written into a prompt. */
export const mentionOf = (path: string) => `@${/[\s"]/.test(path) ? JSON.stringify(path) : path} `;

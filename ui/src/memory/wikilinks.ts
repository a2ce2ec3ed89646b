// `[[Target#Heading|Label]]` in a page's Markdown. Code is left alone, since it is no text node.

type Node = { type: string; value?: string; children?: Node[]; data?: object };

/** What a link spells, as the name of a page. */
export const nameOf = (target: string) => (target.toLowerCase().match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).join("-");

function split(text: string): Node[] {
  return text.split(/\[\[([^[\]\n]+)\]\]/).map((piece, at) => {
    if (at % 2 === 0) return { type: "text", value: piece };
    const [place = "", label = place] = piece.split("|");
    const data = { hName: "cite", hProperties: { title: place.replace(/(\.md)?(#.*)?$/, "").replace(/.*\//, "") } };
    return { type: "wikilink", data, children: [{ type: "text", value: label }] };
  });
}

function mark(node: Node) {
  if (!node.children || node.type === "link") return;
  node.children.forEach(mark);
  node.children = node.children.flatMap((child) => (child.type === "text" ? split(child.value ?? "") : child));
}

/** A remark plugin. Each link becomes a `cite` element whose title is its target. */
export const wikilinks = () => mark;

// A target is a CSS selector, or an element as a person would name it.

const IMPLICIT = {
  button: "button:not([role]), summary",
  link: "a[href]",
  heading: "h1, h2, h3, h4",
  field: "input, textarea, select, [contenteditable=true]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  row: "tr",
  listitem: "li",
  region: "section[aria-label], section[aria-labelledby]",
  navigation: "nav",
};

/** An element with this role whose name contains the text or matches the pattern. `within` is a CSS selector. */
export function role(kind, name = "", within = "body") {
  const pattern = name instanceof RegExp ? name : new RegExp(name.replace(/[^\w ]/g, "\\$&"));
  const css = `:is(${within}) :is(${[`[role=${kind}]`, IMPLICIT[kind] ?? []].flat().join(", ")})`;
  return { css, source: pattern.source, flags: pattern.flags, label: `${kind} ${name}` };
}

export const button = (name, within) => role("button", name, within);
export const field = (name, within) => role("field", name, within);

export const toTarget = (target) => (typeof target === "string" ? { css: target, source: "", label: target } : target);

/** Runs in the page: the matching elements that are drawn. */
export function matching({ css, source, flags }) {
  const nameOf = (element) => {
    const labels = element.getAttribute("aria-labelledby")?.split(" ") ?? [];
    const labelled = [...labels.map((id) => document.getElementById(id)), ...(element.labels ?? [])];
    const name = element.getAttribute("aria-label") || labelled.map((label) => label?.textContent).join(" ");
    // biome-ignore lint/performance/useDomNodeTextContent: a name is what is drawn
    return (name || element.placeholder || element.innerText || element.title || "").replace(/\s+/g, " ").trim();
  };
  const pattern = new RegExp(source, flags);
  return [...document.querySelectorAll(css)].filter(
    (element) => (element.closest("select") ?? element).getClientRects().length > 0 && pattern.test(nameOf(element)),
  );
}

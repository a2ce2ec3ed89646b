import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import { expect, test } from "vitest";
import { layOut } from "./layers";
import { wikilinks } from "./wikilinks";

test("a wikilink is found in prose, with its label, and never in code", () => {
  const text = "See [[Fare rules#Rounding|the rules]], not `[[this]]`.";
  expect(renderToStaticMarkup(<ReactMarkdown remarkPlugins={[wikilinks]}>{text}</ReactMarkdown>)).toBe(
    '<p>See <cite title="Fare rules">the rules</cite>, not <code>[[this]]</code>.</p>',
  );
});

test("no two pages of a graph share a place, and no link skips a column", () => {
  const links = Array.from({ length: 120 }, (_, at) => ({ from: `p${(at * 7) % 61}`, to: `p${(at * at) % 83}` }));
  const cells = layOut([...links, { from: "island", to: "shore" }], 300);
  expect(new Set([...cells.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(cells.size);
  expect(cells.has("shore")).toBe(true);
  for (const { from, to } of links.filter(({ from, to }) => from !== to)) {
    expect(Math.abs(Number(cells.get(from)?.column) - Number(cells.get(to)?.column))).toBeLessThan(2);
  }
  expect(layOut(links, 10).size).toBe(10);
});

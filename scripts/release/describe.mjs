// Says what a release is made of.
//
//   node scripts/release/describe.mjs sbom|notices cli|app
//
// sbom prints CycloneDX 1.6, and notices the licence texts that must travel with the programs.
// cli covers `reeve`, and app `reeve-desktop` too. The same checkout gives the same bytes.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { programs, withNeeds } from "./components.mjs";

function sbom(shipped) {
  const { version, licence } = shipped[0];
  const reeve = { name: "reeve", version, licence, purl: `pkg:generic/reeve@${version}`, needs: shipped };
  const all = withNeeds(shipped);
  const entry = (it) => ({
    type: it === reeve || shipped.includes(it) ? "application" : "library",
    "bom-ref": it.purl,
    name: it.name,
    version: it.version,
    hashes: it.hash && [it.hash],
    licenses: [{ expression: it.licence }],
    purl: it.purl,
  });
  const edges = ({ purl, needs }) => ({ ref: purl, dependsOn: [...needs].map((need) => need.purl).sort() });
  const document = {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { component: entry(reeve) },
    components: all.map(entry),
    dependencies: [reeve, ...all].map(edges),
  };
  return JSON.stringify(document, null, 2);
}

function licenceTexts(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => /^(un)?licen[cs]e|^copying|^copyright|^notice/i.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : path;
    })
    .sort()
    .map((path) => readFileSync(path, "utf8").replaceAll("\r", "").trim());
}

function notices(shipped) {
  const others = withNeeds(shipped).filter(({ own }) => !own);
  const lines = [
    "Reeve is built with the Rust standard library (MIT OR Apache-2.0) and the software below, unmodified.",
    "The source of each is its package of that version on crates.io or npm. That of libgit2 and of SQLite",
    "is in the crates libgit2-sys and libsqlite3-sys. The numbers are of the texts that follow the list.",
    "",
  ];
  // Hundreds of them have the same text, but for its spacing.
  const texts = new Map();
  for (const { name, version, licence, folder, authors } of others) {
    const numbers = licenceTexts(folder).map((text) => {
      const key = text.replace(/\s+/g, " ");
      if (!texts.has(key)) texts.set(key, { number: texts.size + 1, text });
      return `[${texts.get(key).number}]`;
    });
    const credit = authors?.length ? `(by ${authors.join(", ")})` : "";
    lines.push(`${name} ${version}: ${licence} ${numbers.join(" ") || credit}`.trim());
  }
  for (const { number, text } of texts.values()) lines.push("", `======== [${number}] ========`, "", text);
  return lines.join("\n");
}

const [what, of] = process.argv.slice(2);
const describe = { sbom, notices }[what];
if (!describe || !["cli", "app"].includes(of)) {
  console.error("usage: node scripts/release/describe.mjs sbom|notices cli|app");
  process.exit(2);
}
console.log(describe(programs(fileURLToPath(new URL("../..", import.meta.url)), { app: of === "app" })));

import { Segments, useKeys } from "../kit";
import { replace } from "../state";
import { Cases } from "./improve/Cases";
import { Improvements } from "./improve/Improvements";
import { Library } from "./Library";
import type { LibraryPage } from "./pages";
import { Skills } from "./skills/Skills";
import "./library.css";

const PAGES = [
  ["library", "Library"],
  ["improvements", "Improvements"],
  ["cases", "Cases"],
  ["skills", "Skills"],
] as const;

export function FactoriesScreen({ page = "library" }: { page?: LibraryPage }) {
  const show = (page: LibraryPage) => replace({ screen: "factories", page });
  useKeys(Object.fromEntries(PAGES.map(([each], at) => [at + 1, () => show(each)])));
  const Shown = { library: Library, improvements: Improvements, cases: Cases, skills: Skills }[page];
  return (
    <Shown tabs={<Segments label="Page" className="library-pages" value={page} options={PAGES} onChange={show} />} />
  );
}

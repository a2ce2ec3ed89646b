import { Segments, useKeys } from "../kit";
import { go } from "../state";

const PAGES = [
  ["profiles", "Profiles"],
  ["teams", "Teams"],
] as const;

type Name = (typeof PAGES)[number][0];

export function Pages({ page }: { page: Name }) {
  const show = (next: Name) => go(next === "teams" ? { screen: "agents", page: next } : { screen: "agents" });
  useKeys({ t: () => show(page === "teams" ? "profiles" : "teams") });
  return <Segments className="agents-pages" label="Page" value={page} options={PAGES} onChange={show} />;
}

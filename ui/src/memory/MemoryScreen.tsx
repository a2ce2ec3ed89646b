import { Button, Page, Segments, useKeys } from "../kit";
import { useWorkspace } from "../state";
import { Drafts, History } from "./Changesets";
import { Graph } from "./Graph";
import { Pages } from "./Pages";
import { type MemoryTab, showPage, showTab, useBrowsing, useHome } from "./places";
import { useMemory } from "./query";
import { Sources } from "./Sources";
import { Status } from "./Status";
import { Upkeep } from "./Upkeep";

const TABS = { pages: Pages, graph: Graph, upkeep: Upkeep, drafts: Drafts, sources: Sources, history: History };

/** Every list here marks the control that opens each row with `data-stop`. */
function move(by: number) {
  const stops = [...document.querySelectorAll<HTMLElement>(".centre [data-stop]")];
  stops[Math.max(0, stops.findIndex((stop) => stop.matches(":focus")) + by)]?.focus();
}

export function MemoryScreen({ tab }: { tab: MemoryTab }) {
  const workspace = useWorkspace();
  const home = useHome();
  const status = useMemory("memory.status", { workspace: home });
  const drafts = useMemory("memory.changesets", { workspace: home, open: true }).data?.length;
  const tabs: [MemoryTab, string][] = [
    ["pages", "Pages"],
    ["graph", "Graph"],
    ["upkeep", "Upkeep"],
    ["drafts", drafts ? `Drafts (${drafts})` : "Drafts"],
    ["sources", "Sources"],
    ["history", "History"],
  ];
  const turn = (by: number) => showTab(tabs[tabs.findIndex(([name]) => name === tab) + by]?.[0] ?? tab);
  useKeys({ h: () => turn(-1), l: () => turn(1), j: () => move(1), k: () => move(-1) });
  const Shown = TABS[tab];
  return (
    <Page
      title="Memory"
      header={
        <>
          {workspace && (
            <Segments
              className="end"
              label="Scope"
              value={home ? "workspace" : "global"}
              options={[
                ["workspace", workspace.name],
                ["global", "Global"],
              ]}
              onChange={(scope) => useBrowsing.setState({ scope })}
            />
          )}
          <Button
            className={workspace ? "" : "end"}
            icon="plus"
            keys="c"
            needs="decide"
            onClick={() => showPage(home, null)}
          >
            New page
          </Button>
        </>
      }
      inspector={{ title: "This memory", body: <Status key={home} home={home} status={status} /> }}
    >
      <Segments className="memory-tabs" label="Page" value={tab} options={tabs} onChange={showTab} />
      <Shown key={home} home={home} status={status.data} />
    </Page>
  );
}

import type { FactoryVersion } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, Empty, ErrorPanel, Facts, moment, Page, Scroll, Segments, shortId, visible } from "../kit";
import { announce, useQuery } from "../state";
import { FactoryGraph } from "./graph/FactoryGraph";
import { Patch, patchOf } from "./Patch";
import { Roster } from "./Roster";
import { LIBRARY, showImprovement } from "./routes";
import { ORIGINS } from "./words";
import "./library.css";

const VIEWS = [
  ["parent", "What it changed"],
  ["newest", "Against the newest"],
  ["graph", "Graph"],
] as const;

const storyOf = ({ origin, parent }: FactoryVersion) =>
  parent === null
    ? origin === "edited"
      ? "Created"
      : ORIGINS[origin]
    : `${ORIGINS[origin]} ${origin === "rolled_back" ? "to" : "from"} v${parent}`;

/** Every version of a factory in the library: where each came from, what it changed, and the way back to it. */
export function LineageScreen({ name }: { name: string }) {
  const history = useQuery("factory.history", { name });
  const versions = history.data ?? [];
  const [chosen, choose] = useState<string>();
  const [restoring, setRestoring] = useState<number | null>(null);
  const [newest] = versions;
  const shown = versions.find(({ version }) => `${version}` === chosen) ?? newest;
  const restore = async (version: number) => {
    const { summary } = await call("factory.rollback", { name, version }, { revision: newest?.version }).finally(
      history.reload,
    );
    announce(`Version ${summary.version} of ${name} is version ${version} again`);
    choose(undefined);
  };
  return (
    <Page
      title={`Versions of ${name}`}
      parent={LIBRARY}
      header={
        <Button
          className="end"
          icon="loop"
          keys="r"
          needs="admin"
          disabled={!shown || shown.digest === newest?.digest}
          onClick={() => setRestoring(shown?.version ?? null)}
        >
          Roll back to this
        </Button>
      }
    >
      {restoring !== null && (
        <Confirm
          says={`New runs will use the text of version ${restoring}, saved as version ${(newest?.version ?? 0) + 1}. No version is lost.`}
          yes="Roll back"
          no="Keep it"
          act={() => restore(restoring)}
          onClose={() => setRestoring(null)}
        />
      )}
      {history.error && (
        <div className="padded">
          <ErrorPanel error={history.error}>
            <Button onClick={history.reload}>Try again</Button>
          </ErrorPanel>
        </div>
      )}
      {history.data?.length === 0 && <Empty says="It has never been saved in your library." />}
      {shown && newest && (
        <div className="agents">
          <Roster
            label="Versions"
            current={`${shown.version}`}
            onChoose={choose}
            items={versions.map((each) => ({
              key: `${each.version}`,
              title: (
                <>
                  <b className="mono">v{each.version}</b>
                  {each === newest && <span className="tag">Newest</span>}
                </>
              ),
              mark: <code className="xs">{moment(each.at)}</code>,
              says: visible([storyOf(each), each.note].filter(Boolean).join(": ")),
            }))}
          />
          <Version shown={shown} newest={newest.version} />
        </div>
      )}
    </Page>
  );
}

function Version({ shown, newest }: { shown: FactoryVersion; newest: number }) {
  const { name, version, parent, origin, note, signer, digest } = shown;
  const [view, setView] = useState<(typeof VIEWS)[number][0]>("parent");
  // A rollback's parent is the version that it restores, from which it differs in nothing.
  const from = view === "newest" ? newest : origin === "rolled_back" ? version - 1 : parent;
  const file = useQuery("factory.get", { name, version });
  const before = useQuery("factory.get", from === null ? null : { name, version: from });
  const old = from === null ? "" : before.data?.text;
  const promotion = useQuery("improvement.list", origin === "promoted" ? { factory: name } : null).data?.find(
    (each) => each.version === version,
  );
  return (
    <div className="version">
      <div className="padded v">
        <Facts
          facts={{
            Origin: (
              <span className="h">
                {storyOf(shown)}
                {promotion && (
                  <button type="button" className="link" onClick={() => showImprovement(promotion.id)}>
                    See its replay
                  </button>
                )}
              </span>
            ),
            Note: note && visible(note),
            "Signed by": signer && <code>{signer}</code>,
            Digest: <code title={digest}>{shortId(digest)}</code>,
          }}
        />
        <Segments label="View" value={view} options={VIEWS} onChange={setView} />
      </div>
      {view === "graph" && file.data?.factory ? (
        <FactoryGraph label="Steps" factory={file.data.factory} />
      ) : (
        <Scroll key={version} className="padded">
          <ErrorPanel error={file.error ?? before.error} />
          {file.data && old !== undefined && (
            <Patch
              title={from === null ? `v${version}` : `v${from} to v${version}`}
              diff={patchOf(old, file.data.text)}
            />
          )}
        </Scroll>
      )}
    </div>
  );
}

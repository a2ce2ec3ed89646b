import type { FactoryDraft, FactorySummary } from "@contracts";
import { type ReactNode, useEffect, useState } from "react";
import { runFactory } from "../home/Composer";
import { call } from "../host";
import {
  Button,
  Confirm,
  Empty,
  ErrorPanel,
  Facts,
  Glyph,
  Icon,
  Page,
  Part,
  Path,
  plural,
  useKeys,
  visible,
} from "../kit";
import { announce, useQuery, useWorkspace } from "../state";
import { DescribeDialog } from "./Describe";
import { DraftDetails, DraftProgress, useDrafts } from "./Drafts";
import { ExportDialog } from "./Export";
import { Grants } from "./Grants";
import { FactoryGraph } from "./graph/FactoryGraph";
import { ImportDialog } from "./Import";
import { NameDialog } from "./NameDialog";
import { Problems, statesOf } from "./Problems";
import { begin, useLibrary } from "./pages";
import { type Item, Roster } from "./Roster";
import { edit, showLineage } from "./routes";
import { allUnsaved, forget, keyOf, type Subject, type Unsaved } from "./unsaved";
import { DRAFTS, SOURCES } from "./words";

/** A saved factory, an agent's draft, or edits that have neither behind them. */
type Entry = Item & { subject: Subject; summary?: FactorySummary; draft?: FactoryDraft; unsaved?: Unsaved };

function entriesOf(summaries: FactorySummary[], drafts: FactoryDraft[], unsaved: Unsaved[]): Entry[] {
  const entry = (subject: Subject, group: string, says: string, mark: ReactNode): Entry => {
    const edits = unsaved.find((each) => keyOf(each.subject) === keyOf(subject));
    const title = (
      <>
        <b className="cut">{visible(subject.name)}</b>
        {edits && <span className="tag attention">Unsaved</span>}
      </>
    );
    return { key: keyOf(subject), subject, group, title, says: visible(says), mark, unsaved: edits };
  };
  const proposed = drafts.map((draft) => {
    const subject = { name: draft.factory?.name || "Draft", draft: draft.operation };
    return { ...entry(subject, "Drafts", draft.description, <Glyph look={DRAFTS[draft.status]} />), draft };
  });
  const order = Object.keys(SOURCES);
  const saved = summaries
    .toSorted((a, b) => order.indexOf(a.source) - order.indexOf(b.source))
    .map((summary) => {
      const { name, source, version, problems, shadowed, description, steps } = summary;
      const mark = (
        <>
          {problems.length > 0 && <Icon name="flag" tone="fail" small label={plural(problems.length, "problem")} />}
          {shadowed ? "Shadowed" : version > 0 && <code className="xs">v{version}</code>}
        </>
      );
      return { ...entry({ name, source }, SOURCES[source], description || plural(steps, "step"), mark), summary };
    });
  const loose = unsaved
    .filter(({ subject }) => ![...proposed, ...saved].some(({ key }) => key === keyOf(subject)))
    .map(({ subject, doc }) => entry(subject, "Drafts", doc.factory?.description || "Not saved yet", null));
  return [...proposed, ...loose, ...saved];
}

const choose = (chosen: string) => useLibrary.setState({ chosen });
const closeTask = () => useLibrary.setState({ task: null });

export function Library({ tabs }: { tabs: ReactNode }) {
  const workspace = useWorkspace()?.id;
  const { task, chosen } = useLibrary();
  const list = useQuery("factory.list", { workspace });
  const drafts = useDrafts();
  const [unsaved, setUnsaved] = useState<Unsaved[]>([]);
  const [removing, setRemoving] = useState<Entry | null>(null);
  const { reload } = list;
  useEffect(() => {
    // By now an editor that was just left has stored its edits.
    setUnsaved(allUnsaved());
    // The files can be edited elsewhere.
    window.addEventListener("focus", reload);
    return () => window.removeEventListener("focus", reload);
  }, [reload]);

  const entries = list.data && drafts.known ? entriesOf(list.data, drafts.all, unsaved) : [];
  const entry = entries.find(({ key }) => key === chosen) ?? entries[0];
  const { summary, draft } = entry ?? {};
  const file = useQuery(
    "factory.get",
    summary ? { name: summary.name, source: summary.source, workspace } : null,
    summary?.digest,
  );
  const factory = summary ? file.latest?.factory : (entry?.unsaved?.doc.factory ?? draft?.factory);
  const problems = summary?.problems ?? draft?.problems ?? [];
  const canEdit = entry && (!draft || (draft.status !== "writing" && !!draft.text));
  const open = canEdit ? () => edit(entry.subject) : undefined;
  const canRemove = entry && (!summary || summary.source === "library");
  const remove = async ({ subject, summary, draft }: Entry) => {
    if (summary) await call("factory.remove", { name: summary.name }, { revision: summary.version }).finally(reload);
    if (draft) await call("factory.discard", { draft: draft.operation }).finally(drafts.reload);
    forget(subject);
    setUnsaved(allUnsaved());
    announce(`Removed ${subject.name}`);
  };
  useKeys({
    e: summary && (() => begin("export")),
    h: summary?.source === "library" && (() => showLineage(summary.name)),
    r: summary && isRunnable(summary) && !!workspace && (() => runFactory(summary.name)),
    "mod+d": summary && (() => begin("duplicate")),
    delete: canRemove && (() => setRemoving(entry)),
  });
  const names = entries.map(({ subject }) => subject.name);

  return (
    <Page
      title="Factories"
      header={
        <>
          {tabs}
          <Button className="end" keys="i" needs="admin" onClick={() => begin("import")}>
            Import
          </Button>
          <Button keys="d" needs="admin" disabled={!workspace} onClick={() => begin("describe")}>
            Describe a factory
          </Button>
          <Button icon="plus" keys="c" needs="admin" onClick={() => begin("new")}>
            New
          </Button>
        </>
      }
      inspector={{
        title: visible(entry?.subject.name ?? "Factory"),
        wide: true,
        body: entry && (
          <>
            {summary && <Details summary={summary} />}
            {draft && <DraftDetails draft={draft} />}
            {problems.length > 0 && (
              <Part title={plural(problems.length, "problem")}>
                <Problems problems={problems} />
              </Part>
            )}
            {factory && <Grants factory={factory} />}
          </>
        ),
        footer: entry && (
          <div className="h">
            {canRemove && (
              <Button variant="danger" needs="admin" onClick={() => setRemoving(entry)}>
                {summary ? "Remove" : "Discard"}
              </Button>
            )}
            <Button
              className="end"
              variant={summary ? undefined : "primary"}
              hint="enter"
              disabled={!open}
              onClick={open}
            >
              {summary ? "Edit" : "Open in the editor"}
            </Button>
            {summary && (
              <Button
                variant="primary"
                hint="r"
                disabled={!isRunnable(summary) || !workspace}
                onClick={() => runFactory(summary.name)}
              >
                Run
              </Button>
            )}
          </div>
        ),
      }}
    >
      {removing && (
        <Confirm
          says={
            removing.summary
              ? `Remove ${removing.subject.name} from your library? Its versions are kept, and runs under way go on.`
              : "Discard this draft? It cannot be brought back."
          }
          yes={removing.summary ? "Remove it" : "Discard it"}
          no="Keep it"
          act={() => remove(removing)}
          onClose={() => setRemoving(null)}
        />
      )}
      {list.error ? (
        <div className="padded">
          <ErrorPanel error={list.error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
        </div>
      ) : (
        <div className="agents">
          <Roster label="Factories" items={entries} current={entry?.key} onChoose={choose} onOpen={open} />
          {file.error ? (
            <div className="padded grow">
              <ErrorPanel error={file.error} />
            </div>
          ) : draft && (draft.status === "writing" || !factory) ? (
            <DraftProgress draft={draft} />
          ) : factory ? (
            <FactoryGraph key={factory.name} label="Steps" factory={factory} states={statesOf(problems)} />
          ) : (
            entry && !file.loading && <Empty says="Its TOML cannot be read as a factory. Edit it to see why." />
          )}
        </div>
      )}
      {task === "new" && <NameDialog taken={names} onClose={closeTask} />}
      {task === "duplicate" && file.data && <NameDialog taken={names} original={file.data} onClose={closeTask} />}
      {task === "export" && summary && <ExportDialog summary={summary} onClose={closeTask} />}
      {task === "import" && (
        <ImportDialog
          onClose={closeTask}
          onImported={({ summary: { name, source } }) => {
            choose(keyOf({ name, source }));
            reload();
          }}
        />
      )}
      {task === "describe" && workspace && (
        <DescribeDialog
          workspace={workspace}
          onClose={closeTask}
          onStarted={({ operation }) => {
            choose(keyOf({ name: "", draft: operation }));
            drafts.reload();
          }}
        />
      )}
    </Page>
  );
}

const isRunnable = ({ problems, shadowed }: FactorySummary) => problems.length === 0 && !shadowed;

function Details({ summary }: { summary: FactorySummary }) {
  const { name, description, source, version, path, steps, shadowed } = summary;
  return (
    <Part>
      {description && <p className="prose">{visible(description)}</p>}
      {shadowed && <p>Another factory of this name is run in its place.</p>}
      <Facts
        facts={{
          Source: source === "library" ? `Your library, version ${version}` : SOURCES[source],
          File: path && <Path path={path} />,
          Steps: steps,
        }}
      />
      <div className="h wrap">
        <Button needs="admin" onClick={() => begin("duplicate")}>
          Duplicate
        </Button>
        <Button hint="e" needs="admin" onClick={() => begin("export")}>
          Export
        </Button>
        {source === "library" && (
          <Button hint="h" onClick={() => showLineage(name)}>
            Versions
          </Button>
        )}
      </div>
    </Part>
  );
}

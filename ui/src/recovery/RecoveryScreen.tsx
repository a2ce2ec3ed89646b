import type { Operation } from "@contracts";
import { useRef, useState } from "react";
import { savedAt } from "../budget/BudgetStop";
import { useSelection } from "../home/selection";
import { call } from "../host";
import {
  Button,
  Confirm,
  ErrorPanel,
  Glyph,
  Icon,
  moment,
  Page,
  plural,
  Scroll,
  STATUS,
  useKeys,
  visible,
  Words,
} from "../kit";
import { archive, canArchive, canResume, resume } from "../runs/actions";
import { Changes, Spend } from "../runs/facts";
import { announce, go, useAction, useQuery, useWorkspaceName } from "../state";
import { useCutOff } from "./found";
import { Journal } from "./Journal";
import "./recovery.css";

export function RecoveryScreen() {
  const runs = useCutOff();
  const { data, error, reload } = useQuery("recovery.get", {});
  const { selected, select, neighbour, expectAnswer } = useSelection(runs.map(({ id }) => ({ key: id })));
  const list = useRef<HTMLUListElement>(null);
  const move = (by: number) => list.current?.querySelectorAll<HTMLElement>(".title")[neighbour(by)]?.focus();
  useKeys(
    { j: () => move(1), k: () => move(-1), enter: selected && (() => go({ screen: "run", operation: selected.key })) },
    runs.length > 0,
  );
  const all = useAction();
  const resumable = runs.filter(canResume);
  // One that cannot go on does not hold up the others.
  const resumeAll = async () => {
    const failure = (await Promise.allSettled(resumable.map(({ id }) => resume(id)))).find(
      (outcome) => outcome.status === "rejected",
    );
    if (failure) throw failure.reason;
    announce(`Resumed ${plural(resumable.length, "run")}`);
  };
  return (
    <Page
      title="Recovery Center"
      header={
        resumable.length > 1 && (
          <Button className="end" keys="shift+y" needs="control" disabled={all.busy} onClick={() => all.run(resumeAll)}>
            Resume all {resumable.length}
          </Button>
        )
      }
    >
      <Scroll>
        <div className="sheet recovery">
          <section className="v" aria-label="Runs to recover">
            <h2 className="subject h">
              {runs.length === 0 && <Icon name="passed" tone="pass" />}
              {runs.length > 0 ? `${plural(runs.length, "run")} to recover` : "Nothing to recover"}
            </h2>
            <p className="sm t2">
              {runs.length > 0
                ? "Resume continues the conversation. Retry gives the objective to a new one, in the same worktree. Archive saves the work and frees the disk."
                : "After a crash or a power cut, the runs that were cut off wait here with their work."}
            </p>
            <ErrorPanel error={all.error} safe="Those that could go on have." onDismiss={all.clear} />
            {runs.length > 0 && (
              <ul ref={list} className="card">
                {runs.map((run, at) => (
                  <Item
                    key={run.id}
                    operation={run}
                    on={run.id === selected?.key}
                    select={() => run.id !== selected?.key && select(at)}
                    expectAnswer={expectAnswer}
                  />
                ))}
              </ul>
            )}
          </section>
          {(error || !!data?.notes.length) && (
            <section className="v" aria-label="Notes">
              <h2 className="subject">Also found at this start</h2>
              <ErrorPanel error={error}>
                <Button onClick={reload}>Try again</Button>
              </ErrorPanel>
              <Found facts={data?.notes ?? []} />
            </section>
          )}
          <Journal />
        </div>
      </Scroll>
    </Page>
  );
}

function Found({ facts }: { facts: string[] }) {
  return (
    <ul className="found sm t2">
      {facts.map((fact, at) => (
        <li key={at} className="prose">
          <Words text={visible(fact)} />
        </li>
      ))}
    </ul>
  );
}

type ItemProps = { operation: Operation; on: boolean; select: () => void; expectAnswer: () => void };

function Item({ operation, on, select, expectAnswer }: ItemProps) {
  const { id, title, profile, status, recovered, chore } = operation;
  const workspace = useWorkspaceName(operation.workspace);
  const [retrying, setRetrying] = useState(false);
  const { run, busy, error } = useAction();
  const settling = (work: () => Promise<unknown>) => () => {
    select();
    expectAnswer();
    return work();
  };
  const key = (chord: string) => (on && !retrying ? chord : undefined);
  return (
    <li className={on ? "on" : ""} aria-current={on} aria-label={title}>
      <Glyph look={STATUS[status]} />
      <div className="v">
        <div className="h">
          <button
            type="button"
            className="title cut"
            onFocus={select}
            onClick={() => go({ screen: "run", operation: id })}
          >
            <b>{title}</b>
          </button>
          <span className="cut sm t3">{[profile, workspace].filter(Boolean).join(" in ")}</span>
          {recovered && (
            <span className="end sm t3 roomy">
              Was {STATUS[recovered.was].word.toLowerCase()}, found at{" "}
              <code className="xs">{moment(recovered.at)}</code>
            </span>
          )}
        </div>
        <Found
          facts={[...(recovered?.found ?? []), chore?.kind === "save" ? "Saving its work…" : savedAt(operation)]}
        />
        <ErrorPanel error={error ?? operation.chore_failure} />
        {retrying ? (
          <Confirm
            boxed
            says="Start a new conversation? The agent forgets the old one, and finds the files as they are now."
            yes="Retry afresh"
            no="Back"
            act={settling(() => call("operation.resume", { operation: id, fresh: true }))}
            onClose={() => setRetrying(false)}
          />
        ) : (
          <div className="h wrap sm">
            {!!operation.changes[0]?.stat.files && (
              <>
                <span>
                  <Changes operation={operation} />
                </span>
                <span className="sep" />
              </>
            )}
            <span className="t3">Spent</span>
            <Spend operation={operation} />
            <span className="end h">
              {canArchive(operation) && (
                <Button
                  keys={key("a")}
                  needs="control"
                  disabled={busy}
                  onClick={() => run(settling(() => archive(id)))}
                >
                  Archive
                </Button>
              )}
              {canResume(operation) && (
                <>
                  <Button keys={key("r")} needs="control" disabled={busy} onClick={() => setRetrying(true)}>
                    Retry
                  </Button>
                  <Button
                    variant={on ? "primary" : undefined}
                    keys={key("y")}
                    needs="control"
                    disabled={busy}
                    onClick={() => run(settling(() => resume(id)))}
                  >
                    Resume
                  </Button>
                </>
              )}
            </span>
          </div>
        )}
      </div>
    </li>
  );
}

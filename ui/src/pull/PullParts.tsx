// A run's pull request, for an inspector. All that GitHub says is other people's text, and is drawn as text.

import type { CiCheck, CiStatus, Operation, PullRequest, Remark, RemarkKind } from "@contracts";
import type { ReactNode } from "react";
import { call } from "../host";
import {
  Button,
  CHECK,
  confirmLink,
  ErrorPanel,
  Facts,
  Icon,
  type Look,
  Part,
  Path,
  STATUS,
  shortId,
  Visible,
  visible,
} from "../kit";
import { isNew, useAction } from "../state";
import { canSync, sendBack, sync } from "./actions";
import "./pull.css";

const CI: Record<CiStatus, Look> = { ...CHECK, pending: CHECK.running };

const REMARKS: Record<RemarkKind, Look> = {
  comment: { icon: "comment", tone: "t2", word: "" },
  approved: { ...STATUS.completed, word: "approved" },
  changes_requested: { icon: "comment", tone: "attention", word: "asks for changes" },
};

const STATES = { open: "Open", closed: "Closed", merged: "Merged" };

type Props = {
  operation: Operation;
  /** Goes to the line that a comment is on. */
  onShow?: (path: string, line: number | null) => void;
};

export function PullParts({ operation, onShow }: Props) {
  const pull = operation.upstream?.pull;
  if (!pull) return null;
  const { checks, comments } = pull;
  return (
    <>
      <Summary operation={operation} pull={pull} />
      <Part title="CI" note="run by GitHub">
        {checks.length === 0 && <p>Nothing has reported on this commit yet.</p>}
        <ul className="pull-items" aria-label="CI">
          {checks.map((check) => (
            <Item key={check.id} operation={operation} item={check} look={CI[check.status]} name={check.name}>
              {check.summary && <Quoted text={check.summary} />}
            </Item>
          ))}
        </ul>
      </Part>
      {comments.length > 0 && (
        <Part title="Reviews and comments" note={comments.length}>
          <ul className="pull-items" aria-label="Reviews and comments">
            {comments.toReversed().map((remark) => (
              <Item
                key={remark.id}
                operation={operation}
                item={remark}
                look={REMARKS[remark.kind]}
                name={remark.author}
              >
                <Place remark={remark} onShow={onShow} />
                {remark.text && <Quoted text={remark.text} />}
              </Item>
            ))}
          </ul>
        </Part>
      )}
    </>
  );
}

function Summary({ operation, pull }: { operation: Operation; pull: PullRequest }) {
  const { id, status, upstream, chore } = operation;
  const { run, busy, error } = useAction();
  const open = pull.state === "open";
  const behind = open && !!upstream?.head && upstream.head !== pull.head;
  return (
    <Part title="Pull request" note={open && pull.draft ? "Draft" : STATES[pull.state]}>
      <button type="button" className="link sm" title={visible(pull.url)} onClick={() => confirmLink(pull.url)}>
        #{pull.number} <Visible text={pull.title} />
      </button>
      <Facts
        facts={{
          Into: (
            <code>
              <Visible text={`${upstream?.remote.repository}:${pull.base}`} />
            </code>
          ),
          Head: <code title={pull.head}>{shortId(pull.head)}</code>,
          "Merged as": pull.merged_as && <code title={pull.merged_as}>{shortId(pull.merged_as)}</code>,
        }}
      />
      {open && (pull.conflicts || behind) && (
        <p className="attention">
          {pull.conflicts
            ? "GitHub cannot merge it. Sync gives the conflict to the agent."
            : "Somebody else has pushed to it. Sync brings their commits in."}
        </p>
      )}
      <ErrorPanel error={error ?? (status === "landed" ? null : upstream?.problem)} safe="The work is kept." />
      {status !== "landed" && (
        <div className="h tight wrap">
          <Button needs="control" disabled={busy} onClick={() => run(() => call("pull.refresh", { operation: id }))}>
            Look again
          </Button>
          {canSync(operation) && (
            <Button needs="control" disabled={busy || !!chore} onClick={() => run(() => sync(id))}>
              Sync
            </Button>
          )}
        </div>
      )}
    </Part>
  );
}

type ItemProps = { operation: Operation; item: CiCheck | Remark; look: Look; name: string; children: ReactNode };

function Item({ operation: { id, status }, item, look, name, children }: ItemProps) {
  const { run, busy, error } = useAction();
  const { url } = item;
  return (
    <li aria-label={name}>
      <Icon name={look.icon} tone={look.tone} />
      <div className="h tight">
        <b className="cut">
          <Visible text={name} />
        </b>
        <span className="cut t2">{look.word}</span>
        {"member" in item && !item.member && <span className="tag attention">Not a member</span>}
        <span className="end h tight t3">
          {item.sent && "Handled"}
          {url && <Button variant="quiet" icon="window" label="Open on GitHub" onClick={() => confirmLink(url)} />}
        </span>
      </div>
      {children}
      {isNew(item) && status !== "landed" && (
        <div className="h tight">
          <Button needs="control" disabled={busy} onClick={() => run(() => sendBack(id, [item.id]))}>
            Send to the agent
          </Button>
          <Button
            variant="quiet"
            needs="control"
            disabled={busy}
            onClick={() => run(() => call("pull.dismiss", { operation: id, items: [item.id] }))}
          >
            Dismiss
          </Button>
        </div>
      )}
      <ErrorPanel error={error} />
    </li>
  );
}

function Place({ remark: { path, line }, onShow }: { remark: Remark; onShow: Props["onShow"] }) {
  if (!path) return null;
  const place = <Path className="xs t3" path={line ? `${path}:${line}` : path} />;
  return onShow ? (
    <button type="button" className="h pull-place" onClick={() => onShow(path, line)}>
      {place}
    </button>
  ) : (
    place
  );
}

/** GitHub keeps the line ends that a browser sent. */
const Quoted = ({ text }: { text: string }) => (
  <p className="quote prose t2">
    <Visible text={text.replaceAll("\r\n", "\n").trim()} />
  </p>
);

import type { Operation } from "@contracts";
import { lazy, useRef, useState } from "react";
import { openWindow } from "../host";
import {
  Button,
  cost,
  Empty,
  ErrorPanel,
  Keys,
  Lines,
  moment,
  Page,
  plural,
  Segments,
  shortId,
  useInspector,
  useKeys,
} from "../kit";
import { announce, go, hasWon, isUndecided, report, useOperation, useStore } from "../state";
import { Banner } from "./Banner";
import { Decide } from "./Decide";
import { DiffList } from "./DiffList";
import { canSendBack, checkKey, checksOf } from "./decision";
import { Evidence, findingSpots } from "./Evidence";
import { FileList } from "./FileList";
import { Output } from "./Output";
import { type ReviewState, useReview } from "./useReview";
import "./review.css";

const RunScreen = lazy(async () => ({ default: (await import("../run/RunScreen")).RunScreen }));

const PARENT = { label: "Review", route: { screen: "reviews" } } as const;
const MODES = [
  ["unified", "Unified"],
  ["split", "Split"],
] as const;
const HINTS = { "j k": "hunk", "h l": "file", f: "next finding", c: "comment", v: "viewed", s: "since last look" };

export function ReviewScreen({ operation: id }: { operation: string }) {
  const { operation, error } = useOperation(id);
  if (operation?.entrant_of && hasWon(operation)) return <ReviewScreen operation={operation.entrant_of} />;
  if (operation && isUndecided(operation)) return <RunScreen id={id} />;
  if (operation) return <Review key={id} operation={operation} />;
  return (
    <Page title="Review" parent={PARENT}>
      <div className="padded">
        <ErrorPanel error={error} />
      </div>
    </Page>
  );
}

function Review({ operation }: { operation: Operation }) {
  const review = useReview(operation);
  const inspecting = useInspector(({ shown }) => shown);
  const decide = canSendBack(operation) && <Decide review={review} />;
  return (
    <Page
      title={operation.title}
      parent={PARENT}
      header={<Header review={review} />}
      inspector={{ title: "Evidence", wide: true, body: <Evidence review={review} />, footer: decide }}
    >
      <Banner review={review} />
      <Changes review={review} />
      {!inspecting && decide && <div className="foot review-foot">{decide}</div>}
    </Page>
  );
}

function Header({ review: { operation, whole } }: { review: ReviewState }) {
  const { id, profile, round, usage, entrants } = operation;
  const main = useStore(({ view }) => view.kind === "main");
  const transcript = () =>
    main ? go({ screen: "run", operation: id }) : openWindow({ kind: "run", operation: id }).catch(report);
  return (
    <>
      <code className="t3">{shortId(id)}</code>
      <span className="end h sm t2 review-header">
        <span className="roomy">{round > 0 ? `${profile}, repair round ${round}` : profile}</span>
        {whole && <Lines stat={whole.stat} />}
        {usage.cost_usd !== null && <code className="roomy">{cost(usage.cost_usd)}</code>}
        {entrants.length > 0 && <Button onClick={transcript}>Best of {entrants.length}</Button>}
        <Button onClick={transcript}>Transcript</Button>
      </span>
      {main && (
        <Button
          variant="quiet"
          icon="window"
          label="Open in a new window"
          onClick={() => openWindow({ kind: "review", operation: id }).catch(report)}
        />
      )}
    </>
  );
}

function Changes({ review }: { review: ReviewState }) {
  const { operation, place, shown, baseline, since, recent } = review;
  const mode = place(({ mode }) => mode);
  const output = place(({ output }) => output);
  const check = checksOf(operation).find((each) => checkKey(each) === output);
  const [current, setCurrent] = useState<string>();
  const findings = useRef(0);
  const toggleSince = () =>
    baseline ? place.setState({ since: !since }) : announce("There is no earlier look to compare with");
  useKeys({
    s: toggleSince,
    u: () => place.setState({ mode: mode === "split" ? "unified" : "split" }),
    f: () => {
      const spots = findingSpots(review.findings).filter(({ path }) => review.files.has(path));
      const spot = spots[findings.current++ % spots.length];
      if (spot) review.show(spot);
      else announce("The gate has no findings in these files");
    },
  });
  const files = shown.data?.files;
  return (
    <div className="review">
      <FileList review={review} files={files ?? []} current={current} />
      <div className="review-main">
        <div className="review-tools h">
          <button
            type="button"
            className="h"
            role="switch"
            aria-checked={since}
            disabled={!baseline}
            onClick={toggleSince}
          >
            <span className="review-switch" />
            <b>Since my last look</b>
          </button>
          <span className="t3 cut">
            {!baseline && "Nothing earlier to compare with"}
            {baseline && recent && (
              <>
                {plural(recent.stat.files, "file")} changed after <code>{moment(baseline.at)}</code>
              </>
            )}
          </span>
          <Segments
            label="Layout"
            className="end"
            value={mode}
            options={MODES}
            onChange={(mode) => place.setState({ mode })}
          />
        </div>
        <div className="review-panes">
          {files && files.length > 0 ? (
            <DiffList review={review} files={files} onFile={setCurrent} />
          ) : (
            <NoDiff review={review} />
          )}
          {check && (
            <Output
              key={output}
              check={check}
              target={operation.target}
              onClose={() => place.setState({ output: null })}
            />
          )}
        </div>
        <div className="review-hints h">
          {Object.entries(HINTS).map(([keys, does]) => (
            <span key={keys} className="h">
              <Keys keys={keys} /> {does}
            </span>
          ))}
        </div>
      </div>
    </div>
  );
}

function NoDiff({ review: { shown, since, place } }: { review: ReviewState }) {
  const everything = since && <Button onClick={() => place.setState({ since: false })}>Show the whole change</Button>;
  if (shown.data)
    return (
      <Empty says={since ? "Nothing has changed since your last look." : "No file has been changed."}>
        {everything}
      </Empty>
    );
  return (
    <div className="padded grow" aria-busy={!shown.error}>
      <ErrorPanel error={shown.error}>
        {everything}
        <Button onClick={shown.reload}>Try again</Button>
      </ErrorPanel>
    </div>
  );
}

import type { ChangedFile, Risk } from "@contracts";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import { count, Icon, Lines, RiskTag, Visible, visible } from "../kit";
import { ViewedBox } from "./FileRows";
import { jump } from "./place";
import type { ReviewState } from "./useReview";

const GROUPS: Record<Risk, string> = {
  L4: "Policy and hooks",
  L3: "Checks, protected paths",
  L2: "Dependencies and tests",
  L1: "Source and new tests",
  L0: "Prose",
};

type Props = { review: ReviewState; files: ChangedFile[]; current: string | undefined };

export function FileList({ review, files, current }: Props) {
  const { whole, viewed, fresh } = review;
  const entries = useMemo(
    () => files.flatMap((file, at) => (file.risk === files[at - 1]?.risk ? [file] : [file.risk, file])),
    [files],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (typeof entries[index] === "string" ? 34 : 44),
    // A new function has the sizes estimated again.
    getItemKey: useMemo(() => (index: number) => (typeof entries[index] === "string" ? -1 - index : index), [entries]),
    overscan: 4,
  });
  const follow = useEffectEvent((path: string | undefined) => {
    const index = entries.findIndex((entry) => typeof entry !== "string" && entry.path === path);
    if (index >= 0) list.scrollToIndex(index === 1 ? 0 : index);
  });
  useEffect(() => follow(current), [current]);
  const left = (whole?.stat.files ?? 0) - (whole?.files.length ?? 0);
  return (
    <nav className="review-files" aria-label="Files by risk">
      <div className="review-tools h">
        <b>Files by risk</b>
        {whole && <span className="end t3">{`${count(viewed.size)} of ${count(whole.stat.files)} viewed`}</span>}
      </div>
      <div className="scroll" ref={scroller}>
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start, size }) => {
            const entry = entries[index];
            const style = { top: start, height: size };
            return typeof entry === "string" ? (
              <h2 key={`\0${index}`} className="h tight" style={style}>
                <RiskTag risk={entry} />
                <span className="cut">{GROUPS[entry]}</span>
              </h2>
            ) : (
              entry && (
                <div key={entry.path} className={entry.path === current ? "on" : undefined} style={style}>
                  <ViewedBox file={entry} review={review} />
                  <Entry file={entry} review={review} current={entry.path === current} />
                </div>
              )
            );
          })}
        </div>
      </div>
      {left > 0 && (
        <p className="xs attention">
          {count(left)} more files are not listed. <code className="xs">reeve diff</code> prints them all.
        </p>
      )}
      {fresh.size > 0 && (
        <p className="h tight xs t3">
          <span className="review-fresh" />
          Changed since your last look
        </p>
      )}
    </nav>
  );
}

function Entry({ file, review, current }: { file: ChangedFile; review: ReviewState; current: boolean }) {
  const { path } = file;
  const name = path.lastIndexOf("/") + 1;
  return (
    <button type="button" title={visible(path)} aria-current={current} onClick={() => jump(review.place, { path })}>
      <span className="h tight">
        <code className={`cut ${review.viewed.has(path) ? "t2" : ""} ${file.status}`}>
          <Visible text={path.slice(name)} />
        </code>
        {review.findings.some((each) => each.path === path) && (
          <Icon name="flag" tone="attention" small label="Gate finding" />
        )}
        {review.comments.some((each) => each.path === path) && (
          <Icon name="comment" tone="t2" small label="Pending comment" />
        )}
        {review.fresh.has(path) && (
          <span className="review-fresh end" role="img" aria-label="Changed since your last look" />
        )}
      </span>
      <span className="h t3">
        <code className="cut">
          <Visible text={path.slice(0, Math.max(0, name - 1)) || "./"} />
        </code>
        <span className="end">
          {file.added + file.removed > 0 ? <Lines stat={file} /> : <code>{file.binary ? "binary" : file.status}</code>}
        </span>
      </span>
    </button>
  );
}

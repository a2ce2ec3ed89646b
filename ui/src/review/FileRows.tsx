// The rows of a file that are not code.

import type { ChangedFile, Operation } from "@contracts";
import { openInEditor } from "../host";
import { Button, bytes, count, ErrorPanel, Icon, Lines, Path, plural, RiskTag, Visible, visible } from "../kit";
import { report, useLive } from "../state";
import { isImage, MOST_CHANGED_LINES } from "./content";
import { Images } from "./Images";
import { retry } from "./load";
import { type PlaceStore, reveal } from "./place";
import type { RowOf } from "./rows";
import type { ReviewState } from "./useReview";

const STATUS_TAGS = { added: "New", deleted: "Deleted", renamed: "Renamed", modified: null };

export function FileHeader({ row: { file, folded }, review }: { row: RowOf<"file">; review: ReviewState }) {
  const status = STATUS_TAGS[file.status];
  return (
    <div className="review-path h">
      <button type="button" className="h" aria-expanded={!folded} onClick={() => review.fold(file, !folded)}>
        <Icon name={folded ? "right" : "down"} tone="t3" small />
        <Path path={file.path} />
      </button>
      <RiskTag risk={file.risk} />
      {status && <span className="tag">{status}</span>}
      <Lines stat={file} />
      <span className="end h">
        <EditorButton operation={review.operation} file={file} />
        {review.files.has(file.path) ? (
          // biome-ignore lint/a11y/noLabelWithoutControl: the box is an input
          <label className="h tight t2">
            <ViewedBox file={file} review={review} />
            Viewed
          </label>
        ) : (
          <span className="t3">No longer changed</span>
        )}
      </span>
    </div>
  );
}

export function ViewedBox({ file, review }: { file: ChangedFile; review: ReviewState }) {
  const live = useLive();
  return (
    <input
      type="checkbox"
      aria-label={`Viewed ${visible(file.path)}`}
      disabled={!live || !review.files.has(file.path)}
      checked={review.viewed.has(file.path)}
      onChange={({ target }) => review.mark(file, target.checked).catch(report)}
    />
  );
}

function EditorButton({ operation, file }: { operation: Operation; file: ChangedFile }) {
  if (!file.new || operation.status === "landed") return null;
  return (
    <Button
      variant="quiet"
      icon="window"
      label={`Open ${visible(file.path)} in the editor`}
      onClick={() => openInEditor(operation.id, file.path).catch(report)}
    />
  );
}

export function Facts({ facts }: { facts: string[] }) {
  return (
    <p className="review-facts">
      <Visible text={facts.join(" · ")} />
    </p>
  );
}

const STEP = 20;

export function Gap({
  row: { file, from, to, above, below, heading },
  place,
}: {
  row: RowOf<"gap">;
  place: PlaceStore;
}) {
  const size = to === null ? null : to - from + 1;
  const long = size === null || size > 2 * STEP;
  const show = (first: number, last: number) => () => reveal(place, file.path, [first, last]);
  return (
    <div className="review-gap h">
      <button type="button" className="h" onClick={show(from, to ?? Number.MAX_SAFE_INTEGER)}>
        <Icon name="updown" small />
        {size === null ? "Unchanged lines" : plural(size, "unchanged line")}
      </button>
      {long && above && (
        <button
          type="button"
          className="h"
          aria-label={`Show ${STEP} lines from line ${from}`}
          onClick={show(from, from + STEP - 1)}
        >
          <Icon name="down" small />
          {STEP}
        </button>
      )}
      {long && below && to !== null && (
        <button
          type="button"
          className="h"
          aria-label={`Show ${STEP} lines up to line ${to}`}
          onClick={show(to - STEP + 1, to)}
        >
          <Icon name="up" small />
          {STEP}
        </button>
      )}
      <code className="cut xs">
        <Visible text={heading} />
      </code>
    </div>
  );
}

/** What stands in for lines that there are not, or not yet. */
export function Body({ row, operation, height }: { row: RowOf<"body">; operation: Operation; height: number }) {
  const { file, content } = row;
  const sizes =
    "new_bytes" in content &&
    [file.old && bytes(content.old_bytes), file.new && bytes(content.new_bytes)].filter(Boolean).join(" → ");
  const says = (words: string) => <p className="review-body">{words}</p>;
  if (content.kind === "loading") return <div aria-busy style={{ height }} />;
  if (content.kind === "failed") {
    return (
      <div className="padded">
        <ErrorPanel error={content.error} safe="The other files are not affected.">
          <Button onClick={retry}>Try again</Button>
        </ErrorPanel>
      </div>
    );
  }
  if (isImage(file)) return <Images operation={operation.id} file={file} />;
  switch (content.kind) {
    case "binary":
      return says(`Binary file, ${sizes}`);
    case "too_large":
      return says(
        `Too large to compare here: ${sizes}, and the limit is ${bytes(content.limit)}. Read it in your editor.`,
      );
    case "too_long":
      return says(
        `More than ${count(MOST_CHANGED_LINES)} lines changed, too many to show here. Read it in your editor.`,
      );
    default:
      return says("Empty file");
  }
}

import type { ChangedFile, Comment, Diff, Operation, Review } from "@contracts";
import { useEffect, useMemo, useRef, useState } from "react";
import { call } from "../host";
import { type Query, report, useQuery, useStore } from "../state";
import { type Contents, contentOf } from "./content";
import { baselineOf } from "./decision";
import { locate } from "./lines";
import { useContents } from "./load";
import { jump, keepPlace, loadPlace } from "./place";
import type { Spot } from "./rows";

export type ReviewState = ReturnType<typeof useReview>;

/** A worktree in use sends no event for each edit. */
const LIVE_REFRESH_MS = 4000;
/** Leaving sooner than this was not a look. */
const GLANCE_MS = 5000;
const NOTHING: never[] = [];

/** Everything that the review of one operation shows, and what a person can do to it short of deciding. */
export function useReview(record: Operation) {
  const operation = record.id;
  const [place] = useState(() => loadPlace(operation));
  const [review, accept] = useRecord(operation);

  const whole = useDiff(record, undefined);
  const checkpoint = whole.data?.checkpoint ?? null;
  const earlierLook = place(({ earlierLook }) => earlierLook);
  const baseline = whole.data ? baselineOf(checkpoint, review?.last_look ?? null, earlierLook) : null;
  const recent = useDiff(record, baseline?.checkpoint ?? null);
  const wantsSince = place(({ since }) => since);
  const since = wantsSince && !!baseline;
  // Until the looks are known, so is not which diff is meant; drawing the other would move the view.
  const shown = since ? recent : { ...whole, data: wantsSince && !review ? undefined : whole.data };

  const files = useMemo(() => new Map(whole.data?.files.map((file) => [file.path, file])), [whole.data]);
  const fresh = useMemo(() => new Set(recent.data?.files.map(({ path }) => path)), [recent.data]);
  const marks = review?.viewed;
  const viewed = useMemo(
    () => new Set(Object.keys(marks ?? {}).filter((path) => marks?.[path] === files.get(path)?.fingerprint)),
    [files, marks],
  );
  const folds = place(({ folds }) => folds);
  const isFolded = useMemo(() => {
    const chosen = Object.keys(folds).length > 0;
    return (file: ChangedFile) => (chosen ? folds[foldKey(file)] : undefined) ?? viewed.has(file.path);
  }, [folds, viewed]);
  const fold = (file: ChangedFile, folded: boolean | undefined) => {
    const { [foldKey(file)]: _, ...others } = place.getState().folds;
    place.setState({ folds: folded === undefined ? others : { ...others, [foldKey(file)]: folded } });
  };

  const look = async () => {
    const last = review?.last_look ?? null;
    if (!review || !checkpoint || last?.checkpoint === checkpoint) return;
    place.setState({ earlierLook: last });
    accept(await call("review.look", { operation, checkpoint }));
  };
  useLookOnLeaving(checkpoint, look);
  useEffect(() => keepPlace(operation, place), [operation, place]);

  const { verdict } = record;
  // One that has no file and only repeats a reason is in the banner already.
  const findings = useMemo(
    () =>
      verdict?.findings.filter(
        ({ path, rule }) => path !== null || !verdict.reasons.some(({ key }) => key.split(":")[0] === rule),
      ) ?? NOTHING,
    [verdict],
  );
  const comments = review?.comments ?? NOTHING;
  const commentsNow = (contents: Contents) =>
    comments.map((comment) => {
      const file = shown.data?.files.find(({ path }) => path === comment.path);
      const content = file && contentOf(contents, file);
      const line = content?.kind === "text" && locate(content.lines, comment)?.[comment.side];
      return line && line !== comment.line ? { ...comment, line } : comment;
    });
  const save = async (comment: Comment) => accept(await call("review.comment", { operation, comment }));
  return {
    operation: record,
    place,
    /** The whole change, even while only part of it is shown. */
    whole: whole.data,
    files,
    shown,
    /** Of the diff on screen. */
    checkpoint: shown.data?.checkpoint ?? null,
    baseline,
    since,
    recent: recent.data,
    fresh,
    viewed,
    comments,
    /** With the numbers that their lines have now. */
    commentsNow,
    findings,
    isFolded,
    fold,
    look,
    async mark(file: ChangedFile, on: boolean) {
      const fingerprint = on ? files.get(file.path)?.fingerprint : null;
      accept(await call("review.mark", { operation, path: file.path, fingerprint }));
      fold(file, undefined);
      await look();
    },
    comment: (comment: Comment) => save(comment).then(look),
    uncomment: (comment: string) => call("review.uncomment", { operation, comment }).then(accept),
    async sendBack(note: string) {
      // The agent is told where each line is now, not where it was.
      for (const comment of commentsNow(useContents.getState().contents)) {
        if (!comments.includes(comment)) await save(comment);
      }
      await look();
      await call("review.send", { operation, note: note.trim() || null });
    },
    /** Goes to a line, whatever hides it. */
    show(spot: Spot) {
      const listed = shown.data?.files.find(({ path }) => path === spot.path);
      const file = listed ?? files.get(spot.path);
      if (!file) return;
      if (!listed) place.setState({ since: false });
      if (isFolded(file)) fold(file, false);
      jump(place, spot);
    },
  };
}

const foldKey = ({ path, fingerprint }: ChangedFile) => `${fingerprint} ${path}`;

/** The newest of what was read, what was replied and what the supervisor has announced. */
function useRecord(operation: string): [Review | undefined, (review: Review) => void] {
  const { data, error } = useQuery("review.get", { operation });
  const announced = useStore(({ reviews }) => reviews.get(operation));
  const [replied, setReplied] = useState<Review>();
  useEffect(() => void (error && report(error)), [error]);
  const known = [data, announced, replied].filter((review) => !!review);
  return [known.sort((a, b) => b.revision - a.revision)[0], setReplied];
}

/** With `since` null, asks nothing. A reply that says nothing new keeps its identity, so nothing is laid out again. */
function useDiff({ id, status, verdict, changes }: Operation, since: string | null | undefined): Query<Diff> {
  const version = `${status} ${verdict?.tree} ${verdict?.onto} ${changes[0]?.checkpoints.length}`;
  const query = useQuery("diff.list", since === null ? null : { operation: id, since }, version);
  const { data, loading, reload } = query;
  const working = since !== null && (status === "running" || status === "blocked");
  useEffect(() => {
    if (!working || loading) return;
    const timer = setInterval(() => document.hidden || reload(), LIVE_REFRESH_MS);
    return () => clearInterval(timer);
  }, [working, loading, reload]);
  const identity = JSON.stringify([data?.from, data?.to, data?.checkpoint, verdict?.at]);
  const [kept, setKept] = useState({ identity, data });
  if (kept.identity !== identity && !loading) setKept({ identity, data });
  return { ...query, data: data && (kept.identity === identity ? kept.data : data) };
}

/** Going elsewhere, to another screen or another program, after a while with a checkpoint on screen is a look. */
function useLookOnLeaving(checkpoint: string | null, look: () => Promise<void>) {
  const latest = useRef({ checkpoint, look, from: Date.now() });
  useEffect(() => {
    const { current } = latest;
    latest.current = { checkpoint, look, from: current.checkpoint === checkpoint ? current.from : Date.now() };
  });
  useEffect(() => {
    const arrive = () => {
      latest.current.from = Date.now();
    };
    // A look that is not recorded only leaves more to be shown as new.
    const leave = () => void (Date.now() - latest.current.from >= GLANCE_MS && latest.current.look().catch(() => {}));
    addEventListener("focus", arrive);
    addEventListener("blur", leave);
    return () => {
      removeEventListener("focus", arrive);
      removeEventListener("blur", leave);
      leave();
    };
  }, []);
}

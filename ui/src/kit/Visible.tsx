import { codePoint, splitHidden, visible } from "./text";

/** Text with its control, bidirectional and invisible characters spelled out. */
export function Visible({ text }: { text: string }) {
  const pieces = splitHidden(text);
  if (pieces.length === 1) return text;
  return pieces.map((piece, at) =>
    at % 2 ? (
      <span key={at} className="hidden-char">
        {codePoint(piece)}
      </span>
    ) : (
      piece
    ),
  );
}

/** A path that is cut in the middle when it does not fit, so that the file's name stays. */
export function Path({ path, className }: { path: string; className?: string }) {
  const name = Math.max(0, path.lastIndexOf("/"));
  return (
    <code className={`cut-path ${className ?? ""}`} title={visible(path)}>
      <span className="cut">
        <Visible text={path.slice(0, name)} />
      </span>
      <span className="cut">
        <Visible text={path.slice(name)} />
      </span>
    </code>
  );
}

/** Reeve's own messages put commands between backticks. */
export function Words({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}

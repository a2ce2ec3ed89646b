import { useMemo, useState } from "react";
import { Button, plural, Visible, visible } from "../kit";
import { Sheet } from "../library/Sheet";
import { useQuery } from "../state";
import { Unread } from "./lists";
import type { Home } from "./places";

const AROUND = 150;
const LINE_CHARS = 5000;

type Props = {
  home: Home;
  path: string;
  /** The lines to mark, and if a citation names one, the snapshot that they are of. */
  span?: { start: number; end: number; snapshot?: string | null };
  onClose: () => void;
};

const reveal = (line: HTMLElement | null) => line?.scrollIntoView({ block: "center" });

/** A source as memory holds it, whatever has become of the file. */
export function SourceDialog({ home, path, span, onClose }: Props) {
  const query = useQuery("memory.source", { workspace: home, path, snapshot: span?.snapshot });
  const lines = useMemo(() => query.data?.replace(/\n$/, "").split("\n") ?? [], [query.data]);
  const [around, setAround] = useState(AROUND);
  const { start = 0, end = 0 } = span ?? {};
  const first = Math.max(0, start - around);
  const shown = lines.slice(first, start + around);
  return (
    <Sheet
      wide
      title={visible(path)}
      cancel="Close"
      onClose={onClose}
      buttons={
        shown.length < lines.length && (
          <Button onClick={() => setAround(around * 4)}>
            Show more: {plural(lines.length - shown.length, "line")} left
          </Button>
        )
      }
    >
      <Unread query={query} />
      <pre className="memory-source">
        {shown.map((line, at) => {
          const number = first + at + 1;
          const Line = start <= number && number <= end ? "mark" : "span";
          return (
            <Line key={number} ref={number === start ? reveal : undefined} data-line={number}>
              <Visible text={line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line || " "} />
            </Line>
          );
        })}
      </pre>
    </Sheet>
  );
}

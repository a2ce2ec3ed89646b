import { type ReactNode, useEffect, useRef } from "react";
import { onKeys, useKeys } from "../kit";
import "../agents/agents.css";

export type Item = { key: string; group?: string; title: ReactNode; mark?: ReactNode; says: string };

type Props = {
  label: string;
  items: Item[];
  current: string | undefined;
  onChoose: (key: string) => void;
  onOpen?: () => void;
};

/** A list beside what it shows. J and K move in it. */
export function Roster({ label, items, current, onChoose, onOpen }: Props) {
  const list = useRef<HTMLElement>(null);
  const move = (by: number) => () => {
    const next = items[items.findIndex(({ key }) => key === current) + by];
    if (next) onChoose(next.key);
  };
  useKeys({ j: move(1), k: move(-1), arrowdown: move(1), arrowup: move(-1), enter: onOpen });
  useEffect(() => {
    const item = current && list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (!item) return;
    item.scrollIntoView({ block: "nearest" });
    if (list.current?.contains(document.activeElement)) item.focus();
  }, [current]);
  return (
    <nav ref={list} className="roster shelf" aria-label={label}>
      {items.flatMap(({ key, group, title, mark, says }, at) => [
        group !== items[at - 1]?.group && <h2 key={`group ${key}`}>{group}</h2>,
        <button
          key={key}
          type="button"
          aria-current={key === current}
          title={says}
          onClick={() => onChoose(key)}
          onDoubleClick={onOpen}
          onKeyDown={onKeys({ enter: key === current && onOpen })}
        >
          <span className="h tight">
            {title}
            <span className="end h tight xs t3">{mark}</span>
          </span>
          <span className="cut sm t3">{says}</span>
        </button>,
      ])}
    </nav>
  );
}

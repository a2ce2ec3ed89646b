import type { Edge, Factory, StepKind, Visit } from "@contracts";
import { memo, type ReactNode, type Ref, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Icon, type IconName, type Look, onKeys, type Tone, visible } from "../../kit";
import { joinOf, KINDS, summaryOf } from "../kinds";
import { type Box, draw, type Line, pathsOf } from "./drawing";
import { type Direction, type Link, layOut, neighbour } from "./layout";
import "./graph.css";

/** `note` takes the place of the line that says what the step does. */
export type StepState = { look: Look; note?: string };

/** One time that an edge was taken. `from` is null for the start. */
export type Taken = { from: string | null; edge: Edge };

export const edgesTaken = (visits: Visit[]): Taken[] =>
  visits.map(({ edge }, at) => ({ from: visits[at - 1]?.step ?? null, edge }));

type Props = {
  factory: Factory;
  label: string;
  /** By step id. */
  states?: ReadonlyMap<string, StepState>;
  taken?: Taken[];
  /** It is kept in view. */
  selected?: string | null;
  /** Called for a click or an arrow key, and with null for a click beside the steps. */
  onSelect?: (id: string | null) => void;
  /** Called for Enter or a double click. */
  onOpen?: (id: string) => void;
  /** Unless given, it shrinks a little if that makes it fit the width. */
  zoom?: number;
  ref?: Ref<HTMLDivElement>;
  /** Draws over the selected step. */
  handles?: (box: Box) => ReactNode;
};

const LEGIBLE = 0.8;
const SCROLLBAR = 10;

export const stepAt = (target: EventTarget | null) =>
  (target instanceof Element && target.closest<HTMLElement>("[data-step]")?.dataset.step) || null;

/** A factory, laid out by itself. It fills a flex or grid parent, and scrolls. */
export function FactoryGraph({ factory, label, states, taken, selected = null, ...props }: Props) {
  const { onSelect, onOpen, handles, ref } = props;
  const grid = useMemo(() => layOut(factory), [factory]);
  const { width, height, boxes, lines } = useMemo(() => draw(grid), [grid]);
  const room = useRef<HTMLDivElement>(null);
  const pressed = useRef<EventTarget>(null);
  const [fitting, setFitting] = useState(1);
  const zoom = props.zoom ?? fitting;
  useLayoutEffect(() => {
    const frame = room.current?.parentElement;
    if (!frame || props.zoom) return;
    const fit = () => setFitting(Math.max(LEGIBLE, Math.min(1, (frame.offsetWidth - SCROLLBAR) / width)));
    const sizes = new ResizeObserver(fit);
    sizes.observe(frame);
    fit();
    return () => sizes.disconnect();
  }, [width, props.zoom]);
  const prefix = useId();
  const idOf = (step: string) => prefix + encodeURIComponent(step);
  const current = boxes.find(({ cell }) => cell.kind === "step" && cell.step?.id === selected);
  const active = current && selected !== null ? idOf(selected) : undefined;
  // It is brought back into view when it moves, too.
  useLayoutEffect(() => {
    if (active) document.getElementById(active)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [active, current?.x, current?.y, zoom]);

  const move = (direction: Direction) => onSelect && (() => onSelect(neighbour(grid, selected, direction) ?? null));
  const timesOf = ({ step, kind }: Link) =>
    taken?.filter(({ from, edge }) => edge === kind && (kind === "start" || from === step?.id)).length;
  const isLit = (link: Link) =>
    taken
      ? !!timesOf(link) || (link.kind === "branch" && !!states?.has(link.to.step?.id ?? ""))
      : link.step?.id === selected;
  const [dim, lit] = [lines.filter(({ link }) => !isLit(link)), lines.filter(({ link }) => isLit(link))];
  return (
    <div
      ref={ref}
      className="graph"
      role="listbox"
      aria-label={label}
      aria-activedescendant={active}
      tabIndex={0}
      onKeyDown={onKeys({
        arrowup: move("up"),
        arrowdown: move("down"),
        arrowleft: move("left"),
        arrowright: move("right"),
        enter: onOpen && selected !== null && (() => onOpen(selected)),
      })}
      onPointerDown={({ target }) => {
        pressed.current = target;
      }}
      // A drag from a handle ends in a click on whatever holds both of its ends.
      onClick={({ target }) => (stepAt(target) || target === pressed.current) && onSelect?.(stepAt(target))}
      onDoubleClick={({ target }) => selected !== null && stepAt(target) === selected && onOpen?.(selected)}
    >
      <div ref={room} className="graph-room" style={{ width: width * zoom, height: height * zoom }}>
        <div style={{ width, height, scale: zoom === 1 ? undefined : zoom }}>
          <svg width={width} height={height} aria-hidden>
            <Arrows lines={dim} />
            <g className="lit">
              <Arrows lines={lit} />
            </g>
          </svg>
          {lines.map(({ key, link, label: [x, y] }) => {
            const words = wordsOf(link, timesOf(link));
            return (
              words && <Label key={key} x={x} y={y} words={words} loops={link.kind === "loop"} lit={isLit(link)} />
            );
          })}
          {boxes.map(({ cell: { key, kind, step }, x, y }) => {
            if (!step || kind === "join") {
              const words = step ? joinOf(step) : kind === "start" ? "Objective" : "Review or land";
              return <Pill key={key} x={x} y={y} step={step?.id} words={words} />;
            }
            const state = states?.get(step.id);
            return (
              <Step
                key={key}
                id={idOf(step.id)}
                x={x}
                y={y}
                name={step.id}
                kind={step.kind}
                says={state?.note ?? summaryOf(factory, step)}
                isCode={step.kind === "command" && !!step.run && state?.note === undefined}
                selected={step.id === selected}
                {...state?.look}
              />
            );
          })}
          {current && handles?.(current)}
        </div>
      </div>
    </div>
  );
}

function wordsOf({ kind, step }: Link, times: number | undefined) {
  if (kind === "loop") return times ? `${times} of ${step?.on_loop?.max}` : `${step?.on_loop?.max}×`;
  return kind === "failure" ? "fails" : null;
}

/** Three elements, however many edges there are. */
function Arrows({ lines }: { lines: Line[] }) {
  const paths = lines.map(({ link, points }) => ({
    fails: link.kind === "failure" || link.kind === "loop",
    ...pathsOf(points),
  }));
  return (
    <>
      <path d={paths.map(({ fails, line }) => (fails ? "" : line)).join("")} />
      <path className="dashed" d={paths.map(({ fails, line }) => (fails ? line : "")).join("")} />
      <path className="head" d={paths.map(({ head }) => head).join("")} />
    </>
  );
}

type At = { x: number; y: number };

const Label = memo(({ x, y, words, loops, lit }: At & { words: string; loops: boolean; lit: boolean }) => (
  <span className={`graph-label ${lit ? "active" : "t2"}`} style={{ left: x, top: y }} aria-hidden>
    <span>
      {loops && <Icon name="loop" small />}
      {words}
    </span>
  </span>
));

const Pill = memo(({ x, y, step, words }: At & { step?: string; words: string }) => (
  <span className="graph-pill" style={{ left: x, top: y }} data-step={step} aria-hidden>
    {words}
  </span>
));

type StepProps = At & {
  id: string;
  name: string;
  kind: StepKind;
  says: string;
  isCode: boolean;
  selected: boolean;
  icon?: IconName;
  tone?: Tone;
  word?: string;
};

const Step = memo(({ id, x, y, name, kind, says, isCode, selected, icon, tone, word }: StepProps) => (
  // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus, and names its active option
  <div
    id={id}
    className="graph-step"
    role="option"
    aria-selected={selected}
    style={{ left: x, top: y }}
    data-step={name}
    data-tone={tone}
    title={visible(`${name}: ${says}`)}
  >
    <span className="h tight">
      <Icon name={KINDS[kind].icon} tone="t2" label={KINDS[kind].word} />
      <b className="cut">{visible(name)}</b>
      <span className={`end h tight xs ${tone ?? "t3"}`} aria-hidden={!word}>
        {icon && <Icon name={icon} tone={tone} small />}
        {word ?? KINDS[kind].word}
      </span>
    </span>
    <span className={`cut t2 ${isCode ? "mono" : "sm"}`}>{visible(says)}</span>
  </div>
));

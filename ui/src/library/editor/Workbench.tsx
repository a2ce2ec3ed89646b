import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  Button,
  Confirm,
  Empty,
  ErrorPanel,
  Icon,
  Page,
  plural,
  Segments,
  showInspector,
  useInspector,
  useKeys,
} from "../../kit";
import { go } from "../../state";
import { type Direction, layOut, neighbour } from "../graph/layout";
import { LIBRARY } from "../routes";
import type { Unsaved } from "../unsaved";
import { SOURCES } from "../words";
import { ADDED, Canvas } from "./Canvas";
import { Conflict } from "./Conflict";
import { add, duplicate, type Edit, move, remove, startAt, stepOf, type Way } from "./edits";
import { FactoryInspector } from "./FactoryInspector";
import { Outline } from "./Outline";
import { StepInspector } from "./StepInspector";
import { StepPicker } from "./StepPicker";
import { TomlView } from "./TomlView";
import { docOf, useEditor } from "./useEditor";
import { useSave } from "./useSave";

const VIEWS = [
  ["graph", "Graph"],
  ["outline", "Outline"],
  ["toml", "TOML"],
] as const;

type View = (typeof VIEWS)[number][0];

export function Workbench({ opened }: { opened: Unsaved }) {
  const editor = useEditor(opened);
  const { actions, base, doc, problems, changed } = editor;
  const { subject } = actions;
  const { factory } = doc;
  const [view, setView] = useState<View>(factory ? "graph" : "toml");
  const [picking, setPicking] = useState<Way | "find" | null>(null);
  const [discarding, setDiscarding] = useState(false);
  const saving = useSave(editor);
  const step = factory && view !== "toml" ? stepOf(factory, doc.selected) : undefined;
  const drawer = useInspector(({ docked, shown }) => shown && !docked);

  const list = useRef<HTMLDivElement>(null);
  const toList = () => list.current?.focus();
  /** Puts the keyboard in the inspector, which a narrow window must first open. */
  const toField = (selector: string) => {
    flushSync(() => showInspector(true));
    const field = document.querySelector<HTMLElement>(`.inspector ${selector}`);
    field?.focus();
    if (field instanceof HTMLInputElement) field.select();
  };
  const open = () => toField(step?.kind === "gate" ? "[data-field=name]" : "[data-field=first]");
  const onStep = (change: (factory: Edit["factory"], id: string) => Edit | Edit["factory"]) => () => {
    actions.edit(({ factory, selected }) => (selected === null ? factory : change(factory, selected)));
    toList();
  };
  const walk = (direction: Direction) => () => {
    if (factory) actions.select(neighbour(layOut(factory), doc.selected, direction) ?? null);
    toList();
  };
  const nextProblem = () => {
    const ids = [...new Set(problems?.map(({ steps }) => steps[0] ?? null))];
    if (ids.length > 0) actions.select(ids[(ids.indexOf(doc.selected) + 1) % ids.length] ?? null);
  };
  const show = (next: View) => {
    flushSync(() => setView(next));
    toList();
  };
  const removeStep = step && onStep(remove);
  useKeys({ g: () => show("graph"), o: () => show("outline"), t: () => show("toml") });
  useKeys({
    ...(factory &&
      view !== "toml" && {
        ...Object.fromEntries(ADDED.map((kind, at) => [at + 1, () => actions.edit((edit) => add(edit, kind))])),
        arrowup: walk("up"),
        arrowdown: walk("down"),
        arrowleft: walk("left"),
        arrowright: walk("right"),
        "/": () => setPicking("find"),
        p: nextProblem,
      }),
    a: () => {
      flushSync(() => actions.select(null));
      toField("[data-field=name]");
    },
    ...(step && {
      enter: open,
      r: () => toField("[data-field=name]"),
      f2: () => toField("[data-field=name]"),
      c: () => setPicking("success"),
      f: () => setPicking("failure"),
      l: () => setPicking("loop"),
      b: step.kind === "parallel" && (() => setPicking("branch")),
      s: onStep(startAt),
      "shift+arrowup": onStep((factory, id) => move(factory, id, -1)),
      "shift+arrowdown": onStep((factory, id) => move(factory, id, 1)),
      "mod+d": onStep(duplicate),
      delete: removeStep,
      backspace: removeStep,
      escape: !drawer && (() => actions.select(null)),
    }),
  });

  const exists = !!subject.source;
  const discard = async () => {
    if (exists) return actions.put(docOf(base));
    actions.close();
    go(LIBRARY.route);
  };
  const shared = { factory, problems, actions, selected: doc.selected, ref: list, onOpen: open };
  return (
    <Page
      title={factory?.name || subject.name}
      parent={LIBRARY}
      header={
        <>
          {subject.source === "library" ? (
            <code className="t3">v{base.version}</code>
          ) : (
            <span className="tag source">
              {subject.source ? SOURCES[subject.source] : subject.draft ? "Draft" : "New"}
            </span>
          )}
          {changed && <span className="tag attention">Unsaved</span>}
          <span className="end h" role="status">
            {problems && (
              <Button variant="quiet" hint={problems.length > 0 ? "p" : undefined} onClick={nextProblem}>
                <Icon name={problems.length > 0 ? "flag" : "tick"} tone={problems.length > 0 ? "fail" : "pass"} />
                {problems.length > 0 ? plural(problems.length, "problem") : "Valid"}
              </Button>
            )}
          </span>
          <Segments label="View" value={view} options={VIEWS} onChange={show} className="views" />
          <span className="sep roomy" />
          <Button
            variant="quiet"
            icon="loop"
            label="Undo"
            keys="mod+z"
            disabled={!editor.canUndo}
            onClick={actions.undo}
          />
          <Button
            variant="quiet"
            icon="redo"
            label="Redo"
            keys="mod+shift+z"
            disabled={!editor.canRedo}
            onClick={actions.redo}
          />
          <Button className="roomy" disabled={!changed} onClick={() => setDiscarding(true)}>
            Discard
          </Button>
          <Button variant="primary" needs="admin" hint="mod+s" disabled={!saving.wanted} onClick={saving.save}>
            Save
          </Button>
        </>
      }
      inspector={{
        title: step ? "Step" : "Factory",
        wide: true,
        body: (
          // biome-ignore lint/a11y/noStaticElementInteractions: Esc in any field leads back to the steps
          <div
            className="bench-inspector"
            onKeyDown={(event) => {
              if (event.key !== "Escape" || event.defaultPrevented) return;
              event.preventDefault();
              toList();
              if (drawer) showInspector(false);
            }}
          >
            {factory && step ? (
              <StepInspector {...{ factory, step, problems, actions }} onPick={setPicking} onDone={toList} />
            ) : (
              <FactoryInspector editor={editor} withSteps={view !== "toml"} />
            )}
          </div>
        ),
        footer: step && (
          <div className="h">
            <Button hint="mod+d" onClick={onStep(duplicate)}>
              Duplicate
            </Button>
            <Button
              icon="up"
              label="Move earlier"
              hint="shift+arrowup"
              onClick={onStep((factory, id) => move(factory, id, -1))}
            />
            <Button
              icon="down"
              label="Move later"
              hint="shift+arrowdown"
              onClick={onStep((factory, id) => move(factory, id, 1))}
            />
            <Button className="end" variant="danger" onClick={onStep(remove)}>
              Remove
            </Button>
          </div>
        ),
      }}
    >
      {discarding && (
        <Confirm
          says={exists ? "Go back to what is saved? Undo brings your changes back." : "Drop your changes and leave?"}
          yes="Discard"
          no="Keep editing"
          act={discard}
          onClose={() => setDiscarding(false)}
        />
      )}
      <div className="bench">
        {view === "toml" ? (
          <TomlView editor={editor} ref={list} />
        ) : !factory ? (
          editor.unreadable && (
            <Empty says={`The TOML cannot be drawn. ${problems?.[0]?.message ?? ""}`}>
              <Button hint="t" onClick={() => show("toml")}>
                Edit the TOML
              </Button>
            </Empty>
          )
        ) : view === "graph" ? (
          <Canvas {...shared} factory={factory} onPick={setPicking} />
        ) : (
          <Outline {...shared} factory={factory} />
        )}
        <div className="bench-errors">
          <ErrorPanel
            error={saving.error ?? editor.error}
            safe="Your changes are kept."
            onDismiss={saving.error ? saving.clear : undefined}
          />
        </div>
      </div>
      {picking && factory && (
        <StepPicker factory={factory} step={step} way={picking} actions={actions} onClose={() => setPicking(null)} />
      )}
      {saving.conflict && <Conflict editor={editor} saving={saving} {...saving.conflict} />}
    </Page>
  );
}

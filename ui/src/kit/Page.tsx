import { type ReactNode, useEffect, useRef } from "react";
import { create } from "zustand";
import { go, type Route, useStore } from "../state";
import { Button } from "./Button";
import { useKeys } from "./keys";
import { ErrorBoundary } from "./Problem";

const WIDE = matchMedia("(min-width: 1360px)");

/** In a narrow window the inspector is a drawer, which starts closed. */
export const useInspector = create(() => ({ docked: WIDE.matches, shown: WIDE.matches }));

WIDE.addEventListener("change", ({ matches }) => useInspector.setState({ docked: matches, shown: matches }));

export const showInspector = (shown: boolean) => useInspector.setState({ shown });

function closeDrawer() {
  if (!useInspector.getState().docked) showInspector(false);
}

type Inspector = { title: string; body: ReactNode; footer?: ReactNode; wide?: boolean };

type Props = {
  title: string;
  /** The destination that this page is under. Torn-off windows leave it out. */
  parent?: { label: string; route: Route };
  /** The rest of the header, after the title. */
  header?: ReactNode;
  inspector?: Inspector;
  children: ReactNode;
};

/** A screen: header, content and inspector. The frame puts the dock under the content. */
export function Page({ title, parent, header, inspector, children }: Props) {
  const { docked, shown } = useInspector();
  const main = useStore(({ view }) => view.kind === "main");
  useKeys({ "mod+i": () => showInspector(!shown) }, !!inspector);
  useKeys({ escape: closeDrawer }, !!inspector && shown && !docked);
  const centre = useRef<HTMLElement>(null);
  useEffect(() => {
    // A new screen takes the keyboard, unless one of its fields already has.
    if (!centre.current?.contains(document.activeElement)) centre.current?.focus();
    return closeDrawer;
  }, []);
  return (
    <>
      <main ref={centre} className="centre" tabIndex={-1}>
        <header className="bar h">
          {parent && main && (
            <span className="h t3 roomy" style={{ flex: "none" }}>
              <button type="button" className="crumb" onClick={() => go(parent.route)}>
                {parent.label}
              </button>
              /
            </span>
          )}
          <h1 className="cut" title={title}>
            {title}
          </h1>
          {header}
          {inspector && !shown && (
            <Button
              variant="quiet"
              className={header ? "last" : "last end"}
              icon="panel"
              label="Show inspector"
              hint="mod+i"
              onClick={() => showInspector(true)}
            />
          )}
        </header>
        <ErrorBoundary name={title}>{children}</ErrorBoundary>
      </main>
      {inspector && shown && (
        <aside
          className={`inspector ${inspector.wide ? "wide" : ""} ${docked ? "" : "drawer"}`}
          aria-label={inspector.title}
        >
          <header className="bar h">
            <h2 className="cut">{inspector.title}</h2>
            <Button
              variant="quiet"
              className="last end"
              icon="panel"
              label="Hide inspector"
              hint="mod+i"
              onClick={() => showInspector(false)}
            />
          </header>
          <ErrorBoundary name={inspector.title}>
            <Scroll>{inspector.body}</Scroll>
            {inspector.footer && <div className="foot">{inspector.footer}</div>}
          </ErrorBoundary>
        </aside>
      )}
    </>
  );
}

/** A region that scrolls, by keyboard too. */
export function Scroll({ className, children }: { className?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit does not make scrolling regions focusable by itself
    <div className={`scroll ${className ?? ""}`} tabIndex={0}>
      {children}
    </div>
  );
}

/** A section of an inspector. */
export function Part({ title, note, children }: { title?: string; note?: ReactNode; children: ReactNode }) {
  return (
    <section className="part">
      {title && (
        <h3 className="h">
          {title}
          {note && <span className="end h tight t3">{note}</span>}
        </h3>
      )}
      {children}
    </section>
  );
}

/** Names with their values. One whose value is null or false is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="kv">
      {Object.entries(facts).flatMap(([name, value]) =>
        value || value === 0 ? [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>] : [],
      )}
    </dl>
  );
}

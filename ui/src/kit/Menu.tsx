import { Command } from "cmdk";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { closeOverlay, report } from "../state";
import { Hint } from "./Button";
import { Icon, type IconName, type Tone } from "./Icon";
import { onKeys } from "./keys";

export type Entry = { label: string; icon: IconName; tone?: Tone; note?: string; chord?: string; act: () => unknown };

export function matching(entries: Entry[], search: string) {
  const words = search.toLowerCase().split(/\s+/);
  return entries.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
}

type MenuProps = {
  label: string;
  search: string;
  onSearch: (search: string) => void;
  onClose?: () => void;
  children: ReactNode;
};

/** Not a modal dialog, which would restyle and repaint the whole window. It has one field, and focus stays there. */
export function Menu({ label, search, onSearch, onClose = closeOverlay, children }: MenuProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.show();
    element?.querySelector("input")?.focus();
    return () => element?.close();
  }, []);
  const stay = () => {};
  return (
    <dialog
      ref={dialog}
      className="dialog palette"
      aria-label={label}
      onKeyDown={onKeys({ escape: onClose, tab: stay, "shift+tab": stay })}
      onMouseDown={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
    >
      <Command label={label} shouldFilter={false} vimBindings={false} loop>
        <div className="bar h">
          <Icon name="search" tone="t3" />
          <Command.Input
            className="grow"
            placeholder={label}
            value={search}
            onValueChange={onSearch}
            onBlur={() => document.hasFocus() && onClose()}
          />
        </div>
        <Command.List label="Results">{children}</Command.List>
        <Command.Empty>Nothing matches.</Command.Empty>
      </Command>
    </dialog>
  );
}

type GroupProps = { heading: string; entries: Entry[]; onClose?: () => void };

export function Group({ heading, entries, onClose = closeOverlay }: GroupProps) {
  if (entries.length === 0) return null;
  const choose = ({ act }: Entry) => {
    // The dialog gives focus back as it closes, which must happen before the command moves it.
    flushSync(onClose);
    Promise.resolve(act()).catch(report);
  };
  return (
    <Command.Group heading={heading}>
      {entries.map((entry) => (
        <Command.Item
          key={entry.label + entry.note}
          value={`${heading} ${entry.label} ${entry.note}`}
          className="h"
          onSelect={() => choose(entry)}
        >
          <Icon name={entry.icon} tone={entry.tone ?? "t2"} />
          <span className="cut">{entry.label}</span>
          <span className="end cut sm t3 menu-note">{entry.note}</span>
          {entry.chord && <Hint chord={entry.chord} />}
        </Command.Item>
      ))}
    </Command.Group>
  );
}

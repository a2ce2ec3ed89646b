import type { ReactNode } from "react";
import { Button, Dialog, onKeys } from "../kit";
import "./library.css";

type Props = {
  title: string;
  onClose: () => void;
  /** For ⌘↵. */
  onSubmit?: (() => void) | false;
  cancel?: string;
  wide?: boolean;
  buttons?: ReactNode;
  children: ReactNode;
};

/** A dialog whose content scrolls between its title and its buttons. */
export function Sheet({ title, onClose, onSubmit, cancel = "Cancel", wide, buttons, children }: Props) {
  return (
    <Dialog label={title} className={`factory-sheet ${wide ? "wide" : ""}`} onClose={onClose}>
      <h2 className="subject prose">{title}</h2>
      {/* biome-ignore lint/a11y: it scrolls by keyboard, and any field in it can submit */}
      <div className="scroll v" tabIndex={0} onKeyDown={onKeys({ "mod+enter": onSubmit })}>
        {children}
      </div>
      <div className="foot h wrap right">
        <Button hint="escape" onClick={onClose}>
          {cancel}
        </Button>
        {buttons}
      </div>
    </Dialog>
  );
}

/** A `ref` for the field that a dialog opens on. React's own `autoFocus` acts before the dialog is shown. */
export const focusFirst = (field: HTMLElement | null) => field?.setAttribute("autofocus", "");

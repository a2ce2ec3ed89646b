import type { ReactNode } from "react";
import { Button, Dialog, onKeys, Scroll } from "../kit";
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
      {/* biome-ignore lint/a11y/noStaticElementInteractions: any control in it can submit */}
      <div onKeyDown={onKeys({ "mod+enter": onSubmit })}>
        <h2 className="subject prose">{title}</h2>
        <Scroll className="v">{children}</Scroll>
        <div className="foot h wrap right">
          <Button ref={focusFirst} hint="escape" onClick={onClose}>
            {cancel}
          </Button>
          {buttons}
        </div>
      </div>
    </Dialog>
  );
}

/** A `ref` for what a dialog opens on; of several, the first. React's own `autoFocus` acts before the dialog is shown. */
export const focusFirst = (field: HTMLElement | null) => field?.setAttribute("autofocus", "");

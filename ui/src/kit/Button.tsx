import type { Authority } from "@contracts";
import type { ComponentProps } from "react";
import { useStore } from "../state";
import { ariaChord, chordLabel } from "./chords";
import { Icon, type IconName } from "./Icon";
import { useKeys } from "./keys";

type Props = Omit<ComponentProps<"button">, "onClick"> & {
  onClick?: () => void;
  variant?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** A chord that presses the button, shown on it. */
  keys?: string;
  /** A chord that is shown on it but bound elsewhere. */
  hint?: string;
  /** Absent from windows without this authority, and disabled while the supervisor is away. */
  needs?: Authority;
};

export function Button({ variant, icon, label, keys, hint, needs, onClick, className, children, ...rest }: Props) {
  const allowed = useStore(({ authority }) => !needs || authority.includes(needs));
  const away = useStore(({ link }) => !!needs && link.kind !== "live");
  const disabled = rest.disabled || away;
  useKeys({ [keys ?? ""]: !disabled && onClick }, !!keys && allowed);
  if (!allowed) return null;
  const chord = keys ?? hint;
  return (
    <button
      type="button"
      aria-label={label}
      title={label && chord ? `${label} (${chordLabel(chord)})` : label}
      aria-keyshortcuts={chord && ariaChord(chord)}
      {...rest}
      className={`btn ${variant ?? ""} ${className ?? ""}`}
      disabled={disabled}
      onClick={onClick && (() => onClick())}
    >
      {icon && <Icon name={icon} />}
      {children}
      {chord && children && <Hint chord={chord} />}
    </button>
  );
}

/** A key shown on a control. It is drawn by CSS, to stay out of the control's name and text. */
export function Hint({ chord }: { chord: string }) {
  return <kbd aria-hidden data-hint={chordLabel(chord)} />;
}

/** One or more chords, with spaces between. */
export function Keys({ keys }: { keys: string }) {
  return keys.split(" ").map((chord) => <kbd key={chord}>{chordLabel(chord)}</kbd>);
}

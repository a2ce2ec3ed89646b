import { onKeys } from "../kit";

type Props = {
  label: string;
  /** It lies between things that are one above the other. */
  stacked: boolean;
  /** Where it is, in percent. */
  value: number;
  /** Dragged to this many pixels from the window's top or left edge. */
  onMove: (position: number) => void;
};

const STEP = 24;

/** A line between two things that resizes them, by pointer or by arrow keys. */
export function Divider({ label, stacked, value, onMove }: Props) {
  const nudge = (event: React.KeyboardEvent) => {
    const { x, y } = event.currentTarget.getBoundingClientRect();
    const by = (step: number) => () => onMove((stacked ? y : x) + step);
    onKeys(stacked ? { arrowup: by(-STEP), arrowdown: by(STEP) } : { arrowleft: by(-STEP), arrowright: by(STEP) })(
      event,
    );
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: an <hr> cannot draw a wider grip around itself
    <div
      className="dock-divider"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={stacked ? "horizontal" : "vertical"}
      aria-valuenow={Math.round(value)}
      onKeyDown={nudge}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) =>
        currentTarget.hasPointerCapture(pointerId) && onMove(stacked ? clientY : clientX)
      }
    />
  );
}

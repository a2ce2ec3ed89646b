import { type ReactNode, useId } from "react";

type Props = {
  label: string;
  help?: ReactNode /** Draws the control, given the id that its label points to. */;
  children: (id: string) => ReactNode;
};

/** A row of a `.form`. */
export function Field({ label, help, children }: Props) {
  const id = useId();
  return (
    <>
      <label htmlFor={id}>{label}</label>
      <div className="v">
        {children(id)}
        {help && <small>{help}</small>}
      </div>
    </>
  );
}

/** A `ref` for a field that appears because a person asked to type in it. */
export const takeFocus = (field: HTMLElement | null) => field?.focus();

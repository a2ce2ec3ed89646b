import { type ReactNode, useLayoutEffect, useRef } from "react";

type Props = { label: string; onClose: () => void; className?: string; children: ReactNode };

/** Modal while it is mounted. The browser keeps focus inside, closes it on Esc and gives focus back. */
export function Dialog({ label, onClose, className, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className ?? ""}`}
      aria-label={label}
      onCancel={onClose}
      onMouseDown={(event) => event.target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

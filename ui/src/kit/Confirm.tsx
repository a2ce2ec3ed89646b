import { useAction } from "../state";
import { Button } from "./Button";
import { useKeys } from "./keys";
import { ErrorPanel } from "./Problem";

type Props = {
  /** What will happen, and what is kept. */
  says: string;
  yes: string;
  no: string;
  act: () => Promise<unknown>;
  onClose: () => void;
  boxed?: boolean;
};

/** Asks in place before something that is hard to take back. While it shows, Y and N are its own. */
export function Confirm({ says, yes, no, act, onClose, boxed }: Props) {
  const { run, busy, error } = useAction();
  const confirm = async () => (await run(act)) && onClose();
  useKeys({ y: confirm, n: onClose, escape: onClose });
  return (
    <div className={`confirm v ${boxed ? "boxed" : ""}`}>
      <div className="h wrap right">
        <p role="alert">{says}</p>
        <Button hint="n" onClick={onClose}>
          {no}
        </Button>
        <Button variant="danger" hint="y" needs="control" disabled={busy} onClick={confirm}>
          {yes}
        </Button>
      </div>
      <ErrorPanel error={error} />
    </div>
  );
}

import type { ApiError } from "@contracts";
import { type ReactNode, useState } from "react";
import { Button, Confirm, ErrorPanel } from "../kit";
import "./settings.css";

type Props = {
  name: string;
  /** After the name. */
  tags?: ReactNode;
  buttons?: ReactNode;
  /** `says` follows the question, and tells what is kept. */
  remove?: { says: string; act: () => Promise<unknown> } | false;
  error?: ApiError | null;
  children: ReactNode;
};

/** A row of a list of things that were set up: a provider, a model or a server. */
export function Item({ name, tags, buttons, remove, error, children }: Props) {
  const [removing, setRemoving] = useState(false);
  return (
    <li className="v item" aria-label={name}>
      <div className="h wrap">
        <b className="cut">{name}</b>
        {tags}
        <span className="end h">
          {buttons}
          {remove && (
            <Button variant="quiet" aria-label={`Remove ${name}`} needs="admin" onClick={() => setRemoving(true)}>
              Remove
            </Button>
          )}
        </span>
      </div>
      {children}
      <ErrorPanel error={error} />
      {removing && remove && (
        <Confirm
          boxed
          says={`Remove ${name}? ${remove.says}`}
          yes="Remove it"
          no="Keep it"
          act={remove.act}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

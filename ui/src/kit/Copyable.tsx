import { useState } from "react";
import { copyText } from "../host";
import { report } from "../state";
import { Button } from "./Button";
import { Visible } from "./Visible";

/** A command or a secret, whole, with a button that copies it. `what` ends the button's name. */
export function Copyable({ text, what }: { text: string; what: string }) {
  const [copied, setCopied] = useState<string>();
  return (
    <div className="copyable block h">
      <code className="grow">
        <Visible text={text} />
      </code>
      <Button
        variant="quiet"
        icon={copied === text ? "tick" : "copy"}
        label={`${copied === text ? "Copied" : "Copy"} ${what}`}
        onClick={() => copyText(text).then(() => setCopied(text), report)}
      />
    </div>
  );
}

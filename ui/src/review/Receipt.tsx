import { useState } from "react";
import { copyText } from "../host";
import { Button, Dialog, ErrorPanel, Scroll } from "../kit";
import { useAction, useQuery } from "../state";
import { Markdown } from "../transcript/Markdown";

export function ReceiptDialog({ operation, onClose }: { operation: string; onClose: () => void }) {
  const { data, error, reload } = useQuery("receipt.get", { operation });
  const copying = useAction();
  const [copied, setCopied] = useState("");
  const copy = (what: string, text: string | undefined) => (
    <Button
      icon={copied === what ? "tick" : "copy"}
      disabled={!text}
      onClick={() => copying.run(() => copyText(text ?? "").then(() => setCopied(what)))}
    >
      Copy the {what}
    </Button>
  );
  return (
    <Dialog label="Receipt" className="review-receipt" onClose={onClose}>
      <Scroll className="padded">
        {data && <Markdown text={data.markdown} />}
        {!data && !error && <p className="t3">Signing the receipt</p>}
        <ErrorPanel error={error}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
      </Scroll>
      <div className="foot v">
        <ErrorPanel error={copying.error} />
        <div className="h wrap">
          {copy("report", data?.markdown)}
          {copy("signed envelope", data && JSON.stringify(data.envelope))}
          <span className="unseen" role="status">
            {copied && `Copied the ${copied}`}
          </span>
          <Button className="end" hint="escape" onClick={onClose}>
            Close
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

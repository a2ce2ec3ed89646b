import { create } from "zustand";
import { copyText, openLink } from "../host";
import { Elsewhere } from "../machines/Elsewhere";
import { useAction } from "../state";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorPanel } from "./Problem";
import { webAddress } from "./text";
import { Visible } from "./Visible";

const useAsked = create<{ address: string | null }>(() => ({ address: null }));

/** Shows a person where a link leads, and opens it outside if they agree. */
export const confirmLink = (address: string) => useAsked.setState({ address });

const close = () => useAsked.setState({ address: null });

export function LinkDialog() {
  const { address } = useAsked();
  return address === null ? null : <Asking address={address} />;
}

function Asking({ address }: { address: string }) {
  const { run, error } = useAction();
  const url = webAddress(address);
  return (
    <Dialog label="Open this link?" onClose={close}>
      <div className="padded v">
        <h2 className="subject prose">
          {url ? `Open ${url.host} in your browser?` : "Reeve opens only web addresses"}
        </h2>
        <pre className="block">
          <Visible text={url?.href ?? address} />
        </pre>
        <Elsewhere url={url} />
        <ErrorPanel error={error} />
        <div className="h right">
          <Button hint="escape" onClick={close}>
            Cancel
          </Button>
          <Button onClick={() => run(() => copyText(url?.href ?? address).then(close))}>Copy address</Button>
          {url && (
            <Button variant="primary" onClick={() => run(() => openLink(url.href).then(close))}>
              Open link
            </Button>
          )}
        </div>
      </div>
    </Dialog>
  );
}

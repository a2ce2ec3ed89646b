import { Copyable } from "../kit/Copyable";
import { HOST } from "../state/machine";
import { tunnel } from "./tunnel";

/** Says how to get at an address that only the current host can open. Draws nothing for any other. */
export function Elsewhere({ url }: { url: URL | null }) {
  const command = url && HOST && tunnel(url, HOST);
  if (!command) return null;
  return (
    <>
      <p className="prose sm t2">
        This address is on <b>{HOST}</b>. It works here while this runs in a terminal on this machine:
      </p>
      <Copyable text={command} what="the ssh command" />
    </>
  );
}

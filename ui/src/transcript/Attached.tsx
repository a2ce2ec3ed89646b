import type { Attachment } from "@contracts";
import { useEffect, useState } from "react";
import { ErrorPanel, fromBase64, Icon, visible } from "../kit";
import { useQuery } from "../state";

/** Not SVG, which is a document. */
export const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

export function Attached({ attachment: { artifact, name } }: { attachment: Attachment }) {
  const { data, error } = useQuery("artifact.get", PICTURE.test(name) ? { artifact } : null);
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!data) return;
    const made = URL.createObjectURL(new Blob([fromBase64(data.data)]));
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [data]);
  return (
    <div className="attachment v">
      <span className="tag">
        <Icon name="clip" small />
        {visible(name)}
      </span>
      {address && <img src={address} alt={name} />}
      <ErrorPanel error={error} safe="The rest of the run is not affected." />
    </div>
  );
}

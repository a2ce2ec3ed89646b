import type { ChangedFile } from "@contracts";
import { useEffect, useState } from "react";
import { bytes, fromBase64, visible } from "../kit";
import { useQuery } from "../state";

export function Images({ operation, file }: { operation: string; file: ChangedFile }) {
  const shared = { operation, path: file.path };
  return (
    <div className="review-images">
      {file.old && <Image key={file.old.id} {...shared} blob={file.old.id} caption="Before" />}
      {file.new && <Image key={`new ${file.new.id}`} {...shared} blob={file.new.id} caption="After" />}
    </div>
  );
}

type Props = { operation: string; path: string; blob: string; caption: string };

function Image({ operation, path, blob, caption }: Props) {
  const { data, error } = useQuery("diff.blob", { operation, blob });
  const [source, setSource] = useState<{ url: string; size: number }>();
  const [drawn, setDrawn] = useState<{ width: number; height: number } | "broken">();
  useEffect(() => {
    if (!data) return;
    // The webview tells raster formats apart by their first bytes, but reads SVG only when the type says so.
    const image = new Blob([fromBase64(data.data)], { type: "image/png" });
    const url = URL.createObjectURL(image);
    setSource({ url, size: image.size });
    return () => URL.revokeObjectURL(url);
  }, [data]);
  const problem = error?.message ?? (drawn === "broken" && "This is not an image that can be shown.");
  return (
    <figure>
      <div>
        {problem ? (
          <p className="sm t2">{problem}</p>
        ) : (
          source && (
            <img
              src={source.url}
              alt={`${caption}: ${visible(path)}`}
              onLoad={({ currentTarget }) =>
                setDrawn({ width: currentTarget.naturalWidth, height: currentTarget.naturalHeight })
              }
              onError={() => setDrawn("broken")}
            />
          )
        )}
      </div>
      <figcaption className="h sm">
        <b>{caption}</b>
        {typeof drawn === "object" && <code className="xs t3">{`${drawn.width} × ${drawn.height}`}</code>}
        {source && <code className="xs t3">({bytes(source.size)})</code>}
      </figcaption>
    </figure>
  );
}

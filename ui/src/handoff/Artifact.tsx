import type { Attachment } from "@contracts";
import { useMemo } from "react";
import { create } from "zustand";
import { copyText } from "../host";
import { Button, count, Dialog, ErrorPanel, Path, Scroll, textFromBase64, Visible } from "../kit";
import { announce, report, useQuery } from "../state";
import { Attached, PICTURE } from "../transcript/Attached";

const CHARS_SHOWN = 100_000;

/** Kept outside the card, which is unmounted when a transcript scrolls on. */
const useOpened = create<{ file: Attachment | null }>(() => ({ file: null }));

export const openArtifact = (file: Attachment) => useOpened.setState({ file });

const close = () => useOpened.setState({ file: null });

export function ArtifactDialog() {
  const { file } = useOpened();
  return file && <Opened file={file} />;
}

function Opened({ file }: { file: Attachment }) {
  const picture = PICTURE.test(file.name);
  const { data, error } = useQuery("artifact.get", picture ? null : { artifact: file.artifact });
  const text = useMemo(() => data && textFromBase64(data.data), [data]);
  const binary = !!text?.includes("\0");
  return (
    <Dialog label="Artifact" className="artifact" onClose={close}>
      <div className="bar h">
        <h2 className="h">
          <Path path={file.name} />
        </h2>
        <span className="cut sm t3">as it was when handed off</span>
        <span className="end h tight">
          {text && !binary && (
            <Button icon="copy" onClick={() => copyText(text).then(() => announce("Copied the file"), report)}>
              Copy
            </Button>
          )}
          <Button hint="escape" onClick={close}>
            Close
          </Button>
        </span>
      </div>
      <Scroll className="padded">
        <ErrorPanel error={error} safe="The handoff stands; only this file is missing." />
        {picture && <Attached attachment={file} />}
        {(binary || text === "") && <p className="t3">{binary ? "It is not text." : "It is empty."}</p>}
        {text && !binary && (
          <pre className="prose">
            <Visible text={text.slice(0, CHARS_SHOWN).replaceAll("\r\n", "\n")} />
          </pre>
        )}
        {text && !binary && text.length > CHARS_SHOWN && (
          <p className="sm t3">Only the first {count(CHARS_SHOWN)} characters are shown. Copy takes all.</p>
        )}
      </Scroll>
    </Dialog>
  );
}

import type { ModelList } from "@contracts";
import { call } from "../../host";
import { Button, bytes, count, Meter, Path, STATUS, State } from "../../kit";
import { MACHINE, useAction } from "../../state";
import { Item } from "../Item";

/** Offered, on its way or installed. Nothing is downloaded until a person has seen its size and source. */
export function Model({ list, name, urged }: { list: ModelList; name: string; urged?: boolean }) {
  const named = (each: { name: string }) => each.name === name;
  const [model, offer, pull] = [list.models.find(named), list.offered.find(named), list.pulls.find(named)];
  const { run, busy, error } = useAction();
  const moving = pull?.state === "downloading" || pull?.state === "verifying";
  const stopped = !!pull && !moving && pull.state !== "done";
  const source = stopped ? pull.source : offer ? name : model?.source;
  const download = () => run(() => call("model.pull", { source, name }));
  const absent = !model || model.missing;
  const fate = !model
    ? "What has arrived is deleted."
    : model.downloaded
      ? `Its files are deleted, which frees ${bytes(model.bytes)}.`
      : "Its files stay where they are.";
  return (
    <Item
      name={name}
      tags={
        <>
          {offer?.recommended && <span className="tag">Recommended for {MACHINE}</span>}
          {model && <State look={model.missing ? GONE : INSTALLED} />}
          {!model && offer && offer.memory_bytes > list.memory_bytes && (
            <span className="tag attention">Needs more memory than there is</span>
          )}
        </>
      }
      buttons={
        moving ? (
          <Button aria-label={`Cancel ${name}`} needs="admin" onClick={() => run(() => call("model.cancel", { name }))}>
            Cancel
          </Button>
        ) : (
          absent &&
          source && (
            <Button variant={urged ? "primary" : undefined} needs="admin" disabled={busy} onClick={download}>
              {stopped ? "Resume" : "Download"} <span className="unseen">{name}</span>
              {offer && !stopped && bytes(offer.bytes)}
            </Button>
          )
        )
      }
      remove={!moving && (!!model || stopped) && { says: fate, act: () => call("model.remove", { name }) }}
      error={error ?? (stopped && absent ? pull.error : null)}
    >
      {offer && <p className="t2 prose">{offer.summary}</p>}
      {model ? (
        <p className="h wrap t3">
          {[
            model.architecture,
            model.quantization,
            bytes(model.bytes),
            model.kind === "chat" && `${count(model.context)} tokens`,
          ]
            .filter(Boolean)
            .join(" · ")}
          {!model.downloaded && <Path className="xs" path={model.path} />}
        </p>
      ) : (
        <p className="h t3">
          {offer && `About ${bytes(offer.memory_bytes)} of memory · `}From Hugging Face
          <code className="cut xs">{offer?.source ?? pull?.source}</code>
        </p>
      )}
      {pull && (moving || (stopped && absent)) && (
        <div className="h progress">
          <State look={PULLS[pull.state]} />
          <Meter calm share={pull.total_bytes > 0 ? pull.done_bytes / pull.total_bytes : null} />
          <code className="xs t2">
            {bytes(pull.done_bytes)} of {pull.total_bytes > 0 ? bytes(pull.total_bytes) : "unknown"}
          </code>
        </div>
      )}
    </Item>
  );
}

const INSTALLED = { ...STATUS.completed, word: "Installed" };
const GONE = { ...STATUS.failed, word: "Its files are gone" };
const PULLS = {
  downloading: { ...STATUS.running, word: "Downloading" },
  verifying: { ...STATUS.verifying, word: "Verifying" },
  cancelled: { ...STATUS.paused, word: "Stopped" },
  failed: STATUS.failed,
  done: INSTALLED,
};

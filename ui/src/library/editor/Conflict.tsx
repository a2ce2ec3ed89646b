import type { FactoryFile } from "@contracts";
import { useMemo } from "react";
import { Button, ErrorPanel } from "../../kit";
import { announce } from "../../state";
import { Patch, patchOf } from "../Patch";
import { Sheet } from "../Sheet";
import { merge } from "./merge";
import { baseOf, docOf, type Editor } from "./useEditor";
import type { Saving } from "./useSave";

type Props = { editor: Editor; saving: Saving; theirs: FactoryFile; mine: string };

/** The library has a version that these edits did not begin from. No answer loses either side. */
export function Conflict({ editor: { actions, base }, saving, theirs, mine }: Props) {
  const { name, version } = theirs.summary;
  const isNewer = actions.subject.source === "library" && actions.subject.name === name;
  const merged = useMemo(() => (isNewer ? merge(base.text, mine, theirs.text) : null), [isNewer, base, mine, theirs]);
  const goOnWith = (text: string, says: string) => {
    actions.rebase(baseOf(theirs));
    actions.put(
      docOf({ text, version, factory: text === theirs.text ? theirs.factory : null }, actions.now().selected),
    );
    announce(says);
    saving.dismiss();
  };
  return (
    <Sheet
      title={isNewer ? `Version ${version} was saved while you edited` : `Your library already has ${name}`}
      cancel="Keep editing"
      onClose={saving.dismiss}
      wide
      buttons={
        <>
          {isNewer && (
            <Button onClick={() => goOnWith(theirs.text, "Undo brings your changes back")}>
              Use version {version}
            </Button>
          )}
          <Button needs="admin" disabled={saving.busy} onClick={() => saving.saveOver(version)}>
            Save mine as version {version + 1}
          </Button>
          {merged !== null && (
            <Button variant="primary" onClick={() => goOnWith(merged, "Combined, and not saved yet")}>
              Combine both
            </Button>
          )}
        </>
      }
    >
      <p className="sm t2">
        {!isNewer
          ? "Give yours another name, or save it as the next version, which would change this. "
          : merged === null
            ? "You both changed the same lines, so they cannot be combined. "
            : "Its changes and yours can be combined, for you to look over and save. "}
        Version {version} stays in the lineage whatever you choose.
      </p>
      <Patch
        title={isNewer ? `What version ${version} changed` : `From version ${version} to yours`}
        diff={isNewer ? patchOf(base.text, theirs.text) : patchOf(theirs.text, mine)}
      />
      <ErrorPanel error={saving.error} safe="Your changes are kept." />
    </Sheet>
  );
}

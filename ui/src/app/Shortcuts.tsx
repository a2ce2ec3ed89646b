import { Button, Dialog, DOCK_CHORD, type KeyHint, Keys, Scroll } from "../kit";
import { editorKeys, libraryKeys } from "../library/keys";
import { keys as review } from "../review/keys";
import { closeOverlay } from "../state";
import { keys as terminal } from "../terminal/keys";

const SHEET: Record<string, readonly KeyHint[]> = {
  Anywhere: [
    { keys: "mod+k", does: "Jump or command" },
    { keys: "mod+1 mod+5", does: "Command Center to Settings" },
    { keys: "mod+6 mod+7", does: "Spend, Recovery" },
    { keys: "mod+8 mod+9", does: "Factories, Schedules" },
    { keys: "mod+0", does: "Memory" },
    { keys: "mod+n", does: "New run" },
    { keys: "mod+o", does: "Switch workspace" },
    { keys: DOCK_CHORD, does: "Terminal dock" },
    { keys: "mod+i", does: "Inspector" },
    { keys: "mod+enter", does: "Submit a field" },
    { keys: "escape", does: "Leave a field, or go back" },
    { keys: "?", does: "All keys" },
    { keys: "mod+q", does: "Quit; agents keep working" },
  ],
  "Needs you, and lists of runs": [
    { keys: "j k", does: "Next, previous" },
    { keys: "enter", does: "Open" },
    { keys: "y", does: "The right-hand answer" },
    { keys: "n", does: "The left-hand answer" },
    { keys: "shift+y", does: "Allow for this run, or type a limit" },
    { keys: "shift+n", does: "Deny with a note, or fail a step" },
    { keys: "v", does: "Check what a stopped run has done" },
    { keys: "shift+l", does: "Land all that are ready" },
    { keys: "1 9", does: "Choose among a question’s answers" },
    { keys: "w", does: "Write an answer of your own" },
    { keys: "/", does: "Search the runs" },
  ],
  Run: [
    { keys: "m", does: "Write to the agent" },
    { keys: "mod+shift+enter", does: "Interrupt and send" },
    { keys: "i", does: "Interrupt" },
    { keys: "p", does: "Pause or resume" },
    { keys: "s", does: "Start now" },
    { keys: "r u", does: "Rewind, undo a rewind" },
    { keys: "a", does: "Archive or restore" },
    { keys: "v", does: "Verify" },
    { keys: "x", does: "Cancel" },
    { keys: "shift+x", does: "Kill" },
    { keys: "d", does: "Diff" },
    { keys: "t", does: "Shell in the worktree" },
    { keys: "e", does: "Open in editor" },
    { keys: "g", does: "Jump to the latest" },
    { keys: "h", does: "Hand to another agent" },
  ],
  "A factory’s run": [
    { keys: "f", does: "Steps or transcript" },
    { keys: "j k", does: "Next, previous step taken" },
    { keys: "shift+r", does: "Retry that step" },
    { keys: "o", does: "Report" },
    { keys: "b", does: "From a branch back to its run" },
  ],
  "Agents and schedules": [
    { keys: "j k", does: "Next, previous" },
    { keys: "c", does: "New profile, team or schedule" },
    { keys: "t", does: "Profiles or teams" },
    { keys: "a", does: "Add a role to a team" },
    { keys: "s", does: "Run a team, or a schedule now" },
    { keys: "p", does: "Pause or resume a schedule" },
  ],
  Review: review,
  Factories: libraryKeys,
  "Factory editor": editorKeys,
  Memory: [
    { keys: "/", does: "Search" },
    { keys: "j k", does: "Next, previous" },
    { keys: "h l", does: "Previous, next tab" },
    { keys: "c", does: "New page" },
    { keys: "e", does: "Edit the page" },
    { keys: "p", does: "Pin or unpin it" },
    { keys: "v", does: "Say that it is still true" },
  ],
  Spend: [
    { keys: "h l", does: "Earlier, later day" },
    { keys: "m", does: "Money, tokens or time" },
    { keys: "b", does: "By agent or by workspace" },
  ],
  Recovery: [
    { keys: "y shift+y", does: "Resume, resume all" },
    { keys: "r", does: "Retry in a new conversation" },
    { keys: "a", does: "Archive" },
    { keys: "v", does: "Verify the journal" },
  ],
  Terminal: terminal,
};

export function Shortcuts() {
  return (
    <Dialog label="Keyboard shortcuts" className="shortcuts" onClose={closeOverlay}>
      <div className="bar h">
        <h2>Keyboard shortcuts</h2>
        <Button variant="quiet" className="end last" icon="close" label="Close" onClick={closeOverlay} />
      </div>
      <Scroll>
        <div className="columns">
          {Object.entries(SHEET).map(([where, hints]) => (
            <section key={where}>
              <h3>{where}</h3>
              <dl>
                {hints.map(({ keys, does }) => (
                  <div key={keys + does} className="h">
                    <dt className="grow t2">{does}</dt>
                    <dd className="h">
                      <Keys keys={keys} />
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      </Scroll>
    </Dialog>
  );
}

import { Button, Icon, plural } from "../kit";
import { showTab, useBrowsing } from "./places";
import { useMemory } from "./query";

/** The way from the Command Center to drafts that could not commit when their runs landed. */
export function HeldBanner({ workspace }: { workspace: string }) {
  const open = useMemory("memory.changesets", { workspace, open: true }).data;
  const held = open?.filter(({ status }) => status === "held").length;
  if (!held) return null;
  const show = () => {
    useBrowsing.setState({ scope: "workspace" });
    showTab("drafts");
  };
  return (
    <section className="recovered card h wrap" aria-label="Memory conflicts">
      <Icon name="blocked" tone="attention" />
      <p className="grow prose">
        <b>{plural(held, "conflict")} in memory.</b>{" "}
        <span className="t2">
          What an agent proposed differs from what is there, and reaches no run until you decide.
        </span>
      </p>
      <Button onClick={show}>Show the drafts</Button>
    </section>
  );
}

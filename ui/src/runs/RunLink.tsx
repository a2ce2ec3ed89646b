import { shortId } from "../kit";
import { go, useStore } from "../state";

/** Another run, by its title. A torn-off window shows only its own run, so there it is no link. */
export function RunLink({ id, title: known }: { id: string; title?: string }) {
  const mirrored = useStore(({ operations }) => operations.get(id)?.title);
  const title = known ?? mirrored ?? shortId(id);
  const main = useStore(({ view }) => view.kind === "main");
  if (!main) return <span className="cut run-link">{title}</span>;
  return (
    <button type="button" className="link cut run-link" onClick={() => go({ screen: "run", operation: id })}>
      {title}
    </button>
  );
}

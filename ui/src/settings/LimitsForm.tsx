import type { Limits } from "@contracts";
import type { ReactNode } from "react";
import { create } from "zustand";
import { call } from "../host";
import { Button, ErrorPanel, hasUnread } from "../kit";
import { announce, useAction, useQuery } from "../state";
import { spendChanged } from "../state/spend";
import { useOnReturn } from "../workspace/details";

/** Unsaved edits. They outlast the screen. */
const useEdits = create<Partial<Limits>>(() => ({}));

type Props<K extends keyof Limits> = {
  table: K;
  title: string;
  says: ReactNode;
  children: (value: Limits[K], edit: (value: Limits[K]) => void) => ReactNode;
};

/** Edits one table of `config.toml`, and leaves the others as they are at the moment of saving. */
export function LimitsForm<K extends keyof Limits>({ table, title, says, children }: Props<K>) {
  const { data, error: unread, reload } = useQuery("limits.get", {});
  useOnReturn(reload);
  const edited = useEdits((edits): Limits[K] | undefined => edits[table] as Limits[K] | undefined);
  const edit = (value?: Limits[K]) => useEdits.setState({ [table]: value });
  const { run, busy, error, clear } = useAction();
  const value = edited ?? data?.[table];
  const save = async () => {
    await call("limits.set", { limits: { ...(await call("limits.get", {})), [table]: edited } });
    edit();
    reload();
    spendChanged();
    announce(`Saved: ${title}`);
  };
  const discard = () => {
    edit();
    clear();
  };
  return (
    <section className="v" aria-label={title}>
      <h2 className="subject">{title}</h2>
      <p className="sm t2">{says}</p>
      <ErrorPanel error={unread}>
        <Button onClick={reload}>Try again</Button>
      </ErrorPanel>
      {value && children(value, edit)}
      <ErrorPanel error={error} safe="Nothing was saved." />
      <div className="h wrap saving">
        <span className="end sm t3">{edited && (hasUnread(edited) ? "An amount cannot be read" : "Unsaved")}</span>
        {edited && <Button onClick={discard}>Discard</Button>}
        <Button
          variant="primary"
          keys="mod+enter"
          needs="admin"
          disabled={!edited || hasUnread(edited) || busy}
          onClick={() => run(save)}
        >
          Save
        </Button>
      </div>
    </section>
  );
}

import type { MemoryPageDetail } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, ErrorPanel, Page, Scroll, useEditing, visible, Warning } from "../kit";
import { replace, useAction } from "../state";
import { Body } from "./Body";
import { formOf } from "./form";
import { Unread } from "./lists";
import { Marks } from "./marks";
import { Citations, PageDetails } from "./PageDetails";
import { PageEditor, useEdits } from "./PageEditor";
import { type Home, homeOf } from "./places";
import { committed, useMemory } from "./query";

const PARENT = { label: "Memory", route: { screen: "memory" } } as const;

export function PageScreen({ home, name }: { home: Home; name: string | null }) {
  const query = useMemory("memory.page", name === null ? null : { workspace: home, name });
  if (query.data) return <Shown home={homeOf(home, query.data.page.scope)} detail={query.data} />;
  return (
    <Page title={name ?? (home ? "New page" : "New global page")} parent={PARENT}>
      <Scroll>
        <div className="sheet">{name === null ? <PageEditor home={home} /> : <Unread query={query} />}</div>
      </Scroll>
    </Page>
  );
}

function Shown({ home, detail }: { home: Home; detail: MemoryPageDetail }) {
  const { page } = detail;
  const { name, revision, pinned, stale, expired } = page;
  const saved = formOf(home, page);
  const { edited, keep } = useEditing(useEdits, saved);
  const { run, busy, error, clear } = useAction();
  const [removing, setRemoving] = useState(false);
  const named = { workspace: home, name };
  const pin = () =>
    committed(call("memory.save", { ...named, pinned: !pinned }, { revision }), pinned ? "Unpinned" : "Pinned");
  const confirm = () => committed(call("memory.confirm", named), "Confirmed as still true");
  const remove = async () => {
    await committed(call("memory.remove", named), `Removed “${page.title}”`);
    replace(PARENT.route);
  };
  const controls = (
    <span className="end h tight memory-controls">
      <Button variant="danger" needs="decide" onClick={() => setRemoving(true)}>
        Remove
      </Button>
      <Button keys="p" needs="decide" disabled={busy} onClick={() => run(pin)}>
        {pinned ? "Unpin" : "Pin"}
      </Button>
      <Button keys="e" needs="decide" onClick={() => keep(saved)}>
        Edit
      </Button>
      {(stale || page.expires_at !== null) && (
        <Button
          variant={stale || expired ? "primary" : undefined}
          keys="v"
          needs="decide"
          disabled={busy}
          onClick={() => run(confirm)}
        >
          Still true
        </Button>
      )}
    </span>
  );
  return (
    <Page
      title={visible(page.title)}
      parent={PARENT}
      header={
        <>
          <Marks page={page} />
          {!edited && controls}
        </>
      }
      inspector={{ title: "Page details", body: <PageDetails home={home} detail={detail} /> }}
    >
      {removing && (
        <Confirm
          says="Remove this page? Links to it will dangle. You can roll that back in History."
          yes="Remove page"
          no="Keep it"
          act={remove}
          onClose={() => setRemoving(false)}
        />
      )}
      <Scroll>
        <div className="sheet v memory-page">
          <ErrorPanel error={error} onDismiss={clear} />
          {stale && (
            <Warning>
              <p>
                <b>Lines that this page cites have changed.</b> Agents get it marked as stale. Correct it, or say that
                it is still true.
              </p>
            </Warning>
          )}
          {expired && (
            <Warning>
              <p>
                <b>This page has expired.</b> No search or run gets it until you pin it, or say that it is still true.
              </p>
            </Warning>
          )}
          {edited ? <PageEditor home={home} saved={saved} /> : <Body home={home} detail={detail} />}
          <Citations home={home} citations={page.citations} />
        </div>
      </Scroll>
    </Page>
  );
}

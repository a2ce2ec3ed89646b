import type { ModelList } from "@contracts";
import { useEffect, useRef, useState } from "react";
import { call } from "../../host";
import { Button, bytes, ErrorPanel, onKeys } from "../../kit";
import { announce, diagnose, HOST, MACHINE, useAction, useFollow } from "../../state";
import { Model } from "./Model";

export function Models() {
  const { item: list, error } = useFollow("model.follow", {});
  return list ? <Shelves list={list} /> : <ErrorPanel error={error} />;
}

function Shelves({ list }: { list: ModelList }) {
  const forMemory: string[] = list.offered.flatMap(({ name, kind }) => (kind === "chat" ? [] : name));
  // A row keeps its place while its model arrives.
  const { offered } = list;
  const others = [...list.models, ...list.pulls.filter(({ state }) => state !== "done")];
  const chat = [...new Set([...offered, ...others].map(({ name }) => name))].filter(
    (name) => !forMemory.includes(name),
  );
  const installed = list.models.filter(({ kind }) => kind === "chat").length;
  const before = useRef(installed);
  useEffect(() => {
    // Whether the built-in agent is ready depends on them.
    if (before.current !== installed) void diagnose();
    before.current = installed;
  }, [installed]);
  const shelf = (names: string[]) => (
    <ul className="secrets card sm">
      {names.map((name) => (
        <Model
          key={name}
          list={list}
          name={name}
          urged={installed === 0 && offered.some((each) => each.name === name && each.recommended)}
        />
      ))}
    </ul>
  );
  return (
    <>
      <section className="v" aria-label="Local models">
        <h2 className="subject">Local models</h2>
        <p className="sm t2">
          The built-in agent can run these on {MACHINE}, with no account and no network, as <code>local/NAME</code>.
          Expect them to be slower and less able than a hosted model. {HOST ?? "This machine"} has{" "}
          {bytes(list.memory_bytes)} of memory.
        </p>
        {shelf(chat)}
        <Add />
      </section>
      <section className="v" aria-label="Models for memory">
        <h2 className="subject">For searching memory</h2>
        <p className="sm t2">
          Without these, project memory is searched by its words alone. Your text never leaves {MACHINE}.
        </p>
        {shelf(forMemory)}
        <p className="sm t3 prose">
          Nothing is downloaded until you ask. Downloads go to <code className="xs">{list.cache}</code>, and go on when
          this window closes.
        </p>
      </section>
    </>
  );
}

function Add() {
  const [typed, setTyped] = useState("");
  const { run, busy, error } = useAction();
  const source = typed.trim();
  const isFile = /^([/~.]|[A-Za-z]:\\)/.test(source);
  const add = () =>
    run(async () => {
      if (isFile) announce(`Added ${(await call("model.add", { path: source })).name}`);
      else await call("model.pull", { source });
      setTyped("");
    });
  return (
    <>
      <div className="h">
        <input
          className="field mono grow"
          aria-label="Another model"
          placeholder="Another GGUF model: OWNER/REPOSITORY[:QUANTIZATION], or /path/to/file.gguf"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={onKeys({ enter: !!source && add })}
        />
        <Button hint="enter" needs="admin" disabled={!source || busy} onClick={add}>
          {isFile ? "Add the file" : "Download it"}
        </Button>
      </div>
      <ErrorPanel error={error} />
    </>
  );
}

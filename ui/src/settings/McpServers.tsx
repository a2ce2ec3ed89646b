import type { McpServer, McpTool } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, ErrorPanel, plural, Scroll, STATUS, State, Visible, visible } from "../kit";
import { announce, go, useAction, useQuery, useStore } from "../state";
import { Item } from "./Item";
import { useEquipmentChanges } from "./providers/known";

const jsonOf = (servers: Record<string, object>) => JSON.stringify({ mcpServers: servers }, null, 2);

const EXAMPLE = `{
  "mcpServers": {
    "docs": { "command": "npx", "args": ["-y", "some-mcp-server"] },
    "tracker": { "url": "https://host/mcp", "headers": { "Authorization": "Bearer \${TRACKER_TOKEN}" } }
  }
}`;

export function McpServers() {
  const { data, error: unread, reload } = useQuery("mcp_server.list", {}, useEquipmentChanges());
  const [draft, setDraft] = useState({ text: "", replace: false });
  const { run, busy, error, clear } = useAction();
  const add = (replace: boolean) =>
    run(async () => {
      const added = await call("mcp_server.add", { text: draft.text, replace });
      announce(`Saved ${added.map(({ name }) => name).join(", ")}`);
      setDraft({ text: "", replace: false });
      reload();
    });
  const edit = ({ name, command, args, env, url, headers }: McpServer) => {
    clear();
    setDraft({ text: jsonOf({ [name]: url ? { url, headers } : { command, args, env } }), replace: true });
    document.getElementById("mcp-json")?.focus();
  };
  return (
    <>
      <section className="v" aria-label="MCP servers">
        <h2 className="subject">MCP servers</h2>
        <p className="sm t2">
          Set a server up once, then tick it in the{" "}
          <button type="button" className="link" onClick={() => go({ screen: "agents" })}>
            profile
          </button>{" "}
          of each agent that should have its tools. A program runs inside that agent’s sandbox.
        </p>
        <ErrorPanel error={unread}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
        {data?.servers.length === 0 && <p className="sm t3">No server is set up.</p>}
        {!!data?.servers.length && (
          <ul className="secrets card sm">
            {data.servers.map((server) => (
              <Row key={JSON.stringify(server)} server={server} onEdit={() => edit(server)} reload={reload} />
            ))}
          </ul>
        )}
      </section>
      <section className="v" aria-label="Add servers">
        <h2 className="subject">{draft.replace ? "Edit a server" : "Add servers"}</h2>
        <p className="sm t2">
          Paste the JSON from a server’s instructions, or from another tool’s settings. In place of a key, write{" "}
          <code>{`\${NAME}`}</code> and save the key under Secrets.
        </p>
        <textarea
          id="mcp-json"
          className="field mono toml"
          aria-label="JSON of MCP servers"
          rows={Math.min(20, Math.max(7, draft.text.split("\n").length))}
          spellCheck={false}
          placeholder={EXAMPLE}
          value={draft.text}
          onChange={({ target }) => setDraft({ text: target.value, replace: draft.replace && !!target.value })}
        />
        <ErrorPanel error={error} safe="Nothing was saved.">
          {error?.code === "already_exists" && <Button onClick={() => add(true)}>Replace it</Button>}
        </ErrorPanel>
        <div className="h right">
          {draft.replace && <Button onClick={() => setDraft({ text: "", replace: false })}>Discard</Button>}
          <Button
            variant="primary"
            keys="mod+enter"
            needs="admin"
            disabled={!draft.text.trim() || busy}
            onClick={() => add(draft.replace)}
          >
            {draft.replace ? "Save server" : "Add servers"}
          </Button>
        </div>
      </section>
    </>
  );
}

function Row({ server, onEdit, reload }: { server: McpServer; onEdit: () => void; reload: () => void }) {
  const { name, command, args, url } = server;
  const [tools, setTools] = useState<McpTool[] | null>(null);
  const { run, busy, error } = useAction();
  const users = useStore(({ profiles }) => profiles).filter(({ mcp_servers }) => mcp_servers.includes(name));
  const test = async () => {
    setTools(null);
    setTools(await call("mcp_server.test", { name }));
  };
  const remove = () => call("mcp_server.remove", { name }).then(reload);
  return (
    <Item
      name={name}
      tags={
        <>
          <span className="tag">{url ? "HTTP" : "Program"}</span>
          <span className="cut t3">Given to {users.map((profile) => profile.name).join(", ") || "no profile yet"}</span>
        </>
      }
      buttons={
        <>
          <Button aria-label={`Test ${name}`} needs="admin" disabled={busy} onClick={() => run(test)}>
            Test
          </Button>
          <Button variant="quiet" aria-label={`Edit ${name}`} needs="admin" onClick={onEdit}>
            Edit
          </Button>
        </>
      }
      remove={{ says: "The secrets that it names are kept.", act: remove }}
      error={error}
    >
      <div className="h t3" role="status">
        {busy && <State look={{ ...STATUS.running, word: "Connecting" }} />}
        {tools && <State look={{ ...STATUS.completed, word: `Offers ${plural(tools.length, "tool")}` }} />}
        <code className="xs prose">
          <Visible text={url ?? [command, ...args].join(" ")} />
        </code>
      </div>
      {!!tools?.length && (
        <Scroll className="listing">
          <ul aria-label={`Tools of ${name}`}>
            {tools.map((tool) => (
              <li key={tool.name} className="h">
                <code>{visible(tool.name)}</code>
                <span className="cut t3" title={tool.description}>
                  {tool.description}
                </span>
              </li>
            ))}
          </ul>
        </Scroll>
      )}
    </Item>
  );
}

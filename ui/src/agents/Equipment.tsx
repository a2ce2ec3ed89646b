import type { MemoryMode, Profile } from "@contracts";
import { AmountInput, Field, Select } from "../kit";
import { Tick } from "../library/Ticks";
import { useEquipmentChanges } from "../settings/providers/known";
import { go, type Route, useQuery } from "../state";

const MEMORY: [MemoryMode, string][] = [
  ["write", "Reads it, and proposes pages"],
  ["read", "Only reads it"],
  ["off", "Does not use it"],
];

type Props = { profile: Profile; mcp: boolean; edit: (change: Partial<Profile>) => void };

/** What a profile's agents are given, beyond their runtime's own tools. */
export function Equipment({ profile: { mcp_servers, skills, memory }, mcp, edit }: Props) {
  const changes = useEquipmentChanges();
  const servers = useQuery("mcp_server.list", mcp ? {} : null, changes).data?.servers;
  const library = useQuery("skill.list", {}, changes).data?.filter(({ problem }) => !problem);
  return (
    <>
      <h3>
        <b>Tools and knowledge</b>
      </h3>
      <div className="form">
        {mcp && (
          <Choices
            label="MCP servers"
            offered={servers}
            chosen={mcp_servers}
            route={{ screen: "settings", page: "mcp" }}
            onChange={(names) => edit({ mcp_servers: names })}
          />
        )}
        <Choices
          label="Skills"
          offered={library}
          chosen={skills}
          route={{ screen: "factories", page: "skills" }}
          onChange={(names) => edit({ skills: names })}
        />
        <Field label="Project memory">
          {(id) => (
            <Select
              id={id}
              label="Project memory"
              value={memory.mode}
              options={MEMORY}
              onChange={(mode) => edit({ memory: { mode, tokens: Number.isNaN(memory.tokens) ? 0 : memory.tokens } })}
            />
          )}
        </Field>
        {memory.mode !== "off" && (
          <Field label="Context pack" help="The most tokens of memory that a run starts with.">
            {(id) => (
              <AmountInput
                id={id}
                required
                measure="tokens"
                value={memory.tokens}
                onChange={(tokens) => edit({ memory: { ...memory, tokens: tokens ?? Number.NaN } })}
              />
            )}
          </Field>
        )}
      </div>
    </>
  );
}

type ChoicesProps = {
  label: string;
  offered: { name: string }[] | undefined;
  chosen: string[];
  /** Where they are set up. */
  route: Route;
  onChange: (chosen: string[]) => void;
};

function Choices({ label, offered, chosen, route, onChange }: ChoicesProps) {
  const known = offered?.map(({ name }) => name);
  // One whose file has gone is still listed, so that it can be taken off.
  const names = [...new Set([...(known ?? []), ...chosen])];
  return (
    <>
      <span>{label}</span>
      <fieldset className="h wrap equipment" aria-label={label}>
        {names.map((name) => (
          <Tick
            key={name}
            on={chosen.includes(name)}
            onChange={(on) => onChange(on ? [...chosen, name] : chosen.filter((each) => each !== name))}
          >
            {name}
            {known?.includes(name) === false && <span className="tag attention">Missing</span>}
          </Tick>
        ))}
        {known && names.length === 0 && <span className="t3">There are none yet.</span>}
        <button type="button" className="link t2" aria-label={`Manage ${label}`} onClick={() => go(route)}>
          Manage
        </button>
      </fieldset>
    </>
  );
}

// What `doctor` found, each thing with its fix.

import type { Probe, Readiness } from "@contracts";
import { ErrorPanel, Icon, type Look, STATUS, Words } from "../kit";
import { useDiagnosis } from "../state";
import "./workspace.css";

const READY: Look = { ...STATUS.completed, word: "Ready" };

export const READINESS: Record<Readiness, Look> = {
  ready: READY,
  not_installed: { icon: "unknown", tone: "t3", word: "Not installed" },
  not_logged_in: { ...STATUS.blocked, word: "Not logged in" },
  broken: { ...STATUS.failed, word: "Broken" },
};

/** Runtimes that bring an agent of their own, rather than run a profile's command or the same agent in a terminal. */
export function useAgentRuntimes() {
  return useDiagnosis().diagnosis?.runtimes.filter(
    ({ capabilities }) => !capabilities.needs_command && !capabilities.terminal,
  );
}

export function Runtimes() {
  const { error } = useDiagnosis();
  const runtimes = useAgentRuntimes();
  if (!runtimes) return error ? <ErrorPanel error={error} /> : <p className="sm t3">Looking for agents…</p>;
  return (
    <ul className="findings">
      {runtimes.map(({ name, label, readiness, version, account, fix }) => (
        <Finding key={name} look={READINESS[readiness]} name={label} detail={version} more={fix ?? account} />
      ))}
    </ul>
  );
}

/** Reeve works without these. */
const OPTIONAL: Record<string, Look> = {
  sandbox: { ...STATUS.blocked, word: "Unavailable" },
  manifest: { ...STATUS.blocked, word: "Not read" },
  keyring: { icon: "unknown", tone: "t3", word: "Unavailable" },
};

export const isInTheWay = ({ name, problem }: Probe) => !!problem && !OPTIONAL[name];

export function Probes() {
  const probes = useDiagnosis().diagnosis?.probes ?? [];
  return (
    <ul className="findings">
      {probes.map(({ name, detail, problem }) => (
        <Finding
          key={name}
          look={problem ? (OPTIONAL[name] ?? { ...STATUS.failed, word: "Needs a fix" }) : READY}
          name={name.charAt(0).toUpperCase() + name.slice(1)}
          detail={detail.replace(`${name} version `, "")}
          more={problem && [problem.message, problem.hint].filter(Boolean).join("\n")}
        />
      ))}
    </ul>
  );
}

function Finding({
  look,
  name,
  detail,
  more,
}: {
  look: Look;
  name: string;
  detail: string | null;
  more: string | null;
}) {
  return (
    <li>
      <Icon name={look.icon} tone={look.tone} />
      <span className="h">
        <b>{name}</b>
        {detail && (
          <code className="cut xs t3" title={detail}>
            {detail}
          </code>
        )}
        <span className="end t2">{look.word}</span>
      </span>
      {more && (
        <span className="prose t3">
          <Words text={more} />
        </span>
      )}
    </li>
  );
}

import type { Tool } from "@contracts";
import type { ReactNode } from "react";
import { TOOLS } from "./kinds";

export function Tick({
  on,
  onChange,
  children,
}: {
  on: boolean;
  onChange: (on: boolean) => void;
  children: ReactNode;
}) {
  return (
    <label className="h sm tick">
      <input type="checkbox" checked={on} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  );
}

type Props = { label: string; offered: Tool[]; tools: Tool[]; onChange: (tools: Tool[]) => void };

export function ToolTicks({ label, offered, tools, onChange }: Props) {
  const set = (tool: Tool, on: boolean) =>
    onChange(offered.filter((each) => (each === tool ? on : tools.includes(each))));
  return (
    <fieldset className="ticks" aria-label={label}>
      {offered.map((tool) => (
        <Tick key={tool} on={tools.includes(tool)} onChange={(on) => set(tool, on)}>
          {TOOLS[tool]}
        </Tick>
      ))}
    </fieldset>
  );
}

import type { Clash, Operation } from "@contracts";
import { Part, Path } from "../kit";
import { RunLink } from "./RunLink";

/** The runs that this one would not merge with, as they are now. */
export function Clashes({ operation: { clashes } }: { operation: Operation }) {
  if (clashes.length === 0) return null;
  return (
    <Part title="Would conflict with" note="forecast">
      {clashes.map((clash) => (
        <Other key={clash.operation} clash={clash} />
      ))}
      <p>Whichever lands second goes back to its agent to resolve a conflict in text.</p>
    </Part>
  );
}

function Other({ clash }: { clash: Clash }) {
  return (
    <div className="quote sm">
      <RunLink id={clash.operation} />
      {clash.paths.map((path) => (
        <div key={path} className="h">
          <Path className="xs t3" path={path} />
        </div>
      ))}
    </div>
  );
}

import type { Spend, SpendReport } from "@contracts";
import { type ReactNode, useState } from "react";
import { GaugeView } from "../budget/GaugeView";
import { keyOf } from "../budget/words";
import { newRun } from "../home/Composer";
import { Button, Empty, ErrorPanel, Page, plural, Scroll, Segments, useKeys } from "../kit";
import { go, useStore } from "../state";
import { useSpend } from "../state/spend";
import { Accounts } from "./Accounts";
import { Chart, dateOf, Swatch } from "./Chart";
import { figure, type Quantity, type Series, type Sum, seriesOf, sum } from "./sums";
import "./spend.css";

const PERIODS = ["7", "30", "90"].map((days) => [days, `${days} days`] as const);
const QUANTITIES: Record<Quantity, string> = {
  usd: "Money",
  subscription: "Subscription",
  tokens: "Tokens",
  time: "Time",
};
const GROUPS = [
  ["agent", "By agent"],
  ["workspace", "By workspace"],
] as const;
/** As many as there are colours. */
const SERIES_DRAWN = 6;

export function SpendScreen() {
  const [period, setPeriod] = useState("30");
  const { latest: report, error, reload } = useSpend(Number(period));
  return (
    <Page
      title="Spend"
      header={<Segments className="end" label="Period" value={period} options={PERIODS} onChange={setPeriod} />}
    >
      <Scroll>
        <div className="sheet spending">
          <ErrorPanel error={error} safe="Limits are enforced all the same.">
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
          {report && (
            <>
              <Totals report={report} />
              {report.spend.length > 0 ? (
                <OverTime report={report} />
              ) : (
                <Empty says={`No agent has worked in the last ${report.days.length} days.`}>
                  <Button hint="mod+n" onClick={newRun}>
                    New run
                  </Button>
                </Empty>
              )}
              <Accounts accounts={report.accounts} />
            </>
          )}
        </div>
      </Scroll>
    </Page>
  );
}

function Totals({ report: { days, spend, gauges } }: { report: SpendReport }) {
  const today = sum(spend.filter(({ day }) => day === days.at(-1)));
  const whole = sum(spend);
  const budgets = (
    <button type="button" className="link end" onClick={() => go({ screen: "settings", page: "budgets" })}>
      Set budgets
    </button>
  );
  return (
    <ul className="tiles" aria-label="Totals">
      <Tile name="Today" says={figure("usd", today)} aside={budgets}>
        {gauges.map((gauge) => (
          <GaugeView
            key={keyOf(gauge)}
            gauge={gauge}
            used={gauge.measure === "usd" ? figure("usd", today) : undefined}
          />
        ))}
        {gauges.length === 0 && <p className="t3">There is no daily limit.</p>}
      </Tile>
      <Tile name={`Last ${days.length} days`} says={figure("usd", whole)}>
        {whole.unpriced > 0 && (
          <p className="t3">
            The cost of {plural(whole.unpriced, "instance")} is unknown.{" "}
            <button type="button" className="link" onClick={() => go({ screen: "settings", page: "prices" })}>
              Edit prices
            </button>
          </p>
        )}
        {whole.estimated_usd > 0 && (
          <p className="t3">{figure("usd", { ...whole, usd: 0, unpriced: 0 })} is estimated.</p>
        )}
      </Tile>
      {whole.subscription_usd > 0 && (
        <Tile name="Covered by subscriptions" says={figure("subscription", whole)}>
          <p className="t3">What it would have cost. It is in no other total.</p>
        </Tile>
      )}
    </ul>
  );
}

function Tile({ name, says, aside, children }: { name: string; says: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <li className="card v sm">
      <div className="h t2">
        {name}
        {aside}
      </div>
      <code className="total">{says}</code>
      {children}
    </li>
  );
}

function OverTime({ report: { days, spend } }: { report: SpendReport }) {
  const workspaces = useStore((state) => state.workspaces);
  const [group, setGroup] = useState<"agent" | "workspace">("agent");
  const [wanted, setQuantity] = useState<Quantity>("usd");
  const subscribed = spend.some(({ subscription_usd }) => subscription_usd > 0);
  const quantities = (Object.keys(QUANTITIES) as Quantity[]).filter((each) => each !== "subscription" || subscribed);
  const quantity = quantities.includes(wanted) ? wanted : "usd";
  useKeys({
    b: () => setGroup(group === "agent" ? "workspace" : "agent"),
    m: () => setQuantity(quantities[quantities.indexOf(quantity) + 1] ?? "usd"),
  });
  const nameOf = ({ profile, workspace }: Spend) => {
    if (group === "agent") return profile;
    const found = workspaces.find(({ id }) => id === workspace);
    if (!found) return "Removed workspaces";
    return workspaces.some(({ id, name }) => id !== workspace && name === found.name) ? found.path : found.name;
  };
  const drawn = seriesOf(days, spend, nameOf, quantity, SERIES_DRAWN);
  const all = seriesOf(days, spend, nameOf, quantity, Number.POSITIVE_INFINITY);
  const label = `${QUANTITIES[quantity]} a day, by ${group}`;
  return (
    <section className="v" aria-label="Over time">
      <div className="h wrap">
        <Segments
          label="Measure"
          value={quantity}
          options={quantities.map((each) => [each, QUANTITIES[each]])}
          onChange={setQuantity}
        />
        <Segments className="end" label="Stack" value={group} options={GROUPS} onChange={setGroup} />
      </div>
      <Chart key={days.length} label={label} days={days} series={drawn} quantity={quantity} />
      <table className="figures" aria-label={`Totals by ${group}`}>
        <thead>
          <tr>
            <th>{group === "agent" ? "Agent" : "Workspace"}</th>
            {quantities.map((each) => (
              <th key={each}>{QUANTITIES[each]}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {all.map(({ name, total }, at) => (
            <tr key={name}>
              <th scope="row" className="cut">
                <Swatch at={Math.min(at, SERIES_DRAWN - 1)} /> {name}
              </th>
              {quantities.map((each) => (
                <Cell key={each} quantity={each} of={total} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <ByDay label={label} days={days} series={drawn} quantity={quantity} />
    </section>
  );
}

function Cell({ quantity, of }: { quantity: Quantity; of: Sum }) {
  const says = figure(quantity, of);
  return (
    <td>
      <code className={says === "unknown" ? "unknown" : ""}>{says}</code>
    </td>
  );
}

/** The chart as a table, without the days on which nothing ran. */
function ByDay({
  label,
  days,
  series,
  quantity,
}: {
  label: string;
  days: string[];
  series: Series[];
  quantity: Quantity;
}) {
  const rows = days
    .map((day, at) => ({ day, parts: series.map((each) => each.days[at] ?? sum([])) }))
    .filter(({ parts }) => Object.values(sum(parts)).some(Boolean));
  return (
    <details>
      <summary className="sm t2">Day by day</summary>
      <table className="figures" aria-label={label}>
        <thead>
          <tr>
            <th>Day</th>
            {series.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
            <th>Total</th>
          </tr>
        </thead>
        <tbody>
          {rows.toReversed().map(({ day, parts }) => (
            <tr key={day}>
              <th scope="row">{dateOf(day)}</th>
              {[...parts, sum(parts)].map((part, at) => (
                <Cell key={at} quantity={quantity} of={part} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

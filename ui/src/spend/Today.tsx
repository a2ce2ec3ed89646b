import { shareOf } from "../budget/words";
import { amount, Icon, Meter, NEAR } from "../kit";
import { go } from "../state";
import { useSpend } from "../state/spend";
import { figure, sum } from "./sums";

/** In the status bar: today's money, or whichever of today's limits is near. */
export function Today() {
  const report = useSpend(1).data;
  if (!report || report.spend.length === 0) return null;
  const fullest = report.gauges.toSorted((a, b) => shareOf(b) - shareOf(a))[0];
  const near = fullest && shareOf(fullest) >= NEAR;
  const gauge = near ? fullest : report.gauges.find(({ measure }) => measure === "usd");
  const used = gauge && gauge.measure !== "usd" ? amount(gauge.measure, gauge.used) : figure("usd", sum(report.spend));
  return (
    <button type="button" className="h tight today" onClick={() => go({ screen: "spend" })}>
      {near && <Icon name="flag" tone="attention" small label="Near its limit" />}
      Today{" "}
      <code>
        {used}
        {gauge && ` / ${amount(gauge.measure, gauge.limit)}`}
      </code>
      {gauge?.measure === "tokens" && " tokens"}
      {gauge && <Meter share={used === "unknown" ? null : shareOf(gauge)} />}
    </button>
  );
}

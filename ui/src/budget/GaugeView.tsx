import type { Gauge } from "@contracts";
import type { ReactNode } from "react";
import { amount, Icon, Meter, NEAR } from "../kit";
import { nameOf, shareOf } from "./words";

type Props = {
  gauge: Gauge;
  /** What is used, where the gauge's own figure would mislead. */
  used?: string;
  /** After the name. */
  children?: ReactNode;
};

export function GaugeView({ gauge, used = amount(gauge.measure, gauge.used), children }: Props) {
  const share = used === "unknown" ? null : shareOf(gauge);
  return (
    <div className="gauge">
      <div className="h tight">
        {share !== null && share >= NEAR && (
          <Icon name="flag" tone="attention" small label={share < 1 ? "Near its limit" : "At its limit"} />
        )}
        <span className="cut t2">{nameOf(gauge)}</span>
        {children}
        <code className="end xs">
          {used} <span className="t3">/ {amount(gauge.measure, gauge.limit)}</span>
        </code>
      </div>
      <Meter share={share} />
    </div>
  );
}

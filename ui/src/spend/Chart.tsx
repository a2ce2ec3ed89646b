import { useState } from "react";
import { amount, Keys, useKeys } from "../kit";
import { figure, isPartial, measureOf, type Quantity, type Series, sizeOf, sum, ticksOf } from "./sums";

const HEIGHT = 180;
const DATES_SHOWN = 7;
const DATE = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

export const dateOf = (day: string) => DATE.format(new Date(`${day}T12:00`));

export const Swatch = ({ at }: { at: number }) => <i className={`swatch series-${at}`} />;

type Props = { label: string; days: string[]; series: Series[]; quantity: Quantity };

/** A stacked bar for each day. The line above it reads out one day, and is the legend too. */
export function Chart({ label, days, series, quantity }: Props) {
  const last = days.length - 1;
  const [chosen, choose] = useState(last);
  useKeys({ h: () => choose(Math.max(0, chosen - 1)), l: () => choose(Math.min(last, chosen + 1)) });
  const columns = days.map((day, at) => {
    const parts = series.map((each) => each.days[at] ?? sum([]));
    return { day, parts, total: sum(parts) };
  });
  const ticks = ticksOf(quantity, Math.max(...columns.map(({ total }) => sizeOf(quantity, total))));
  const px = (value: number) => (value / (ticks.at(-1) ?? 1)) * HEIGHT;
  const across = (slots: number) => `${(slots / days.length) * 100}%`;
  const every = Math.ceil(days.length / DATES_SHOWN);
  const read = columns[chosen];
  const estimated = quantity === "usd" && series.some(({ total }) => total.estimated_usd > 0);
  const partial = columns.some(({ parts }) => parts.some((part) => isPartial(quantity, part)));
  return (
    <figure className="chart v">
      {read && (
        <figcaption className="h wrap sm" aria-live="polite">
          <b>{chosen === last ? "Today" : dateOf(read.day)}</b>
          <code>{figure(quantity, read.total)}</code>
          {read.parts.map((part, at) => (
            <span key={at} className="h tight t2">
              <Swatch at={at} />
              <span className="cut">{series[at]?.name}</span>
              <code className="xs">{figure(quantity, part)}</code>
            </span>
          ))}
        </figcaption>
      )}
      <div className="plot">
        <svg height={HEIGHT} role="img" aria-label={`${label}. The tables below have the figures.`}>
          <pattern id="estimate" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
            <rect className="hatch" width="2" height="5" />
          </pattern>
          <rect className="chosen" x={across(chosen)} width={across(1)} height={HEIGHT} />
          {ticks.map((tick) => (
            <g key={tick} transform={`translate(0 ${Math.round(HEIGHT - px(tick)) + 0.5})`}>
              <line x2="100%" className={tick === 0 ? "base" : undefined} />
              <text x={-8} y={4} textAnchor="end">
                {tick === 0 ? 0 : amount(measureOf(quantity), tick).replace(/\.00$/, "")}
              </text>
            </g>
          ))}
          {columns.map(({ day, parts }, slot) => {
            const place = { x: across(slot + 0.18), width: across(0.64) };
            let top = HEIGHT;
            return (
              <g key={day} onPointerEnter={() => choose(slot)}>
                <rect className="target" x={across(slot)} width={across(1)} height={HEIGHT} />
                {parts.map((part, at) => {
                  const size = sizeOf(quantity, part);
                  if (size === 0) return null;
                  const height = Math.max(2, px(size));
                  top -= height;
                  return (
                    <g key={at}>
                      <rect className={`bar-part series-${at}`} {...place} y={top} height={height} />
                      {estimated && <rect fill="url(#estimate)" {...place} y={top} height={px(part.estimated_usd)} />}
                    </g>
                  );
                })}
                {parts.some((part) => isPartial(quantity, part)) && (
                  <rect className="unmeasured" {...place} y={top - 12} height={10} />
                )}
                {(last - slot) % every === 0 && (
                  <text x={across(slot + 0.5)} y={HEIGHT + 16} textAnchor="middle">
                    {dateOf(day)}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      </div>
      <p className="h wrap xs t3">
        {estimated && (
          <span className="h tight">
            <i className="swatch estimate" />~ Estimated from the price table
          </span>
        )}
        {partial && (
          <span className="h tight">
            <i className="swatch unmeasured" />
            More, of unknown size
          </span>
        )}
        <span className="end h tight">
          <Keys keys="h l" /> day
        </span>
      </p>
    </figure>
  );
}

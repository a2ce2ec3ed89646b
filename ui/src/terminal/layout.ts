// Which terminals share a tab. The supervisor says which terminals there are; this only arranges them.

/** `share` is its part of the tab, against the other panes'. */
export type Pane = { terminal: string; share: number };
export type Tab = { panes: Pane[]; stacked: boolean };
export type Direction = "right" | "down";

export const MOST_PANES = 4;
const LEAST_SHARE = 0.15;

const alone = (terminal: string): Tab => ({ panes: [{ terminal, share: 1 }], stacked: false });

export const holds = (tab: Tab, terminal: string | null) => tab.panes.some((pane) => pane.terminal === terminal);

/** Drops the terminals that have gone, and gives each new one a tab. */
export function arrange(tabs: Tab[], terminals: string[]): Tab[] {
  const kept = tabs
    .map((tab) => ({ ...tab, panes: tab.panes.filter(({ terminal }) => terminals.includes(terminal)) }))
    .filter(({ panes }) => panes.length > 0);
  return [...kept, ...terminals.filter((terminal) => !kept.some((tab) => holds(tab, terminal))).map(alone)];
}

/** Moves a terminal to a tab of its own, at the end. */
export function separate(tabs: Tab[], terminal: string): Tab[] {
  const others = tabs.flatMap(({ panes }) => panes.map((pane) => pane.terminal)).filter((other) => other !== terminal);
  return [...arrange(tabs, others), alone(terminal)];
}

/** Puts a terminal next to another, and shares their tab out evenly. */
export function split(tabs: Tab[], beside: string, terminal: string, direction: Direction): Tab[] {
  const apart = separate(tabs, terminal);
  if (!apart.some((tab) => holds(tab, beside) && tab.panes.length < MOST_PANES)) return apart;
  return apart.slice(0, -1).map((tab) => {
    if (!holds(tab, beside)) return tab;
    const order = tab.panes.flatMap((pane) => (pane.terminal === beside ? [beside, terminal] : pane.terminal));
    return { panes: order.map((terminal) => ({ terminal, share: 1 })), stacked: direction === "down" };
  });
}

/** Where the divider before a pane is, as a fraction of the tab. */
export function dividerAt({ panes }: Tab, index: number): number {
  const sum = (some: Pane[]) => some.reduce((total, { share }) => total + share, 0);
  return sum(panes.slice(0, index)) / sum(panes);
}

/** Only the two panes at the divider change size. */
export function moveDivider(tab: Tab, index: number, fraction: number): Tab {
  const wanted = Math.max(
    dividerAt(tab, index - 1) + LEAST_SHARE,
    Math.min(dividerAt(tab, index + 1) - LEAST_SHARE, fraction),
  );
  const edge = (at: number) => (at === index ? wanted : dividerAt(tab, at));
  return { ...tab, panes: tab.panes.map((pane, at) => ({ ...pane, share: edge(at + 1) - edge(at) })) };
}

/** What to show once a terminal is closed: the next pane of its tab, or else a neighbouring tab. */
export function successor(tabs: Tab[], terminal: string): string | null {
  const at = tabs.findIndex((tab) => holds(tab, terminal));
  const near = [tabs[at], tabs[at + 1], tabs[at - 1]].flatMap((tab) => tab?.panes ?? []);
  return near.find((pane) => pane.terminal !== terminal)?.terminal ?? null;
}

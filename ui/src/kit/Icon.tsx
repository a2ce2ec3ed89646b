/** Rings need nothing from you, diamonds wait for you, squares failed. */
const SHAPES = {
  queued: <circle cx="8" cy="8" r="5.6" />,
  running: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M8 4.6a3.4 3.4 0 0 1 0 6.8Z" fill="currentColor" stroke="none" />
    </>
  ),
  verifying: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <circle cx="8" cy="8" r="2.3" />
    </>
  ),
  landing: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M8 5.2v5.4M5.8 8.6 8 10.8l2.2-2.2" />
    </>
  ),
  proposed: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M8 10.8V5.4M5.8 7.4 8 5.2l2.2 2.2" />
    </>
  ),
  skipped: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M5.5 8h5" />
    </>
  ),
  blocked: (
    <>
      <path d="M8 1.6 14.4 8 8 14.4 1.6 8Z" fill="currentColor" />
      <path d="M8 5v3.3M8 10.9v.1" className="knockout" />
    </>
  ),
  review: (
    <>
      <path d="M8 1.6 14.4 8 8 14.4 1.6 8Z" />
      <path d="M8 5.7 10.3 8 8 10.3 5.7 8Z" fill="currentColor" stroke="none" />
    </>
  ),
  interrupted: <path d="M6.4 3.2 1.6 8l4.8 4.8ZM9.6 3.2 14.4 8l-4.8 4.8Z" />,
  landed: (
    <>
      <circle cx="8" cy="8" r="5.6" fill="currentColor" />
      <path d="m5.5 8.2 1.8 1.8 3.3-3.8" className="knockout" />
    </>
  ),
  flaky: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M5 8.6c1-2.4 2-2 3-.6s2 1.8 3-.6" />
    </>
  ),
  passed: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="m5.6 8.2 1.7 1.7 3.1-3.6" />
    </>
  ),
  failed: (
    <>
      <rect x="2.8" y="2.8" width="10.4" height="10.4" rx="2" fill="currentColor" />
      <path d="m6 6 4 4m0-4-4 4" className="knockout" />
    </>
  ),
  inherited: (
    <>
      <rect x="2.8" y="2.8" width="10.4" height="10.4" rx="2" />
      <path d="m6 6 4 4m0-4-4 4" />
    </>
  ),
  cancelled: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="m4.2 11.8 7.6-7.6" />
    </>
  ),
  paused: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M6.5 6v4M9.5 6v4" />
    </>
  ),
  handoff: <path d="M9.5 2.8h2.2a1.8 1.8 0 0 1 1.8 1.8v6.8a1.8 1.8 0 0 1-1.8 1.8H9.5M2 8h7.5M7 5.2 9.8 8 7 10.8" />,
  beneath: <path d="M4 2v5.5a2 2 0 0 0 2 2h7" />,
  clock: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <path d="M8 4.8V8l2.2 1.4" />
    </>
  ),
  archive: <path d="M2 3h12v3H2ZM3 6v5.5A1.5 1.5 0 0 0 4.5 13h7a1.5 1.5 0 0 0 1.5-1.5V6M6.5 8.7h3" />,
  chart: <path d="M2.5 13.5h11M4.5 11V8M8 11V3M11.5 11V6" />,
  buoy: (
    <>
      <circle cx="8" cy="8" r="5.6" />
      <circle cx="8" cy="8" r="2.3" />
      <path d="m4 4 2.4 2.4M12 4 9.6 6.4M4 12l2.4-2.4M12 12 9.6 9.6" />
    </>
  ),
  unknown: <circle cx="8" cy="8" r="5.6" strokeDasharray="9.4% 18.1%" />,
  flag: (
    <>
      <path d="M4 14V2.5" />
      <path d="M4 3h8.5l-2 3 2 3H4Z" fill="currentColor" />
    </>
  ),
  home: (
    <>
      <rect x="2" y="2.5" width="12" height="11" rx="2" />
      <path d="M2 9h3.3l1 1.7h3.4l1-1.7H14" />
    </>
  ),
  runs: <path d="M2.5 3v4l3.2-2ZM8.5 5h5M2.5 9.5v4l3.2-2ZM8.5 11.5h5" />,
  diff: (
    <>
      <rect x="3" y="2" width="10" height="12" rx="2" />
      <path d="M6 6.5h4M8 4.5v4M6 11h4" />
    </>
  ),
  agent: (
    <>
      <path d="m8 1.9 5.3 3v6.2L8 14.1l-5.3-3V4.9Z" />
      <path d="M6.3 7.2v1.5M9.7 7.2v1.5" />
    </>
  ),
  settings: (
    <>
      <path d="M2.5 5h5.7M11.8 5h1.7M2.5 11h1.7M7.8 11h5.7" />
      <circle cx="10" cy="5" r="1.8" />
      <circle cx="6" cy="11" r="1.8" />
    </>
  ),
  search: (
    <>
      <circle cx="7.2" cy="7.2" r="4.2" />
      <path d="m10.4 10.4 3 3" />
    </>
  ),
  down: <path d="m4 6 4 4 4-4" />,
  up: <path d="m4 10 4-4 4 4" />,
  right: <path d="m6 4 4 4-4 4" />,
  updown: <path d="m5 6 3-3 3 3M5 10l3 3 3-3" />,
  arrow: <path d="M2.5 8h11M10 4.5 13.5 8 10 11.5" />,
  plus: <path d="M8 3.5v9M3.5 8h9" />,
  minus: <path d="M3.5 8h9" />,
  tick: <path d="m3.5 8.5 3 3 6-7" />,
  close: <path d="m4 4 8 8m0-8-8 8" />,
  branch: (
    <>
      <circle cx="4.5" cy="12.3" r="1.6" />
      <circle cx="11.5" cy="4.2" r="1.6" />
      <path d="M4.5 2.5v8.2M11.5 5.8c0 3-7 1.5-7 4.7" />
    </>
  ),
  terminal: (
    <>
      <rect x="1.8" y="2.8" width="12.4" height="10.4" rx="2" />
      <path d="m4.7 6.2 2 1.8-2 1.8M8.5 10h2.7" />
    </>
  ),
  loop: <path d="M5.5 2.5 2.8 5.2l2.7 2.7M3 5.2h6.2a4 4 0 0 1 0 8H5.5" />,
  kill: <rect x="4" y="4" width="8" height="8" rx="1.2" fill="currentColor" />,
  checkpoint: (
    <>
      <circle cx="8" cy="8" r="2.5" />
      <path d="M1.5 8h4M10.5 8h4" />
    </>
  ),
  comment: (
    <path d="M4.3 3h7.4a1.8 1.8 0 0 1 1.8 1.8v4.4a1.8 1.8 0 0 1-1.8 1.8H7.5l-3 2.5V11h-.2a1.8 1.8 0 0 1-1.8-1.8V4.8A1.8 1.8 0 0 1 4.3 3Z" />
  ),
  lock: (
    <>
      <rect x="3.3" y="7" width="9.4" height="6.5" rx="1.6" />
      <path d="M5.4 7V5.2a2.6 2.6 0 0 1 5.2 0V7" />
    </>
  ),
  panel: (
    <>
      <rect x="1.8" y="2.8" width="12.4" height="10.4" rx="2" />
      <path d="M10 3v10" />
    </>
  ),
  memory: <path d="M8 2.3 14 5.3 8 8.3 2 5.3ZM2 8.2l6 3 6-3M2 11l6 3 6-3" />,
  file: <path d="M9 2H5a1.5 1.5 0 0 0-1.5 1.5v9A1.5 1.5 0 0 0 5 14h6a1.5 1.5 0 0 0 1.5-1.5v-7ZM9 2v3.5h3.5" />,
  pin: <path d="M5 2.5h6M6 2.5v4L4 9.5h8l-2-3v-4M8 9.5V14" />,
  window: (
    <path d="M9.5 2.5h4v4M13.5 2.5 8 8M12 9.5v2.2a1.8 1.8 0 0 1-1.8 1.8H4.3a1.8 1.8 0 0 1-1.8-1.8V5.8A1.8 1.8 0 0 1 4.3 4h2.2" />
  ),
  factory: (
    <>
      <rect x="1.8" y="2.3" width="5" height="4.4" rx="1.2" />
      <rect x="9.2" y="9.3" width="5" height="4.4" rx="1.2" />
      <path d="M6.8 4.5h2.9a2 2 0 0 1 2 2v2.8M4.3 6.7v2.8a2 2 0 0 0 2 2h.4" />
    </>
  ),
  gate: <path d="M3 13.5V7.5a5 5 0 0 1 10 0v6M6.3 3v10.5M9.7 3v10.5M3 9h10" />,
  human: (
    <>
      <circle cx="8" cy="5.3" r="2.5" />
      <path d="M3 13.5c.4-4.4 9.6-4.4 10 0" />
    </>
  ),
  fit: <path d="M2.8 6V2.8H6M10 2.8h3.2V6M13.2 10v3.2H10M6 13.2H2.8V10" />,
  redo: <path d="m10.5 2.5 2.7 2.7-2.7 2.7M13 5.2H6.8a4 4 0 0 0 0 8h3.7" />,
  clip: <path d="m13 7.5-4.9 4.9a3.1 3.1 0 0 1-4.4-4.4l5-5a2.1 2.1 0 0 1 3 3l-5 4.9a1 1 0 0 1-1.5-1.4L9.8 5" />,
  folder: (
    <path d="M2 4.5A1.5 1.5 0 0 1 3.5 3h2.7l1.5 1.8h4.8A1.5 1.5 0 0 1 14 6.3v5.2a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 11.5Z" />
  ),
  screen: (
    <>
      <rect x="2" y="3" width="12" height="8" rx="1.6" />
      <path d="M5.5 13.5h5M8 11v2.5" />
    </>
  ),
  server: (
    <>
      <rect x="2.5" y="2.5" width="11" height="11" rx="1.6" />
      <path d="M2.5 8h11M5 5.3h1M5 10.7h1" />
    </>
  ),
  copy: (
    <>
      <rect x="5.5" y="5.5" width="8" height="8" rx="1.6" />
      <path d="M10.5 3.2a1.6 1.6 0 0 0-1.3-.7H4.1a1.6 1.6 0 0 0-1.6 1.6v5.1c0 .5.3 1 .7 1.3" />
    </>
  ),
};

export type IconName = keyof typeof SHAPES;

/** Colour means state. Each tone is also the name of a CSS class. */
export type Tone = "active" | "attention" | "pass" | "fail" | "t2" | "t3";

type Props = { name: IconName; tone?: Tone; small?: boolean /** Without one, it is decoration. */; label?: string };

export function Icon({ name, tone, small, label }: Props) {
  return (
    <svg
      className={`i ${small ? "s " : ""}${tone ?? ""}`}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      {SHAPES[name]}
    </svg>
  );
}

/** The supervisor warns at this share of a limit. */
export const NEAR = 0.8;

/** A share of a limit, beside the words that state it. With null it is dotted: unknown is not zero. */
export function Meter({ share, calm }: { share: number | null /** It is of no limit. */; calm?: boolean }) {
  if (share === null) return <span className="meter none" aria-hidden />;
  return (
    <span className={`meter ${share >= NEAR && !calm ? "near" : ""}`} aria-hidden>
      <i style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}

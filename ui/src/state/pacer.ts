/** A frame cannot be interrupted, so after a key what can wait does, this long, and the key's answer is drawn first. */
const AFTER_KEY_MS = 150;
/** However fast the keys come. */
const MOST_DELAY_MS = 500;

let keyAt = Number.NEGATIVE_INFINITY;

export function yieldToKey() {
  keyAt = performance.now();
}

/**
 * Turns many requests to draw into few. It uses timers, since a hidden window gets no animation frames.
 * `within(ms)` draws no sooner than that after the last time, so the first change after a quiet spell shows at once.
 * `atLeisure(ms)` does the same, but gives way to keys.
 */
export function pacer(draw: () => void) {
  let last = Number.NEGATIVE_INFINITY;
  let due = Number.POSITIVE_INFINITY;
  let urgent = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const cancel = () => {
    clearTimeout(timer);
    due = Number.POSITIVE_INFINITY;
    urgent = false;
  };
  const fireAt = (time: number) => {
    clearTimeout(timer);
    timer = setTimeout(fire, Math.max(0, time - performance.now()));
  };
  const fire = () => {
    const free = Math.min(keyAt + AFTER_KEY_MS, due + MOST_DELAY_MS);
    if (!urgent && performance.now() < free) return fireAt(free);
    cancel();
    last = performance.now();
    draw();
  };
  const atLeisure = (ms: number) => {
    const wanted = Math.max(last + ms, performance.now());
    if (wanted >= due) return;
    due = wanted;
    fireAt(due);
  };
  const within = (ms: number) => {
    atLeisure(ms);
    if (!urgent) fireAt(due);
    urgent = true;
  };
  return { within, atLeisure, cancel };
}

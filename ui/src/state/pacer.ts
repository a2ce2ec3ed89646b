/**
 * Turns many requests to draw into few. It uses timers, since a hidden window gets no animation frames.
 * `within(ms)` draws no sooner than that after the last time, so the first change after a quiet spell shows at once.
 */
export function pacer(draw: () => void) {
  let last = Number.NEGATIVE_INFINITY;
  let due = Number.POSITIVE_INFINITY;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const cancel = () => {
    clearTimeout(timer);
    due = Number.POSITIVE_INFINITY;
  };
  const fire = () => {
    cancel();
    last = performance.now();
    draw();
  };
  const within = (ms: number) => {
    if (last + ms >= due) return;
    clearTimeout(timer);
    due = last + ms;
    timer = setTimeout(fire, Math.max(0, due - performance.now()));
  };
  return { within, cancel };
}

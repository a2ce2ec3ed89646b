import { expect, test, vi } from "vitest";
import { pacer, yieldToKey } from "./pacer";

test("chatter gives way to typing for half a second at most, and a change of state never does", () => {
  vi.useFakeTimers();
  const draw = vi.fn();
  const drawing = pacer(draw);
  const typeFor = (ms) => {
    for (let at = 0; at < ms; at += 50) {
      yieldToKey();
      vi.advanceTimersByTime(50);
    }
  };
  drawing.atLeisure(100);
  typeFor(450);
  expect(draw).toHaveBeenCalledTimes(0);
  typeFor(50);
  expect(draw).toHaveBeenCalledTimes(1);

  drawing.atLeisure(100);
  typeFor(200);
  drawing.within(16);
  vi.advanceTimersByTime(1);
  expect(draw).toHaveBeenCalledTimes(2);
});

import { setTimeout as sleep } from "node:timers/promises";

/** Tries until `attempt` gives something truthy, and returns that. The limit only decides how a failure ends. */
export async function until(what, attempt, limit = Number(process.env.REEVE_TEST_PATIENCE ?? 90) * 1000) {
  const deadline = Date.now() + limit;
  for (let pause = 20; ; pause = Math.min(pause * 1.3, 250)) {
    let cause;
    try {
      const value = await attempt();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}. ${cause?.message ?? ""}`, { cause });
    await sleep(pause);
  }
}

import { afterEach, expect, test, vi } from "vitest";
import { retryMs } from "../state/retry";
import { tunnel } from "./tunnel";

afterEach(() => vi.unstubAllGlobals());

test.each([
  ["http://localhost:5173/a?b", "box", "ssh -N -L 5173:localhost:5173 box"],
  ["http://127.0.0.1:7338", "ssh://me@box:2222", "ssh -N -L 7338:127.0.0.1:7338 ssh://me@box:2222"],
  ["https://shop.localhost", "box", "ssh -N -L 443:localhost:443 box"],
  ["http://0.0.0.0:8000", "box", "ssh -N -L 8000:localhost:8000 box"],
  ["http://[::1]:8000", "ssh://[fd00::1]", "ssh -N -L '8000:[::1]:8000' 'ssh://[fd00::1]'"],
  ["https://example.com:8000", "box", null],
  ["http://127.0.0.1.example.com", "box", null],
  ["http://notlocalhost", "box", null],
])("the tunnel to %s on %s", (address, host, command) => {
  expect(tunnel(new URL(address), host)).toBe(command);
});

test("each machine has its own keys, and this machine keeps those of earlier releases", async () => {
  const keyAt = async (search) => {
    vi.resetModules();
    vi.stubGlobal("location", { search });
    return (await import("../state/machine")).perMachine("drafts");
  };
  expect(await keyAt("")).toBe("drafts");
  expect(await keyAt("?host=me%40box")).toBe("@me@box drafts");
});

test("a host that stays away is asked less and less often", () => {
  const pauses = (code) => [0, 1, 5, 7, 5000].map((earlier) => retryMs({ code }, earlier));
  expect(pauses("unreachable")).toEqual([250, 500, 8000, 30_000, 30_000]);
  expect(pauses("unavailable")).toEqual([250, 500, 8000, 8000, 8000]);
});

import type { ApiError } from "@contracts";
import { type InvokeArgs, invoke } from "@tauri-apps/api/core";

/** Gives anything that was thrown the shape of an error from the supervisor. */
export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof Error) return { code: "internal", message: thrown.message, hint: null };
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return thrown as ApiError;
  }
  // Tauri words the refusal of a capability as a bare string.
  const message = String(thrown);
  return { code: message.includes("not allowed") ? "forbidden" : "internal", message, hint: null };
}

export function rethrow(thrown: unknown): never {
  throw toApiError(thrown);
}

/** Runs one of the shell's commands. */
export function shell<Reply = void>(command: string, args?: InvokeArgs): Promise<Reply> {
  return invoke<Reply>(command, args).catch(rethrow);
}

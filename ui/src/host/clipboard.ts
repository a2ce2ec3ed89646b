import { rethrow } from "./invoke";

export function copyText(text: string): Promise<void> {
  return navigator.clipboard.writeText(text).catch(rethrow);
}

export function readText(): Promise<string> {
  return navigator.clipboard.readText().catch(rethrow);
}

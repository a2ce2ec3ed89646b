const LOOPBACK = /^(127(\.\d+){3}|\[::1\])$/;
const LOCAL_NAME = /^((.+\.)?localhost|0\.0\.0\.0|\[::\])$/;

/** The command that brings a host's loopback address to this machine; null for an address that is the same anywhere. */
export function tunnel(url: URL, host: string): string | null {
  const literal = LOOPBACK.test(url.hostname);
  if (!literal && !LOCAL_NAME.test(url.hostname)) return null;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  // A host has no quotes, but may have the brackets of an IPv6 address.
  const word = (text: string) => (text.includes("[") ? `'${text}'` : text);
  return `ssh -N -L ${word(`${port}:${literal ? url.hostname : "localhost"}:${port}`)} ${word(host)}`;
}

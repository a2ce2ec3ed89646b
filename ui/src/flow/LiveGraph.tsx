export function LiveGraph(_: Record<string, unknown> & { onSelect: (id: string) => void }) {
  return null;
}

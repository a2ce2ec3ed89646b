export const SETTINGS_PAGES = [
  ["general", "General"],
  ["providers", "Providers"],
  ["models", "Models"],
  ["mcp", "MCP"],
  ["budgets", "Budgets"],
  ["prices", "Prices"],
  ["scheduler", "Scheduler"],
  ["disk", "Disk"],
  ["secrets", "Secrets"],
  ["webhooks", "Webhooks"],
  ["gateway", "Gateway"],
  ["updates", "Updates"],
  ["diagnostics", "Diagnostics"],
] as const;

export type SettingsPage = (typeof SETTINGS_PAGES)[number][0];

//! Providers, permission modes, MCP servers and skills.

//! What agents are given: providers, permission modes, MCP servers and skills.

mod kit;
mod modes;
mod providers;

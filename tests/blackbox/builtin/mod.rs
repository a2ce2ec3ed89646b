//! The built-in agent, as an editor speaks with it. All of that traffic is checked against ACP's published schema.

pub mod editor;
mod mcp;
mod modes;
mod providers;
mod tools;
mod turns;

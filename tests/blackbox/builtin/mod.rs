//! The built-in agent, as an editor speaks with it.

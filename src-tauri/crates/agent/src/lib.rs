//! Reeve's built-in coding agent, which speaks ACP.

//! Slots, ports and long suites.

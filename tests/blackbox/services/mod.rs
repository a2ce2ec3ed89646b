//! Monorepos, long suites and shared services.

mod stand_in;

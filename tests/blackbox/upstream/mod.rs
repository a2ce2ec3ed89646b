//! Pull requests, issues and existing work.

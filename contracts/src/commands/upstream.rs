//! The commands of pull requests, issues and existing work.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {}

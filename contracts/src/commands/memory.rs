//! The commands of project memory.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {}

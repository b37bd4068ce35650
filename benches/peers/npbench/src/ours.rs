//! The programs on shapebound.

use crate::version::Entry;

pub const PROGRAMS: &[Entry] = &[];

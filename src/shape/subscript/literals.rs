//! What the literals of an entry tell the compiler. `ix!` calls these functions in const arguments.

use super::names::MOST_NESTED;
use crate::shape::ConstText;

/// A form of range, which [`Form`](super::kinds::Form) turns into a type.
pub struct Forms<const FORM: u8>;

pub(super) const WHOLE: u8 = 0;
pub(super) const TRIM: u8 = 1;
pub(super) const DEEP_TRIM: u8 = 2;
pub(super) const STEPPED: u8 = 3;
pub(super) const COUNTED: u8 = 4;
pub(super) const CROSSED: u8 = 5;
pub(super) const RUN_TIME: u8 = 6;

/// A bound, as its distance from one end of the axis.
#[derive(Clone, Copy)]
enum Edge {
    Front(usize),
    Back(usize),
    RunTime,
}
use Edge::{Back, Front, RunTime};

const fn magnitude(number: i128) -> usize {
    if number.unsigned_abs() > usize::MAX as u128 { usize::MAX } else { number.unsigned_abs() as usize }
}

impl Edge {
    const fn before(position: Option<i128>) -> Self {
        match position {
            Some(at @ 0..) => Front(magnitude(at)),
            Some(at) => Back(magnitude(at)),
            None => RunTime,
        }
    }

    const fn after(position: Option<i128>) -> Self {
        match Self::before(position) {
            Front(at) => Front(at.saturating_add(1)),
            Back(at) => Back(at - 1),
            RunTime => RunTime,
        }
    }

    const fn distance(self) -> usize {
        match self {
            Front(distance) | Back(distance) => distance,
            RunTime => 0,
        }
    }
}

/// The shortest axis that has this position. `None` is a run-time value.
pub const fn position_needs(at: Option<i128>) -> usize {
    match Edge::before(at) {
        Front(at) => at.saturating_add(1),
        edge => edge.distance(),
    }
}

/// The literals of a range.
pub struct Literals {
    start: Edge,
    end: Edge,
    step: Option<i128>,
}

impl Literals {
    /// `None` is a run-time value. An open start is 0, and an open end is -1 inclusive.
    pub const fn new(start: Option<i128>, end: Option<i128>, inclusive: bool, step: Option<i128>) -> Self {
        Self { start: Edge::before(start), end: if inclusive { Edge::after(end) } else { Edge::before(end) }, step }
    }

    /// The shortest axis that has these bounds. It stops the compiler if no axis has them.
    #[track_caller]
    pub const fn checked_needs(self) -> usize {
        if let Some(0) = self.step {
            panic!("the step of a range cannot be 0");
        }
        let (sign, start, end) = match (self.start, self.end) {
            (Front(start), Front(end)) if start > end => ("", start, end),
            (Back(start), Back(end)) if start < end => ("-", start, end),
            _ => return self.needs(),
        };
        let text = ConstText::new("the range ").str(sign).num(start).str("..").str(sign).num(end);
        text.str(" ends before it starts: write the lower bound first, even with a negative step").fail()
    }

    const fn needs(&self) -> usize {
        match (self.start, self.end) {
            (Front(start), Back(end)) => start.saturating_add(end),
            (start, end) if start.distance() > end.distance() => start.distance(),
            (_, end) => end.distance(),
        }
    }

    /// Which type the entry has.
    pub const fn form(self) -> u8 {
        match (self.start, self.end, self.step) {
            (RunTime, _, _) | (_, RunTime, _) | (_, _, None) => RUN_TIME,
            (Front(0), Back(0), Some(1 | -1)) => WHOLE,
            (Front(_), Back(_), Some(1 | -1)) if self.needs() <= MOST_NESTED => TRIM,
            (Front(_), Back(_), Some(1 | -1)) => DEEP_TRIM,
            (Front(_), Back(_), _) => STEPPED,
            (Back(_), Front(_), _) => CROSSED,
            (Front(_), Front(_), _) | (Back(_), Back(_), _) => COUNTED,
        }
    }

    /// The result's length, where both bounds count from one end, and else the sum of their distances.
    pub const fn span(self) -> usize {
        match (self.start, self.end) {
            (Front(start), Front(end)) | (Back(start), Back(end)) => start.abs_diff(end).div_ceil(self.stride()),
            (start, end) => start.distance().saturating_add(end.distance()),
        }
    }

    /// The size of the step.
    pub const fn stride(&self) -> usize {
        match self.step {
            Some(0) | None => 1,
            Some(step) => magnitude(step),
        }
    }
}

//! What a subscript does to lengths and strides.
//!
//! The safety of subscripts rests on two facts that are kept here: [`Cutter`] gives each new position one of the old,
//! and no two the same one; and [`overlap`] is true of any two boxes that share a position.
//!
//! Everything that can succeed is inlined and works on plain slices, so that a fixed rank leaves only a few comparisons.
//! A failure is a small [`Fault`], which becomes text out of line.

use core::fmt::{self, Display};
use core::ops::Bound;

use crate::error::{Error, error};

/// One entry of a subscript. Negative numbers count from the end.
#[derive(Clone, Copy)]
pub enum Entry {
    /// Keeps one position, and drops the axis.
    Position(i128),
    /// Keeps every `step`th position of a range, from its last if `step` is negative.
    Range {
        /// `None` is the start of the axis.
        start: Option<i128>,
        /// `Unbounded` is the end of the axis.
        end: Bound<i128>,
        /// Must not be zero.
        step: i128,
    },
    /// Adds an axis of length one.
    NewAxis,
    /// Keeps the axes that no other entry takes.
    Rest,
}

/// The value of a subscript. Users cannot name it, which seals the traits of subscripts.
#[diagnostic::on_unimplemented(
    message = "expected a subscript, found `{Self}`",
    label = "write the entries in `ix![..]`, as in `ix![i, 1..-1]`"
)]
pub trait Entries: Copy {
    /// The number of entries.
    const LEN: usize;
    /// The number of entries that take an axis.
    const AXES: usize;

    fn entries(&self) -> &[Entry];
}

/// The positions that a subscript keeps of one axis, in rising order. A list of these, one for each axis, is a box.
#[derive(Clone, Copy, Default)]
pub struct Run {
    lowest: usize,
    len: usize,
    step: usize,
}

/// Why a subscript does not fit a shape.
#[derive(Clone, Copy)]
pub enum Fault {
    Entry { entry: usize, axis: usize },
    Rank,
    Names,
    Overlap,
}

/// A position or bound, counted from the start. It may still be past the end.
#[inline(always)]
fn from_start(at: i128, len: usize) -> Option<usize> {
    if at < 0 { len.checked_sub(usize::try_from(at.unsigned_abs()).ok()?) } else { usize::try_from(at).ok() }
}

/// Both bounds of a range, if each is within the axis. They may be out of order.
#[inline(always)]
fn bounds(start: Option<i128>, end: Bound<i128>, len: usize) -> Option<(usize, usize)> {
    let start = from_start(start.unwrap_or(0), len)?;
    let end = match end {
        Bound::Unbounded | Bound::Included(-1) => len,
        Bound::Included(last) => from_start(last.checked_add(1)?, len)?,
        Bound::Excluded(end) => from_start(end, len)?,
    };
    if end <= len { Some((start, end)) } else { None }
}

/// Lengths, and the strides that go with them.
pub(crate) type Axes<'a> = (&'a [usize], &'a [isize]);

/// Works out the layout of a subscript's result, an entry at a time.
pub(crate) struct Cutter<'a> {
    from: Axes<'a>,
    to: (&'a mut [usize], &'a mut [isize]),
    runs: &'a mut [Run],
    /// The next axis of `from`, and of `to`.
    axis: usize,
    new_axis: usize,
    offset: isize,
}

impl<'a> Cutter<'a> {
    /// `to` must have the result's rank, and `runs` at least that of `from`.
    #[inline(always)]
    pub(crate) fn new(from: Axes<'a>, to: (&'a mut [usize], &'a mut [isize]), runs: &'a mut [Run]) -> Self {
        Self { from, to, runs, axis: 0, new_axis: 0, offset: 0 }
    }

    /// Fills `to` and `runs`, and gives the offset of the result's first element.
    #[inline(always)]
    pub(crate) fn cut<I: Entries>(mut self, subscript: &I) -> Result<isize, Fault> {
        let entries = subscript.entries();
        let Some(spare) = self.from.0.len().checked_sub(I::AXES) else { return Err(Fault::Rank) };
        // Unrolled by hand: the optimiser judges the body too large, before it sees that most of it folds away.
        macro_rules! unrolled {
            ($($index:literal)*) => {$(
                if const { $index < I::LEN } {
                    self.take($index, entries[$index], spare)?;
                }
            )*};
        }
        unrolled!(0 1 2 3 4 5 6);
        if const { I::LEN > 7 } {
            for (index, &entry) in entries.iter().enumerate().skip(7) {
                self.take(index, entry, spare)?;
            }
        }
        self.keep_whole(self.from.0.len() - self.axis);
        assert!(self.new_axis == self.to.0.len());
        Ok(self.offset)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn take(&mut self, index: usize, entry: Entry, spare: usize) -> Result<(), Fault> {
        let fault = Fault::Entry { entry: index, axis: self.axis };
        match entry {
            Entry::Position(at) => {
                let len = self.from.0[self.axis];
                match from_start(at, len) {
                    Some(at) if at < len => self.pass(at, Run { lowest: at, len: 1, step: 1 }),
                    _ => return Err(fault),
                }
            }
            Entry::Range { start, end, step: signed_step } => {
                let (start, end) = match bounds(start, end, self.from.0[self.axis]) {
                    Some((start, end)) if start <= end && signed_step != 0 => (start, end),
                    _ => return Err(fault),
                };
                let step = usize::try_from(signed_step.unsigned_abs()).unwrap_or(usize::MAX);
                let len = (end - start).div_ceil(step);
                let stride = self.from.1[self.axis].wrapping_mul(step as isize);
                if signed_step > 0 {
                    self.push(len, stride);
                    self.pass(start, Run { lowest: start, len, step });
                } else {
                    let highest = end.saturating_sub(1);
                    self.push(len, stride.wrapping_neg());
                    self.pass(highest, Run { lowest: highest - len.saturating_sub(1) * step, len, step });
                }
            }
            Entry::NewAxis => self.push(1, 0),
            Entry::Rest => self.keep_whole(spare),
        }
        Ok(())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn keep_whole(&mut self, axes: usize) {
        for _ in 0..axes {
            let len = self.from.0[self.axis];
            self.push(len, self.from.1[self.axis]);
            self.pass(0, Run { lowest: 0, len, step: 1 });
        }
    }

    /// Adds an axis to the result.
    #[inline(always)]
    fn push(&mut self, len: usize, stride: isize) {
        (self.to.0[self.new_axis], self.to.1[self.new_axis]) = (len, stride);
        self.new_axis += 1;
    }

    /// Ends an axis of the source, on which the result starts at `first`.
    #[inline(always)]
    fn pass(&mut self, first: usize, run: Run) {
        self.offset = self.offset.wrapping_add(self.from.1[self.axis].wrapping_mul(first as isize));
        self.runs[self.axis] = run;
        self.axis += 1;
    }
}

/// The rank of a subscript's result.
#[cfg(feature = "alloc")]
pub(crate) fn rank_after(rank: usize, entries: &[Entry]) -> usize {
    let count = |is: fn(&&Entry) -> bool| entries.iter().filter(is).count();
    (rank + count(|entry| matches!(entry, Entry::NewAxis)))
        .saturating_sub(count(|entry| matches!(entry, Entry::Position(_))))
}

impl Run {
    /// Only for a run that is not empty.
    #[inline(always)]
    fn highest(self) -> usize {
        self.lowest + (self.len - 1) * self.step
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        if self.len == 0 || other.len == 0 || self.highest() < other.lowest || other.highest() < self.lowest {
            return false;
        }
        let (fine, coarse) = if self.step <= other.step { (self, other) } else { (other, self) };
        coarse.step == 1 || fine.meets_between(coarse)
    }

    /// For runs that reach into each other. The remainders of `coarse`'s positions by `self.step` repeat, so only that
    /// many need a look: one, where the steps are equal or one of them is 1.
    #[inline]
    fn meets_between(self, coarse: Self) -> bool {
        let skipped = self.lowest.saturating_sub(coarse.lowest).div_ceil(coarse.step);
        let tried = if coarse.step.is_multiple_of(self.step) { 1 } else { self.step };
        let positions = (skipped..coarse.len).take(tried).map(|index| coarse.lowest + index * coarse.step);
        positions.take_while(|&at| at <= self.highest()).any(|at| (at - self.lowest).is_multiple_of(self.step))
    }
}

/// Whether two boxes of one shape share a position.
#[inline(always)]
pub(crate) fn overlap(a: &[Run], b: &[Run]) -> bool {
    for axis in 0..a.len() {
        if !a[axis].meets(b[axis]) {
            return false;
        }
    }
    true
}

/// A shared borrow of a whole tensor, of which the box `written` is lent mutably elsewhere. Only parts that do not
/// [`overlap`] that box may be made from it.
pub struct Beside<Whole, Runs> {
    pub(crate) whole: Whole,
    pub(crate) written: Runs,
}

impl Fault {
    /// `written` is the other subscript, where there are two.
    #[cold]
    #[inline(never)]
    pub(crate) fn explain(self, op: &'static str, dims: &[usize], entries: &[Entry], written: &[Entry]) -> Error {
        let list = List(entries);
        match self {
            Self::Entry { entry, axis } => misfit(op, entries[entry], axis, dims),
            Self::Rank => error!(Axis, op, "the subscript {list} takes more axes than shape {dims:?} has"),
            Self::Names => {
                error!(Shape, op, "the subscript {list} of shape {dims:?} gives two lengths to one `Dyn` name")
            }
            Self::Overlap => error!(
                Argument,
                op,
                "the subscripts {} and {list} overlap in shape {dims:?}: copy the part to read first, with `to_tensor`",
                List(written)
            ),
        }
    }
}

fn misfit(op: &'static str, entry: Entry, axis: usize, dims: &[usize]) -> Error {
    let len = dims[axis];
    let place = format_args!("axis {axis}, of length {len}, in shape {dims:?}");
    let Entry::Range { start, end, step } = entry else {
        return error!(Index, op, "position {entry} is outside {place}");
    };
    match bounds(start, end, len) {
        _ if step == 0 => error!(Argument, op, "range {entry} has a step of 0 on {place}"),
        Some((start, _)) if start <= len && step < 0 => {
            let advice = "write the lower bound first, even with a negative step";
            error!(Index, op, "range {entry} ends before it starts on {place}: {advice}")
        }
        Some((start, _)) if start <= len => error!(Index, op, "range {entry} ends before it starts on {place}"),
        _ => error!(Index, op, "range {entry} is outside {place}"),
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Position(at) => write!(f, "{at}"),
            Self::Range { start, end, step } => {
                start.map_or(Ok(()), |start| write!(f, "{start}"))?;
                match end {
                    Bound::Included(last) => write!(f, "..={last}")?,
                    Bound::Excluded(end) => write!(f, "..{end}")?,
                    Bound::Unbounded => f.write_str("..")?,
                }
                if step == 1 { Ok(()) } else { write!(f, ";{step}") }
            }
            Self::NewAxis => f.write_str("None"),
            Self::Rest => f.write_str("..."),
        }
    }
}

/// Prints entries as they were written, with the value of each expression.
pub(crate) struct List<'a>(pub(crate) &'a [Entry]);

impl Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (index, entry) in self.0.iter().enumerate() {
            write!(f, "{}{entry}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str("]")
    }
}

//! Decides which operands a kernel reads where they lie, and which are first gathered into dense rows.

use crate::kernel::each::Needs;

/// On rows shorter than this, a vector loop spends much of its time starting and stopping.
pub(super) const SHORT_ROW: usize = 64;
/// Rows of fewer bytes than this do not fill the widest vector.
const SHORTEST_ROW_BYTES: usize = 64;
/// Gathering is vectorised for steps up to this.
const NEAR_STEP: usize = 3;

/// How the operands of a plane lie, as sets.
#[derive(Default)]
pub(super) struct Spacing {
    count: u32,
    widest: usize,
    all: u32,
    dense_rows: u32,
    /// Each row follows the one before, as if they were one.
    even: u32,
    /// A row repeats one element.
    repeating: u32,
    /// All rows are the same one.
    one_row: u32,
    far_apart: u32,
    crossed: bool,
}

/// How tiles reach a kernel.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// The operands that are gathered.
    pub(super) staged: u32,
    /// Whether the rows of a tile are then taken as one.
    pub(super) joins_rows: bool,
}

impl Route {
    pub(super) const DIRECT: Self = Self { staged: 0, joins_rows: false };
}

impl Spacing {
    /// Notes the next operand of a plane of these lengths, whose elements take `size` bytes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn add(&mut self, [rows, cols]: [usize; 2], [down, step]: [isize; 2], size: usize) {
        let bit = u32::from(size != 0) << self.count;
        let if_so = |holds: bool| if holds { bit } else { 0 };
        (self.count, self.widest) = (self.count + 1, self.widest.max(size));
        self.all |= bit;
        self.dense_rows |= if_so(step == 1);
        self.even |= if_so(rows == 1 || down == step.wrapping_mul(cols as isize));
        self.repeating |= if_so(step == 0);
        self.one_row |= if_so(down == 0);
        self.far_apart |= if_so(step.unsigned_abs() > NEAR_STEP);
        self.crossed |= size != 0 && rows > 1 && down != 0 && down.unsigned_abs() < step.unsigned_abs();
    }

    pub(super) fn widest(&self) -> usize {
        self.widest.max(1)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn route(&self, [rows, cols]: [usize; 2], needs: &Needs) -> Route {
        // Gathering most operands one by one takes longer than a cheap kernel does on them, unless it can transpose.
        if needs.takes_strides && !self.crossed && 2 * self.far_apart.count_ones() >= self.all.count_ones() {
            return Route::DIRECT;
        }
        // Joining costs nothing where each operand is ready for it, is one row that is gathered once, or is gathered anyway.
        let is_free = self.even | self.one_row | (self.all & !self.dense_rows & !self.repeating) == self.all;
        // A costly kernel loses more in the scalar end of each row than gathering takes.
        let joins_rows =
            rows > 1 && cols < SHORT_ROW && (cols * self.widest < SHORTEST_ROW_BYTES || is_free || needs.cost > 2);
        let usable = if joins_rows { self.even } else { self.all };
        let ready = (self.dense_rows & usable) | needs.best_repeating(self.repeating & usable);
        Route { staged: self.all & !ready, joins_rows }
    }
}

//! An `einsum` of inline tensors with so few terms that the compiler can list them, and nothing is left to plan.

use super::formula::{Binding, Formula, LABELS};
use super::{MACRO_OPERANDS, bit, known_dims};
use crate::element::{Arithmetic, Number, cast};
use crate::exec::job::{Job, job};

/// The most results, and the most terms in each.
const MOST: usize = 128;
/// Beyond this many reads, planning and a vector kernel take less time.
const MOST_READS: usize = 2048;

/// For each position of some labels, in row-major order, how far into each operand it lies.
struct Offsets {
    len: usize,
    offsets: [[u16; MACRO_OPERANDS]; MOST],
}

impl Offsets {
    const fn new() -> Self {
        Self { len: 1, offsets: [[0; MACRO_OPERANDS]; MOST] }
    }

    /// Adds an outermost label. Gives whether there was room.
    const fn repeat(&mut self, len: usize, strides: &[usize; MACRO_OPERANDS]) -> bool {
        if len == 0 || len > MOST / self.len {
            return false;
        }
        let mut at = self.len * MACRO_OPERANDS;
        while at < self.len * len * MACRO_OPERANDS {
            let (position, operand) = (at / MACRO_OPERANDS, at % MACRO_OPERANDS);
            self.offsets[position][operand] = self.offsets[position - self.len][operand] + strides[operand] as u16;
            at += 1;
        }
        self.len *= len;
        true
    }
}

pub(crate) struct Tiny {
    operands: usize,
    rank: usize,
    dims: [usize; 6],
    results: Offsets,
    terms: Offsets,
}

impl Tiny {
    /// `shapes` are the lengths of inline tensors. `None` if they do not fit the formula, or have too many terms.
    pub(crate) const fn new(formula: &Formula<'_>, shapes: &[&[Option<usize>]]) -> Option<Self> {
        let (mut binding, mut strides, mut operand) = (Binding::new(), [[0usize; MACRO_OPERANDS]; LABELS], 0);
        while operand < shapes.len() {
            let (dims, rank) = (known_dims::<6>(shapes[operand]), shapes[operand].len());
            if binding.add(formula, operand, dims.split_at(rank).0, shapes[operand]).is_err() {
                return None;
            }
            let (mut axis, mut stride) = (rank, 1usize);
            while axis > 0 {
                axis -= 1;
                if dims[axis] == 0 || dims[axis] > MOST {
                    return None;
                }
                strides[formula.inputs()[operand].label(rank, axis)][operand] +=
                    if dims[axis] == 1 { 0 } else { stride };
                stride = stride.saturating_mul(dims[axis]);
            }
            operand += 1;
        }
        let (rank, mut summed) = (binding.rank(formula), binding.labels());
        let mut tiny = Self { operands: operand, rank, dims: [0; 6], results: Offsets::new(), terms: Offsets::new() };
        let mut axis = rank;
        while axis > 0 {
            axis -= 1;
            let label = formula.output().label(rank, axis);
            if rank > tiny.dims.len() || !tiny.results.repeat(binding.lens[label], &strides[label]) {
                return None;
            }
            (tiny.dims[axis], summed) = (binding.lens[label], summed & !bit(label));
        }
        while summed != 0 {
            let label = summed.ilog2() as usize;
            if !tiny.terms.repeat(binding.lens[label], &strides[label]) {
                return None;
            }
            summed &= !bit(label);
        }
        if tiny.results.len * tiny.terms.len * tiny.operands <= MOST_READS { Some(tiny) } else { None }
    }

    #[inline(always)]
    pub(crate) fn job<'a, T: Number>(&'a self, operands: [&'a [T]; MACRO_OPERANDS]) -> impl Job<T> {
        job(
            "einsum",
            &self.dims[..self.rank],
            #[inline(always)]
            move |out| {
                out.each(
                    #[inline(always)]
                    |result| cast(self.result(&operands, result)),
                )
            },
        )
    }

    #[inline(always)]
    fn result<T: Number>(&self, operands: &[&[T]; MACRO_OPERANDS], result: usize) -> T::Acc {
        // A sum that starts from negative zero is its first term exactly, so the compiler drops that addition.
        let mut sum = T::Acc::negated(cast(0u8));
        for term in 0..self.terms.len {
            let (start, step) = (&self.results.offsets[result], &self.terms.offsets[term]);
            let mut product = cast(operands[0][usize::from(start[0] + step[0])]);
            for at in 1..self.operands {
                product = T::Acc::times(product, cast(operands[at][usize::from(start[at] + step[at])]));
            }
            sum = T::Acc::plus(sum, product);
        }
        sum
    }
}

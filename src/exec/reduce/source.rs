//! What a reduction reads: elements in memory, or the results of a fused expression.

use core::ops::Range;

use crate::element::Element;
use crate::error::Result;
use crate::exec::elementwise::{self, Kernel, Zipped};
use crate::exec::parallel::Code;
use crate::exec::stage::Stage;
use crate::exec::tiles::{Computation, ComputedBlocks};
use crate::layout::{Loop, Nest, per_axis_with, rules};
use crate::storage::{Blocks, Plane, Scratch, Strided, write_into};

/// The results of a kernel.
pub(crate) enum Terms<'a, T> {
    /// All of them, in row-major order.
    Few(&'a [T]),
    /// Too many to hold, and so at least one.
    Many(&'a Computation<'a, T>),
}

/// Lends the results of a kernel at each position of `dims`. `is_tiny` is as for [`elementwise::write`].
#[inline(always)]
pub(crate) fn with_terms<T: Element, Z: Zipped, X>(
    (op, dims, is_tiny): (&'static str, &[usize], bool),
    mut operands: Z,
    kernel: &impl Kernel<Z::Roles, Out = T>,
    body: impl FnOnce(Terms<'_, T>) -> Result<X>,
) -> Result<X> {
    // Enough for a tiny shape. A larger frame would be probed page by page, in the caller's inner loop.
    type Room<T> = Scratch<T, { if cfg!(feature = "std") { 2 << 10 } else { 1 << 10 } }>;
    let len = rules::count(op, dims)?;
    if len > Room::<T>::CAPACITY {
        return Computation::with(dims, operands.strided_set(), kernel, |all| body(Terms::Many(all)));
    }
    let mut room = Room::new();
    let terms = write_into(
        room.uninit(len),
        #[inline(always)]
        |out| elementwise::write(out, (dims, is_tiny), operands, kernel),
    );
    body(Terms::Few(terms))
}

#[derive(Clone, Copy)]
pub(super) enum Supply<'a, T> {
    Stored(&'a Strided<'a, T>),
    Computed(&'a Computation<'a, T>),
}

#[derive(Clone, Copy)]
pub(super) enum SourceBlocks<'a, T> {
    Stored(&'a Blocks<'a, T>),
    Computed(&'a ComputedBlocks<'a, T>),
}

/// A turn of the kept and of the reduced outer loops, and a range of each inner one.
pub(super) type Part = ([usize; 2], [Range<usize>; 2]);

impl<'a, T> Supply<'a, T> {
    pub(super) fn dims(&self) -> &[usize] {
        match self {
            Self::Stored(src) => src.dims(),
            Self::Computed(src) => src.dims(),
        }
    }

    pub(super) fn code(&self) -> Code {
        match self {
            Self::Stored(_) => Code::Kernel,
            Self::Computed(src) => src.code(),
        }
    }

    /// What it takes to get an element into a block. See [`crate::exec::parallel`].
    pub(super) fn work_per_element(&self, is_staged: bool) -> usize {
        match self {
            Self::Stored(_) => 2 * size_of::<T>() * usize::from(is_staged),
            Self::Computed(src) => src.work_per_element(),
        }
    }

    /// Lends the blocks, which are too large to move. Rows are kept and columns reduced. Operand 1 of a kept loop is the
    /// result, and of a reduced one the position if that is `positional`. Without it, permuted axes can merge.
    /// See [`Blocks::new`] for `enough`.
    pub(super) fn with_blocks<X>(
        &self,
        (reduced_axes, positional): (&[bool], bool),
        enough: usize,
        body: impl FnOnce(SourceBlocks<'_, T>) -> X,
    ) -> X {
        let (mut own_strides, mut extents) = (per_axis_with(reduced_axes.len(), |_| 0), [1, positional.into()]);
        for (axis, &len) in self.dims().iter().enumerate().rev() {
            let extent = &mut extents[usize::from(reduced_axes[axis])];
            (own_strides[axis], *extent) = (*extent, *extent * len as isize);
        }
        let axis = &|axis: usize| (reduced_axes[axis].into(), own_strides[axis]);
        match self {
            Self::Stored(src) => body(SourceBlocks::Stored(&Blocks::new(src, axis, true, enough))),
            Self::Computed(src) => body(SourceBlocks::Computed(&ComputedBlocks::new(src, axis, enough))),
        }
    }
}

impl<'a, T: Copy> SourceBlocks<'a, T> {
    pub(super) fn outer(&self) -> &[Nest; 2] {
        match self {
            Self::Stored(blocks) => blocks.outer(),
            Self::Computed(blocks) => blocks.outer(),
        }
    }

    pub(super) fn inner(&self) -> &[Loop; 2] {
        match self {
            Self::Stored(blocks) => blocks.inner(),
            Self::Computed(blocks) => blocks.inner(),
        }
    }

    /// The part where it lies, with a row for each result.
    pub(super) fn stored_block(&self, (turns, [results, elements]): Part) -> Option<Plane<'a, T>> {
        match self {
            Self::Stored(blocks) => Some(blocks.block(turns, results, elements).0),
            Self::Computed(_) => None,
        }
    }

    /// The part with dense rows, one for each result if `by_rows`, and the position of its first element.
    pub(super) fn dense_block<'s>(
        &self,
        (turns, [results, elements]): Part,
        by_rows: bool,
        stage: &'s mut Stage<'a, '_, T>,
    ) -> (Plane<'s, T>, usize) {
        let (plane, [_, position]) = match self {
            Self::Stored(blocks) => {
                let (plane, offsets) = blocks.block(turns, results, elements);
                (stage.rows(if by_rows { plane } else { plane.t() }), offsets)
            }
            Self::Computed(blocks) => {
                let offsets = blocks.own_offsets(turns, [results.start, elements.start]);
                let dims = if by_rows { [results.len(), elements.len()] } else { [elements.len(), results.len()] };
                let part = [results, elements];
                (stage.computed(dims, |out| blocks.write(if by_rows { out } else { out.t() }, turns, part)), offsets)
            }
        };
        (plane, position as usize)
    }
}

//! A block of a right operand that is packed once, for a caller that does other work between its products.

#![allow(unsafe_code)]

use core::{marker::PhantomData, mem::MaybeUninit};

use super::Pack;
use super::strip::{Addend, Block, Output, Rows, multiply_rows};
use crate::element::{Float, Number};
use crate::kernel::simd::{on_demand, vector::Vectors, vectorized};
use crate::storage::{Alike, Plane, PlaneMut};

/// The columns of a panel at the widest instruction set.
const WIDEST: usize = 32;
/// A block that spans no more than this is read where it lies.
const IN_PLACE_BYTES: usize = 16 * 1024;

/// Evaluates the body with a name for `f32` or `f64`, whichever the generic type is.
macro_rules! as_float {
    ($generic:ty, $float:ident => $body:expr) => {
        if const { matches!(<$generic as $crate::element::Element>::DTYPE, $crate::element::DType::F32) } {
            type $float = f32;
            $body
        } else {
            type $float = f64;
            $body
        }
    };
}
pub(super) use as_float;

impl<T> Rows<T> {
    #[inline(always)]
    pub(super) fn cast<U>(self) -> Rows<U> {
        Rows { first: self.first.cast(), stride: self.stride }
    }
}

/// A matrix of `f32` or `f64`, as the strips read it.
pub(crate) struct Panels<'a, T> {
    place: Place,
    dims: [usize; 2],
    borrow: PhantomData<&'a T>,
}

#[derive(Clone, Copy)]
struct Place {
    first_panel: Rows<()>,
    panel_stride: usize,
    /// Those of the instruction set for which it was laid out.
    lanes: usize,
}

impl<'a, T: Float> Panels<'a, T> {
    /// The elements that [`Self::new`] needs.
    pub(crate) fn room([depth, cols]: [usize; 2]) -> usize {
        depth.saturating_mul(cols.next_multiple_of(WIDEST))
    }

    pub(crate) fn new(b: Plane<'a, T>, room: &'a mut [MaybeUninit<T>]) -> Self {
        assert!(room.len() >= Self::room(b.dims()));
        let place = as_float!(T, F => {
            on_demand! {
                unsafe fn kernel(b: Plane<'_, F>, room: *mut F) -> Place {
                    // SAFETY: the caller vouches for the room.
                    vectorized!(isa => unsafe { lay_out(isa, b, room) })
                }
            }
            // SAFETY: the room holds whole panels, of this very type.
            unsafe { kernel(Alike::new().expect("one type").plane(b), room.as_mut_ptr().cast()) }
        });
        Self { place, dims: b.dims(), borrow: PhantomData }
    }

    /// Multiplies `a` by as many of the first rows and columns as it and `c` have, and stores that in `c`, or `adds`
    /// it. Each sum takes its terms in order.
    pub(crate) fn multiply(&self, a: Plane<'_, T>, c: PlaneMut<'_, T>, adds: bool) {
        let c = c.shared();
        assert!(a.rows() == c.rows() && a.cols() <= self.dims[0] && c.cols() <= self.dims[1] && c.has_dense_rows());
        as_float!(T, F => {
            on_demand! {
                unsafe fn kernel(a: Plane<'_, F>, b: Place, out: Output<F>, cols: usize) {
                    // SAFETY: the caller vouches for all of it.
                    vectorized!(isa => unsafe { multiply_laid_out(isa, a, b, out, cols) });
                }
            }
            let to = Rows::of(c).cast();
            let out = Output { c: to, bias: if adds { Addend::Matrix(to) } else { Addend::Nothing } };
            // SAFETY: the types are one, the lengths were checked, and `c` is ours to write.
            unsafe { kernel(Alike::new().expect("one type").plane(a), self.place, out, c.cols()) }
        });
    }
}

/// # Safety
/// `room` must hold `b` in panels of [`WIDEST`] columns.
#[inline(always)]
unsafe fn lay_out<T: Number, I: Vectors<T>>(isa: I, b: Plane<'_, T>, room: *mut T) -> Place {
    const { assert!(WIDEST.is_multiple_of(2 * I::LANES)) };
    let ([depth, cols], lanes) = (b.dims(), I::LANES);
    let span = b.row_stride().unsigned_abs().max(cols).saturating_mul(depth);
    let is_readable = b.has_dense_rows() && (I::HAS_MASKS || cols.is_multiple_of(lanes));
    if depth == 0 || cols == 0 || (is_readable && span <= IN_PLACE_BYTES / size_of::<T>()) {
        return Place { first_panel: Rows::of(b).cast(), panel_stride: 2 * lanes, lanes };
    }
    // SAFETY: this is all of `b`, which is not empty, and the caller vouches for the room.
    unsafe { b.pack(isa, 0..depth, 0..cols, room) };
    let first_panel = Rows { first: room.cast_const().cast(), stride: 2 * lanes as isize };
    Place { first_panel, panel_stride: 2 * lanes * depth, lanes }
}

/// # Safety
/// `b` must have a row for each column of `a`, and so many columns. `out` must have those for each row of `a`.
#[inline(always)]
unsafe fn multiply_laid_out<T: Number, I: Vectors<T>>(isa: I, a: Plane<'_, T>, b: Place, out: Output<T>, cols: usize) {
    assert!(b.lanes == I::LANES);
    let mut block = Block {
        a: Rows::of(a),
        a_step: a.col_stride(),
        b: b.first_panel.cast(),
        panel_stride: b.panel_stride,
        ..out.block([0, a.cols()], [0, cols])
    };
    // SAFETY: the caller vouches for the lengths, and `lay_out` for whole vectors where there are no masks.
    unsafe { multiply_rows(isa, a.rows(), &mut block) }
}

//! Matrix products.
//!
//! Each element of a result is summed in an order that depends only on the [`Method`], the depth and the instruction
//! set. So a product may be split by rows or columns in any way, and keep its bits.

#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

mod batch;
mod blocked;
mod dots;
mod plain;
mod scratch;
mod small;
mod streamed;
mod strip;
mod widened;

use core::mem::{MaybeUninit, transmute_copy};

use self::strip::{Addend, Rows};
pub(crate) use self::{
    batch::batch_kernel,
    blocked::Pack,
    small::{Lengths, SmallKernel},
};
use super::simd::{
    vector::{Arrays, Vectors},
    vectorized, vectorized_to_256,
};
use super::window::Patches;
use crate::element::{DType, Number};
use crate::storage::{Plane, PlaneMut};

/// How a product is computed. It is chosen for a whole product, and serves each of its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Blocked,
    /// So little work that preparing for it would take longer. The right operand has dense rows.
    Plain,
    /// Few rows, against a large matrix with dense rows.
    Streamed,
    /// Few rows, against dense columns.
    FewRows,
    /// Dense rows, against few columns.
    FewCols,
}

impl Method {
    #[inline]
    pub(crate) fn choose<T>(a: Plane<'_, T>, b: Plane<'_, T>) -> Self {
        let ([rows, depth], cols) = (a.dims(), b.cols());
        if depth <= 16 && rows <= 8 && cols <= 16 && cols % 8 != 0 && b.has_dense_rows() {
            return Self::Plain;
        }
        let is_thin = |side: Plane<'_, T>, most: usize| {
            side.rows() <= if side.has_dense_rows() { most } else { dots::MAX_COPIED_LINES }
        };
        let few_rows = depth >= 32 && b.t().has_dense_rows() && is_thin(a, (depth / 24).min(16));
        let few_cols = depth >= 32 && a.has_dense_rows() && is_thin(b.t(), 4);
        if few_rows && (rows <= cols || !few_cols) {
            Self::FewRows
        } else if few_cols {
            Self::FewCols
        } else if rows <= streamed::MAX_ROWS && cols >= 128 && depth * cols >= 16 * 1024 && b.has_dense_rows() {
            Self::Streamed
        } else {
            Self::Blocked
        }
    }
}

/// `c = a * b + bias`. The rows of `c` must be dense, and those of `bias` dense or one repeated element.
pub(crate) struct Product<'a, T, B = Plane<'a, T>> {
    pub(crate) a: Plane<'a, T>,
    pub(crate) b: B,
    pub(crate) bias: Option<Plane<'a, T>>,
    pub(crate) c: PlaneMut<'a, MaybeUninit<T>>,
}

#[derive(Clone, Copy)]
struct Output<T> {
    c: Rows<T>,
    bias: Addend<T>,
}

impl<T: Number, B: Pack<T>> Product<'_, T, B> {
    /// Checks the lengths, and gives the output unless the product was trivial and is now done.
    #[inline(always)]
    fn begin(&mut self) -> Option<Output<T>> {
        let (dims, [depth, cols]) = (self.c.shared().dims(), self.b.dims());
        assert!(
            self.a.rows() == dims[0] && self.a.cols() == depth && cols == dims[1] && self.c.shared().has_dense_rows()
        );
        let bias = self.bias.map_or(Addend::Nothing, |bias| {
            assert!(bias.rows() == dims[0] && bias.cols() == cols && (bias.has_dense_rows() || bias.col_stride() == 0));
            if bias.has_dense_rows() { Addend::Matrix(Rows::of(bias)) } else { Addend::Column(Rows::of(bias)) }
        });
        if dims[0] == 0 || cols == 0 {
            return None;
        }
        if depth == 0 {
            for row in 0..dims[0] {
                for col in 0..cols {
                    self.c.at(row, col).write(self.bias.map_or(T::zero(), |bias| *bias.at(row, col)));
                }
            }
            return None;
        }
        Some(Output { c: Rows { first: self.c.address(0, 0).cast(), stride: self.c.shared().row_stride() }, bias })
    }
}

#[inline(never)]
fn multiply_with<T: Number, I: Vectors<T>>(isa: I, method: Method, mut product: Product<'_, T>) {
    let Some(out) = product.begin() else { return };
    let Product { a, b, .. } = product;
    let suits_dots = |thin: Plane<'_, T>, wide: Plane<'_, T>| {
        wide.has_dense_rows() && (thin.has_dense_rows() || thin.rows() <= dots::MAX_COPIED_LINES)
    };
    // SAFETY: `begin` checked the lengths, and each guard is its function's other requirement.
    unsafe {
        match method {
            Method::Plain if b.has_dense_rows() => plain::multiply(isa, a, b, out),
            Method::FewRows if suits_dots(a, b.t()) => dots::multiply(isa, a, b.t(), out, false),
            Method::FewCols if suits_dots(b.t(), a) => dots::multiply(isa, b.t(), a, out, true),
            Method::Streamed if a.rows() <= streamed::MAX_ROWS && b.has_dense_rows() => {
                streamed::multiply(isa, a, b, out)
            }
            _ => blocked::multiply(isa, a, &b, out),
        }
    }
}

/// A product through the general method, for a right operand that is not a plane.
#[inline(never)]
fn multiply_patches_with<T: Number, I: Vectors<T>>(isa: I, mut product: Product<'_, T, Patches<'_, T>>) {
    if let Some(out) = product.begin() {
        // SAFETY: `begin` checked the lengths.
        unsafe { blocked::multiply(isa, product.a, &product.b, out) }
    }
}

/// Picks the kernels for an element type. Those for `f32` and `f64` are behind functions that are not generic, so
/// that they are compiled once, in this crate.
macro_rules! by_element {
    ($(#[$doc:meta])* $name:ident($($arg:ident: $arg_type:ty)?) for $right:ident, $with:ident) => {
        $(#[$doc])*
        #[inline]
        pub(crate) fn $name<T: Number>($($arg: $arg_type,)? product: Product<'_, T, $right<'_, T>>) {
            #[inline(never)]
            fn single($($arg: $arg_type,)? product: Product<'_, f32, $right<'_, f32>>) {
                vectorized!(isa => $with(isa, $($arg,)? product));
            }
            #[inline(never)]
            fn double($($arg: $arg_type,)? product: Product<'_, f64, $right<'_, f64>>) {
                vectorized!(isa => $with(isa, $($arg,)? product));
            }

            if const { matches!(T::DTYPE, DType::F32) } {
                // SAFETY: `T` is `f32`, so the type is unchanged.
                single($($arg,)? unsafe { transmute_copy(&product) });
            } else if const { matches!(T::DTYPE, DType::F64) } {
                // SAFETY: likewise.
                double($($arg,)? unsafe { transmute_copy(&product) });
            } else if const { matches!(T::DTYPE, DType::F16 | DType::BF16) } {
                widened::multiply_widened(product);
            } else if const { size_of::<T>() <= 2 } {
                vectorized_to_256!(isa => $with(Arrays::<_, 16>(isa), $($arg,)? product));
            } else if const { size_of::<T>() == 4 } {
                vectorized_to_256!(isa => $with(Arrays::<_, 8>(isa), $($arg,)? product));
            } else {
                vectorized_to_256!(isa => $with(Arrays::<_, 2>(isa), $($arg,)? product));
            }
        }
    };
}
by_element! {
    /// Writes all of `product.c`.
    multiply(method: Method) for Plane, multiply_with
}
by_element! {
    /// Writes all of `product.c`: a convolution, with one filter in each row of `product.a`.
    multiply_patches() for Patches, multiply_patches_with
}

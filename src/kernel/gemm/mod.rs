//! Matrix products.
//!
//! Each element of a result is summed in an order that depends only on the [`Method`], the depth, its stride and the
//! instruction set. So a product may be split by rows or columns in any way, and keep its bits.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

mod batch;
mod blocked;
mod direct;
mod dots;
#[cfg(feature = "alloc")]
pub(crate) mod mixed;
pub(crate) mod one_by_one;
pub(crate) mod panels;
mod plain;
pub(crate) mod short_rows;
pub(crate) mod side_by_side;
mod small;
mod streamed;
mod strip;
pub(crate) mod turned;
mod widened;

pub(crate) use self::{
    batch::batch_kernel,
    blocked::Pack,
    small::{ProductDims, SmallKernel},
};
use super::simd::{
    on_demand,
    vector::{Arrays, Vectors},
    vectorized, vectorized_to_256,
};
use super::window::Patches;
use crate::element::{DType, Number};
use crate::storage::{Alike, BlankPlane, Plane, Written};

/// How a product is computed. It is chosen for a whole product, and serves each of its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Blocked,
    /// So little work that preparing for it would take longer. The right operand has dense rows.
    Direct,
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
            return Self::Direct;
        }
        let is_thin = |side: Plane<'_, T>, most: usize| {
            side.rows() <= if side.has_dense_rows() { most } else { dots::MAX_COPIED_LINES }
        };
        // Each row is read again for every four columns, and those of wide elements leave the first-level cache sooner.
        let most_rows = (depth / 24).min(if size_of::<T>() <= 4 { 16 } else { 8 });
        let few_rows = depth >= 32 && b.t().has_dense_rows() && is_thin(a, most_rows);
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
pub(crate) struct Product<'a, 'c, T, B = Plane<'a, T>> {
    pub(crate) a: Plane<'a, T>,
    pub(crate) b: B,
    pub(crate) bias: Option<Plane<'a, T>>,
    pub(crate) c: BlankPlane<'c, T>,
}

impl<'c, T: Number, B: Pack<T>> Product<'_, 'c, T, B> {
    /// The rows, depth and columns. Panics unless the operands agree on them.
    #[inline(always)]
    fn checked_dims(&self) -> [usize; 3] {
        let (rows, [depth, cols]) = (self.c.rows(), self.b.dims());
        assert!(self.a.rows() == rows && self.a.cols() == depth && self.c.cols() == cols && self.c.has_dense_rows());
        if let Some(bias) = self.bias {
            assert!(bias.rows() == rows && bias.cols() == cols && (bias.has_dense_rows() || bias.col_stride() == 0));
        }
        [rows, depth, cols]
    }

    /// The result where some length is zero.
    #[cold]
    fn of_no_terms(self) -> Written<'c> {
        self.c.each(|row, col| self.bias.map_or(T::zero(), |bias| *bias.at(row, col)))
    }
}

#[inline(never)]
fn multiply_with<'c, T: Number, I: Vectors<T>>(isa: I, method: Method, product: Product<'_, 'c, T>) -> Written<'c> {
    let Product { a, b, .. } = product;
    let suits_dots = |thin: Plane<'_, T>, wide: Plane<'_, T>| {
        wide.has_dense_rows() && (thin.has_dense_rows() || thin.rows() <= dots::MAX_COPIED_LINES)
    };
    match method {
        Method::Direct if b.has_dense_rows() => direct::multiply(isa, product),
        Method::FewRows if suits_dots(a, b.t()) => dots::multiply(isa, product, false),
        Method::FewCols if suits_dots(b.t(), a) => dots::multiply(isa, product, true),
        Method::Streamed if a.rows() <= streamed::MAX_ROWS && b.has_dense_rows() => streamed::multiply(isa, product),
        _ => blocked::multiply(isa, product),
    }
}

/// A product through the general method, for a right operand that is not a plane.
#[inline(never)]
fn multiply_patches_with<'c, T: Number, I: Vectors<T>>(
    isa: I,
    product: Product<'_, 'c, T, Patches<'_, T>>,
) -> Written<'c> {
    blocked::multiply(isa, product)
}

/// The entry for the plain product of `f32`, which nearly every program calls. It is compiled once, in this crate.
macro_rules! up_front {
    ($entry:item) => {
        #[inline(never)]
        $entry
    };
}

/// Picks the kernels for an element type. Those for `f32` and `f64` are behind functions that are not generic.
macro_rules! by_element {
    (
        $(#[$doc:meta])*
        $name:ident($($arg:ident: $arg_type:ty)?) for $right:ident, $cast:expr, $with:ident, $widened:path, $compiled:ident
    ) => {
        $(#[$doc])*
        #[inline]
        pub(crate) fn $name<'c, T: Number>($($arg: $arg_type,)? product: Product<'_, 'c, T, $right<'_, T>>) -> Written<'c> {
            $compiled! {
                fn single<'c>($($arg: $arg_type,)? product: Product<'_, 'c, f32, $right<'_, f32>>) -> Written<'c> {
                    vectorized!(isa => $with(isa, $($arg,)? product))
                }
            }
            on_demand! {
                fn double<'c>($($arg: $arg_type,)? product: Product<'_, 'c, f64, $right<'_, f64>>) -> Written<'c> {
                    vectorized!(isa => $with(isa, $($arg,)? product))
                }
            }
            macro_rules! as_float {
                ($float:ty, $kernel:ident) => {{
                    let (alike, Product { a, b, bias, c }) = (Alike::<T, $float>::new().expect("one type"), product);
                    let (a, b, bias) = (alike.plane(a), $cast(&alike, b), bias.map(|bias| alike.plane(bias)));
                    alike.write_plane(c, |c| $kernel($($arg,)? Product { a, b, bias, c }))
                }};
            }

            if const { T::IS_CUSTOM } {
                plain::multiply(product)
            } else if const { matches!(T::DTYPE, DType::F32) } {
                as_float!(f32, single)
            } else if const { matches!(T::DTYPE, DType::F64) } {
                as_float!(f64, double)
            } else if const { matches!(T::DTYPE, DType::F16 | DType::BF16) } {
                $widened($($arg,)? product)
            } else if const { size_of::<T>() <= 2 } {
                vectorized_to_256!(isa => $with(Arrays::<_, 16>(isa), $($arg,)? product))
            } else if const { size_of::<T>() == 4 } {
                vectorized_to_256!(isa => $with(Arrays::<_, 8>(isa), $($arg,)? product))
            } else {
                vectorized_to_256!(isa => $with(Arrays::<_, 2>(isa), $($arg,)? product))
            }
        }
    };
}
by_element! {
    multiply(method: Method) for Plane, Alike::plane, multiply_with, widened::multiply, up_front
}
by_element! {
    /// A convolution, with one filter in each row of `product.a`.
    multiply_patches() for Patches, Patches::cast, multiply_patches_with, widened::multiply_packed, on_demand
}

//! Operations on erased shapes: each checks its rule, merges axes, picks loops and splits the work.

#[cfg(feature = "alloc")]
pub(crate) mod compact;
pub(crate) mod copy;
pub(crate) mod elementwise;
#[cfg(feature = "alloc")]
pub(crate) mod grow;
pub(crate) mod index;
pub(crate) mod join;
pub(crate) mod lanes;
pub(crate) mod linalg;
pub(crate) mod map;
pub(crate) mod mask;
pub(crate) mod matmul;
pub(crate) mod parallel;
mod positions;
pub(crate) mod reduce;
pub(crate) mod sequence;
pub(crate) mod slices;
pub(crate) mod sort;
mod stage;
mod tiles;
pub(crate) mod window;

use core::mem::MaybeUninit;

/// A result whose shape is checked, and whose elements are yet to be computed into whatever storage the caller has.
pub trait Job<T> {
    fn op(&self) -> &'static str;
    fn dims(&self) -> &[usize];
    fn fill(self, out: &mut [MaybeUninit<T>]);
}

/// `fill` gets the row-major elements, unless there are none, and **must write every one**: they are then taken as
/// initialised.
#[inline(always)]
pub(crate) fn job<T>(
    op: &'static str,
    dims: impl AsRef<[usize]>,
    fill: impl FnOnce(&mut [MaybeUninit<T>]),
) -> impl Job<T> {
    struct Parts<D, F>(&'static str, D, F);
    impl<T, D: AsRef<[usize]>, F: FnOnce(&mut [MaybeUninit<T>])> Job<T> for Parts<D, F> {
        #[inline(always)]
        fn op(&self) -> &'static str {
            self.0
        }
        #[inline(always)]
        fn dims(&self) -> &[usize] {
            self.1.as_ref()
        }
        #[inline(always)]
        fn fill(self, out: &mut [MaybeUninit<T>]) {
            (self.2)(out)
        }
    }
    Parts(op, dims, fill)
}

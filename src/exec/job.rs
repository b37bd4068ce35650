//! A result that is checked, and yet to be computed.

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

//! What may stand as the index of `index_select`, `gather` and their kin.

use crate::Operand;
use crate::element::Integer;
use crate::shape::{Claim, Never};
use crate::storage::Strided;
use crate::tensor::Keep;

/// Positions: every [`Operand`] whose elements `I` are an [`Integer`] type. Generic code may name those two bounds
/// instead. This trait is sealed.
///
/// ```
/// # use shapebound::{IndexOperand, prelude::*};
/// fn pick<I>(x: &DynTensor<f32>, positions: impl IndexOperand<I>) -> shapebound::Result<DynTensor<f32>> {
///     x.take(positions)
/// }
/// assert_eq!(pick(&tensor![5.0, 6.0].into_dyn(), tensor![1u8])?.to_vec(), [6.0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "an index must be a tensor of integers, not `{Self}`",
    label = "write a list as `tensor![2, 0]`, or lend a slice or `Vec` with `View::from_slice`",
    note = "a mask is no index, even after a `cast`: `filter_rows` keeps the rows where it is true, and `masked_select` the elements",
    note = "floats need `round()` before `cast::<i64>()`, which truncates"
)]
pub trait IndexOperand<I>: Operand<I> {
    /// Its [`Operand::Shape`].
    type IndexShape;
    /// Its [`Operand::Storage`].
    type IndexStorage: Keep<I> + Keep<bool> + Keep<usize>;

    #[doc(hidden)]
    type Position: Integer;

    #[doc(hidden)]
    fn positions(&self) -> Strided<'_, Self::Position>;
}

// Naming `S` makes the compiler learn `I` before it chooses between the two impls, so a mask gives one error.
#[diagnostic::do_not_recommend]
impl<I, R, S> IndexOperand<I> for R
where
    R: Operand<I, Shape = S>,
    I: Integer,
{
    type IndexShape = S;
    type IndexStorage = R::Storage;
    type Position = I;

    #[inline]
    fn positions(&self) -> Strided<'_, I> {
        self.strided()
    }
}

// Never applies. With one impl the compiler would take a `Vec` for a scalar, and go on to fault its shape.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<I, R: Operand<I>> IndexOperand<I> for R
where
    Never<R>: Claim,
{
    type IndexShape = R::Shape;
    type IndexStorage = R::Storage;
    type Position = usize;

    fn positions(&self) -> Strided<'_, usize> {
        unreachable!()
    }
}

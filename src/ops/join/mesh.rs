//! Grids of coordinates.

use super::parts::Operands;
use crate::error::{OrPanic, Result, fail};
use crate::exec::arrange::grid;
use crate::kinds::Owned;
use crate::shape::Mesh;
use crate::storage::Strided;
use crate::tensor::Target;
#[cfg(feature = "alloc")]
use {
    crate::{DynTensor, Operand},
    alloc::vec::Vec,
};

/// Makes grids of an array or a tuple of two to six vectors. The prelude gives its methods. This trait is sealed.
///
/// To compute on a grid, broadcasting needs no copies: `x.new_axis::<0>() * y.new_axis::<1>()`.
///
/// ```
/// # use shapebound::prelude::*;
/// let [x, y] = (tensor![1, 2, 3], tensor![10, 20]).meshgrid();
/// assert_eq!(x + y, tensor![[11, 12, 13], [21, 22, 23]]);
/// ```
pub trait Meshgrid<T: Clone>: Operands<T> + Sized {
    /// For each vector, its element at every point of the grid. As in NumPy, the first vector runs along axis 1 and the
    /// second along axis 0, like x and y in an image. `N` is always inferred.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or the results do not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!((inline![1, 2], inline![7]).meshgrid(), [inline![[1, 2]], inline![[7, 7]]]);
    /// ```
    #[track_caller]
    fn meshgrid<const N: usize>(&self) -> [Owned<T, <Self::Shapes as Mesh<N>>::Xy, Self::Storage>; N]
    where
        Self::Shapes: Mesh<N>,
    {
        grids("meshgrid", self.strided().as_ref(), true)
    }

    /// As [`meshgrid`](Self::meshgrid), with the axes in the vectors' order: NumPy's `indexing="ij"`, and PyTorch's default.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ, or the results do not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!((inline![1, 2], inline![7]).meshgrid_ij(), [inline![[1], [2]], inline![[7], [7]]]);
    /// ```
    #[track_caller]
    fn meshgrid_ij<const N: usize>(&self) -> [Owned<T, <Self::Shapes as Mesh<N>>::Ij, Self::Storage>; N]
    where
        Self::Shapes: Mesh<N>,
    {
        grids("meshgrid_ij", self.strided().as_ref(), false)
    }
}

impl<T: Clone, P: Operands<T>> Meshgrid<T> for P {}

#[track_caller]
fn grids<T: Clone, Out: Target<T>, const N: usize>(op: &'static str, vectors: &[Strided<'_, T>], xy: bool) -> [Out; N] {
    /// A panic inside `from_fn` would not be at the caller's line.
    #[track_caller]
    fn all<Out, const N: usize>(one: impl Fn(usize) -> Result<Out>) -> [Out; N] {
        let results = core::array::from_fn(one);
        if let Some(error) = results.iter().find_map(|result| result.as_ref().err()) {
            fail(error.clone());
        }
        results.map(OrPanic::or_panic)
    }
    if const { Out::INLINE } {
        // These cannot fail, and are too large to move twice more.
        return core::array::from_fn(|number| Out::build_or_panic(grid(op, vectors, number, xy).or_panic()));
    }
    all(|number| Out::build(grid(op, vectors, number, xy)?))
}

/// # Grids
#[cfg(feature = "alloc")]
impl<T: Clone> DynTensor<T> {
    /// For each vector, its element at every point of the grid, as in [`Meshgrid::meshgrid`].
    ///
    /// # Errors
    /// If a part is not a vector, or the results do not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let grids = DynTensor::meshgrid(&[tensor![1, 2, 3].into_dyn(), tensor![7, 8].into_dyn()])?;
    /// assert_eq!(grids[1].to_vec(), [7, 7, 7, 8, 8, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn meshgrid(vectors: &[impl Operand<T>]) -> Result<Vec<Self>> {
        Self::grids("meshgrid", vectors, true)
    }

    /// As [`meshgrid`](Self::meshgrid), with the axes in the vectors' order.
    ///
    /// # Errors
    /// If a part is not a vector, or the results do not fit in memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let grids = DynTensor::meshgrid_ij(&[tensor![1, 2, 3].into_dyn(), tensor![7, 8].into_dyn()])?;
    /// assert_eq!(grids[1].to_vec(), [7, 8, 7, 8, 7, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn meshgrid_ij(vectors: &[impl Operand<T>]) -> Result<Vec<Self>> {
        Self::grids("meshgrid_ij", vectors, false)
    }

    fn grids(op: &'static str, vectors: &[impl Operand<T>], xy: bool) -> Result<Vec<Self>> {
        let vectors = super::slices::erased(op, vectors)?;
        (0..vectors.len()).map(|number| Self::build(grid(op, &vectors, number, xy)?)).collect()
    }
}

//! Reading and writing elements by an index tensor, where the shape is a type.

use super::IndexOperand;
use crate::element::{Element, Integer, Number};
use crate::error::Result;
use crate::exec::elementwise::Binary;
use crate::exec::{copy, index as exec, index_add::index_add};
use crate::kernel::functions::{Add, Right};
use crate::kinds::{Joint, Owned, Storage, StorageMut};
use crate::layout::per_axis;
use crate::sealed::Sealed;
use crate::shape::{Axis, BroadcastInto, Dim, Fixed, Gather, Ids, IndexList, NewAxis, Shape, ShapeParts};
use crate::tensor::{Keep, Source, SourceMut, Target, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{Dyn, Tensor};
use crate::{Operand, TensorBase};

/// The shape that `index_select` gives.
pub(crate) type Selected<S, Index, const AXIS: isize> = <S as Axis<AXIS>>::With<<Index as IndexList>::Dim>;

/// The methods of [`TensorBase`] that take an axis and an index: any kind of tensor `R`, of any integer type `I`.
///
/// They are in a trait, which the prelude exports, only so that a call names the axis and nothing else. It is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// let error = tensor![5, 6].index_select::<0>(tensor![1, -1]).unwrap_err();
/// assert_eq!(error.kind(), shapebound::ErrorKind::Index);
/// ```
pub trait ByIndex<T, S: Shape, K: Storage<T, S>, I, R> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The listed positions of an axis, in the list's order.
    ///
    /// # Errors
    /// If an index is negative or past the end of the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].index_select::<1>(tensor![2, 0])?, tensor![[3, 1], [6, 4]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    fn index_select<const AXIS: isize>(
        &self,
        index: R,
    ) -> Result<Joint<T, S::With<<R::IndexShape as IndexList>::Dim>, K, R::IndexStorage>>
    where
        T: Element,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList, IndexStorage: Keep<T>>;

    /// The positions of an axis that are not listed, as a `Dyn` axis of the given name. The list may repeat them.
    ///
    /// # Errors
    /// If an index is negative or past the end of the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kept;
    /// let kept: Tensor<i32, shape![1, dyn Kept]> = tensor![[5, 6, 7]].index_exclude::<1, Kept>(tensor![1, 1])?;
    /// assert_eq!(kept.to_vec(), [5, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    #[doc(alias = "delete")]
    fn index_exclude<const AXIS: isize, Name>(&self, index: R) -> Result<Tensor<T, S::With<Dyn<Name>>>>
    where
        T: Element,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>;

    /// A copy, with `source` added where [`index_select`](Self::index_select) would read. The source broadcasts to the shape
    /// that it would give. Where an index repeats, the slices add up in the list's order.
    ///
    /// # Errors
    /// If an index is negative or past the end of the axis, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let sums = tensor![[0, 0], [0, 0]].index_add::<0>(tensor![1, 0, 1], tensor![[1, 2], [3, 4], [5, 6]])?;
    /// assert_eq!(sums, tensor![[3, 4], [6, 8]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "segment_sum")]
    fn index_add<const AXIS: isize>(
        &self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<Owned<T, S, K>>
    where
        T: Number,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>;

    /// [`index_add`](Self::index_add), in place.
    ///
    /// # Errors
    /// As for [`index_add`](Self::index_add). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[0, 0], [0, 0]];
    /// a.index_add_assign::<1>(tensor![1, 1], 5)?;
    /// assert_eq!(a, tensor![[0, 10], [0, 10]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "index_add_")]
    fn index_add_assign<const AXIS: isize>(
        &mut self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<()>
    where
        T: Number,
        S: Axis<AXIS>,
        K: StorageMut<T, S>,
        R: IndexOperand<I, IndexShape: IndexList>;

    /// For each element of the index, the element at that position of its lane. Along axis 1 of a matrix,
    /// `out[i, j] = self[i, index[i, j]]`.
    ///
    /// # Errors
    /// If an index is negative or past the end of the axis, or two `Dyn` lengths differ on another axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].gather::<1>(tensor![[1], [0]])?, tensor![[2], [3]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "take_along_axis")]
    fn gather<const AXIS: isize>(&self, index: R) -> Result<Joint<T, R::IndexShape, K, R::IndexStorage>>
    where
        T: Element,
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I, IndexShape: Shape, IndexStorage: Keep<T>>;

    /// A copy, which is an `Inline` if this is one, with `source` written where [`gather`](Self::gather) would read. The source broadcasts to the index's
    /// shape. Where an index repeats, the last write stays.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 1, 1].spread::<0>(tensor![2, 2], tensor![8, 9])?, tensor![1, 1, 9]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "scatter")]
    fn spread<const AXIS: isize>(
        &self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
    ) -> Result<Owned<T, S, K>>
    where
        T: Element,
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I>;

    /// [`spread`](Self::spread), adding to what is there, in the index's row-major order.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![0, 0, 0].spread_add::<0>(tensor![2, 0, 2], 1)?, tensor![1, 0, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "scatter_add")]
    fn spread_add<const AXIS: isize>(
        &self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
    ) -> Result<Owned<T, S, K>>
    where
        T: Number,
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I>;

    /// [`spread`](Self::spread), in place.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 1, 1];
    /// a.spread_assign::<0>(tensor![2, 0], 7)?;
    /// assert_eq!(a, tensor![7, 1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "scatter_", alias = "put_along_axis")]
    fn spread_assign<const AXIS: isize>(
        &mut self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
    ) -> Result<()>
    where
        T: Element,
        S: Gather<R::IndexShape, AXIS>,
        K: StorageMut<T, S>,
        R: IndexOperand<I>;

    /// [`spread_add`](Self::spread_add), in place.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather). Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 1, 1];
    /// a.spread_add_assign::<0>(tensor![2, 2], tensor![8, 9])?;
    /// assert_eq!(a, tensor![1, 1, 18]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "scatter_add_")]
    fn spread_add_assign<const AXIS: isize>(
        &mut self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
    ) -> Result<()>
    where
        T: Number,
        S: Gather<R::IndexShape, AXIS>,
        K: StorageMut<T, S>,
        R: IndexOperand<I>;
}

pub(super) fn spread<T: Element, I, R: IndexOperand<I>, V: Source<T>>(
    op: &'static str,
    f: impl Binary<T, Out = T>,
    dst: &mut impl SourceMut<T>,
    axis: usize,
    (index, source): (R, V),
) -> Result<()> {
    same_named_lengths(op, (V::LENS, source.lengths().as_ref()), (R::LENS, index.lengths().as_ref()))?;
    exec::spread(op, f, dst.strided_mut(), axis, (&index.positions(), source.strided()))
}

pub(super) fn spread_into_copy<T: Element, I, Out: Target<T> + SourceMut<T>>(
    op: &'static str,
    f: impl Binary<T, Out = T>,
    src: &impl Source<T>,
    axis: usize,
    operands: (impl IndexOperand<I>, impl Source<T>),
) -> Result<Out> {
    let mut out = Out::build(copy::cloned(op, src.strided(), src.lengths().as_ref()))?;
    spread(op, f, &mut out, axis, operands).map(|()| out)
}

/// `lens` is what the types fix of the shape that the source broadcasts to.
fn add_at<T: Number, I, V: Source<T>>(
    op: &'static str,
    dst: &mut impl SourceMut<T>,
    (axis, lens): (usize, &[Option<usize>]),
    (index, source): (impl IndexOperand<I>, V),
) -> Result<()> {
    let mut dims = per_axis(dst.lengths().as_ref());
    dims[axis] = index.lengths().as_ref()[0];
    same_named_lengths(op, (V::LENS, source.lengths().as_ref()), (lens, &dims))?;
    index_add(op, dst.strided_mut(), axis, (index.positions(), source.strided()))
}

macro_rules! spreads {
    ($($copy:ident $assign:ident: $bound:ident, $function:ident;)+) => {$(
        fn $copy<const AXIS: isize>(
            &self,
            index: R,
            source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
        ) -> Result<Owned<T, S, K>>
        where
            T: $bound,
                S: Gather<R::IndexShape, AXIS>,
            R: IndexOperand<I>,
        {
            spread_into_copy(stringify!($copy), $function, self, S::AXIS_INDEX, (index, source))
        }

        fn $assign<const AXIS: isize>(
            &mut self,
            index: R,
            source: impl Operand<T, Shape: BroadcastInto<R::IndexShape>>,
        ) -> Result<()>
        where
            T: $bound,
                S: Gather<R::IndexShape, AXIS>,
            K: StorageMut<T, S>,
            R: IndexOperand<I>,
        {
            spread(stringify!($assign), $function, self, S::AXIS_INDEX, (index, source))
        }
    )+};
}

impl<T, S: Shape, K: Storage<T, S>, I, R> ByIndex<T, S, K, I, R> for TensorBase<T, S, K> {
    const SEALED: Sealed = Sealed;

    fn index_select<const AXIS: isize>(
        &self,
        index: R,
    ) -> Result<Joint<T, S::With<<R::IndexShape as IndexList>::Dim>, K, R::IndexStorage>>
    where
        T: Element,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList, IndexStorage: Keep<T>>,
    {
        Target::build(exec::index_select(self.strided(), S::INDEX, &index.positions())?)
    }

    #[cfg(feature = "alloc")]
    fn index_exclude<const AXIS: isize, Name>(&self, index: R) -> Result<Tensor<T, S::With<Dyn<Name>>>>
    where
        T: Element,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>,
    {
        Target::build(exec::index_exclude(self.strided(), S::INDEX, &index.positions())?)
    }

    fn index_add<const AXIS: isize>(
        &self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<Owned<T, S, K>>
    where
        T: Number,
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>,
    {
        let mut out: Owned<T, S, K> = Target::build(copy::cloned("index_add", self.strided(), self.dims().as_ref()))?;
        let lens = Selected::<S, R::IndexShape, AXIS>::LENS;
        add_at("index_add", &mut out, (S::INDEX, lens), (index, source)).map(|()| out)
    }

    fn index_add_assign<const AXIS: isize>(
        &mut self,
        index: R,
        source: impl Operand<T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<()>
    where
        T: Number,
        S: Axis<AXIS>,
        K: StorageMut<T, S>,
        R: IndexOperand<I, IndexShape: IndexList>,
    {
        add_at("index_add_assign", self, (S::INDEX, Selected::<S, R::IndexShape, AXIS>::LENS), (index, source))
    }

    fn gather<const AXIS: isize>(&self, index: R) -> Result<Joint<T, R::IndexShape, K, R::IndexStorage>>
    where
        T: Element,
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I, IndexShape: Shape, IndexStorage: Keep<T>>,
    {
        Target::build(exec::gather(self.strided(), S::AXIS_INDEX, &index.positions())?)
    }

    spreads! {
        spread spread_assign: Element, Right;
        spread_add spread_add_assign: Number, Add;
    }
}

/// # Reading by an index
///
/// [`ByIndex`] has `index_select`, `index_exclude`, `index_add`, `gather` and `spread`.
impl<T: Element, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The elements at flat, row-major positions, in the index's shape.
    ///
    /// # Errors
    /// If an index is negative or past the last element.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[5, 6], [7, 8]].take(tensor![3, 0, 3])?, tensor![8, 5, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn take<I, R>(&self, index: R) -> Result<Joint<T, R::IndexShape, K, R::IndexStorage>>
    where
        R: IndexOperand<I, IndexShape: Shape, IndexStorage: Keep<T>>,
    {
        Target::build(exec::take(self.strided(), &index.positions())?)
    }
}

impl<T: Element, Rows: Dim, Width: Dim, K: Storage<T, (Rows, Width)>> TensorBase<T, (Rows, Width), K> {
    /// The row of this table for each id. The result has the axes of `ids`, and then the row's.
    ///
    /// # Errors
    /// If an id is negative or past the last row.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].embedding(tensor![[1, 1, 0]])?, tensor![[[3, 4], [3, 4], [1, 2]]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn embedding<I, R>(
        &self,
        ids: R,
    ) -> Result<Joint<T, <R::IndexShape as Ids>::Embedded<Width>, K, R::IndexStorage>>
    where
        R: IndexOperand<I, IndexShape: Ids, IndexStorage: Keep<T>>,
    {
        Target::build(exec::embedding(self.strided(), &ids.positions())?)
    }
}

impl<T: Integer, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Adds a last axis of `CLASSES` elements of type `U`, with a one at each element's value and zeros elsewhere.
    ///
    /// # Errors
    /// If an element is negative, or not below `CLASSES`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2, 0].one_hot::<f32, 3>()?, tensor![[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn one_hot<U: Element, const CLASSES: usize>(&self) -> Result<Owned<U, S::With<Fixed<CLASSES>>, K>>
    where
        S: NewAxis<-1>,
        K: Keep<U>,
    {
        self.one_hot_in(Fixed)
    }

    /// [`one_hot`](Self::one_hot), given the classes as any dimension.
    ///
    /// # Errors
    /// If an element is negative, or not below the number of classes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Class;
    /// let hot: Tensor<u8, shape![1, dyn Class]> = tensor![1].one_hot_in(Dyn::new(3))?;
    /// assert_eq!(hot.to_vec(), [0, 1, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn one_hot_in<U: Element, D: Dim>(&self, classes: D) -> Result<Owned<U, S::With<D>, K>>
    where
        S: NewAxis<-1>,
        K: Keep<U>,
    {
        Target::build(exec::one_hot(&self.strided(), classes.len())?)
    }
}

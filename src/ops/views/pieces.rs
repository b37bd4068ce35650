//! Cutting a whole axis into several views.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

#[cfg(feature = "alloc")]
use crate::error::error;
use crate::error::{OrPanic, Result};
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Lent, Storage, StorageMut};
#[cfg(feature = "alloc")]
use crate::layout::{rules, views};
#[cfg(feature = "alloc")]
use crate::shape::DimParts;
use crate::shape::{Axis, Chunk, Dyn, MakePiece, Pieces, Resize, Shape, Split, SplitAs, at_build};
use crate::tensor::SourceMut;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
use crate::{TensorBase, ViewMut};

/// Lends consecutive parts of one axis.
pub struct Cutter<'a, T, S, K> {
    whole: &'a TensorBase<T, S, K>,
    axis: usize,
    start: usize,
}

impl<'a, T, S: Shape, K: Storage<T, S>> MakePiece for Cutter<'a, T, S, K> {
    type Piece<To: Shape> = Lent<'a, T, To, S, K>;

    #[inline(always)]
    fn make<To: Shape>(&mut self) -> Self::Piece<To> {
        let piece = self.whole.fixed_part::<To>("split", self.axis, self.start).or_panic();
        self.start += piece.dims().as_ref()[self.axis];
        piece
    }
}

/// A tuple with a [`Lent`] of each of the shapes.
type LentEach<'a, T, Shapes, S, K> = <Shapes as Pieces>::Each<Cutter<'a, T, S, K>>;

/// An array if the dimension is fixed, and a `Vec` if it is `Dyn`.
#[cfg(feature = "alloc")]
type ArrayOrVec<D, X> = <D as DimParts>::Each<X>;

type Part<'a, T, S, const AXIS: isize, Name> = ViewMut<'a, T, <S as Axis<AXIS>>::With<Dyn<Name>>>;

/// # Splitting
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Cuts an axis into up to six parts of the given lengths, and gives them as a tuple.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2, 3];
    /// let (head, tail) = a.split::<0, shape![1, 2]>();
    /// assert!(head == tensor![1] && tail == tensor![2, 3]);
    /// ```
    #[inline]
    pub fn split<const AXIS: isize, Sizes>(&self) -> LentEach<'_, T, <S as Split<AXIS, Sizes>>::Shapes, S, K>
    where
        S: Split<AXIS, Sizes>,
    {
        S::Shapes::each(Cutter { whole: self, axis: S::AXIS_INDEX, start: 0 })
    }

    /// As [`split`](Self::split), for any number and for generic code. `cargo build` checks that the lengths add up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![5003]>::zeros();
    /// let (_, rest) = a.split_as::<0, shape![2, 5001]>();
    /// assert_eq!(rest.dims(), [5001]);
    /// ```
    #[inline]
    pub fn split_as<const AXIS: isize, Sizes: Shape>(
        &self,
    ) -> LentEach<'_, T, <S as SplitAs<AXIS, Sizes>>::Shapes, S, K>
    where
        S: SplitAs<AXIS, Sizes>,
    {
        const { at_build::split(S::LENS, S::AXIS_INDEX, Sizes::LENS) };
        at_build::keep_the_call!(S);
        S::Shapes::each(Cutter { whole: self, axis: S::AXIS_INDEX, start: 0 })
    }

    /// Cuts an axis into `CHUNKS` parts of one length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2, 3, 4];
    /// let [left, right] = a.chunk::<0, 2>();
    /// assert!(left == tensor![1, 2] && right == tensor![3, 4]);
    /// ```
    #[inline]
    pub fn chunk<const AXIS: isize, const CHUNKS: usize>(
        &self,
    ) -> [Lent<'_, T, <S as Chunk<AXIS, CHUNKS>>::Out, S, K>; CHUNKS]
    where
        S: Chunk<AXIS, CHUNKS>,
    {
        let mut cutter = Cutter { whole: self, axis: S::AXIS_INDEX, start: 0 };
        core::array::from_fn(|_| cutter.make())
    }

    /// As [`chunk`](Self::chunk), for any number and for generic code. `Out` is each part's shape, and `cargo build`
    /// checks it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn thirds<const W: usize, const D: usize>(x: &Tensor<f32, shape![W]>) -> [View<'_, f32, shape![D]>; 3] {
    ///     x.chunk_as::<0, 3, _>()
    /// }
    /// let _ = thirds::<6, 2>(&Tensor::zeros());
    /// ```
    #[inline]
    pub fn chunk_as<const AXIS: isize, const CHUNKS: usize, Out: Shape>(&self) -> [Lent<'_, T, Out, S, K>; CHUNKS]
    where
        S: Resize<AXIS, Out>,
    {
        const { at_build::chunk(S::LENS, S::AXIS_INDEX, CHUNKS, Out::LENS) };
        at_build::keep_the_call!(S);
        let mut cutter = Cutter { whole: self, axis: S::AXIS_INDEX, start: 0 };
        core::array::from_fn(|_| cutter.make())
    }

    /// Every position along an axis, without that axis: an array if its length is fixed, and a `Vec` if it is `Dyn`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]];
    /// let [x, y] = a.unbind::<1>();
    /// assert!(x == tensor![1, 3] && y == tensor![2, 4]);
    /// ```
    #[doc(alias = "unstack")]
    #[cfg(feature = "alloc")]
    #[track_caller]
    pub fn unbind<const AXIS: isize>(&self) -> ArrayOrVec<S::Dim, Lent<'_, T, S::Without, S, K>>
    where
        S: Axis<AXIS>,
    {
        let dim = <S::Dim as DimParts>::from_fn(|| self.dims().as_ref()[S::INDEX]);
        dim.each(|at| self.index_axis::<AXIS>(at).or_panic())
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// Two mutable views at once: the positions before `at` along an axis, and the rest. Each length gets a name.
    ///
    /// # Errors
    /// If `at` is past the end of the axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Front;
    /// struct Back;
    /// let mut a = tensor![1, 2, 3];
    /// let (mut front, mut back) = a.split_at_mut::<0, Front, Back>(1)?;
    /// std::mem::swap(&mut front[[0]], &mut back[[1]]);
    /// assert_eq!(a, tensor![3, 2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn split_at_mut<const AXIS: isize, Front, Back>(
        &mut self,
        at: usize,
    ) -> Result<(Part<'_, T, S, AXIS, Front>, Part<'_, T, S, AXIS, Back>)>
    where
        S: Axis<AXIS>,
    {
        let op = "split_at_mut";
        let (front, back) = self.strided_mut().split_at(op, S::INDEX, at)?;
        Ok((ViewMut::from_strided_mut(op, front)?, ViewMut::from_strided_mut(op, back)?))
    }
}

/// # Splitting
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Cuts an axis into parts of the given lengths.
    ///
    /// # Errors
    /// If the axis is missing, or the lengths do not add up to it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().split(0, &[1, 2])?[1].to_vec(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn split(&self, axis: isize, lens: &[usize]) -> Result<Vec<DynLent<'_, T, K>>> {
        let axis = views::sections("split", self.dims(), axis, lens)?;
        self.parts("split", axis, lens.iter().copied())
    }

    /// Cuts an axis of length `n` into parts of `n.div_ceil(chunks)`, as PyTorch does: the last may be shorter, and
    /// there may be fewer than `chunks`. An empty axis gives `chunks` empty parts.
    ///
    /// # Errors
    /// If the axis is missing, `chunks` is 0, or there is no memory for so many views.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().chunk(0, 2)?[1].to_vec(), [3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn chunk(&self, axis: isize, chunks: usize) -> Result<Vec<DynLent<'_, T, K>>> {
        let (op, dims) = ("chunk", self.dims());
        let axis = rules::axis(op, dims, axis)?;
        if chunks == 0 {
            return Err(error!(Shape, op, "cannot cut axis {axis} of shape {dims:?} into 0 chunks"));
        }
        let (len, each) = (dims[axis], dims[axis].div_ceil(chunks));
        let count = if len == 0 { chunks } else { len.div_ceil(each) };
        self.parts(op, axis, (0..count).map(|part| each.min(len - part * each)))
    }

    /// Every position along an axis, without that axis.
    ///
    /// # Errors
    /// If the axis is missing, or there is no memory for so many views.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].into_dyn().unbind(1)?[0].to_vec(), [1, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn unbind(&self, axis: isize) -> Result<Vec<DynLent<'_, T, K>>> {
        let axis = rules::axis("unbind", self.dims(), axis)?;
        let positions = 0..self.dims()[axis];
        collect("unbind", positions.map(|at| self.changed("unbind", |op, mut window| window.index_axis(op, axis, at))))
    }

    fn parts(
        &self,
        op: &'static str,
        axis: usize,
        lens: impl ExactSizeIterator<Item = usize>,
    ) -> Result<Vec<DynLent<'_, T, K>>> {
        let mut end = 0;
        let parts = lens.map(|len| {
            end += len;
            self.changed(op, |op, mut window| window.narrow(op, axis, end - len, len))
        });
        collect(op, parts)
    }
}

/// An empty or broadcast tensor can have more positions than there is memory for views.
#[cfg(feature = "alloc")]
pub(crate) fn collect<V>(op: &'static str, views: impl ExactSizeIterator<Item = Result<V>>) -> Result<Vec<V>> {
    let (mut all, count) = (Vec::new(), views.len());
    all.try_reserve_exact(count).map_err(|_| error!(OutOfMemory, op, "cannot allocate {count} views"))?;
    for view in views {
        all.push(view?);
    }
    Ok(all)
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// Two mutable views at once: the positions before `at` along an axis, and the rest.
    ///
    /// # Errors
    /// If the axis is missing, or `at` is past its end.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// let (mut front, mut back) = d.split_at_mut(0, 1)?;
    /// std::mem::swap(&mut front[[0]], &mut back[[1]]);
    /// assert_eq!(d.to_vec(), [3, 2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn split_at_mut(&mut self, axis: isize, at: usize) -> Result<(DynViewMut<'_, T>, DynViewMut<'_, T>)> {
        let axis = rules::axis("split_at_mut", self.dims(), axis)?;
        let (front, back) = self.strided_mut().split_at("split_at_mut", axis, at)?;
        Ok((DynViewMut::from_strided_mut(front), DynViewMut::from_strided_mut(back)))
    }
}

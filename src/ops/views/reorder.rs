//! Views that reorder or reverse axes.

use crate::error::OrPanic;
#[cfg(feature = "alloc")]
use crate::error::Result;
#[cfg(feature = "alloc")]
use crate::kinds::{DynLent, DynStorage, DynStorageMut};
use crate::kinds::{Lent, Storage, StorageMut};
use crate::layout::views;
use crate::shape::{Axis, Shape, Transpose};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynViewMut};
use crate::{TensorBase, ViewMut};

type Transposed<S, const A: isize, const B: isize> = <S as Transpose<A, B>>::Out;

// `t` names its result with a parameter, or method lookup would report a missing axis in the compiler's words.
/// # Transposing and flipping
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Swaps the last two axes. `Out` is always inferred.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].t(), tensor![[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[doc(alias = "mT")]
    #[inline(always)]
    pub fn t<Out: Shape>(&self) -> Lent<'_, T, Out, S, K>
    where
        S: Transpose<-2, -1, Out = Out>,
    {
        self.transpose::<-2, -1>()
    }

    /// Swaps two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4]>::zeros();
    /// let _: View<'_, u8, shape![4, 3, 2]> = a.transpose::<0, -1>();
    /// ```
    #[doc(alias = "swapaxes", alias = "swap_axes")]
    #[inline(always)]
    #[track_caller]
    pub fn transpose<const A: isize, const B: isize>(&self) -> Lent<'_, T, Transposed<S, A, B>, S, K>
    where
        S: Transpose<A, B>,
    {
        let source = |at: &[usize], source: &mut [usize]| {
            source.copy_from_slice(at);
            source.swap(A.rem_euclid(S::RANK as isize) as usize, B.rem_euclid(S::RANK as isize) as usize);
        };
        self.picked("transpose", |op, window| views::transpose(op, window, A, B), source).or_panic()
    }

    /// Reverses the positions along an axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].flip::<1>(), tensor![[3, 2, 1], [6, 5, 4]]);
    /// ```
    #[doc(alias = "invert_axis")]
    #[inline]
    #[track_caller]
    pub fn flip<const AXIS: isize>(&self) -> Lent<'_, T, S, S, K>
    where
        S: Axis<AXIS>,
    {
        let source = |at: &[usize], source: &mut [usize]| {
            source.copy_from_slice(at);
            source[S::INDEX] = self.dims().as_ref()[S::INDEX] - 1 - at[S::INDEX];
        };
        self.picked("flip", |op, window| views::flip(op, window, AXIS), source).or_panic()
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// As [`t`](Self::t), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[1, 2]];
    /// a.t_mut()[[1, 0]] = 7;
    /// assert_eq!(a, tensor![[1, 7]]);
    /// ```
    #[track_caller]
    pub fn t_mut<Out: Shape>(&mut self) -> ViewMut<'_, T, Out>
    where
        S: Transpose<-2, -1, Out = Out>,
    {
        self.changed_mut("t_mut", |op, window| views::transpose(op, window, -2, -1)).or_panic()
    }

    /// As [`transpose`](Self::transpose), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![[[1, 2]]];
    /// a.transpose_mut::<0, 2>()[[1, 0, 0]] = 7;
    /// assert_eq!(a, tensor![[[1, 7]]]);
    /// ```
    #[track_caller]
    pub fn transpose_mut<const A: isize, const B: isize>(&mut self) -> ViewMut<'_, T, Transposed<S, A, B>>
    where
        S: Transpose<A, B>,
    {
        self.changed_mut("transpose_mut", |op, window| views::transpose(op, window, A, B)).or_panic()
    }

    /// As [`flip`](Self::flip), to write through.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2];
    /// a.flip_mut::<0>()[[0]] = 7;
    /// assert_eq!(a, tensor![1, 7]);
    /// ```
    #[track_caller]
    pub fn flip_mut<const AXIS: isize>(&mut self) -> ViewMut<'_, T, S>
    where
        S: Axis<AXIS>,
    {
        self.changed_mut("flip_mut", |op, window| views::flip(op, window, AXIS)).or_panic()
    }
}

/// # Transposing and flipping
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Reorders the axes: axis `i` of the result is `axes[i]`.
    ///
    /// # Errors
    /// Unless `axes` names each axis once.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3, 4])?.permute(&[2, 0, 1])?.dims(), [4, 2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn permute(&self, axes: &[isize]) -> Result<DynLent<'_, T, K>> {
        self.changed("permute", |op, mut window| window.permute(op, axes))
    }

    /// Swaps the last two axes.
    ///
    /// # Errors
    /// If there are fewer than two.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3, 4])?.t()?.dims(), [2, 4, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn t(&self) -> Result<DynLent<'_, T, K>> {
        self.changed("t", |op, window| views::transpose(op, window, -2, -1))
    }

    /// Swaps two axes.
    ///
    /// # Errors
    /// If either is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2, 3, 4])?.transpose(0, -1)?.dims(), [4, 3, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn transpose(&self, a: isize, b: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("transpose", |op, window| views::transpose(op, window, a, b))
    }

    /// Reverses the positions along an axis.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].into_dyn().flip(0)?.to_vec(), [3, 2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn flip(&self, axis: isize) -> Result<DynLent<'_, T, K>> {
        self.changed("flip", |op, window| views::flip(op, window, axis))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// As [`permute`](Self::permute), to write through.
    ///
    /// # Errors
    /// Unless `axes` names each axis once.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[1, 2]].into_dyn();
    /// d.permute_mut(&[1, 0])?[[1, 0]] = 7;
    /// assert_eq!(d.to_vec(), [1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn permute_mut(&mut self, axes: &[isize]) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("permute_mut", |op, mut window| window.permute(op, axes))
    }

    /// As [`t`](Self::t), to write through.
    ///
    /// # Errors
    /// If there are fewer than two axes.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[1, 2]].into_dyn();
    /// d.t_mut()?[[1, 0]] = 7;
    /// assert_eq!(d.to_vec(), [1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn t_mut(&mut self) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("t_mut", |op, window| views::transpose(op, window, -2, -1))
    }

    /// As [`transpose`](Self::transpose), to write through.
    ///
    /// # Errors
    /// If either axis is missing.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![[[1, 2]]].into_dyn();
    /// d.transpose_mut(0, 2)?[[1, 0, 0]] = 7;
    /// assert_eq!(d.to_vec(), [1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn transpose_mut(&mut self, a: isize, b: isize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("transpose_mut", |op, window| views::transpose(op, window, a, b))
    }

    /// As [`flip`](Self::flip), to write through.
    ///
    /// # Errors
    /// If there is no such axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2].into_dyn();
    /// d.flip_mut(0)?[[0]] = 7;
    /// assert_eq!(d.to_vec(), [1, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn flip_mut(&mut self, axis: isize) -> Result<DynViewMut<'_, T>> {
        self.changed_mut("flip_mut", |op, window| views::flip(op, window, axis))
    }
}

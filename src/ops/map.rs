//! Users' closures over elements of any type.

#[cfg(feature = "rayon")]
use crate::Tensor;
use crate::error::{OrPanic, Result};
use crate::exec::map::{self as exec, Pair};
use crate::kinds::{Joint, Owned, Storage, StorageOf};
use crate::shape::{Broadcast, Broadcasted, Shape};
use crate::tensor::{Keep, Source, SourceMut, Target, fixed_and_dynamic, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Operand, TensorBase};

#[inline(always)]
fn map<T: Clone, U, Out: Target<U>>(src: &impl Source<T>, f: impl FnMut(T) -> U) -> Result<Out> {
    match src.dense() {
        Some(dense) => Out::build(exec::map_dense(src.lengths(), dense, f)),
        None => Out::build(exec::map(&src.strided(), f)),
    }
}

#[inline]
fn paired<'a, T: Clone, V: Clone, A: Source<T>, B: Source<V>>(
    op: &'static str,
    a: &'a A,
    b: &'a B,
) -> Result<Pair<'a, T, V>> {
    let (a, b) = (a.strided(), b.strided());
    same_named_lengths(op, (A::LENS, a.dims()), (B::LENS, b.dims()))?;
    Pair::new(op, a, b)
}

/// # Closures over elements
///
/// If the closure panics, the results so far are dropped.
impl<T: Clone, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// Calls `f` with each element, in row-major order.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].map(|v| v.to_string()).to_vec(), ["1", "2"]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "mapv")]
    pub fn map<U>(&self, f: impl FnMut(T) -> U) -> Owned<U, S, K>
    where
        K: Keep<U>,
    {
        map(self, f).or_panic()
    }

    /// Calls `f` with each pair of elements, in row-major order, after broadcasting. The element types may differ.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[2.0f32], [3.0]].zip_map(&tensor![1, 2], f32::powi), tensor![[2.0, 4.0], [3.0, 9.0]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn zip_map<V: Clone, U, R>(
        &self,
        rhs: R,
        f: impl FnMut(T, V) -> U,
    ) -> Joint<U, Broadcasted<S, R::Shape>, K, StorageOf<R, V>>
    where
        R: Operand<V, Storage: Keep<U>>,
        S: Broadcast<R::Shape>,
        K: Keep<U>,
    {
        Target::build(paired("zip_map", self, &rhs).or_panic().map(f)).or_panic()
    }

    /// [`map`](Self::map) in no set order. From 2,048 elements up the caller's thread shares the work with threads
    /// of its current rayon pool. The result is always on the heap.
    ///
    /// `f` may use rayon. As in `rayon::join`, a caller that is a thread of the pool may run other jobs of the pool while
    /// it waits.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1.0f32, 8.0].par_map(f32::cbrt), tensor![1.0, 2.0]);
    /// ```
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_map<U: Send>(&self, f: impl Fn(T) -> U + Sync) -> Tensor<U, S>
    where
        T: Sync,
    {
        Target::build(exec::par_map(&self.strided(), f)).or_panic()
    }

    /// [`zip_map`](Self::zip_map) in no set order, shared with the caller's rayon pool from 2,048 elements up.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![3.0f32].par_zip_map(&tensor![4.0], f32::hypot), tensor![5.0]);
    /// ```
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_zip_map<V: Clone + Sync, U: Send, R: Operand<V>>(
        &self,
        rhs: R,
        f: impl Fn(T, V) -> U + Sync,
    ) -> Tensor<U, Broadcasted<S, R::Shape>>
    where
        T: Sync,
        S: Broadcast<R::Shape>,
    {
        Target::build(paired("par_zip_map", self, &rhs).or_panic().par_map(f)).or_panic()
    }
}

/// # Closures over elements
///
/// If the closure panics, the results so far are dropped.
#[cfg(feature = "alloc")]
impl<T: Clone, K: DynStorage<T>> DynBase<T, K> {
    /// Calls `f` with each element, in row-major order.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().map(|v| v + 1).to_vec(), [2, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn map<U>(&self, f: impl FnMut(T) -> U) -> DynTensor<U> {
        map(self, f).or_panic()
    }

    /// Calls `f` with each pair of elements, in row-major order, after broadcasting. The element types may differ.
    ///
    /// # Errors
    /// If the shapes do not broadcast.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2.0f32].into_dyn().zip_map(tensor![1, 2], f32::powi)?.to_vec(), [2.0, 4.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn zip_map<V: Clone, U>(&self, rhs: impl Operand<V>, f: impl FnMut(T, V) -> U) -> Result<DynTensor<U>> {
        Target::build(paired("zip_map", self, &rhs)?.map(f))
    }

    /// [`map`](Self::map) in no set order, shared with the caller's rayon pool from 2,048 elements up.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1.0f32, 8.0].into_dyn().par_map(f32::cbrt).to_vec(), [1.0, 2.0]);
    /// ```
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_map<U: Send>(&self, f: impl Fn(T) -> U + Sync) -> DynTensor<U>
    where
        T: Sync,
    {
        Target::build(exec::par_map(&self.strided(), f)).or_panic()
    }

    /// [`zip_map`](Self::zip_map) in no set order, shared with the caller's rayon pool from 2,048 elements up.
    ///
    /// # Errors
    /// If the shapes do not broadcast.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![3.0f32].into_dyn().par_zip_map(4.0, f32::hypot)?.to_vec(), [5.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_zip_map<V: Clone + Sync, U: Send>(
        &self,
        rhs: impl Operand<V>,
        f: impl Fn(T, V) -> U + Sync,
    ) -> Result<DynTensor<U>>
    where
        T: Sync,
    {
        Target::build(paired("par_zip_map", self, &rhs)?.par_map(f))
    }
}

fixed_and_dynamic! {
    impl<T: Clone> StorageMut, DynStorageMut {
        /// Replaces each element by `f` of it, in row-major order.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![1, 2];
        /// a.map_in_place(|v| v * v);
        /// assert_eq!(a, tensor![1, 4]);
        /// ```
        #[inline]
        pub fn map_in_place(&mut self, mut f: impl FnMut(T) -> T) {
            let replace = |element: &mut T| *element = f(element.clone());
            match self.dense_mut() {
                Some(dense) => dense.iter_mut().for_each(replace),
                None => self.iter_mut().for_each(replace),
            }
        }
    }
}

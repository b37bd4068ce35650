//! Reading and writing elements.

use core::hash::{Hash, Hasher};
use core::ops::{Index, IndexMut};

#[cfg(feature = "alloc")]
use super::kinds::{DynStorage, DynStorageMut};
use super::kinds::{Storage, StorageMut};
#[cfg(feature = "alloc")]
use super::{DynBase, DynView, DynViewMut};
use super::{Inline, Source, SourceMut, Target, TensorBase};
use crate::error::{OrPanic, error, fail};
use crate::exec::{copy, make};
use crate::shape::{Dim, SameShape, Shape};
use crate::storage::{Iter, IterMut, Strided};

fixed_and_dynamic! {
    /// # Lengths and elements
    impl<T> Storage, DynStorage {
        /// The number of axes.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(tensor![[1, 2, 3]].rank(), 2);
        /// ```
        #[inline]
        #[doc(alias = "ndim")]
        pub fn rank(&self) -> usize {
            self.lengths().as_ref().len()
        }

        /// The number of elements.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(tensor![[1, 2], [3, 4]].len(), 4);
        /// ```
        #[inline]
        #[doc(alias = "numel", alias = "size")]
        pub fn len(&self) -> usize {
            self.lengths().as_ref().iter().product()
        }

        /// Whether some axis has length zero.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert!(Tensor::<f32, shape![0, 3]>::zeros().is_empty());
        /// ```
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The elements, if they lie in row-major order with no gaps, as those of every tensor but a view do.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(tensor![[1, 2], [3, 4]].as_slice(), Some(&[1, 2, 3, 4][..]));
        /// ```
        #[inline]
        pub fn as_slice(&self) -> Option<&[T]> {
            self.dense()
        }

        /// The elements, in row-major order.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(tensor![[1, 2], [3, 4]].iter().last(), Some(&4));
        /// ```
        #[inline]
        pub fn iter(&self) -> Iter<'_, T> {
            self.dense().map_or_else(|| self.strided().iter(), Iter::dense)
        }

        /// Copies the elements, in row-major order.
        ///
        /// # Panics
        /// If there is not enough memory.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(tensor![[1, 2], [3, 4]].to_vec(), [1, 2, 3, 4]);
        /// ```
        #[cfg(feature = "alloc")]
        #[track_caller]
        pub fn to_vec(&self) -> alloc::vec::Vec<T>
        where
            T: Clone,
        {
            let src = self.strided();
            crate::exec::Job::into_vec(copy::cloned_in("to_vec", &src, src.dims()), src.dims()).or_panic()
        }
    }
}

fixed_and_dynamic! {
    impl<T> StorageMut, DynStorageMut {
        /// The elements, if they lie in row-major order with no gaps, as those of every tensor but a view do.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![2, 1];
        /// a.as_mut_slice().unwrap().sort();
        /// assert_eq!(a, tensor![1, 2]);
        /// ```
        #[inline]
        pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
            self.dense_mut()
        }

        /// The elements, in row-major order.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![1, 2];
        /// a.iter_mut().for_each(|v| *v += 1);
        /// assert_eq!(a, tensor![2, 3]);
        /// ```
        pub fn iter_mut(&mut self) -> IterMut<'_, T> {
            self.strided_mut().into_elements()
        }

        /// Sets every element.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let mut a = tensor![1, 2];
        /// a.fill(7);
        /// assert_eq!(a, tensor![7, 7]);
        /// ```
        #[inline]
        pub fn fill(&mut self, value: T)
        where
            T: Clone,
        {
            match self.dense_mut() {
                Some(dense) if dense.len() <= super::TINY_LEN => dense.fill(value),
                _ => copy::assign("fill", self.strided_mut(), Strided::scalar(&value)).or_panic(),
            }
        }
    }
}

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let [rows, columns] = tensor![[1, 2, 3]].dims();
    /// assert_eq!((rows, columns), (1, 3));
    /// ```
    #[inline(always)]
    pub fn dims(&self) -> S::Index {
        self.shape().dims()
    }

    /// One element, unless the index is out of range. `a[index]` panics there instead.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]];
    /// assert_eq!((a.get([1, 0]), a.get([2, 0])), (Some(&3), None));
    /// ```
    #[inline(always)]
    pub fn get(&self, index: S::Index) -> Option<&T> {
        self.element(index.as_ref())
    }

    /// Copies the elements into an [`Inline`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let small: Inline<i32, shape![2]> = tensor![1, 2].to_inline();
    /// assert_eq!(small.into_array(), [1, 2]);
    /// ```
    #[inline]
    pub fn to_inline(&self) -> Inline<T, S>
    where
        T: Copy,
    {
        let () = <super::kinds::Nested<T, S> as super::Build<T, S>>::FITS;
        self.copied("to_inline")
    }

    /// Copies the elements into a [`Tensor`](crate::Tensor), in row-major order.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let owned: Tensor<i32, shape![2]> = tensor![1, 2].view().to_tensor();
    /// assert_eq!(owned.into_vec(), [1, 2]);
    /// ```
    #[cfg(feature = "alloc")]
    #[track_caller]
    #[doc(alias = "contiguous", alias = "to_owned")]
    pub fn to_tensor(&self) -> super::Tensor<T, S>
    where
        T: Clone,
    {
        self.copied("to_tensor")
    }

    #[inline]
    #[track_caller]
    fn copied<Out: Target<T>>(&self, op: &'static str) -> Out
    where
        T: Clone,
    {
        match self.dense() {
            Some(dense) if const { Out::TINY } => Out::build(make::cloned(op, self.dims(), dense)),
            None if const { Out::TINY } => {
                Out::build(make::tabulated(op, self.dims(), |at| self.get(at).expect("inside the shape").clone()))
            }
            _ => Out::build(copy::cloned_in(op, &self.strided(), self.dims().as_ref())),
        }
        .or_panic()
    }
}

impl<T: Clone, K: Storage<T, ()>> TensorBase<T, (), K> {
    /// The one element of a tensor of rank 0.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].sum::<0>().item(), 3);
    /// ```
    #[inline]
    pub fn item(&self) -> T {
        self[[]].clone()
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// One element, unless the index is out of range.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2];
    /// *a.get_mut([1]).unwrap() = 5;
    /// assert_eq!(a, tensor![1, 5]);
    /// ```
    #[inline(always)]
    pub fn get_mut(&mut self, index: S::Index) -> Option<&mut T> {
        self.element_mut(index.as_ref())
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3]].into_dyn().dims(), [1, 3]);
    /// ```
    #[inline]
    #[doc(alias = "shape")]
    pub fn dims(&self) -> &[usize] {
        self.data().dims()
    }

    /// One element, unless the index is out of range or of another rank. `a[index]` panics there instead.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]].into_dyn();
    /// assert_eq!((a.get([1, 0]), a.get([1])), (Some(&3), None));
    /// ```
    #[inline]
    pub fn get(&self, index: impl AsRef<[usize]>) -> Option<&T> {
        self.data().element(index.as_ref())
    }

    /// The one element of a tensor that has exactly one.
    ///
    /// # Errors
    /// If it has more, or none.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[7]].into_dyn().item()?, 7);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn item(&self) -> crate::Result<T>
    where
        T: Clone,
    {
        match self.dense() {
            Some([only]) => Ok(only.clone()),
            _ => Err(error!(Shape, "item", "shape {:?} does not hold exactly one element", self.dims())),
        }
    }

    /// Borrows the elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2].into_dyn();
    /// assert_eq!(a.view(), a);
    /// ```
    pub fn view(&self) -> DynView<'_, T> {
        DynView::from_strided(self.strided())
    }

    /// Copies the elements into a [`DynTensor`](crate::DynTensor), in row-major order.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let owned: DynTensor<i32> = DynView::from_slice(&[1, 2], &[2])?.to_tensor();
    /// assert_eq!(owned.into_vec(), [1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[track_caller]
    pub fn to_tensor(&self) -> super::DynTensor<T>
    where
        T: Clone,
    {
        Target::build(copy::cloned("to_tensor", self.strided(), self.dims())).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> DynBase<T, K> {
    /// One element, unless the index is out of range or of another rank.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2].into_dyn();
    /// *a.get_mut([1]).unwrap() = 5;
    /// assert_eq!(a.to_vec(), [1, 5]);
    /// ```
    #[inline]
    pub fn get_mut(&mut self, index: impl AsRef<[usize]>) -> Option<&mut T> {
        self.data_mut().element_mut(index.as_ref())
    }

    /// Borrows the elements mutably.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2].into_dyn();
    /// a.view_mut().fill(7);
    /// assert_eq!(a.to_vec(), [7, 7]);
    /// ```
    pub fn view_mut(&mut self) -> DynViewMut<'_, T> {
        DynViewMut::from_strided_mut(self.strided_mut())
    }
}

/// Takes its arguments by value, so that an indexing loop need not keep them in memory.
#[cold]
#[inline(never)]
#[track_caller]
fn out_of_range(index: impl AsRef<[usize]>, dims: impl AsRef<[usize]>) -> ! {
    fail(error!(Index, "index", "position {:?} is outside shape {:?}", index.as_ref(), dims.as_ref()))
}

impl<T, S: Shape<Index = [usize; R]>, K: Storage<T, S>, const R: usize> Index<[usize; R]> for TensorBase<T, S, K> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: [usize; R]) -> &T {
        let Some(element) = self.get(index) else { out_of_range(index, self.dims()) };
        element
    }
}

impl<T, S: Shape<Index = [usize; R]>, K: StorageMut<T, S>, const R: usize> IndexMut<[usize; R]>
    for TensorBase<T, S, K>
{
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: [usize; R]) -> &mut T {
        let dims = self.dims();
        let Some(element) = self.get_mut(index) else { out_of_range(index, dims) };
        element
    }
}

/// A vector also takes a bare position.
impl<T, D: Dim, K: Storage<T, (D,)>> Index<usize> for TensorBase<T, (D,), K> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, at: usize) -> &T {
        &self[[at]]
    }
}

impl<T, D: Dim, K: StorageMut<T, (D,)>> IndexMut<usize> for TensorBase<T, (D,), K> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, at: usize) -> &mut T {
        &mut self[[at]]
    }
}

/// No type has this. The two impls that ask for it give its message to whatever else stands in the brackets.
#[diagnostic::on_unimplemented(
    message = "cannot read an element at a position of type `{Self}`",
    label = "a position is a `usize`: the last element is `v[v.len() - 1]`, or `v.at(ix![-1])`",
    note = "convert another integer with `usize::try_from`; for a range, write `v.at(ix![1..3])`"
)]
pub trait OtherPosition {}

#[doc(hidden)]
impl<T, D: Dim, K: Storage<T, (D,)>, P: OtherPosition> Index<P> for TensorBase<T, (D,), K> {
    type Output = T;

    fn index(&self, _: P) -> &T {
        unreachable!()
    }
}

#[doc(hidden)]
#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>, P: OtherPosition> Index<P> for DynBase<T, K> {
    type Output = T;

    fn index(&self, _: P) -> &T {
        unreachable!()
    }
}

/// One type at a time, since an impl for every `AsRef<[usize]>` would rule out any other index for good.
#[cfg(feature = "alloc")]
macro_rules! dynamic_indices {
    ($([$($generics:tt)*] $index:ident: $type:ty => $positions:expr;)+) => {$(
        impl<T, K: DynStorage<T>, $($generics)*> Index<$type> for DynBase<T, K> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, $index: $type) -> &T {
                let Some(element) = self.get($positions) else { out_of_range($positions, self.dims()) };
                element
            }
        }

        impl<T, K: DynStorageMut<T>, $($generics)*> IndexMut<$type> for DynBase<T, K> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, $index: $type) -> &mut T {
                if self.get($positions).is_none() {
                    out_of_range($positions, self.dims());
                }
                self.get_mut($positions).expect("the same index")
            }
        }
    )+};
}
#[cfg(feature = "alloc")]
dynamic_indices! {
    [] at: usize => [at];
    [const R: usize] index: [usize; R] => index;
    [const R: usize] index: &[usize; R] => index;
    [] index: &[usize] => index;
    [] index: &alloc::vec::Vec<usize> => index;
    [] index: alloc::vec::Vec<usize> => &index;
}

#[inline]
fn equal<T: PartialEq>(a: &impl Source<T>, b: &impl Source<T>) -> bool {
    a.lengths().as_ref() == b.lengths().as_ref()
        && match (a.dense(), b.dense()) {
            (Some(a), Some(b)) => a == b,
            _ => a.strided().iter().eq(b.strided().iter()),
        }
}

/// Tensors of any two kinds are equal if their lengths and elements are.
impl<T: PartialEq, S: SameShape<R>, R: Shape, K: Storage<T, S>, L: Storage<T, R>> PartialEq<TensorBase<T, R, L>>
    for TensorBase<T, S, K>
{
    #[inline]
    fn eq(&self, other: &TensorBase<T, R, L>) -> bool {
        equal(self, other)
    }
}

#[cfg(feature = "alloc")]
impl<T: PartialEq, K: DynStorage<T>, L: DynStorage<T>> PartialEq<DynBase<T, L>> for DynBase<T, K> {
    fn eq(&self, other: &DynBase<T, L>) -> bool {
        equal(self, other)
    }
}

macro_rules! collection_traits {
    ([$($generics:tt)*] $tensor:ty, $shared:path, $mutable:path) => {
        impl<T: Eq, $($generics)* K: $shared> Eq for $tensor {}

        impl<T: Hash, $($generics)* K: $shared> Hash for $tensor {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.lengths().as_ref().hash(state);
                self.iter().for_each(|element| element.hash(state));
            }
        }

        impl<'a, T, $($generics)* K: $shared> IntoIterator for &'a $tensor {
            type Item = &'a T;
            type IntoIter = Iter<'a, T>;

            fn into_iter(self) -> Iter<'a, T> {
                self.iter()
            }
        }

        impl<'a, T, $($generics)* K: $mutable> IntoIterator for &'a mut $tensor {
            type Item = &'a mut T;
            type IntoIter = IterMut<'a, T>;

            fn into_iter(self) -> IterMut<'a, T> {
                self.iter_mut()
            }
        }
    };
}
collection_traits!([S: Shape,] TensorBase<T, S, K>, Storage<T, S>, StorageMut<T, S>);
#[cfg(feature = "alloc")]
collection_traits!([] DynBase<T, K>, DynStorage<T>, DynStorageMut<T>);

//! The distinct elements of a tensor.

use crate::element::Ordered;
use crate::error::OrPanic;
use crate::exec::unique::Distinct;
use crate::kinds::{DynStorage, Storage};
use crate::shape::Shape;
use crate::tensor::{Source, Target};
use crate::{Dyn, DynBase, DynTensor, Tensor, TensorBase};

/// # Distinct elements
///
/// The values come as a vector in ascending order, whose `Dyn` length has the given name. The two zeros are one value, with
/// the sign of the first. NaNs come last, and but for `unique` each counts as distinct, as in NumPy.
impl<T: Ordered, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The distinct elements, with at most one NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kinds;
    /// assert_eq!(tensor![[7, 2], [7, 5]].unique::<Kinds>().to_vec(), [2, 5, 7]);
    /// assert_eq!(tensor![f32::NAN, f32::NAN].unique::<Kinds>().len(), 1);
    /// ```
    #[track_caller]
    pub fn unique<Name>(&self) -> Tensor<T, (Dyn<Name>,)> {
        let distinct = Distinct::with_one_nan("unique", self.strided()).or_panic();
        Target::build_or_panic(distinct.values())
    }

    /// The distinct elements, with every NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kinds;
    /// assert_eq!(tensor![f32::NAN, 1.0, f32::NAN, 1.0].unique_values::<Kinds>().len(), 3);
    /// ```
    #[track_caller]
    pub fn unique_values<Name>(&self) -> Tensor<T, (Dyn<Name>,)> {
        let distinct = Distinct::new("unique_values", self.strided()).or_panic();
        Target::build_or_panic(distinct.values())
    }

    /// [`unique_values`](Self::unique_values), and how often each occurs.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kinds;
    /// let (values, counts) = tensor![[7, 2], [7, 5]].unique_counts::<Kinds>();
    /// assert_eq!((values.to_vec(), counts.to_vec()), (vec![2, 5, 7], vec![1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn unique_counts<Name>(&self) -> (Tensor<T, (Dyn<Name>,)>, Tensor<usize, (Dyn<Name>,)>) {
        let distinct = Distinct::new("unique_counts", self.strided()).or_panic();
        (Target::build_or_panic(distinct.values()), Target::build_or_panic(distinct.lengths()))
    }

    /// [`unique_values`](Self::unique_values), and each element's position among them, in this tensor's shape.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kinds;
    /// let (values, inverse) = tensor![[7, 2], [7, 5]].unique_inverse::<Kinds>();
    /// assert_eq!((values.to_vec(), inverse.to_vec()), (vec![2, 5, 7], vec![2, 0, 2, 1]));
    /// ```
    #[track_caller]
    pub fn unique_inverse<Name>(&self) -> (Tensor<T, (Dyn<Name>,)>, Tensor<usize, S>) {
        let distinct = Distinct::with_positions("unique_inverse", self.strided()).or_panic();
        (Target::build_or_panic(distinct.values()), Target::build_or_panic(distinct.inverse(self.lengths().as_ref())))
    }

    /// The values, the row-major position at which each first occurs, the [inverse](Self::unique_inverse), and the
    /// [counts](Self::unique_counts).
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Kinds;
    /// let (_values, firsts, _inverse, counts) = tensor![[7, 2], [7, 5]].unique_all::<Kinds>();
    /// assert_eq!((firsts.to_vec(), counts.to_vec()), (vec![1, 3, 0], vec![1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn unique_all<Name>(
        &self,
    ) -> (Tensor<T, (Dyn<Name>,)>, Tensor<usize, (Dyn<Name>,)>, Tensor<usize, S>, Tensor<usize, (Dyn<Name>,)>) {
        let distinct = Distinct::with_positions("unique_all", self.strided()).or_panic();
        (
            Target::build_or_panic(distinct.values()),
            Target::build_or_panic(distinct.first_positions()),
            Target::build_or_panic(distinct.inverse(self.lengths().as_ref())),
            Target::build_or_panic(distinct.lengths()),
        )
    }
}

/// # Distinct elements
///
/// The values come as a vector in ascending order. The two zeros are one value, with the sign of the first. NaNs come
/// last, and but for `unique` each counts as distinct, as in NumPy.
impl<T: Ordered, K: DynStorage<T>> DynBase<T, K> {
    /// The distinct elements, with at most one NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[7, 2], [7, 5]].into_dyn().unique().to_vec(), [2, 5, 7]);
    /// assert_eq!(tensor![f32::NAN, f32::NAN].into_dyn().unique().len(), 1);
    /// ```
    #[track_caller]
    pub fn unique(&self) -> DynTensor<T> {
        let distinct = Distinct::with_one_nan("unique", self.strided()).or_panic();
        Target::build_or_panic(distinct.values())
    }

    /// The distinct elements, with every NaN.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![f32::NAN, 1.0, f32::NAN, 1.0].into_dyn().unique_values().len(), 3);
    /// ```
    #[track_caller]
    pub fn unique_values(&self) -> DynTensor<T> {
        let distinct = Distinct::new("unique_values", self.strided()).or_panic();
        Target::build_or_panic(distinct.values())
    }

    /// [`unique_values`](Self::unique_values), and how often each occurs.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (values, counts) = tensor![[7, 2], [7, 5]].into_dyn().unique_counts();
    /// assert_eq!((values.to_vec(), counts.to_vec()), (vec![2, 5, 7], vec![1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn unique_counts(&self) -> (DynTensor<T>, DynTensor<usize>) {
        let distinct = Distinct::new("unique_counts", self.strided()).or_panic();
        (Target::build_or_panic(distinct.values()), Target::build_or_panic(distinct.lengths()))
    }

    /// [`unique_values`](Self::unique_values), and each element's position among them, in this tensor's shape.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (values, inverse) = tensor![[7, 2], [7, 5]].into_dyn().unique_inverse();
    /// assert_eq!((values.to_vec(), inverse.to_vec()), (vec![2, 5, 7], vec![2, 0, 2, 1]));
    /// ```
    #[track_caller]
    pub fn unique_inverse(&self) -> (DynTensor<T>, DynTensor<usize>) {
        let distinct = Distinct::with_positions("unique_inverse", self.strided()).or_panic();
        (Target::build_or_panic(distinct.values()), Target::build_or_panic(distinct.inverse(self.lengths().as_ref())))
    }

    /// The values, the row-major position at which each first occurs, the [inverse](Self::unique_inverse), and the
    /// [counts](Self::unique_counts).
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (_values, firsts, _inverse, counts) = tensor![[7, 2], [7, 5]].into_dyn().unique_all();
    /// assert_eq!((firsts.to_vec(), counts.to_vec()), (vec![1, 3, 0], vec![1, 1, 2]));
    /// ```
    #[track_caller]
    pub fn unique_all(&self) -> (DynTensor<T>, DynTensor<usize>, DynTensor<usize>, DynTensor<usize>) {
        let distinct = Distinct::with_positions("unique_all", self.strided()).or_panic();
        (
            Target::build_or_panic(distinct.values()),
            Target::build_or_panic(distinct.first_positions()),
            Target::build_or_panic(distinct.inverse(self.lengths().as_ref())),
            Target::build_or_panic(distinct.lengths()),
        )
    }
}

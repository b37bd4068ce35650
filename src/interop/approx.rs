//! approx's comparisons: tensors are close if their lengths are equal and each pair of elements is close.

use approx::{AbsDiffEq, RelativeEq, UlpsEq};

use crate::TensorBase;
use crate::kinds::Storage;
use crate::shape::{SameShape, Shape};
use crate::tensor::Source;
#[cfg(feature = "alloc")]
use crate::{DynBase, kinds::DynStorage};

fn all_pairs<T>(a: &impl Source<T>, b: &impl Source<T>, close: impl Fn(&T, &T) -> bool) -> bool {
    let (a, b) = (a.strided(), b.strided());
    a.dims() == b.dims() && a.iter().zip(b.iter()).all(|(a, b)| close(a, b))
}

macro_rules! comparisons {
    ([$($generics:tt)*] $left:ty, $right:ty) => {
        impl<T: AbsDiffEq<Epsilon: Clone>, $($generics)*> AbsDiffEq<$right> for $left {
            type Epsilon = T::Epsilon;

            fn default_epsilon() -> T::Epsilon {
                T::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &$right, epsilon: T::Epsilon) -> bool {
                all_pairs(self, other, |a: &T, b| a.abs_diff_eq(b, epsilon.clone()))
            }
        }

        impl<T: RelativeEq<Epsilon: Clone>, $($generics)*> RelativeEq<$right> for $left {
            fn default_max_relative() -> T::Epsilon {
                T::default_max_relative()
            }

            fn relative_eq(&self, other: &$right, epsilon: T::Epsilon, max_relative: T::Epsilon) -> bool {
                all_pairs(self, other, |a: &T, b| a.relative_eq(b, epsilon.clone(), max_relative.clone()))
            }
        }

        impl<T: UlpsEq<Epsilon: Clone>, $($generics)*> UlpsEq<$right> for $left {
            fn default_max_ulps() -> u32 {
                T::default_max_ulps()
            }

            fn ulps_eq(&self, other: &$right, epsilon: T::Epsilon, max_ulps: u32) -> bool {
                all_pairs(self, other, |a: &T, b| a.ulps_eq(b, epsilon.clone(), max_ulps))
            }
        }
    };
}
comparisons!([S: SameShape<R>, R: Shape, K: Storage<T, S>, L: Storage<T, R>] TensorBase<T, S, K>, TensorBase<T, R, L>);
#[cfg(feature = "alloc")]
comparisons!([K: DynStorage<T>, L: DynStorage<T>] DynBase<T, K>, DynBase<T, L>);

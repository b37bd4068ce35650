//! Functions of pairs of elements that have no operator, and `scale_shift`.

use super::apply;
use crate::element::{Element, Number, Ordered, Real};
use crate::error::OrPanic;
use crate::exec::elementwise::scale_shift;
use crate::kernel::functions;
use crate::kinds::{Joint, Storage, StorageOf};
use crate::shape::{Broadcast, BroadcastInto, Broadcasted, Shape};
use crate::tensor::{Keep, Source, Target, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Result, kinds::DynStorage};
use crate::{Operand, TensorBase};

type Paired<U, T, S, K, R> = Joint<U, Broadcasted<S, <R as Operand<T>>::Shape>, K, StorageOf<R, T>>;

// Written out, because a shape error in a method from a macro quotes the macro too.
/// # Functions of pairs of elements
///
/// The other operand is a tensor or a scalar, and broadcasts as with an operator.
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The larger of each pair, or NaN if either is.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].maximum(2), tensor![2, 2, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn maximum<R: Operand<T>>(&self, rhs: R) -> Paired<T, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("maximum", functions::Maximum, self, &rhs).or_panic()
    }

    /// The smaller of each pair, or NaN if either is.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].minimum(2), tensor![1, 2, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn minimum<R: Operand<T>>(&self, rhs: R) -> Paired<T, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("minimum", functions::Minimum, self, &rhs).or_panic()
    }

    /// Raises to a power. Floats use `powf`. Integers wrap, and a negative exponent truncates the reciprocal.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].pow(2), tensor![1, 4, 9]);
    /// ```
    #[doc(alias = "powf", alias = "power")]
    #[inline]
    #[track_caller]
    pub fn pow<R: Operand<T>>(&self, rhs: R) -> Paired<T, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Real,
    {
        apply::zip("pow", functions::Pow, self, &rhs).or_panic()
    }

    /// `==` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].equal(2), tensor![false, true, false]);
    /// ```
    #[doc(alias = "eq")]
    #[inline]
    #[track_caller]
    pub fn equal<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Element,
    {
        apply::zip("equal", functions::Equal, self, &rhs).or_panic()
    }

    /// `!=` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].not_equal(2), tensor![true, false, true]);
    /// ```
    #[doc(alias = "ne")]
    #[inline]
    #[track_caller]
    pub fn not_equal<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Element,
    {
        apply::zip("not_equal", functions::NotEqual, self, &rhs).or_panic()
    }

    /// `<` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].less(2), tensor![true, false, false]);
    /// ```
    #[doc(alias = "lt")]
    #[inline]
    #[track_caller]
    pub fn less<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("less", functions::Less, self, &rhs).or_panic()
    }

    /// `<=` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].less_equal(2), tensor![true, true, false]);
    /// ```
    #[doc(alias = "le")]
    #[inline]
    #[track_caller]
    pub fn less_equal<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("less_equal", functions::LessEqual, self, &rhs).or_panic()
    }

    /// `>` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].greater(2), tensor![false, false, true]);
    /// ```
    #[doc(alias = "gt")]
    #[inline]
    #[track_caller]
    pub fn greater<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("greater", functions::Greater, self, &rhs).or_panic()
    }

    /// `>=` for each pair.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2, 3].greater_equal(2), tensor![false, true, true]);
    /// ```
    #[doc(alias = "ge")]
    #[inline]
    #[track_caller]
    pub fn greater_equal<R: Operand<T>>(&self, rhs: R) -> Paired<bool, T, S, K, R>
    where
        S: Broadcast<R::Shape>,
        T: Ordered,
    {
        apply::zip("greater_equal", functions::GreaterEqual, self, &rhs).or_panic()
    }
}

#[cfg(feature = "alloc")]
macro_rules! dynamic {
    ($(fn $name:ident: $bound:tt -> $out:ty = $function:ident, $output:literal;)+) => {
        /// # Functions of pairs of elements
        impl<T, K: DynStorage<T>> DynBase<T, K> {$(
            #[doc = concat!("As [`TensorBase::", stringify!($name), "`].")]
            ///
            /// # Errors
            /// If the shapes do not broadcast.
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![1, 2, 3].into_dyn().", stringify!($name), "(2)?.to_vec(), ", $output, ");")]
            /// # Ok::<(), shapebound::Error>(())
            /// ```
            #[inline]
            pub fn $name(&self, rhs: impl Operand<T>) -> Result<DynTensor<$out>>
            where
                T: $bound,
            {
                apply::zip(stringify!($name), functions::$function, self, &rhs)
            }
        )+}
    };
}

#[cfg(feature = "alloc")]
dynamic! {
    fn maximum: Ordered -> T = Maximum, "[2, 2, 3]";
    fn minimum: Ordered -> T = Minimum, "[1, 2, 2]";
    fn pow: Real -> T = Pow, "[1, 4, 9]";
    fn equal: Element -> bool = Equal, "[false, true, false]";
    fn not_equal: Element -> bool = NotEqual, "[true, false, true]";
    fn less: Ordered -> bool = Less, "[true, false, false]";
    fn less_equal: Ordered -> bool = LessEqual, "[true, true, false]";
    fn greater: Ordered -> bool = Greater, "[false, false, true]";
    fn greater_equal: Ordered -> bool = GreaterEqual, "[false, true, true]";
}

impl<T: Number, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// `self * factor + term` in one pass over memory, with the same two roundings. Both broadcast to this shape.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].scale_shift(tensor![10, 100], 1), tensor![[11, 201], [31, 401]]);
    /// ```
    #[track_caller]
    #[doc(alias = "mul_add", alias = "addcmul")]
    pub fn scale_shift<A, B>(
        &self,
        factor: A,
        term: B,
    ) -> Joint<T, S, K, <StorageOf<A, T> as Keep<T>>::Both<StorageOf<B, T>, S>>
    where
        A: Operand<T, Shape: BroadcastInto<S>>,
        B: Operand<T, Shape: BroadcastInto<S>>,
    {
        let (x, factor, term) = (self.strided(), factor.strided(), term.strided());
        same_named_lengths("scale_shift", (S::LENS, x.dims()), (A::LENS, factor.dims())).or_panic();
        same_named_lengths("scale_shift", (S::LENS, x.dims()), (B::LENS, term.dims())).or_panic();
        scale_shift(x, [factor, term]).and_then(Target::build).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// `self * factor + term` in one pass over memory, with the same two roundings.
    ///
    /// # Errors
    /// Unless both broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 2].into_dyn().scale_shift(tensor![10, 100], 1)?.to_vec(), [11, 201]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn scale_shift(&self, factor: impl Operand<T>, term: impl Operand<T>) -> Result<DynTensor<T>> {
        Target::build(scale_shift(self.strided(), [factor.strided(), term.strided()])?)
    }
}

//! Patterns that are known only at run time.

use alloc::vec::Vec;

use super::reductions;
use crate::element::{Inexact, Number, Ordered};
use crate::error::Result;
use crate::exec::pattern::{self as exec, Binding, Formula, Recipe, Regrouping};
use crate::kinds::DynStorage;
use crate::tensor::{Source, Target};
use crate::{DynBase, DynTensor, DynView};

/// # Patterns known at run time
impl<T: Number> DynTensor<T> {
    /// [`einsum!`](crate::einsum), for a pattern that is known only at run time, and up to 32 operands.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]].into_dyn();
    /// assert_eq!(DynTensor::einsum("ij,ji", &[a.view(), a.view()])?.item()?, 29);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the pattern is malformed or longer than 512 bytes, or the operands do not fit it.
    pub fn einsum(pattern: &str, operands: &[DynView<'_, T>]) -> Result<Self> {
        let formula = Formula::parse(pattern, operands.len()).map_err(|fault| fault.error("einsum"))?;
        Self::build(exec::einsum(&formula, &|at| (operands[at].strided(), &[]), &mut Binding::new())?)
    }
}

macro_rules! reductions {
    ($($method:ident: $bound:ident, $name:ident => $result:literal;)+) => {$(
        #[doc = concat!("[`reduce!`](crate::reduce) with `", stringify!($name), "`, for a pattern that is known only at run time.")]
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// let a = tensor![1.0, 2.0, 3.0, 5.0].into_dyn();
        #[doc = concat!("assert_eq!(a.", stringify!($method), "(\"(n k) -> n\", &[(\"k\", 2)])?.to_vec(), ", $result, ");")]
        /// # Ok::<(), shapebound::Error>(())
        /// ```
        ///
        /// # Errors
        /// As for [`rearrange`](Self::rearrange). A maximum or minimum also fails if it has no element to choose.
        pub fn $method(&self, pattern: &str, lengths: &[(&str, usize)]) -> Result<DynTensor<T>>
        where
            T: $bound,
        {
            (reductions::$name().run)(self.strided(), &plan("reduce", pattern, lengths, self.dims())?)
        }
    )+};
}

/// # Patterns known at run time
impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// [`rearrange!`](crate::rearrange), for a pattern that is known only at run time. The result is always a copy.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2, 3, 4, 5, 6].into_dyn();
    /// assert_eq!(a.rearrange("(n k) -> (k n)", &[("k", 2)])?.to_vec(), [1, 3, 5, 2, 4, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the pattern is malformed or longer than 512 bytes, or the tensor or the lengths do not fit it.
    pub fn rearrange(&self, pattern: &str, lengths: &[(&str, usize)]) -> Result<DynTensor<T>>
    where
        T: Clone,
    {
        Target::build(plan("rearrange", pattern, lengths, self.dims())?.copied(self.strided())?)
    }

    reductions! {
        reduce_sum: Number, sum => "[3.0, 8.0]";
        reduce_prod: Number, prod => "[2.0, 15.0]";
        reduce_mean: Inexact, mean => "[1.5, 4.0]";
        reduce_max: Ordered, max => "[2.0, 5.0]";
        reduce_min: Ordered, min => "[1.0, 3.0]";
    }
}

pub(crate) fn plan<'t>(
    op: &'static str,
    pattern: &'t str,
    lengths: &[(&'t str, usize)],
    dims: &[usize],
) -> Result<Regrouping<'t>> {
    let (names, given): (Vec<_>, Vec<_>) = lengths.iter().copied().unzip();
    let recipe = Recipe::parse(pattern, &names, op == "reduce").map_err(|fault| fault.error(op))?;
    Regrouping::new(op, &recipe, dims, &given)
}

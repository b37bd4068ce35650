//! Scaled dot-product attention.

use crate::element::{Element, Float};
use crate::error::{OrPanic, Result, error};
use crate::exec::attention::{Attention, Hiding};
use crate::kinds::{Joint, Storage, StorageOf};
use crate::layout::per_axis;
use crate::shape::{Attend, BroadcastInto, Shape, at_build, heads_divide};
use crate::storage::Strided;
use crate::tensor::{Keep, Operand, Source, Target, TensorBase, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

/// The element type of what [`masked_attention`](TensorBase::masked_attention) takes beside queries of `T`: `bool` for
/// a mask, or `T` for a bias. This trait is sealed.
///
/// ```
/// fn check<M: shapebound::MaskOrBias<f32>>() {}
/// check::<bool>();
/// check::<f32>();
/// ```
#[diagnostic::on_unimplemented(
    message = "attention on `{T}` takes a mask of `bool` or a bias of `{T}`, not `{Self}` elements",
    label = "for ones and zeros, `not_equal(0)` makes the mask; `cast` a bias of another float type"
)]
pub trait MaskOrBias<T>: Element + Hides<T> {}

pub trait Hides<T>: Sized {
    fn hiding(operand: Strided<'_, Self>) -> Hiding<'_, T>;
}

#[diagnostic::do_not_recommend]
impl<T: Float> MaskOrBias<T> for bool {}

impl<T: Float> Hides<T> for bool {
    fn hiding(mask: Strided<'_, bool>) -> Hiding<'_, T> {
        Hiding::Mask(mask)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float> MaskOrBias<T> for T {}

impl<T: Float> Hides<T> for T {
    fn hiding(bias: Strided<'_, T>) -> Hiding<'_, T> {
        Hiding::Bias(bias)
    }
}

/// # Attention
impl<T: Float, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// `softmax(q kᵀ / √E) v`, as PyTorch's `scaled_dot_product_attention`: these queries `[.., H, Q, E]`, keys
    /// `[.., G, K, E]` and values `[.., G, K, V]` give `[.., H, Q, V]`. The axes before the heads broadcast, and three
    /// matrices are one head.
    ///
    /// `G` must divide `H`, which `cargo build` checks: each `H / G` adjacent heads share one head of keys and values,
    /// with no copy. The scores are never stored whole, and operands may have any strides. `f16` and `bf16` compute in
    /// `f32`. With no keys, the result is zeros.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let q = Tensor::<f32, shape![9, 5, 64]>::ones();
    /// let (k, v) = (Tensor::<f32, shape![3, 8, 64]>::ones(), Tensor::<f32, shape![3, 8, 32]>::full(2.0));
    /// assert_eq!(q.attention(&k, &v), Tensor::<f32, shape![9, 5, 32]>::full(2.0));
    /// ```
    ///
    /// # Panics
    /// If two lengths with one `Dyn` name differ, `Dyn` heads do not divide, or there is no memory.
    #[track_caller]
    pub fn attention<Keys: Operand<T>, Values: Operand<T>>(
        &self,
        keys: Keys,
        values: Values,
    ) -> Attended<T, S, K, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
    {
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.strided(), keys.strided(), values.strided()];
        attend("attention", operands, Hiding::Nothing, None, (S::names_agree, &[])).or_panic()
    }

    /// [`attention`](Self::attention) in which no query sees a later key. The queries are the *last* `Q` positions, as
    /// with a cache: query `i` sees the keys up to `i + K - Q`. PyTorch's `is_causal` is the same where `Q` equals `K`,
    /// and its `causal_lower_right` always.
    ///
    /// A hidden key and its value do not touch the result, even if they are NaN. With more queries than keys, the
    /// first `Q - K` see nothing and give zeros.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (k, v) = (tensor![[1.0], [1.0]], tensor![[2.0], [4.0]]);
    /// assert_eq!(tensor![[1.0], [1.0]].causal_attention(&k, &v), tensor![[2.0], [3.0]]);
    /// assert_eq!(tensor![[1.0]].causal_attention(&k, &v), tensor![[3.0]]);
    /// ```
    ///
    /// # Panics
    /// As `attention` does.
    #[track_caller]
    pub fn causal_attention<Keys: Operand<T>, Values: Operand<T>>(
        &self,
        keys: Keys,
        values: Values,
    ) -> Attended<T, S, K, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
    {
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.strided(), keys.strided(), values.strided()];
        attend("causal_attention", operands, Hiding::Future, None, (S::names_agree, &[])).or_panic()
    }

    /// [`attention`](Self::attention) with a mask that is true where a query *sees* a key, or a bias that is added to
    /// the scaled scores. Either broadcasts to `[.., H, Q, K]`, so padding of `[B, K]` needs `new_axis::<1>()` twice.
    /// `scale` takes the place of `1 / √E`, unless it is `None`.
    ///
    /// `false` and minus infinity hide a key: it and its value do not touch the result, even if they are NaN. A query
    /// that sees no key gives zeros. The result is an `Inline` if the queries, keys and values are.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (q, k, v) = (tensor![[1.0], [1.0]], tensor![[1.0], [1.0]], tensor![[2.0], [4.0]]);
    /// assert_eq!(q.masked_attention(&k, &v, tensor![[false, true], [false, false]], None), tensor![[4.0], [0.0]]);
    /// assert_eq!(q.masked_attention(&k, &v, tensor![0.0, f64::NEG_INFINITY], 0.5), tensor![[2.0], [2.0]]);
    /// assert_eq!(q.masked_attention(&k, &v, true, 0.5), tensor![[3.0], [3.0]]);
    /// ```
    ///
    /// # Panics
    /// As `attention` does.
    #[track_caller]
    pub fn masked_attention<Keys: Operand<T>, Values: Operand<T>, M: MaskOrBias<T>, Mask: Operand<M>>(
        &self,
        keys: Keys,
        values: Values,
        mask: Mask,
        scale: impl Into<Option<f64>>,
    ) -> Attended<T, S, K, Keys, Values>
    where
        S: Attend<Keys::Shape, Values::Shape>,
        Mask::Shape: BroadcastInto<S::Scores>,
    {
        const { heads_divide(S::LENS, S::KEY_LENS) };
        at_build::keep_the_call!(S);
        let operands = [self.strided(), keys.strided(), values.strided()];
        attend("masked_attention", operands, M::hiding(mask.strided()), scale.into(), (S::names_agree, Mask::LENS))
            .or_panic()
    }
}

/// An `Inline` if all three storages are inline, and else a `Tensor`.
type Attended<T, S, K, Keys, Values> = Joint<
    T,
    <S as Attend<<Keys as Operand<T>>::Shape, <Values as Operand<T>>::Shape>>::Out,
    K,
    <StorageOf<Keys, T> as Keep<T>>::Both<StorageOf<Values, T>, ()>,
>;

/// # Attention
#[cfg(feature = "alloc")]
impl<T: Float, K: DynStorage<T>> DynBase<T, K> {
    /// Attention, as in [`TensorBase::attention`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (q, k) = (DynTensor::<f32>::ones(&[9, 5, 64])?, DynTensor::ones(&[3, 8, 64])?);
    /// assert_eq!(q.attention(&k, &k)?.dims(), [9, 5, 64]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless the shapes are `[.., H, Q, E]`, `[.., G, K, E]` and `[.., G, K, V]`, of one rank, where `G` divides `H`.
    pub fn attention(&self, keys: impl Operand<T>, values: impl Operand<T>) -> Result<DynTensor<T>> {
        attend("attention", [self.strided(), keys.strided(), values.strided()], Hiding::Nothing, None, UNNAMED)
    }

    /// Causal attention, as in [`TensorBase::causal_attention`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1.0], [1.0]].into_dyn();
    /// assert_eq!(x.causal_attention(&x, tensor![[2.0], [4.0]])?.to_vec(), [2.0, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`attention`](Self::attention).
    pub fn causal_attention(&self, keys: impl Operand<T>, values: impl Operand<T>) -> Result<DynTensor<T>> {
        attend("causal_attention", [self.strided(), keys.strided(), values.strided()], Hiding::Future, None, UNNAMED)
    }

    /// Attention with a mask or a bias and a scale, as in [`TensorBase::masked_attention`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1.0], [2.0]].into_dyn();
    /// assert_eq!(x.masked_attention(&x, &x, tensor![false, true], None)?.to_vec(), [2.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`attention`](Self::attention), and if the mask does not broadcast to `[.., H, Q, K]`.
    pub fn masked_attention<M: MaskOrBias<T>>(
        &self,
        keys: impl Operand<T>,
        values: impl Operand<T>,
        mask: impl Operand<M>,
        scale: impl Into<Option<f64>>,
    ) -> Result<DynTensor<T>> {
        let operands = [self.strided(), keys.strided(), values.strided()];
        attend("masked_attention", operands, M::hiding(mask.strided()), scale.into(), UNNAMED)
    }
}

/// What the types say of `Dyn` axes: `Attend::names_agree`, and the lengths that the mask's type fixes.
pub(crate) type Names = (fn(&[usize], &[usize]) -> bool, &'static [Option<usize>]);

#[cfg(feature = "alloc")]
pub(crate) const UNNAMED: Names = (|_, _| true, &[]);

pub(crate) fn checked<'a, T: Float>(
    op: &'static str,
    operands: [Strided<'a, T>; 3],
    hiding: Hiding<'a, T>,
    scale: Option<f64>,
    (names_agree, mask_lens): Names,
) -> Result<Attention<'a, T>> {
    let (q, k, mask) = (operands[0].dims(), operands[1].dims(), per_axis(hiding.dims()));
    if !names_agree(q, k) {
        let rule = "lengths with one `Dyn` name must be equal";
        return Err(error!(Shape, op, "queries of shape {q:?} cannot attend to keys of shape {k:?}: {rule}"));
    }
    let attention = Attention::new(op, operands, hiding, scale)?;
    same_named_lengths(op, (mask_lens, &mask), (mask_lens, attention.score_dims()))?;
    Ok(attention)
}

fn attend<'a, T: Float, Out: Target<T>>(
    op: &'static str,
    operands: [Strided<'a, T>; 3],
    hiding: Hiding<'a, T>,
    scale: Option<f64>,
    names: Names,
) -> Result<Out> {
    Out::build(checked(op, operands, hiding, scale, names)?.job(Out::INLINE))
}

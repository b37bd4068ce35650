//! What may stand as the weight of `project`, and the kinds that a model can be generic over.

use core::fmt::Debug;

use super::IndexOperand;
use super::quantize::quantized;
use crate::element::Float;
use crate::element::blocks::{Q4, Q8, Quantization};
use crate::error::Result;
use crate::exec::weights::{self as exec, Blocks, Encoding, Floats};
use crate::kinds::{DynStorage, Heap, Keep, Storage};
use crate::sealed::Sealed;
use crate::shape::{AnyRank, Dim, Fixed, Ids, Shape, ShapeParts, at_build::keep_the_call, project::whole_blocks};
use crate::storage::Strided;
use crate::tensor::{DynBase, DynQuantized, DynTensor, Quantized, Residence, Source, Target, Tensor, TensorBase};

/// What [`project`](TensorBase::project) takes: a [`Weight`] or its dynamic form, by value or by reference. This trait
/// is sealed.
///
/// ```
/// # use shapebound::{WeightOperand, prelude::*};
/// fn logits(x: &DynTensor<f32>, weight: impl WeightOperand) -> shapebound::Result<DynTensor<f32>> {
///     x.project(weight)
/// }
/// assert_eq!(logits(&tensor![3.0, 4.0].into_dyn(), tensor![[1.0, 1.0]])?.to_vec(), [7.0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot project with a weight of type `{Self}`",
    label = "expected a matrix of `f32`, `bf16` or `f16`, or a `Quantized`",
    note = "for other element types, write `x.matmul(weight.t())`; a `Var` needs a receiver from `tape.constant`"
)]
pub trait WeightOperand {
    /// Its shape, which is [`AnyRank`] for a dynamic one.
    type Shape;

    #[doc(hidden)]
    type Storage: Keep<f32>;
    #[doc(hidden)]
    type Encoding: Encoding;
    #[doc(hidden)]
    fn stored_units(&self) -> Strided<'_, <Self::Encoding as Encoding>::Unit>;
}

/// Weights of shape `S`: any tensor or view of `f32`, `bf16` or `f16`, and any [`Quantized`]. The prelude has its method.
/// This trait is sealed.
///
/// ```
/// # use shapebound::{Q4, Weight, prelude::*};
/// fn tied(table: &impl Weight<shape![5, 32]>, id: usize) -> shapebound::Result<Tensor<f32, shape![5]>> {
///     Ok(table.embedding(id)?.project(table))
/// }
/// let table = Tensor::<f32, shape![5, 32]>::ones();
/// assert_eq!(tied(&table, 3)?, tied(&table.quantize::<Q4>(), 3)?);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub trait Weight<S: Shape>: WeightOperand<Shape = S> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The row of this table for each id, as `f32`. Generic code gets this method; a tensor whose type is known has
    /// [its own](TensorBase::embedding), which keeps the element type.
    ///
    /// # Errors
    /// If an id is negative or past the last row.
    fn embedding<I, R>(&self, ids: R) -> Result<Tensor<f32, <R::IndexShape as Ids>::Embedded<S::Last>>>
    where
        S: ShapeParts<Rank = Fixed<2>>,
        R: IndexOperand<I, IndexShape: Ids>,
    {
        Target::build(exec::embedding::<Self::Encoding>(self.stored_units(), &ids.positions())?)
    }
}

/// How a model stores its matrices: `f32`, `bf16`, `f16`, [`Q8`] or [`Q4`]. This trait is sealed.
///
/// ```
/// # use shapebound::{Q8, WeightKind, prelude::*};
/// struct Head<K: WeightKind> {
///     weight: K::Matrix<shape![10, 64]>,
/// }
/// impl<K: WeightKind> Head<K> {
///     fn forward(&self, x: &Tensor<f32, shape![64]>) -> Tensor<f32, shape![10]> {
///         x.project(&self.weight)
///     }
/// }
/// let head = Head::<Q8> { weight: Q8::matrix(&Tensor::<f32, _>::zeros()) };
/// assert_eq!(head.forward(&Tensor::ones()), Tensor::<f32, shape![10]>::zeros());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no kind of weight",
    label = "expected `f32`, `bf16`, `f16`, `Q8` or `Q4`"
)]
pub trait WeightKind: Copy + Debug + Send + Sync + 'static {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// A [`Tensor`] of this type, or a [`Quantized`] of this format. `load_cast` reads either from floats of any type.
    #[cfg(any(feature = "npy", feature = "safetensors"))]
    type Matrix<S: Shape>: Weight<S> + Clone + Debug + PartialEq + Send + Sync + crate::io::Load + crate::io::Save;
    /// A [`Tensor`] of this type, or a [`Quantized`] of this format.
    #[cfg(not(any(feature = "npy", feature = "safetensors")))]
    type Matrix<S: Shape>: Weight<S> + Clone + Debug + PartialEq + Send + Sync;

    /// Converts weights of any float type, as `cast` or [`quantize`](TensorBase::quantize) does, with no copy in between.
    ///
    /// # Panics
    /// Where those do.
    #[track_caller]
    fn matrix<T: Float, S: Shape>(weights: &TensorBase<T, S, impl Storage<T, S>>) -> Self::Matrix<S>;
}

/// The element types that are kinds of weight.
pub trait FloatKind: Float {}

macro_rules! float_kinds {
    ($($type:ty),+) => {$(
        impl FloatKind for $type {}

        impl WeightKind for $type {
            const SEALED: Sealed = Sealed;
            type Matrix<S: Shape> = Tensor<Self, S>;

            fn matrix<T: Float, S: Shape>(weights: &TensorBase<T, S, impl Storage<T, S>>) -> Tensor<Self, S> {
                weights.view().cast()
            }
        }
    )+};
}
float_kinds!(f32);
#[cfg(feature = "half")]
float_kinds!(half::bf16, half::f16);

macro_rules! block_kinds {
    ($($format:ty),+) => {$(
        impl WeightKind for $format {
            const SEALED: Sealed = Sealed;
            type Matrix<S: Shape> = Quantized<Self, S>;

            fn matrix<T: Float, S: Shape>(weights: &TensorBase<T, S, impl Storage<T, S>>) -> Quantized<Self, S> {
                const { whole_blocks(S::LENS) };
                keep_the_call!(S);
                quantized(weights)
            }
        }
    )+};
}
block_kinds!(Q8, Q4);

impl<T: FloatKind, S: Shape, K: Storage<T, S>> Weight<S> for TensorBase<T, S, K> {
    const SEALED: Sealed = Sealed;
}

impl<Q: Quantization, S: Shape, B: AsRef<[u8]>> Weight<S> for Quantized<Q, S, B> {
    const SEALED: Sealed = Sealed;
}

/// Each row has a type's shape, storage and encoding, and how it lends its units.
macro_rules! operands {
    ($([$($generics:tt)*] $type:ty: $shape:ty, $storage:ty, $encoding:ty, |$weight:ident| $units:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> WeightOperand for $type {
            type Shape = $shape;
            type Storage = $storage;
            type Encoding = $encoding;

            #[inline]
            fn stored_units(&self) -> Strided<'_, <$encoding as Encoding>::Unit> {
                let $weight = self;
                $units
            }
        }
    )+};
}
operands! {
    [T: FloatKind, S: Shape, K: Storage<T, S>] TensorBase<T, S, K>:
        S, <<K as Keep<T>>::Residence as Residence>::Storage<f32, ()>, Floats<T>, |weight| weight.strided();
    [T: FloatKind, K: DynStorage<T>] DynBase<T, K>: AnyRank, Heap<f32>, Floats<T>, |weight| weight.strided();
    [Q: Quantization, S: Shape, B: AsRef<[u8]>] Quantized<Q, S, B>:
        S, Heap<f32>, Blocks<Q>, |weight| weight.blocks().byte_rows();
    [Q: Quantization, B: AsRef<[u8]>] DynQuantized<Q, B>: AnyRank, Heap<f32>, Blocks<Q>, |weight| weight.byte_rows();
    [W: WeightOperand] &W: W::Shape, W::Storage, W::Encoding, |weight| W::stored_units(weight);
    [W: WeightOperand] &mut W: W::Shape, W::Storage, W::Encoding, |weight| W::stored_units(weight);
}

impl<Q: Quantization, Rows: Dim, Width: Dim, B: AsRef<[u8]>> Quantized<Q, (Rows, Width), B> {
    /// The row of this table for each id, as `f32`. The result has the axes of `ids`, and then the row's.
    ///
    /// # Errors
    /// If an id is negative or past the last row.
    ///
    /// ```
    /// # use shapebound::{Q4, prelude::*};
    /// let table = Tensor::<f32, shape![3, 32]>::from_fn(|[row, _]| row as f32).quantize::<Q4>();
    /// assert_eq!(table.embedding(tensor![2, 1])?.mean::<1>(), tensor![2.0, 1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn embedding<I, R>(&self, ids: R) -> Result<Tensor<f32, <R::IndexShape as Ids>::Embedded<Width>>>
    where
        R: IndexOperand<I, IndexShape: Ids>,
    {
        Weight::embedding(self, ids)
    }
}

impl<Q: Quantization, B: AsRef<[u8]>> DynQuantized<Q, B> {
    /// The row of this table for each id, as in [`Quantized::embedding`].
    ///
    /// # Errors
    /// If the table is no matrix, or an id is negative or past the last row.
    ///
    /// ```
    /// # use shapebound::{Q8, prelude::*};
    /// let table = DynTensor::<f32>::ones(&[3, 32])?.quantize::<Q8>()?;
    /// assert_eq!(table.embedding(tensor![[2, 1]])?.dims(), [1, 2, 32]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn embedding<I>(&self, ids: impl IndexOperand<I>) -> Result<DynTensor<f32>> {
        Target::build(exec::embedding::<Blocks<Q>>(self.byte_rows(), &ids.positions())?)
    }
}

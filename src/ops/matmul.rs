//! Matrix products.

use core::marker::PhantomData;

use crate::element::Number;
use crate::error::{OrPanic, Result};
use crate::exec::matmul::{self as exec, ProductDims};
use crate::kinds::{Joint, Storage, StorageOf};
use crate::shape::{Linear, MatMul, Shape, ShapeParts};
use crate::tensor::tiny::{self, FixedDims};
use crate::tensor::{Keep, Operand, Source, Target, TensorBase, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};

/// # Matrix products
impl<T: Number, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The matrix product, by NumPy's rule: `[.., M, K]` times `[.., K, N]` gives `[.., M, N]`, and the axes before
    /// those broadcast. A vector is a row on the left and a column on the right, and the result lacks that axis.
    ///
    /// Operands may have any strides, so `a.matmul(b.t())` copies nothing first. Integers wrap, and `f16` and `bf16`
    /// accumulate in `f32`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.matmul(tensor![[1], [0], [2]]), tensor![[7], [16]]);
    /// assert_eq!(a.matmul(tensor![1, 0, 2]), tensor![7, 16]);
    /// ```
    ///
    /// # Panics
    /// If two lengths with one `Dyn` name differ, or there is no memory for the result.
    #[inline(always)]
    #[track_caller]
    pub fn matmul<R: Operand<T>>(&self, rhs: R) -> Joint<T, <S as MatMul<R::Shape>>::Out, K, R::Storage>
    where
        S: MatMul<R::Shape>,
    {
        if const { K::INLINE && R::INLINE && Factors::<T, Self, R>::IS_SMALL && R::LENS.len() <= 2 } {
            // Two thin references reach an outlined kernel in registers, where two slices would go through memory.
            let rhs = &rhs;
            exec::small::<T, Factors<T, Self, R>, _>(
                #[inline(always)]
                move || (tiny::elements(self), tiny::elements(rhs)),
                #[inline(always)]
                |product| {
                    Target::build_or_panic(product.job(const { FixedDims::of(<S as MatMul<R::Shape>>::Out::LENS) }))
                },
            )
        } else {
            product(self, &rhs).or_panic()
        }
    }

    /// A linear layer, as in PyTorch: `self.matmul(weight.t()) + bias`, in one pass. The weight is `[out, in]`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (weight, bias) = (tensor![[1, 0], [0, 1], [1, 1]], tensor![0, 0, 100]);
    /// assert_eq!(tensor![[3, 4]].linear(&weight, &bias), tensor![[3, 4, 107]]);
    /// ```
    ///
    /// # Panics
    /// If two lengths with one `Dyn` name differ, or there is no memory for the result.
    #[inline]
    #[track_caller]
    pub fn linear<W: Operand<T>, B: Operand<T>>(&self, weight: W, bias: B) -> Affine<T, S, K, W, B>
    where
        S: Linear<W::Shape, B::Shape>,
    {
        exec::linear(&self.strided(), &weight.strided(), &bias.strided()).and_then(Target::build).or_panic()
    }
}

/// An `Inline` if all three storages are inline, and else a `Tensor`.
type Affine<T, S, K, W, B> = Joint<
    T,
    <S as Linear<<W as Operand<T>>::Shape, <B as Operand<T>>::Shape>>::Out,
    K,
    <StorageOf<W, T> as Keep<T>>::Both<StorageOf<B, T>, ()>,
>;

/// # Matrix products
#[cfg(feature = "alloc")]
impl<T: Number, K: DynStorage<T>> DynBase<T, K> {
    /// The matrix product, as in [`TensorBase::matmul`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![[1, 2], [3, 4]].into_dyn();
    /// assert_eq!(a.matmul(&a)?.to_vec(), [7, 10, 15, 22]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a side has no axis, the inner lengths differ, or the batch axes do not broadcast.
    pub fn matmul(&self, rhs: impl Operand<T>) -> Result<DynTensor<T>> {
        product(self, &rhs)
    }

    /// A linear layer, as in [`TensorBase::linear`].
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![3, 4].into_dyn();
    /// assert_eq!(x.linear(tensor![[1, 1]], tensor![100])?.to_vec(), [107]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless the shapes are `[.., in]`, `[out, in]` and `[out]`.
    pub fn linear(&self, weight: impl Operand<T>, bias: impl Operand<T>) -> Result<DynTensor<T>> {
        Target::build(exec::linear(&self.strided(), &weight.strided(), &bias.strided())?)
    }
}

#[inline]
fn product<T: Number, L: Source<T>, R: Source<T>, Out: Target<T>>(left: &L, right: &R) -> Result<Out> {
    const fn batch<X>(axes: &[X]) -> &[X] {
        axes.split_at(axes.len().saturating_sub(2)).0
    }
    if let (&[rows, depth], &[right_depth, cols]) = (left.lengths().as_ref(), right.lengths().as_ref())
        && let (true, Some(a), Some(b)) = (depth == right_depth, left.dense(), right.dense())
    {
        return Out::build(exec::dense(a, b, [rows, depth, cols]));
    }
    let (a, b) = (left.strided(), right.strided());
    same_named_lengths("matmul", (batch(L::LENS), batch(a.dims())), (batch(R::LENS), batch(b.dims())))?;
    Out::build(exec::matmul(&a, &b)?)
}

/// The lengths of a product of inline tensors, if the right one has no batch axes.
struct Factors<T, L, R>(PhantomData<(T, L, R)>);

impl<T, L: Source<T>, R: Source<T>> ProductDims for Factors<T, L, R> {
    const ROWS: usize = {
        let (mut rows, mut axis) = (1usize, 1);
        while axis < L::LENS.len() {
            (rows, axis) = (rows.saturating_mul(L::FIXED.at(axis - 1)), axis + 1);
        }
        rows
    };
    const DEPTH: usize = R::FIXED.at(0);
    const COLS: usize = if R::LENS.len() == 2 { R::FIXED.at(1) } else { 1 };
}

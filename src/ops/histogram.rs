//! Counting the elements in bins.

use crate::element::{Float, Integer, Number, Real};
use crate::error::Result;
use crate::exec::histogram as exec;
use crate::kinds::{DynStorage, Storage};
use crate::shape::{Boundaries, BroadcastInto, Less, Shape};
use crate::tensor::{Source, Target, same_named_lengths};
use crate::{Dyn, DynBase, DynTensor, Operand, Tensor, TensorBase};

fn vector<T, Out: Target<T>>(op: &'static str, elements: alloc::vec::Vec<T>) -> Result<Out> {
    let len = elements.len();
    Out::adopt(op, elements, &[len])
}

fn even_edges<T: Float, Out: Target<T>>(
    op: &'static str,
    src: &impl Source<T>,
    bins: usize,
    range: Option<(f64, f64)>,
) -> Result<Out> {
    vector(op, exec::even_edges(op, &src.strided(), bins, range)?)
}

fn same_names<T, W, A: Source<T>, B: Source<W>>(op: &'static str, src: &A, weights: &B) -> Result<()> {
    same_named_lengths(op, (B::LENS, weights.lengths().as_ref()), (A::LENS, src.lengths().as_ref()))
}

/// # Histograms
///
/// All the elements are counted, whatever the shape. A bin holds its left edge, and the last one its right edge too. NaN
/// and elements outside the edges are left out. Totals have the type of the weights, and floats are added in `f64`.
impl<T: Real, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    /// The counts in `bins` equal bins, and their edges, which are one more. With no range, the bins reach from the
    /// least element to the largest. Integers need `cast::<f64>()` first. The edges' `Dyn` length has the given name,
    /// and the counts have that of `edges.at(ix![1..])`.
    ///
    /// # Errors
    /// If there are no bins, the range is reversed or not finite, or the element type cannot hold distinct edges.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Edges;
    /// let (counts, edges) = tensor![0.0, 1.0, 1.5, 4.0].histogram::<Edges>(2, None)?;
    /// assert_eq!((counts.to_vec(), edges.to_vec()), (vec![3, 1], vec![0.0, 2.0, 4.0]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("histc"))]
    pub fn histogram<Name>(
        &self,
        bins: usize,
        range: Option<(f64, f64)>,
    ) -> Result<(Tensor<usize, (Dyn<Less<Name>>,)>, Tensor<T, (Dyn<Name>,)>)>
    where
        T: Float,
    {
        let edges: Tensor<T, (Dyn<Name>,)> = even_edges("histogram", self, bins, range)?;
        let counts = Target::build(exec::histogram("histogram", self.strided(), edges.strided(), None)?)?;
        Ok((counts, edges))
    }

    /// The edges of [`histogram`](Self::histogram) alone.
    ///
    /// # Errors
    /// If there are no bins, the range is reversed or not finite, or the element type cannot hold distinct edges.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Edges;
    /// let edges = tensor![3.0].histogram_bin_edges::<Edges>(2, Some((0.0, 1.0)))?;
    /// assert_eq!(edges.to_vec(), [0.0, 0.5, 1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_bin_edges<Name>(&self, bins: usize, range: Option<(f64, f64)>) -> Result<Tensor<T, (Dyn<Name>,)>>
    where
        T: Float,
    {
        even_edges("histogram_bin_edges", self, bins, range)
    }

    /// The counts in the bins between these edges, as a `Dyn` length of the given name.
    ///
    /// # Errors
    /// If there are no edges, or one is NaN or less than the one before it.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Bins;
    /// assert_eq!(tensor![1, 5, 10, 11].histogram_by::<Bins>(tensor![0, 2, 10])?.to_vec(), [1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_by<Name>(&self, edges: impl Operand<T, Shape: Boundaries>) -> Result<Tensor<usize, (Dyn<Name>,)>> {
        Target::build(exec::histogram("histogram_by", self.strided(), edges.strided(), None)?)
    }

    /// As [`histogram_by`](Self::histogram_by), adding up each element's weight. The weights broadcast to this shape.
    /// For equal bins, [`histogram_bin_edges`](Self::histogram_bin_edges) gives the edges.
    ///
    /// # Errors
    /// If there are no edges, or one is NaN or less than the one before it, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Bins;
    /// let (a, weights) = (tensor![1, 5, 10], tensor![0.5, 1.0, 2.0]);
    /// assert_eq!(a.histogram_weighted::<Bins, _>(tensor![0, 2, 10], weights)?.to_vec(), [0.5, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_weighted<Name, W: Number>(
        &self,
        edges: impl Operand<T, Shape: Boundaries>,
        weights: impl Operand<W, Shape: BroadcastInto<S>>,
    ) -> Result<Tensor<W, (Dyn<Name>,)>> {
        same_names("histogram_weighted", self, &weights)?;
        Target::build(exec::histogram("histogram_weighted", self.strided(), edges.strided(), Some(weights.strided()))?)
    }

    /// How often each integer from 0 to the largest element occurs, with zeros up to the length `min_len`. The `Dyn`
    /// length has the given name.
    ///
    /// # Errors
    /// If an element is negative, or is both 2^28 or more and no less than `min_len`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Labels;
    /// assert_eq!(tensor![2, 0, 2].bincount::<Labels>(4)?.to_vec(), [1, 0, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn bincount<Name>(&self, min_len: usize) -> Result<Tensor<usize, (Dyn<Name>,)>>
    where
        T: Integer,
    {
        vector("bincount", exec::bincount("bincount", self.strided(), min_len)?)
    }

    /// As [`bincount`](Self::bincount), adding up each element's weight. The weights broadcast to this shape.
    ///
    /// # Errors
    /// As for [`bincount`](Self::bincount), or if two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Labels;
    /// let totals = tensor![2, 0, 2].bincount_weighted::<Labels, _>(tensor![0.5, 1.0, 2.0], 0)?;
    /// assert_eq!(totals.to_vec(), [1.0, 0.0, 2.5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn bincount_weighted<Name, W: Number>(
        &self,
        weights: impl Operand<W, Shape: BroadcastInto<S>>,
        min_len: usize,
    ) -> Result<Tensor<W, (Dyn<Name>,)>>
    where
        T: Integer,
    {
        const OP: &str = "bincount_weighted";
        same_names(OP, self, &weights)?;
        vector(OP, exec::bincount_weighted(OP, self.strided(), weights.strided(), min_len)?)
    }
}

/// # Histograms
///
/// All the elements are counted, whatever the shape. A bin holds its left edge, and the last one its right edge too. NaN
/// and elements outside the edges are left out. Totals have the type of the weights, and floats are added in `f64`.
impl<T: Real, K: DynStorage<T>> DynBase<T, K> {
    /// The counts in `bins` equal bins, and their edges, which are one more. With no range, the bins reach from the
    /// least element to the largest. Integers need `cast::<f64>()` first.
    ///
    /// # Errors
    /// If there are no bins, the range is reversed or not finite, or the element type cannot hold distinct edges.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (counts, edges) = tensor![0.0, 1.0, 1.5, 4.0].into_dyn().histogram(2, None)?;
    /// assert_eq!((counts.to_vec(), edges.to_vec()), (vec![3, 1], vec![0.0, 2.0, 4.0]));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias("histc"))]
    pub fn histogram(&self, bins: usize, range: Option<(f64, f64)>) -> Result<(DynTensor<usize>, DynTensor<T>)>
    where
        T: Float,
    {
        let edges: DynTensor<T> = even_edges("histogram", self, bins, range)?;
        let counts = Target::build(exec::histogram("histogram", self.strided(), edges.strided(), None)?)?;
        Ok((counts, edges))
    }

    /// The edges of [`histogram`](Self::histogram) alone.
    ///
    /// # Errors
    /// If there are no bins, the range is reversed or not finite, or the element type cannot hold distinct edges.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let edges = tensor![3.0].into_dyn().histogram_bin_edges(2, Some((0.0, 1.0)))?;
    /// assert_eq!(edges.to_vec(), [0.0, 0.5, 1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_bin_edges(&self, bins: usize, range: Option<(f64, f64)>) -> Result<DynTensor<T>>
    where
        T: Float,
    {
        even_edges("histogram_bin_edges", self, bins, range)
    }

    /// The counts in the bins between these edges.
    ///
    /// # Errors
    /// If there are no edges, or one is NaN or less than the one before it, or they are not a vector.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![1, 5, 10, 11].into_dyn().histogram_by(tensor![0, 2, 10])?.to_vec(), [1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_by(&self, edges: impl Operand<T>) -> Result<DynTensor<usize>> {
        Target::build(exec::histogram("histogram_by", self.strided(), edges.strided(), None)?)
    }

    /// As [`histogram_by`](Self::histogram_by), adding up each element's weight. The weights broadcast to this shape.
    /// For equal bins, [`histogram_bin_edges`](Self::histogram_bin_edges) gives the edges.
    ///
    /// # Errors
    /// If there are no edges, or one is NaN or less than the one before it, or they are not a vector, or the weights do
    /// not broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let (a, weights) = (tensor![1, 5, 10].into_dyn(), tensor![0.5, 1.0, 2.0]);
    /// assert_eq!(a.histogram_weighted(tensor![0, 2, 10], weights)?.to_vec(), [0.5, 3.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn histogram_weighted<W: Number>(
        &self,
        edges: impl Operand<T>,
        weights: impl Operand<W>,
    ) -> Result<DynTensor<W>> {
        Target::build(exec::histogram("histogram_weighted", self.strided(), edges.strided(), Some(weights.strided()))?)
    }

    /// How often each integer from 0 to the largest element occurs, with zeros up to the length `min_len`.
    ///
    /// # Errors
    /// If an element is negative, or is both 2^28 or more and no less than `min_len`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(tensor![2, 0, 2].into_dyn().bincount(4)?.to_vec(), [1, 0, 2, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn bincount(&self, min_len: usize) -> Result<DynTensor<usize>>
    where
        T: Integer,
    {
        vector("bincount", exec::bincount("bincount", self.strided(), min_len)?)
    }

    /// As [`bincount`](Self::bincount), adding up each element's weight. The weights broadcast to this shape.
    ///
    /// # Errors
    /// As for [`bincount`](Self::bincount), or if the weights do not broadcast to this shape.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let totals = tensor![2, 0, 2].into_dyn().bincount_weighted(tensor![0.5, 1.0, 2.0], 0)?;
    /// assert_eq!(totals.to_vec(), [1.0, 0.0, 2.5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn bincount_weighted<W: Number>(&self, weights: impl Operand<W>, min_len: usize) -> Result<DynTensor<W>>
    where
        T: Integer,
    {
        const OP: &str = "bincount_weighted";
        vector(OP, exec::bincount_weighted(OP, self.strided(), weights.strided(), min_len)?)
    }
}

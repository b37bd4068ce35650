//! Reading by an index tensor. The gradients are added where the index points, with no gradient of full size in between.

use super::operand::copied;
use super::{DynVar, Held, Sink, Var, VarOperand, record};
use crate::error::Result;
use crate::ops::index::Selected;
use crate::sealed::Sealed;
use crate::shape::{Axis, BroadcastInto, Dim, Gather, Ids, IndexList, Shape, ShapeParts};
use crate::{DynTensor, DynView, Float, IndexOperand};

/// Records `y`, which `x` gave at the positions of `index`. Those are copied, so that an index need not outlive the result.
fn indexed<'t, T: Float, I>(
    op: &'static str,
    x: &Held<'t, T>,
    y: DynTensor<T>,
    index: &impl IndexOperand<I>,
    rule: impl Fn(&DynTensor<usize>, DynTensor<T>, &mut Sink<'_, T>) -> Result<()> + 'static,
) -> Result<DynVar<'t, T>> {
    let index = (x.is_tracked() && !y.is_empty()).then(|| DynView::from_strided(index.positions()).cast());
    record(op, &[x], y, (), move |_, dy, to| index.as_ref().map_or(Ok(()), |index| rule(index, dy, to)))
}

fn of_rows<T: Float>(ids: &DynTensor<usize>, dy: DynTensor<T>, to: &mut Sink<'_, T>) -> Result<()> {
    let rows = dy.reshape_view(&[ids.len(), to.dims(0)[1]])?;
    to.total(0)?.index_add_assign(0, ids.flatten(), &rows)
}

fn of_elements<T: Float>(index: &DynTensor<usize>, dy: DynTensor<T>, to: &mut Sink<'_, T>) -> Result<()> {
    let mut total = to.total(0)?;
    let flat = [total.len()];
    if let Ok(mut elements) = total.reshape_view_mut(&flat) {
        return elements.spread_add_assign(0, index.flatten(), dy.flatten());
    }
    let mut copy: DynTensor<T> = copied("backward", &total)?;
    copy.reshape_view_mut(&flat)?.spread_add_assign(0, index.flatten(), dy.flatten())?;
    total.assign(&copy)
}

/// [`ByIndex`](crate::ByIndex) for a variable. The prelude brings its methods. This trait is sealed.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0, 3.0]);
/// assert_eq!(x.index_select::<0>(tensor![2, 0, 2])?.sum_all().backward().of(x), tensor![1.0, 0.0, 2.0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub trait VarByIndex<'t, T, S: Shape, I, R> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// As [`ByIndex::index_select`](crate::ByIndex::index_select).
    fn index_select<const AXIS: isize>(
        self,
        index: R,
    ) -> Result<Var<'t, T, S::With<<R::IndexShape as IndexList>::Dim>>>
    where
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>;

    /// As [`ByIndex::index_add`](crate::ByIndex::index_add).
    fn index_add<const AXIS: isize>(
        self,
        index: R,
        source: impl VarOperand<'t, T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<Var<'t, T, S>>
    where
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>;

    /// As [`ByIndex::gather`](crate::ByIndex::gather).
    fn gather<const AXIS: isize>(self, index: R) -> Result<Var<'t, T, R::IndexShape>>
    where
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I, IndexShape: Shape>;
}

impl<'t, T: Float, S: Shape, I, R> VarByIndex<'t, T, S, I, R> for Var<'t, T, S> {
    const SEALED: Sealed = Sealed;

    fn index_select<const AXIS: isize>(self, index: R) -> Result<Var<'t, T, S::With<<R::IndexShape as IndexList>::Dim>>>
    where
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>,
    {
        Var::new("index_select", self.into_dyn().index_select(AXIS, index)?)
    }

    fn index_add<const AXIS: isize>(
        self,
        index: R,
        source: impl VarOperand<'t, T, Shape: BroadcastInto<Selected<S, R::IndexShape, AXIS>>>,
    ) -> Result<Var<'t, T, S>>
    where
        S: Axis<AXIS>,
        R: IndexOperand<I, IndexShape: IndexList>,
    {
        let lens = Selected::<S, R::IndexShape, AXIS>::LENS;
        Var::new("index_add", self.into_dyn().index_add_within(lens, AXIS, index, source)?)
    }

    fn gather<const AXIS: isize>(self, index: R) -> Result<Var<'t, T, R::IndexShape>>
    where
        S: Gather<R::IndexShape, AXIS>,
        R: IndexOperand<I, IndexShape: Shape>,
    {
        Var::new("gather", self.into_dyn().gather(AXIS, index)?)
    }
}

/// # Reading by an index
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let table = tape.var(tensor![[1.0], [2.0]]);
/// assert_eq!(table.embedding(tensor![1, 1])?.sum_all().backward().of(table), tensor![[0.0], [2.0]]);
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::take`](crate::TensorBase::take).
    pub fn take<I, R>(self, index: R) -> Result<Var<'t, T, R::IndexShape>>
    where
        R: IndexOperand<I, IndexShape: Shape>,
    {
        Var::new("take", self.into_dyn().take(index)?)
    }
}

impl<'t, T: Float, Rows: Dim, Width: Dim> Var<'t, T, (Rows, Width)> {
    /// As [`TensorBase::embedding`](crate::TensorBase::embedding).
    pub fn embedding<I, R>(self, ids: R) -> Result<Var<'t, T, <R::IndexShape as Ids>::Embedded<Width>>>
    where
        R: IndexOperand<I, IndexShape: Ids>,
    {
        Var::new("embedding", self.into_dyn().embedding(ids)?)
    }
}

/// # Reading by an index
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::index_select`](crate::DynBase::index_select).
    pub fn index_select<I>(self, axis: isize, index: impl IndexOperand<I>) -> Result<Self> {
        let x = self.hold("index_select")?;
        let y = x.view().index_select(axis, DynView::from_strided(index.positions()))?;
        indexed("index_select", &x, y, &index, move |index, dy, to| to.total(0)?.index_add_assign(axis, index, &dy))
    }

    /// As [`DynBase::embedding`](crate::DynBase::embedding).
    pub fn embedding<I>(self, ids: impl IndexOperand<I>) -> Result<Self> {
        let x = self.hold("embedding")?;
        indexed("embedding", &x, x.view().embedding(DynView::from_strided(ids.positions()))?, &ids, of_rows)
    }

    /// As [`DynBase::take`](crate::DynBase::take).
    pub fn take<I>(self, index: impl IndexOperand<I>) -> Result<Self> {
        let x = self.hold("take")?;
        indexed("take", &x, x.view().take(DynView::from_strided(index.positions()))?, &index, of_elements)
    }

    /// As [`DynBase::gather`](crate::DynBase::gather).
    pub fn gather<I>(self, axis: isize, index: impl IndexOperand<I>) -> Result<Self> {
        let x = self.hold("gather")?;
        let y = x.view().gather(axis, DynView::from_strided(index.positions()))?;
        indexed("gather", &x, y, &index, move |index, dy, to| to.total(0)?.spread_add_assign(axis, index, &dy))
    }
}

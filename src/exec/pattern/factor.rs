//! One tensor of an `einsum`, and the forms that it takes for a sum or a product.

use super::labels::{LabelLens, Labels, has, set_of, within};
use super::pairing::{Form, Outline};
use crate::element::Number;
use crate::exec::copy::{with_slice, write_clones};
use crate::exec::job::Job;
use crate::exec::reduce::{self, Sum};
use crate::layout::{PerAxis, per_axis_with};
use crate::storage::{Blank, NoMemory, Outcome, Strided};

pub(super) const OP: &str = "einsum";
pub(super) const PLANNED: &str = "a plan keeps to the operands' lengths and strides";

/// A tensor with a different label on each axis, none of which has length 1.
pub(super) struct Factor<'a, T> {
    pub(super) view: Strided<'a, T>,
    pub(super) labels: Labels,
}

impl<'a, T: Number> Factor<'a, T> {
    pub(super) fn dense(elements: &'a [T], labels: Labels, lens: LabelLens<'_>) -> Self {
        Self { view: Strided::from_slice(elements, &dims_of(&labels, lens)), labels }
    }

    pub(super) fn outline(&self) -> Outline<'_> {
        Outline { labels: &self.labels, strides: self.view.layout().strides() }
    }

    /// The axes in the order of these lists, which may have other labels too.
    pub(super) fn arranged(&self, lists: &[&[u8]]) -> Strided<'a, T> {
        let (mut view, mut labels, mut next) = (self.view.clone(), self.labels, 0);
        for label in lists.iter().copied().flatten() {
            if let Some(axis) = labels.iter().position(|own| own == label) {
                view.relayout().swap(next, axis);
                labels.swap(next, axis);
                next += 1;
            }
        }
        view
    }

    /// The lengths of `labels`, with 1 for each that this tensor lacks.
    pub(super) fn dims_within(&self, labels: &[u8], lens: LabelLens<'_>) -> PerAxis<usize> {
        let own = set_of(&self.labels);
        per_axis_with(labels.len(), |axis| if has(own, labels[axis]) { lens.of(labels[axis]) } else { 1 })
    }

    /// Writes the sum over the labels that `order` lacks.
    pub(super) fn write_sum<'b>(&self, order: &[u8], out: Blank<'b, T>) -> Outcome<'b> {
        let summed: Labels = within(&self.labels, !set_of(order)).collect();
        let view = self.arranged(&[order, &summed]);
        if summed.is_empty() {
            return Ok(write_clones(out, &view));
        }
        let axes = per_axis_with(summed.len(), |axis| order.len() + axis);
        reduce::along::<T, Sum>(OP, view, &axes, false).expect(PLANNED).write(out)
    }

    /// Lends a batch of matrices, whose sides have these labels.
    pub(super) fn with_matrices<R>(
        &self,
        [batch, mut rows, mut cols]: [&[u8]; 3],
        form: Form,
        lens: LabelLens<'_>,
        body: impl FnOnce(&Strided<'_, T>) -> Result<R, NoMemory>,
    ) -> Result<R, NoMemory> {
        if form == Form::CopiedAcross {
            (rows, cols) = (cols, rows);
        }
        let (mut view, mut dims) = (self.arranged(&[batch, rows, cols]), self.dims_within(batch, lens));
        dims.push(lens.size(set_of(rows)));
        dims.push(lens.size(set_of(cols)));
        if form == Form::Viewed {
            view.relayout().reshape(OP, &dims).expect(PLANNED);
            return body(&view);
        }
        with_slice(&view, |elements| {
            let mut copy = Strided::from_slice(elements, &dims);
            if form == Form::CopiedAcross {
                copy.relayout().swap(batch.len(), batch.len() + 1);
            }
            body(&copy)
        })
    }
}

pub(super) fn dims_of(labels: &[u8], lens: LabelLens<'_>) -> PerAxis<usize> {
    per_axis_with(labels.len(), |axis| lens.of(labels[axis]))
}

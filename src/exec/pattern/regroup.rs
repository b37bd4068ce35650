//! Computes `rearrange` and `reduce`: a view that splits, orders and repeats axes, and then one copy or one reduction.

use super::recipe::{ABSENT, Length, MOST_NAMES, Recipe};
use crate::element::Element;
use crate::error::{ErrorKind, Result, error};
use crate::exec::job::{Job, try_job};
use crate::exec::{copy, reduce};
use crate::layout::{PerAxis, per_axis_with};
use crate::storage::Strided;

/// A [`Recipe`] on an operand's lengths. Its middle has an axis for each name whose length is not 1.
pub struct Regrouping<'t> {
    pub(crate) op: &'static str,
    text: &'t str,
    /// The operand's axes once they are split, and then an axis of length 1 for each new name.
    pub(crate) split: PerAxis<usize>,
    /// Which of those is each axis of the middle: first the result's, and then those that are reduced.
    pub(crate) order: PerAxis<isize>,
    pub(crate) middle: PerAxis<usize>,
    pub(crate) kept: usize,
    repeats: bool,
    pub(crate) dims: PerAxis<usize>,
}

impl<'t> Regrouping<'t> {
    pub(crate) fn new(op: &'static str, recipe: &Recipe<'t>, dims: &[usize], given: &[usize]) -> Result<Self> {
        let (text, input, output) = (recipe.text, &recipe.input, &recipe.output);
        if let Some(len) = given.iter().find(|&&len| isize::try_from(len).is_err()) {
            return Err(error!(Shape, op, "pattern {text:?}: the length {len} is above the limit of {}", isize::MAX));
        }
        let lens = recipe.bind(dims, given).map_err(|fault| fault.error_on(op, dims))?;
        let spread = input.ellipsis.map_or(&[][..], |at| &dims[at..][..dims.len() - input.named()]);
        let axes = |name: usize| {
            let own = if matches!(recipe.names[name].length, Length::Ellipsis) { spread } else { &lens[name..=name] };
            own.iter().copied().filter(|&len| len != 1)
        };
        let names = 0..recipe.count;
        #[cfg(not(feature = "alloc"))]
        if names.clone().flat_map(axes).count() > super::MOST_AXES {
            return Err(error!(Limit, op, "more than {} names need the feature `alloc`", super::MOST_AXES));
        }

        let (mut split, mut starts, mut repeats) = (PerAxis::new(), [0; MOST_NAMES], false);
        for name in names.clone() {
            starts[name] = split.len() as isize;
            let is_new = recipe.names[name].groups[0] == ABSENT;
            axes(name).for_each(|len| split.push(if is_new { 1 } else { len }));
            repeats |= is_new;
        }
        let (mut order, mut middle, mut kept) = (PerAxis::new(), PerAxis::new(), 0);
        let is_kept = |name: usize| recipe.names[name].groups[1] != ABSENT;
        for name in output.order[..output.count]
            .iter()
            .map(|&name| usize::from(name))
            .chain(names.filter(|&name| !is_kept(name)))
        {
            for (axis, len) in (starts[name]..).zip(axes(name)) {
                order.push(axis);
                middle.push(len);
                kept += usize::from(is_kept(name));
            }
        }
        let dims = per_axis_with(recipe.output_rank(dims.len()), |axis| recipe.output_len(dims, &lens, axis));
        Ok(Self { op, text, split, order, middle, kept, repeats, dims })
    }

    /// Turns the operand into the middle, which strides can always do.
    pub(crate) fn arrange<T>(&self, operand: &mut Strided<'_, T>) -> Result<()> {
        operand.relayout().reshape(self.op, &self.split)?;
        operand.relayout().permute(self.op, &self.order)?;
        if self.repeats { operand.broadcast_to(self.op, &self.middle) } else { Ok(()) }
    }

    /// Turns the operand into the result. Fails where that takes a copy.
    pub(crate) fn view<T>(&self, operand: &mut Strided<'_, T>) -> Result<()> {
        self.arrange(operand)?;
        operand.relayout().reshape(self.op, &self.dims)
    }

    /// Whether the result has the operand's elements, in their row-major order.
    #[cfg(feature = "alloc")]
    pub(crate) fn keeps_order(&self) -> bool {
        !self.repeats && self.order.is_sorted()
    }

    pub(crate) fn copied<'a, T: Clone>(&self, mut operand: Strided<'a, T>) -> Result<impl Job<T> + use<'a, T>> {
        self.arrange(&mut operand)?;
        Ok(copy::cloned(self.op, operand, &self.dims))
    }

    pub(crate) fn reduced<'a, T: Element, R: reduce::Reducer<T>>(
        &'a self,
        mut operand: Strided<'a, T>,
    ) -> Result<impl Job<R::Out> + use<'a, 't, T, R>> {
        self.arrange(&mut operand)?;
        let axes = per_axis_with(self.middle.len() - self.kept, |axis| self.kept + axis);
        let job = reduce::along::<T, R>(self.op, operand, &axes, false).map_err(|error| match error.kind() {
            ErrorKind::Empty => {
                error!(Empty, self.op, "pattern {:?} drops an axis with no element to choose", self.text)
            }
            _ => error,
        })?;
        Ok(try_job(self.op, &self.dims[..], |out| job.write(out)))
    }
}

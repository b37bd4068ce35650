//! What happens to gradients between `backward` and an optimiser's step.

use alloc::{sync::Arc, vec::Vec};

use super::Gradients;
use super::gradients::{Claimant, Share};
use crate::element::cast;
use crate::error::{Result, error};
use crate::{DynView, DynViewMut, Float};

/// # Before a step
impl<T: Float> Gradients<T> {
    /// Scales all the gradients alike, so that their joint Euclidean norm is at most `max_norm`. It returns the norm that
    /// they had.
    ///
    /// # Errors
    /// If `max_norm` is negative or NaN, or the norm is not finite. Nothing is changed then, and a loop may skip the step.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let (tape, weight) = (Tape::new(), tensor![0.0, 0.0]);
    /// let mut grads = tape.var(&weight).dot(tensor![3.0, 4.0]).backward();
    /// assert_eq!(grads.clip_norm(1.0)?, 5.0);
    /// assert!((grads.get(&weight).unwrap() - tensor![0.6, 0.8]).norm_all() < 1e-6);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    #[doc(alias = "clip_grad_norm_")]
    pub fn clip_norm(&mut self, max_norm: f64) -> Result<f64> {
        const OP: &str = "clip_norm";
        if max_norm.is_nan() || max_norm < 0.0 {
            return Err(error!(Argument, OP, "the largest norm is {max_norm:?}, and must be 0 or more"));
        }
        let mut norm = 0.0;
        for total in &self.totals {
            norm = libm::hypot(norm, cast(DynView::from_slice(total, &[total.len()])?.norm_all()));
        }
        if !norm.is_finite() {
            return Err(error!(NotFinite, OP, "the norm of the gradients is {norm}"));
        }
        // The margin is PyTorch's.
        let scale = max_norm / (norm + 1e-6);
        if scale < 1.0 {
            self.buffers_mut().try_for_each(|buffer| vector(buffer)?.try_mul_assign(T::lit(scale)))?;
        }
        Ok(norm)
    }

    /// Adds the gradients of another pass over the same tensors, as for a batch that is too large to take at once.
    /// [`get`](Self::get) and an optimiser then see the sums. So does [`of`](Self::of), for the variables of the first
    /// pass's tape: where both passes reach a tensor, each of its variables has that tensor's whole sum.
    ///
    /// # Errors
    /// If a tensor changed between the two passes. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let weight = tensor![0.0, 0.0];
    /// let pass = |x| Tape::new().var(&weight).dot(x).backward();
    /// let mut grads = pass(tensor![1.0, 2.0]);
    /// grads.accumulate(pass(tensor![10.0, 20.0]))?;
    /// assert_eq!(grads.get(&weight).unwrap(), tensor![11.0, 22.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn accumulate(&mut self, other: Self) -> Result<()> {
        // For each of the other's tensors, its loan, and its place among these.
        let mut places = std::vec![(None, None); other.totals.len()];
        for &(loan, theirs) in &other.loans {
            let own = self.loans.binary_search_by_key(&loan, |&(loan, _)| loan).ok().map(|at| self.loans[at].1);
            let own = own.filter(|_| loan.len.is_some());
            if own.is_some_and(|own| self.checksums[own] != other.checksums[theirs]) {
                return Err(error!(Argument, "accumulate", "a tensor changed between the two backward passes"));
            }
            places[theirs] = (Some(loan), own);
        }
        let variables = if Arc::ptr_eq(&self.tape, &other.tape) { other.variables } else { Vec::new() };
        for theirs in &variables {
            if let Ok(own) = self.variables.binary_search_by_key(&theirs.index, |own| own.index) {
                places[theirs.tensor].1 = Some(self.variables[own].tensor);
            }
        }

        let (mut homes, mut is_summed) = (Vec::new(), std::vec![false; self.totals.len() + places.len()]);
        for ((mut total, checksum), (loan, own)) in other.totals.into_iter().zip(other.checksums).zip(places) {
            homes.push(own.unwrap_or(self.totals.len()));
            if let Some(own) = own {
                vector(&mut self.totals[own])?.try_add_assign(vector(&mut total)?)?;
                is_summed[own] = true;
            } else {
                self.loans.extend(loan.map(|loan| (loan, self.totals.len())));
                self.totals.push(total);
                self.checksums.push(checksum);
            }
        }
        self.variables.extend(variables.into_iter().map(|theirs| Claimant { tensor: homes[theirs.tensor], ..theirs }));
        self.variables.sort_by_key(|variable| variable.index);
        self.variables.dedup_by_key(|variable| variable.index);
        for variable in self.variables.iter_mut().filter(|variable| is_summed[variable.tensor]) {
            variable.share = Share::All;
        }
        self.loans.sort_unstable();
        Ok(())
    }
}

fn vector<T>(elements: &mut [T]) -> Result<DynViewMut<'_, T>> {
    let dims = [elements.len()];
    DynViewMut::from_slice(elements, &dims)
}

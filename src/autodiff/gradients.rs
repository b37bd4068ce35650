//! What a backward pass gives: gradients, to be found by their variable or by its tensor.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use super::graph::Role;
use super::operand::{Form, copied};
use super::{DynVar, Tape, Var, VarOperand};
use crate::error::{OrPanic, Result, error};
use crate::exec::training::checksum;
use crate::storage::fresh::Elements;
use crate::tensor::Target;
use crate::{DynTensor, DynView, DynViewMut, Float, Operand, Shape};

/// A tensor that is lent more often than this, as in a recurrent loop, has one gradient for all its variables.
const MOST_APART: usize = 8;

/// The gradients of one scalar. They borrow nothing, so each tensor may be changed once its gradient has been found.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let (tape, mut weight) = (Tape::new(), tensor![1.0, 2.0]);
/// let grads = tape.var(&weight).square().sum_all().backward();
/// let step = grads.get(&weight).unwrap() * 0.25;
/// weight -= step;
/// assert_eq!(weight, tensor![0.5, 1.0]);
/// ```
#[derive(Clone)]
#[must_use = "`backward` changes no tensor, and only returns the gradients"]
pub struct Gradients<T> {
    pub(super) tape: Arc<()>,
    /// One for each tensor, in the order in which they came to the tape.
    pub(super) totals: Vec<Elements<T>>,
    /// For each total, its tensor's checksum, if that was lent row-major.
    pub(super) checksums: Vec<u64>,
    /// By their indices.
    pub(super) variables: Vec<Claimant<T>>,
    /// Places in `totals`, by address.
    pub(super) loans: Vec<(Loan, usize)>,
}

/// A variable that has a gradient.
#[derive(Clone)]
pub(super) struct Claimant<T> {
    /// Its place on the tape.
    pub(super) index: usize,
    /// Its tensor's place in `totals`.
    pub(super) tensor: usize,
    pub(super) share: Share<T>,
}

/// A variable's part in the gradient of its tensor.
#[derive(Clone)]
pub(super) enum Share<T> {
    All,
    Part(Elements<T>),
    Merged,
}

/// Where a borrowed tensor lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Loan {
    pub(super) address: usize,
    /// The number of elements, if they are row-major.
    pub(super) len: Option<usize>,
}

/// A variable that the loss depends on. Its fields are indices on the tape.
pub(super) struct Leaf {
    pub(super) index: usize,
    /// The variable that gathers this one's gradient.
    pub(super) home: usize,
    /// The first variable of the same tensor.
    first: usize,
    namesakes: usize,
    loan: Option<Loan>,
}

impl Leaf {
    pub(super) fn new(index: usize, loan: Option<Loan>) -> Self {
        Self { index, home: index, first: index, namesakes: 1, loan }
    }

    /// Finds those that borrow one tensor.
    pub(super) fn grouped(mut leaves: Vec<Self>) -> Vec<Self> {
        leaves.sort_unstable_by_key(|leaf| (leaf.loan, leaf.index));
        for group in leaves.chunk_by_mut(|a, b| a.loan == b.loan && a.loan.is_some_and(|loan| loan.len.is_some())) {
            let (first, namesakes) = (group[0].index, group.len());
            for leaf in group {
                *leaf =
                    Self { home: if namesakes > MOST_APART { first } else { leaf.index }, first, namesakes, ..*leaf };
            }
        }
        leaves.sort_unstable_by_key(|leaf| leaf.index);
        leaves
    }
}

impl<T: Float> Gradients<T> {
    /// `leaves` come from [`Leaf::grouped`], and `take` gives the gradient of one that is its own home.
    pub(super) fn new(
        tape: &Tape,
        leaves: &[Leaf],
        checksum: impl Fn(&Leaf) -> u64,
        mut take: impl FnMut(&Leaf) -> Result<Elements<T>>,
    ) -> Result<Self> {
        let (mut totals, mut variables, mut loans, mut firsts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for leaf in leaves {
            if leaf.index == leaf.first {
                loans.extend(leaf.loan.map(|loan| (loan, totals.len())));
                firsts.push(leaf.index);
                totals.push(take(leaf)?);
            }
            let tensor = firsts.partition_point(|&first| first < leaf.first);
            let share = match leaf.namesakes {
                1 => Share::All,
                ..=MOST_APART if leaf.index == leaf.first => Share::Part(totals[tensor].clone()),
                ..=MOST_APART => {
                    let part = take(leaf)?;
                    let dims = [part.len()];
                    let mut total = DynViewMut::from_slice(&mut totals[tensor], &dims)?;
                    total.try_add_assign(&DynView::from_slice(&part, &dims)?)?;
                    Share::Part(part)
                }
                _ => Share::Merged,
            };
            variables.push(Claimant { index: leaf.index, tensor, share });
        }
        let checksums = leaves.iter().filter(|leaf| leaf.index == leaf.first).map(checksum).collect();
        Ok(Self { tape: tape.identity.clone(), totals, checksums, variables, loans: by_address(loans) })
    }

    /// A copy of a variable's gradient, with the variable's shape. It is zeros if the scalar does not depend on it.
    ///
    /// # Panics
    /// If `tape.var` did not make it, on the scalar's tape. Also if the scalar depends on more than eight variables that
    /// borrow its tensor, since then only their sum is kept: [`get`](Self::get) has that.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::new();
    /// let (x, unused) = (tape.var(tensor![1.0, 2.0]), tape.var(tensor![[5.0]]));
    /// let grads = (x * 3.0).sum_all().backward();
    /// assert_eq!((grads.of(x), grads.of(unused)), (tensor![3.0, 3.0], tensor![[0.0]]));
    /// ```
    #[track_caller]
    pub fn of<'t, V: Variable<'t, T>>(&self, variable: V) -> <V::Shape as Form>::Tensor<T> {
        let (elements, dims) = self.of_erased(variable.erased()).or_panic().into_parts();
        Target::adopt("of", elements, &dims).or_panic()
    }

    fn of_erased(&self, variable: DynVar<'_, T>) -> Result<DynTensor<T>> {
        let (op, (tape, node)) = ("of", variable.parts());
        if !Arc::ptr_eq(&self.tape, &tape.identity) {
            return Err(error!(Argument, op, "the variable and the gradients are from two different tapes"));
        }
        if !matches!(node.role, Role::Variable { .. }) {
            let rule = "only what `tape.var` made has a gradient, and this is a constant or was computed";
            return Err(error!(Argument, op, "{rule}"));
        }
        let elements = match self.variables.binary_search_by_key(&node.index, |variable| variable.index) {
            Err(_) => return DynTensor::zeros(node.dims()),
            Ok(at) => match &self.variables[at].share {
                Share::All => &self.totals[self.variables[at].tensor],
                Share::Part(part) => part,
                Share::Merged => {
                    let rule = "so only the sum of their gradients is kept: `get(&tensor)` has it";
                    return Err(error!(Argument, op, "more than {MOST_APART} variables borrow this tensor, {rule}"));
                }
            },
        };
        copied(op, &DynView::from_slice(elements, node.dims())?)
    }

    /// The gradient of a tensor that was lent to `tape.var`, summed over each time that it was. It is `None` if the
    /// scalar does not depend on it. Nothing is copied.
    ///
    /// A tensor is known by the address and the values of its elements, so an `Inline` must not have moved, and a clone is
    /// another tensor.
    ///
    /// # Panics
    /// If it has changed since `backward`, as by an optimiser's step. Also if only a part of it was lent, or it is not
    /// row-major: lend the whole, and take views of the variable.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let (tape, weight) = (Tape::new(), tensor![1.0, 2.0]);
    /// let grads = tape.var(&weight).dot(tape.var(&weight)).backward();
    /// assert_eq!(grads.get(&weight).unwrap(), tensor![2.0, 4.0]);
    /// ```
    #[track_caller]
    pub fn get<R: Operand<T, Shape: Form>>(&self, tensor: &R) -> Option<<R::Shape as Form>::View<'_, T>> {
        let op = "get";
        let elements = tensor.dense().ok_or_else(|| lent_in_part(op)).or_panic();
        let gradient = self.of_elements(op, "the tensor", "call `get` before changing it", elements).or_panic()?;
        Some(R::Shape::view(op, DynView::from_slice(gradient, tensor.lengths().as_ref()).or_panic()).or_panic())
    }

    /// The gradient of the tensor with these elements, if it has one. An address alone would not do, since a freed buffer
    /// is soon another tensor's.
    pub(super) fn of_elements(
        &self,
        op: &'static str,
        name: impl fmt::Display,
        advice: &str,
        elements: &[T],
    ) -> Result<Option<&[T]>> {
        let Some(tensor) = self.position(op, elements)? else { return Ok(None) };
        if self.checksums[tensor] != checksum(elements) {
            return Err(error!(
                Argument,
                op, "{name} has changed since `backward`, so its gradient is stale: {advice}"
            ));
        }
        Ok(Some(&self.totals[tensor]))
    }

    /// The place in `totals` of the tensor that lies where these elements do.
    fn position(&self, op: &'static str, elements: &[T]) -> Result<Option<usize>> {
        let range = elements.as_ptr_range();
        let [start, end] =
            [range.start, range.end].map(|at| self.loans.partition_point(|(loan, _)| loan.address < at.addr()));
        match self.loans[start..end] {
            [] => Ok(None),
            [(loan, tensor)] if loan == (Loan { address: range.start.addr(), len: Some(elements.len()) }) => {
                Ok(Some(tensor))
            }
            _ => Err(lent_in_part(op)),
        }
    }

    /// Every gradient that is kept, to scale.
    pub(super) fn buffers_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let parts = self.variables.iter_mut().filter_map(|variable| match &mut variable.share {
            Share::Part(part) => Some(part),
            _ => None,
        });
        self.totals.iter_mut().chain(parts).map(|buffer| &mut buffer[..])
    }
}

fn by_address(mut loans: Vec<(Loan, usize)>) -> Vec<(Loan, usize)> {
    loans.sort_unstable();
    loans
}

fn lent_in_part(op: &'static str) -> crate::Error {
    let advice = "give `tape.var` the whole tensor, and take views of the variable";
    error!(Argument, op, "a gradient is found by its tensor only if that was lent whole and row-major: {advice}")
}

impl<T> fmt::Debug for Gradients<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gradients").field("tensors", &self.totals.len()).finish()
    }
}

/// A [`Var`] or a [`DynVar`], by value or by reference. This trait is sealed.
///
/// ```
/// # use shapebound::autodiff::*;
/// fn check<'t>(_: impl Variable<'t, f32>) {}
/// check(Tape::new().var(1.0));
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a variable of `{T}`, found `{Self}`",
    label = "pass what `tape.var` gave; `get(&tensor)` finds a gradient by its tensor"
)]
pub trait Variable<'t, T>: VarOperand<'t, T> + Copy {
    #[doc(hidden)]
    fn erased(self) -> DynVar<'t, T>;
}

macro_rules! variables {
    ($([$($generics:tt)*] $type:ty, |$own:ident| $erased:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'t, T: Float, $($generics)*> Variable<'t, T> for $type {
            fn erased(self) -> DynVar<'t, T> {
                let $own = self;
                $erased
            }
        }
    )+};
}
variables! {
    [S: Shape] Var<'t, T, S>, |var| var.into_dyn();
    [S: Shape] &Var<'t, T, S>, |var| var.into_dyn();
    [] DynVar<'t, T>, |var| var;
    [] &DynVar<'t, T>, |var| *var;
}

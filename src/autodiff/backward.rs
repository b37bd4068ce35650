//! The backward pass, and the place where rules put gradients.

use alloc::{collections::BTreeMap, vec::Vec};

use super::gradients::{Leaf, Loan};
use super::graph::{Node, Role};
use super::operand::copied;
use super::{DynVar, Gradients, Var};
use crate::error::{OrPanic, Result, error};
use crate::exec::reduce::{self, Sum};
use crate::exec::training::checksum;
use crate::layout::{PerAxis, rules};
use crate::sealed::Sealed;
use crate::shape::Shape;
use crate::storage::{Selection, fresh::Elements};
use crate::tensor::{Source, Target};
use crate::{DynTensor, DynView, DynViewMut, Float};

const OP: &str = "backward";

/// The shape of a scalar: the rule of `backward`. This trait is sealed.
///
/// ```
/// fn check<S: shapebound::autodiff::Loss>() {}
/// check::<shapebound::shape![]>();
/// ```
#[diagnostic::on_unimplemented(
    message = "`backward` needs a scalar, and this has shape `{Self}`",
    label = "reduce it first, as with `sum_all()` or `mean_all()`"
)]
pub trait Loss {
    #[doc(hidden)]
    const SEALED: Sealed;
}

#[diagnostic::do_not_recommend]
impl Loss for () {
    const SEALED: Sealed = Sealed;
}

/// # The backward pass
impl<T: Float, S: Shape> Var<'_, T, S> {
    /// The gradient of this scalar for each variable. It [frees](super#memory) the values between those and this one.
    ///
    /// # Panics
    /// If an earlier `backward` went through one of the same operations, the tape is for inference, or memory runs out.
    ///
    /// ```
    /// # use shapebound::autodiff::Tape;
    /// let tape = Tape::new();
    /// let x = tape.var(3.0);
    /// assert_eq!((x * x).backward().of(x).item(), 6.0);
    /// ```
    #[track_caller]
    pub fn backward(self) -> Gradients<T>
    where
        S: Loss,
    {
        self.into_dyn().backward().or_panic()
    }

    /// As [`backward`](Self::backward), but it frees nothing, so that another pass can follow.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::new();
    /// let x = tape.var(tensor![2.0, 3.0]);
    /// let jacobian = (x * x.flip::<0>() + x).unbind::<0>().map(|y| y.backward_keeping().of(x));
    /// assert_eq!(jacobian.stack::<0>(), tensor![[4.0, 2.0], [3.0, 3.0]]);
    /// ```
    #[doc(alias = "retain_graph")]
    #[track_caller]
    pub fn backward_keeping(self) -> Gradients<T>
    where
        S: Loss,
    {
        self.into_dyn().backward_keeping().or_panic()
    }
}

/// # The backward pass
impl<T: Float> DynVar<'_, T> {
    /// As [`Var::backward`].
    ///
    /// # Errors
    /// Where that panics, and unless the rank is 0.
    ///
    /// ```
    /// # use shapebound::{autodiff::Tape, prelude::*};
    /// let tape = Tape::new();
    /// let x = tape.var(tensor![1.0, 2.0].into_dyn());
    /// assert!(x.backward().is_err() && x.sum_all().backward().is_ok());
    /// ```
    pub fn backward(self) -> Result<Gradients<T>> {
        run(self, true)
    }

    /// As [`Var::backward_keeping`], with the errors of [`backward`](Self::backward).
    pub fn backward_keeping(self) -> Result<Gradients<T>> {
        run(self, false)
    }
}

/// The tracked nodes that a loss depends on, from the loss back. The tape's other nodes cost a pass nothing.
type Ancestors<'t, T> = [&'t Node<'t, T>];

/// Where the node with this index on the tape stands among them.
fn place<T>(nodes: &Ancestors<'_, T>, index: usize) -> usize {
    nodes.partition_point(|node| node.index > index)
}

fn run<T: Float>(loss: DynVar<'_, T>, frees: bool) -> Result<Gradients<T>> {
    let (tape, root) = loss.parts();
    if let dims @ [_, ..] = loss.dims() {
        return Err(error!(Shape, OP, "shape {dims:?} is not a scalar: reduce it first, as with `sum_all()`"));
    }
    if tape.is_inference {
        return Err(error!(Argument, OP, "a tape for inference records nothing: make it with `Tape::new()`"));
    }
    let root = Some(root).filter(|root| !matches!(root.role, Role::Constant));
    let nodes = &ancestors(root)?;
    if frees {
        nodes.iter().for_each(|node| node.release());
    }
    let (leaves, mut homes) = (leaves(nodes), Vec::from_iter(0..nodes.len()));
    for leaf in leaves.iter().filter(|leaf| leaf.home != leaf.index) {
        homes[place(nodes, leaf.index)] = place(nodes, leaf.home);
    }

    let mut gradients: Vec<_> = nodes.iter().map(|_| None).collect();
    Sink { inputs: &[root], nodes, homes: &homes, gradients: &mut gradients }.add(0, DynTensor::ones(&[])?)?;
    for (place, node) in nodes.iter().enumerate() {
        if let Some(rule) = if frees { node.take_rule() } else { node.rule() }
            && let Some(gradient) = gradients[place].take()
        {
            let mut sink = Sink { inputs: &node.inputs, nodes, homes: &homes, gradients: &mut gradients };
            rule(DynTensor::from_parts(gradient.into_vec(), node.dims()), &mut sink)?;
        }
    }

    Gradients::new(
        tape,
        &leaves,
        |leaf| nodes[place(nodes, leaf.index)].lent().map_or(0, checksum),
        |leaf| {
            let place = place(nodes, leaf.index);
            gradients[place].take().map_or_else(|| zeros(nodes[place].dims()), Ok)
        },
    )
}

fn ancestors<'t, T>(root: Option<&'t Node<'t, T>>) -> Result<Vec<&'t Node<'t, T>>> {
    let (mut nodes, mut waiting) = (Vec::new(), BTreeMap::new());
    waiting.extend(root.map(|root| (root.index, root)));
    while let Some((_, node)) = waiting.pop_last() {
        if matches!(node.role, Role::Result) && node.rule().is_none() {
            let advice = "add the losses up, or call `backward_keeping` for all but the last";
            return Err(error!(Argument, OP, "an earlier `backward` freed operations that this one needs: {advice}"));
        }
        waiting.extend(node.inputs.iter().flatten().map(|&input| (input.index, input)));
        nodes.push(node);
    }
    Ok(nodes)
}

fn leaves<T>(nodes: &Ancestors<'_, T>) -> Vec<Leaf> {
    let leaf = |node: &&Node<'_, T>| match node.role {
        Role::Variable { is_lent } => {
            let (address, len) = node.place();
            Some(Leaf::new(node.index, (is_lent && len != Some(0)).then_some(Loan { address, len })))
        }
        _ => None,
    };
    Leaf::grouped(nodes.iter().filter_map(leaf).collect())
}

fn zeros<T: Float>(dims: &[usize]) -> Result<Elements<T>> {
    Ok(Elements::new(DynTensor::zeros(dims)?.into_vec()))
}

/// Adds up the gradients of an operation's inputs, which are numbered as they were given to `record`.
pub struct Sink<'s, T> {
    inputs: &'s [Option<&'s Node<'s, T>>],
    nodes: &'s Ancestors<'s, T>,
    /// The place of each node's gradient: its own, unless variables share one.
    homes: &'s [usize],
    /// Row-major, at each node's place. Views have none.
    gradients: &'s mut [Option<Elements<T>>],
}

impl<'s, T: Float> Sink<'s, T> {
    pub(super) fn wants(&self, input: usize) -> bool {
        self.inputs[input].is_some()
    }

    fn node(&self, input: usize) -> &'s Node<'s, T> {
        self.inputs[input].expect("an input that wants a gradient")
    }

    /// The lengths of an input that is wanted.
    pub(super) fn dims(&self, input: usize) -> &'s [usize] {
        self.node(input).dims()
    }

    /// The node whose gradient holds that of an input, and where it does, if the input is a view.
    fn base(&self, input: usize) -> (&'s Node<'s, T>, Option<&'s Selection>) {
        let node = self.node(input);
        match &node.role {
            Role::View(part) => (node.inputs[0].expect("a view's base"), Some(part)),
            _ => (node, None),
        }
    }

    fn slot(&mut self, base: &Node<'_, T>) -> &mut Option<Elements<T>> {
        &mut self.gradients[self.homes[place(self.nodes, base.index)]]
    }

    /// Adds to an input's gradient, if it is wanted. Axes to which the input was broadcast are summed, and as many
    /// elements in another shape are reshaped.
    pub(super) fn add(&mut self, input: usize, gradient: DynTensor<T>) -> Result<()> {
        if !self.wants(input) {
            return Ok(());
        }
        let (base, part) = self.base(input);
        self.add_at(base, part, summed(gradient, self.dims(input))?)
    }

    /// As [`Self::add`], for a gradient that the rule still needs, or that has strides.
    pub(super) fn add_view(&mut self, input: usize, gradient: &DynView<'_, T>) -> Result<()> {
        if !self.wants(input) {
            return Ok(());
        }
        let ((base, part), dims) = (self.base(input), self.dims(input));
        if gradient.len() != dims.iter().product::<usize>() {
            self.add_at(base, part, sum_to(gradient, dims)?)
        } else if gradient.dims() != dims || (part.is_none_or(Selection::is_whole) && self.slot(base).is_none()) {
            self.add(input, copied(OP, gradient)?)
        } else {
            self.add_in_place(base, part, gradient)
        }
    }

    /// Whether an input that is wanted is a view whose columns lie side by side in its base.
    pub(super) fn is_transposed(&self, input: usize) -> bool {
        self.base(input).1.is_some_and(|part| matches!(part.layout().strides(), &[.., 1, step] if step != 1))
    }

    /// As [`Self::add`], for a gradient with its last two axes swapped. The input [`Self::is_transposed`].
    pub(super) fn add_transposed(&mut self, input: usize, gradient: DynTensor<T>) -> Result<()> {
        let ((base, part), rank) = (self.base(input), self.dims(input).len());
        let mut part = part.expect("a view").clone();
        part.relayout().swap(rank - 2, rank - 1);
        self.add_at(base, Some(&part), summed(gradient, part.layout().dims())?)
    }

    /// The gradient so far of an input that is wanted, to add to.
    pub(super) fn total(&mut self, input: usize) -> Result<DynViewMut<'_, T>> {
        let (base, part) = self.base(input);
        self.total_at(base, part)
    }

    fn total_at(&mut self, base: &Node<'_, T>, part: Option<&Selection>) -> Result<DynViewMut<'_, T>> {
        let elements = match self.slot(base) {
            Some(elements) => elements,
            empty => empty.insert(zeros(base.dims())?),
        };
        match part {
            Some(part) => Ok(DynViewMut::from_strided_mut(part.of(elements))),
            None => DynViewMut::from_slice(elements, base.dims()),
        }
    }

    fn add_at(&mut self, base: &Node<'_, T>, part: Option<&Selection>, gradient: DynTensor<T>) -> Result<()> {
        match self.slot(base) {
            slot @ None if part.is_none_or(Selection::is_whole) => *slot = Some(Elements::new(gradient.into_vec())),
            _ => self.add_in_place(base, part, &gradient.view())?,
        }
        Ok(())
    }

    fn add_in_place(&mut self, base: &Node<'_, T>, part: Option<&Selection>, gradient: &DynView<'_, T>) -> Result<()> {
        let is_first = self.slot(base).is_none();
        let mut total = self.total_at(base, part)?;
        if is_first { total.assign(gradient) } else { total.try_add_assign(gradient) }
    }
}

fn summed<T: Float>(gradient: DynTensor<T>, dims: &[usize]) -> Result<DynTensor<T>> {
    if gradient.len() == dims.iter().product::<usize>() {
        return Ok(DynTensor::from_parts(gradient.into_vec(), dims));
    }
    sum_to(&gradient.view(), dims)
}

/// Undoes a broadcast from `dims`.
fn sum_to<T: Float>(gradient: &DynView<'_, T>, dims: &[usize]) -> Result<DynTensor<T>> {
    rules::broadcast_into(OP, dims, gradient.dims())?;
    let added = gradient.rank() - dims.len();
    let axes: PerAxis<usize> = (0..gradient.rank()).filter(|&axis| axis < added || dims[axis - added] == 1).collect();
    let sums = DynTensor::build(reduce::along::<T, Sum>(OP, gradient.strided(), &axes, false)?)?;
    Ok(DynTensor::from_parts(sums.into_vec(), dims))
}

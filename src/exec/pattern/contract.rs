//! Computes an `einsum`, as sums of single tensors and products of pairs.

use core::result::Result as Fallible;

use super::formula::{Binding, Formula, MOST_OPERANDS};
use super::labels::{Labels, Lens, has, set_of, within};
use super::order::{self, Leaf, Node};
use super::pairing::{Form, Outline, Pair, Products};
use crate::element::Number;
use crate::error::Result;
use crate::exec::copy::{with_slice, write_clones};
use crate::exec::elementwise::{self, Applied, Each};
use crate::exec::job::{Job, try_job};
use crate::exec::matmul;
use crate::exec::reduce::{self, Sum, Terms};
use crate::kernel::{functions::Mul, gemm};
use crate::layout::{PerAxis, per_axis_with};
use crate::storage::{Blank, NoMemory, Outcome, Strided, try_write_into, with_buffer};

const OP: &str = "einsum";
const PLANNED: &str = "a plan keeps to the operands' lengths and strides";

/// Gives the operand at a position, and the lengths that its type fixes.
type Operands<'a, T> = &'a dyn Fn(usize) -> (Strided<'a, T>, &'static [Option<usize>]);

/// There must be as many operands as the formula has. `binding` is new, and only lent to keep it out of the job.
pub(crate) fn einsum<'a, T: Number>(
    formula: &'a Formula<'a>,
    operands: Operands<'a, T>,
    binding: &'a mut Binding,
) -> Result<impl Job<T> + use<'a, T>> {
    let mut leaves = [Leaf::default(); MOST_OPERANDS];
    for (position, term) in formula.inputs().iter().enumerate() {
        let (operand, typed) = operands(position);
        let dims = operand.dims();
        binding.add(formula, position, dims, typed).map_err(|fault| fault.error_on(OP, dims))?;
        let long_axes = (0..dims.len()).filter(|&axis| dims[axis] != 1);
        let set = |axis| super::bit(term.label(dims.len(), axis));
        let reach = |&axis: &usize| operand.layout().strides()[axis].unsigned_abs();
        let ends =
            long_axes.clone().min_by_key(reach).map_or(0, set) | long_axes.clone().max_by_key(reach).map_or(0, set);
        leaves[position] = Leaf { labels: long_axes.fold(0, |labels, axis| labels | set(axis)), ends };
    }
    let (rank, lens) = (binding.rank(formula), Lens(&binding.lens));
    let label = move |axis| formula.output().label(rank, axis) as u8;
    let output: Labels = (0..rank).map(label).filter(|&label| lens.of(label) != 1).collect();
    let is_empty = lens.size(binding.labels()) == 0;
    let tree = order::cheapest(&leaves[..formula.inputs().len()], set_of(&output), lens);
    #[cfg(not(feature = "alloc"))]
    fits_without_allocator(&tree)?;
    Ok(try_job(OP, per_axis_with(rank, |axis| lens.of(label(axis))), move |out| {
        if is_empty {
            return Ok(out.fill(T::zero()));
        }
        Contraction { formula, operands, lens, tree: &tree }.write(tree.len() - 1, &mut Some(output), out)
    }))
}

#[cfg(not(feature = "alloc"))]
fn fits_without_allocator(tree: &[Node]) -> Result<()> {
    // A matrix has two axes, even where one label serves for both.
    let labels = |[a, b]: [u8; 2]| (tree[usize::from(a)].kept | tree[usize::from(b)].kept).count_ones() as usize;
    match tree.iter().filter_map(|node| node.factors).map(labels).max() {
        Some(most) if most >= super::MOST_AXES => {
            Err(crate::error::error!(Limit, OP, "a product over {most} letters needs the feature `alloc`"))
        }
        _ => Ok(()),
    }
}

/// A tensor with a different label on each axis, none of which has length 1.
#[derive(Clone)]
struct Factor<'a, T> {
    view: Strided<'a, T>,
    labels: Labels,
}

impl<'a, T: Number> Factor<'a, T> {
    fn dense(elements: &'a [T], labels: Labels, lens: Lens<'_>) -> Self {
        Self { view: Strided::from_slice(elements, &dims_of(&labels, lens)), labels }
    }

    fn outline(&self) -> Outline<'_> {
        Outline { labels: &self.labels, strides: self.view.layout().strides() }
    }

    /// The axes in the order of these lists, which may have other labels too.
    fn arranged(&self, lists: &[&[u8]]) -> Strided<'a, T> {
        let (mut view, mut labels, mut next) = (self.view.clone(), self.labels, 0);
        for label in lists.iter().copied().flatten() {
            if let Some(axis) = labels.iter().position(|own| own == label) {
                view.window().swap(next, axis);
                labels.swap(next, axis);
                next += 1;
            }
        }
        view
    }

    /// The lengths of `labels`, with 1 for each that this tensor lacks.
    fn dims_within(&self, labels: &[u8], lens: Lens<'_>) -> PerAxis<usize> {
        let own = set_of(&self.labels);
        per_axis_with(labels.len(), |axis| if has(own, labels[axis]) { lens.of(labels[axis]) } else { 1 })
    }

    /// Writes the sum over the labels that `order` lacks.
    fn write_sum<'b>(&self, order: &[u8], out: Blank<'b, T>) -> Outcome<'b> {
        let summed: Labels = within(&self.labels, !set_of(order)).collect();
        let view = self.arranged(&[order, &summed]);
        if summed.is_empty() {
            return Ok(write_clones(out, &view));
        }
        let axes = per_axis_with(summed.len(), |axis| order.len() + axis);
        reduce::along::<T, Sum>(OP, view, &axes, false).expect(PLANNED).write(out)
    }

    /// Lends a batch of matrices, whose sides have these labels.
    fn with_matrices<R>(
        &self,
        [batch, mut rows, mut cols]: [&[u8]; 3],
        form: Form,
        lens: Lens<'_>,
        body: impl FnOnce(&Strided<'_, T>) -> Fallible<R, NoMemory>,
    ) -> Fallible<R, NoMemory> {
        if form == Form::CopiedAcross {
            (rows, cols) = (cols, rows);
        }
        let (mut view, mut dims) = (self.arranged(&[batch, rows, cols]), self.dims_within(batch, lens));
        dims.push(lens.size(set_of(rows)));
        dims.push(lens.size(set_of(cols)));
        if form == Form::Viewed {
            view.window().reshape(OP, &dims).expect(PLANNED);
            return body(&view);
        }
        with_slice(&view, |elements| {
            let mut copy = Strided::from_slice(elements, &dims);
            if form == Form::CopiedAcross {
                copy.window().swap(batch.len(), batch.len() + 1);
            }
            body(&copy)
        })
    }
}

fn dims_of(labels: &[u8], lens: Lens<'_>) -> PerAxis<usize> {
    per_axis_with(labels.len(), |axis| lens.of(labels[axis]))
}

/// An `einsum` in which no label has length 0.
struct Contraction<'a, 'c, T> {
    formula: &'a Formula<'a>,
    operands: Operands<'a, T>,
    lens: Lens<'a>,
    tree: &'c [Node],
}

impl<'a, T: Number> Contraction<'a, '_, T> {
    /// An operand, less its axes of length 1, and along its diagonals.
    fn operand(&self, position: usize) -> Factor<'a, T> {
        let (mut view, term) = ((self.operands)(position).0, &self.formula.inputs()[position]);
        let rank = view.dims().len();
        let mut labels = Labels::new();
        for label in (0..rank).map(|axis| term.label(rank, axis) as u8) {
            let (axis, mut window) = (labels.len(), view.window());
            if window.dims()[axis] == 1 {
                window.index_axis(OP, axis, 0).expect(PLANNED);
            } else if let Some(first) = labels.iter().position(|&own| own == label) {
                let last = window.dims().len() - 1;
                (axis..last).for_each(|at| window.swap(at, at + 1));
                window.swap(first, last - 1);
                window.diagonal();
                window.swap(first, last - 1);
            } else {
                labels.push(label);
            }
        }
        Factor { view, labels }
    }

    /// Writes a node in `order`. With none, it chooses one and leaves that there.
    fn write<'b>(&self, node: usize, order: &mut Option<Labels>, out: Blank<'b, T>) -> Outcome<'b> {
        let Node { kept, factors } = self.tree[node];
        let Some([left, right]) = factors else {
            let operand = self.operand(node);
            let order = order.get_or_insert_with(|| within(&operand.outline().by_stride(), kept).collect());
            return operand.write_sum(order, out);
        };
        self.with_factor(left.into(), |left| {
            self.with_factor(right.into(), |right| self.write_pair([left, right], node, order, out))
        })
    }

    fn with_factor<R>(
        &self,
        node: usize,
        body: impl FnOnce(&Factor<'_, T>) -> Fallible<R, NoMemory>,
    ) -> Fallible<R, NoMemory> {
        let Node { kept, factors } = self.tree[node];
        if factors.is_none()
            && let operand = self.operand(node)
            && set_of(&operand.labels) == kept
        {
            return body(&operand);
        }
        with_buffer(self.lens.size(kept), |room| {
            let mut order = None;
            let elements = try_write_into(room, |out| self.write(node, &mut order, out))?;
            body(&Factor::dense(elements, order.expect(PLANNED), self.lens))
        })
    }

    /// The batch labels of the product that a node is a factor of.
    fn batch_after(&self, node: usize) -> u64 {
        let batch = |later: &Node| {
            let factors = later.factors?.map(usize::from);
            factors.contains(&node).then(|| later.kept & self.tree[factors[0]].kept & self.tree[factors[1]].kept)
        };
        self.tree[node..].iter().find_map(batch).unwrap_or(0)
    }

    fn write_pair<'b>(
        &self,
        factors: [&Factor<'_, T>; 2],
        node: usize,
        order: &mut Option<Labels>,
        out: Blank<'b, T>,
    ) -> Outcome<'b> {
        let kept = self.tree[node].kept;
        let has_batch_kernel = |lens| gemm::batch_kernel::<T>(lens).is_some();
        let (sides, lens) = (factors.map(Factor::outline), self.lens);
        let products =
            Pair { sides, kept, wanted: order.as_deref(), outer: self.batch_after(node), lens, has_batch_kernel }
                .products();
        let Some(plan) = products else { return self.write_by_elements(factors, kept, order, out) };
        let order = order.get_or_insert(plan.order);
        if *order == plan.order {
            return self.write_products(factors, &plan, out);
        }
        with_buffer(out.len(), |room| {
            let elements = try_write_into(room, |out| self.write_products(factors, &plan, out))?;
            Factor::dense(elements, plan.order, lens).write_sum(order, out)
        })
    }

    fn write_products<'b>(&self, [a, b]: [&Factor<'_, T>; 2], plan: &Products, out: Blank<'b, T>) -> Outcome<'b> {
        let ([batch, rows, cols], (left, right)) = (plan.parts(), if plan.swapped { (b, a) } else { (a, b) });
        left.with_matrices([batch, rows, &plan.depth], plan.forms[0], self.lens, |left| {
            right.with_matrices([batch, &plan.depth, cols], plan.forms[1], self.lens, |right| {
                matmul::matmul(left, right).expect(PLANNED).write(out)
            })
        })
    }

    /// Multiplies element by element, and then sums if there is anything to sum over.
    fn write_by_elements<'b>(
        &self,
        [a, b]: [&Factor<'_, T>; 2],
        kept: u64,
        order: &mut Option<Labels>,
        out: Blank<'b, T>,
    ) -> Outcome<'b> {
        let (small, large) = if a.view.layout().len() < b.view.layout().len() { (a, b) } else { (b, a) };
        let mut natural: Labels = within(&small.outline().by_stride(), !set_of(&large.labels)).collect();
        natural.extend_from_slice(&large.outline().by_stride());
        let order = order.get_or_insert_with(|| within(&natural, kept).collect());
        // Where the two lie across each other, a sum reads both by tiles only if it keeps one's innermost label.
        if let Some(&across) = small.outline().by_stride().last()
            && !has(kept, across)
            && natural.last().is_some_and(|&along| along != across && !has(kept, along))
        {
            let (mut first, kept) = (None, kept | super::bit(across.into()));
            return with_buffer(self.lens.size(kept), |room| {
                let sums = try_write_into(room, |out| self.write_by_elements([a, b], kept, &mut first, out))?;
                Factor::dense(sums, first.expect(PLANNED), self.lens).write_sum(order, out)
            });
        }
        let mut all = *order;
        all.extend(within(&natural, !kept));
        let [a, b] = [a, b].map(|factor| {
            let mut view = factor.arranged(&[&all]);
            view.window().reshape(OP, &factor.dims_within(&all, self.lens)).expect(PLANNED);
            view
        });
        let (dims, kernel) = (dims_of(&all, self.lens), &Each(Applied(Mul)));
        if order.len() == all.len() {
            return Ok(elementwise::write(out, (&dims, false), (&a, &b), kernel));
        }
        let axes = per_axis_with(all.len() - order.len(), |axis| order.len() + axis);
        let sum = |terms: Terms<'_, T>| match terms {
            Terms::Few(terms) => {
                Ok(reduce::along::<T, Sum>(OP, Strided::from_slice(terms, &dims), &axes, false)?.write(out))
            }
            Terms::Many(terms) => Ok(reduce::along_computed::<T, Sum>(OP, terms, &axes, false).write(out)),
        };
        reduce::with_terms((OP, &dims, false), (&a, &b), kernel, sum).expect(PLANNED)
    }
}

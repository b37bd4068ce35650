//! Computes an `einsum`, as sums of single tensors and products of pairs.

use super::factor::{Factor, OP, PLANNED, dims_of};
use super::formula::{Binding, Formula, MOST_OPERANDS};
use super::labels::{LabelLens, Labels, Order, has, members, set_of, within};
use super::order::{self, Leaf, Node};
use super::pairing::{Pair, Products};
use crate::element::Number;
use crate::error::Result;
use crate::exec::elementwise::{self, Applied, Each};
use crate::exec::job::{Job, try_job};
use crate::exec::matmul;
use crate::exec::reduce::{self, Sum, Terms};
use crate::kernel::{functions::Mul, gemm};
use crate::layout::per_axis_with;
use crate::storage::{Blank, NoMemory, Outcome, Strided, try_write_into, with_buffer};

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
    let (rank, lens) = (binding.rank(formula), LabelLens(&binding.lens));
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
        Contraction { formula, operands, lens, tree: &tree }.write(
            tree.len() - 1,
            &mut Order { labels: output, is_required: true },
            out,
        )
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

/// An `einsum` in which no label has length 0.
struct Contraction<'a, 'c, T> {
    formula: &'a Formula<'a>,
    operands: Operands<'a, T>,
    lens: LabelLens<'a>,
    tree: &'c [Node],
}

impl<'a, T: Number> Contraction<'a, '_, T> {
    /// An operand, less its axes of length 1, and along its diagonals.
    fn operand(&self, position: usize) -> Factor<'a, T> {
        let (mut view, term) = ((self.operands)(position).0, &self.formula.inputs()[position]);
        let rank = view.dims().len();
        let mut labels = Labels::new();
        for label in (0..rank).map(|axis| term.label(rank, axis) as u8) {
            let (axis, mut window) = (labels.len(), view.relayout());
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

    fn write<'b>(&self, node: usize, order: &mut Order, out: Blank<'b, T>) -> Outcome<'b> {
        let Node { kept, factors } = self.tree[node];
        let Some([left, right]) = factors.map(|factors| factors.map(usize::from)) else {
            let operand = self.operand(node);
            return operand
                .write_sum(order.get_or_choose(|| within(&operand.outline().by_stride(), kept).collect()), out);
        };
        let wished = order.labels;
        self.with_factor([left, right], &wished, |a| {
            self.with_factor([right, left], &wished, |b| self.write_pair([a, b], kept, order, out))
        })
    }

    /// Lends a node, which is to be multiplied by `other` into the order `product`.
    fn with_factor<R>(
        &self,
        [node, other]: [usize; 2],
        product: &[u8],
        body: impl FnOnce(&Factor<'_, T>) -> Result<R, NoMemory>,
    ) -> Result<R, NoMemory> {
        let Node { kept, factors } = self.tree[node];
        if factors.is_none()
            && let operand = self.operand(node)
            && set_of(&operand.labels) == kept
        {
            return body(&operand);
        }
        let mut order = Order { labels: self.order_for(kept, other, product), is_required: false };
        with_buffer(self.lens.size(kept), |room| {
            let elements = try_write_into(room, |out| self.write(node, &mut order, out))?;
            body(&Factor::dense(elements, order.labels, self.lens))
        })
    }

    /// The order of a factor that needs no copy: the product's, with the summed labels in place of the other's own.
    fn order_for(&self, own: u64, other: usize, product: &[u8]) -> Labels {
        let summed = own & !set_of(product);
        let (before, after) = product.split_at(product.iter().take_while(|&&label| has(own, label)).count());
        let mut order: Labels = before.iter().copied().collect();
        match self.tree[other].factors {
            None if !summed.is_power_of_two() => {
                order.extend(within(&self.operand(other).outline().by_stride(), summed))
            }
            _ => order.extend(members(summed)),
        }
        order.extend(within(after, own));
        order
    }

    fn write_pair<'b>(
        &self,
        factors: [&Factor<'_, T>; 2],
        kept: u64,
        order: &mut Order,
        out: Blank<'b, T>,
    ) -> Outcome<'b> {
        let has_batch_kernel = |lens| gemm::batch_kernel::<T>(lens).is_some();
        let (sides, lens) = (factors.map(Factor::outline), self.lens);
        let products = Pair { sides, kept, wanted: order, lens, has_batch_kernel }.products();
        let Some(plan) = products else { return self.write_by_elements(factors, kept, order, out) };
        let order = order.get_or_choose(|| plan.order);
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
        order: &mut Order,
        out: Blank<'b, T>,
    ) -> Outcome<'b> {
        let (small, large) = if a.view.layout().len() < b.view.layout().len() { (a, b) } else { (b, a) };
        let mut natural: Labels = within(&small.outline().by_stride(), !set_of(&large.labels)).collect();
        natural.extend_from_slice(&large.outline().by_stride());
        let order = if set_of(&natural) == kept {
            &order.labels
        } else {
            order.get_or_choose(|| within(&natural, kept).collect())
        };
        let mut all = *order;
        all.extend(within(&natural, !kept));
        let [a, b] = [a, b].map(|factor| {
            let mut view = factor.arranged(&[&all]);
            view.relayout().reshape(OP, &factor.dims_within(&all, self.lens)).expect(PLANNED);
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

//! How two tensors of an `einsum` become a batch of matrix products.
//!
//! Axes that strides cannot merge into a side of a matrix are either copied together or left in the batch, and a result
//! in an awkward order is either written by smaller products or copied afterwards. A rough estimate of time chooses.

use super::labels::{LabelLens, Labels, Order, has, set_of, within};
use crate::layout::PerAxis;

// Times, in multiply-adds of a large product: about 30 to the nanosecond.
/// Reading or writing an element of a dense row or column.
pub(super) const ELEMENT: usize = 8;
/// Reading an element of a right operand whose columns are dense, and which is transposed as it is packed.
const TRANSPOSED: usize = 13;
/// Reading an element whose neighbours in the matrix are all far away.
const SCATTERED: usize = 64;
/// Multiplying two elements for a sum, with no kernel for products.
const TERM: usize = 16;
/// Copying an element into another order.
const MOVED: usize = 24;
/// Starting a product, a copy or a sum.
const START: usize = 2500;
/// Weighing the other plans.
const PLANNING: usize = 30_000;

fn moving(elements: usize) -> usize {
    elements.saturating_mul(MOVED).saturating_add(START)
}

/// A tensor's labels and strides. No axis has length 1.
#[derive(Clone, Copy)]
pub(super) struct Outline<'o> {
    pub(super) labels: &'o [u8],
    pub(super) strides: &'o [isize],
}

impl Outline<'_> {
    fn stride(self, label: u8) -> isize {
        self.labels.iter().position(|&own| own == label).map_or(0, |axis| self.strides[axis])
    }

    /// The labels, from the outermost in memory.
    pub(super) fn by_stride(self) -> Labels {
        let mut sorted = Labels::new();
        for (&label, stride) in self.labels.iter().zip(self.strides) {
            let at = sorted.partition_point(|&outer| self.stride(outer).unsigned_abs() >= stride.unsigned_abs());
            sorted.insert(at, label);
        }
        sorted
    }

    /// How many of the last labels are one axis, as far as strides go.
    fn merging(self, labels: &[u8], lens: LabelLens<'_>) -> usize {
        let joined =
            |pair: &&[u8]| self.stride(pair[0]) == self.stride(pair[1]).wrapping_mul(lens.of(pair[1]) as isize);
        labels.windows(2).rev().take_while(joined).count() + usize::from(!labels.is_empty())
    }

    fn is_dense_along(self, labels: &[u8]) -> bool {
        labels.last().is_some_and(|&label| self.stride(label) == 1)
    }

    /// Whether the elements lie in the order of these lists of labels.
    fn is_dense_in(self, lists: [&[u8]; 3], lens: LabelLens<'_>) -> bool {
        let step = |next: usize, &label: &u8| (self.stride(label) == next as isize).then(|| next * lens.of(label));
        lists.into_iter().flatten().rev().try_fold(1, step).is_some()
    }
}

/// How a tensor becomes matrices.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Viewed,
    Copied,
    /// Copied into columns, which is quicker where those are dense already.
    CopiedAcross,
}

#[derive(Clone, Copy)]
pub(super) struct Products {
    /// Whether the second tensor is on the left.
    pub(super) swapped: bool,
    pub(super) forms: [Form; 2],
    /// The result's labels: the batch, the rows and the columns.
    pub(super) order: Labels,
    rows_from: usize,
    cols_from: usize,
    pub(super) depth: Labels,
}

impl Products {
    /// The labels of the batch, the rows and the columns.
    pub(super) fn parts(&self) -> [&[u8]; 3] {
        [&self.order[..self.rows_from], &self.order[self.rows_from..self.cols_from], &self.order[self.cols_from..]]
    }
}

pub(super) struct Pair<'p> {
    pub(super) sides: [Outline<'p>; 2],
    pub(super) kept: u64,
    pub(super) wanted: &'p Order,
    pub(super) lens: LabelLens<'p>,
    /// Whether a dense batch with these rows, depth and columns has a kernel of its own, which starts only once.
    pub(super) has_batch_kernel: fn([usize; 3]) -> bool,
}

impl Pair<'_> {
    /// The quickest products. `None` if it is quicker to multiply element by element, and then sum.
    pub(super) fn products(&self) -> Option<Products> {
        let sets = self.sides.map(|side| set_of(side.labels));
        let all = sets[0] | sets[1];
        if all == self.kept {
            return None;
        }
        let sorted = [self.sides[0].by_stride(), self.sides[1].by_stride()];
        // That reuses no element, so it can win only where one side is used once anyway. Sides that lie across each
        // other are copied too, a tile at a time.
        let lie_across = sets[0] == sets[1] && sorted[0].last() != sorted[1].last();
        let term = if lie_across { TERM + MOVED + ELEMENT } else { TERM };
        let by_elements = self.lens.size(all).saturating_mul(term).saturating_add(4 * START);
        let (mut best, mut least) = (None, if sets.contains(&all) { by_elements } else { usize::MAX });
        let summed = all & !self.kept;
        // No plan does with less than the arithmetic, and one pass over each tensor.
        let pass = |time: usize, set| time.saturating_add(self.lens.size(set).saturating_mul(ELEMENT));
        let floor = [sets[0], sets[1], self.kept].into_iter().fold(self.lens.size(all), pass);
        let good_enough = floor.saturating_add(PLANNING.max(floor / 32));
        for copies in [[false, false], [true, false], [false, true], [true, true]] {
            for (swapped, depth_as_right) in [(false, false), (true, false), (false, true), (true, true)] {
                if depth_as_right && summed.is_power_of_two() {
                    continue;
                }
                let [left, right] = [usize::from(swapped), usize::from(!swapped)];
                let copy = |side: usize, set| if copies[side] { moving(self.lens.size(set)) } else { 0 };
                let at_least = floor.saturating_add(copy(0, sets[left])).saturating_add(copy(1, sets[right]));
                if at_least > least {
                    continue;
                }
                let depth = within(&sorted[if depth_as_right { right } else { left }], summed).collect();
                for is_wanted in [true, false] {
                    if !is_wanted && at_least.saturating_add(self.reordering()) > least {
                        break;
                    }
                    let order = match is_wanted {
                        true => self.wanted.labels,
                        false => self.natural_order([&sorted[left], &sorted[right]], self.sides[right], copies[1]),
                    };
                    if !is_wanted && order == self.wanted.labels {
                        continue;
                    }
                    let Some(mut plan) = self.arrange(swapped, copies, order, depth) else { break };
                    let cost = self.weigh(&mut plan, is_wanted);
                    if cost < least || (best.is_none() && least == usize::MAX) {
                        (best, least) = (Some(plan), cost);
                    }
                    if cost <= good_enough {
                        return best;
                    }
                }
            }
        }
        best
    }

    /// The time that a result in another order costs. One that is only wished for may cost the next product nothing.
    fn reordering(&self) -> usize {
        moving(self.lens.size(self.kept)) / if self.wanted.is_required { 1 } else { 2 }
    }

    /// The order that needs the fewest copies: each side's labels as they lie in memory.
    fn natural_order(&self, [left, right]: [&[u8]; 2], right_side: Outline<'_>, copies_right: bool) -> Labels {
        let (left_set, right_set) = (set_of(left), set_of(right));
        let own: PerAxis<u8> = within(right, !left_set).collect();
        let (outer, cols) =
            own.split_at(if copies_right { 0 } else { own.len() - right_side.merging(&own, self.lens) });
        let mut order: Labels = within(left, right_set & self.kept).collect();
        order.extend_from_slice(outer);
        order.extend(within(left, !right_set));
        order.extend_from_slice(cols);
        order
    }

    /// The largest matrices that write the result in `order`. `None` if a side needs a copy that it is not given.
    fn arrange(&self, swapped: bool, copies: [bool; 2], order: Labels, depth: Labels) -> Option<Products> {
        let sides = [self.sides[usize::from(swapped)], self.sides[usize::from(!swapped)]];
        if (0..2).any(|side| !copies[side] && sides[side].merging(&depth, self.lens) < depth.len()) {
            return None;
        }
        let start = |side: usize, end: usize| {
            let other = set_of(sides[1 - side].labels);
            let own = order[..end].iter().rev().take_while(|&&label| !has(other, label)).count();
            end - if copies[side] { own } else { sides[side].merging(&order[end - own..end], self.lens) }
        };
        let cols_from = start(1, order.len());
        let forms = copies.map(|copies| if copies { Form::Copied } else { Form::Viewed });
        Some(Products { swapped, forms, rows_from: start(0, cols_from), cols_from, order, depth })
    }

    /// Estimates the time, and settles the direction of copies.
    fn weigh(&self, plan: &mut Products, is_wanted: bool) -> usize {
        let sides = [self.sides[usize::from(plan.swapped)], self.sides[usize::from(!plan.swapped)]];
        let [batch, rows, cols] = plan.parts();
        let matrices = [[rows, &plan.depth], [&plan.depth, cols]];
        let size = |part: &[u8]| self.lens.size(set_of(part));
        let (count, height, depth, width) = (size(batch), size(rows), size(&plan.depth), size(cols));
        let shared = set_of(sides[0].labels) & set_of(sides[1].labels);
        let is_whole = set_of(batch) & !shared == 0;
        let is_viewed = plan.forms.map(|form| form == Form::Viewed);
        let is_tiny = count > 1
            && is_whole
            && (self.has_batch_kernel)([height, depth, width])
            && (0..2).all(|side| {
                !is_viewed[side] || sides[side].is_dense_in([batch, matrices[side][0], matrices[side][1]], self.lens)
            });

        let (results, mut forms) = (height.saturating_mul(width), plan.forms);
        let mut each = START.saturating_add(results.saturating_mul(ELEMENT));
        let is_thin = height.min(width) == 1;
        let mut once = if is_wanted { 0 } else { self.reordering() };
        for side in 0..2 {
            let ([down, across], own) = (matrices[side], sides[side]);
            if !is_viewed[side] {
                once = once.saturating_add(moving(size(own.labels)));
                if !is_tiny && down.iter().any(|&label| own.stride(label) == 1) {
                    forms[side] = Form::CopiedAcross;
                }
            }
            let reading = match forms[side] {
                Form::Viewed if own.is_dense_along(across) => ELEMENT,
                Form::Viewed if !own.is_dense_along(down) => SCATTERED,
                Form::Viewed | Form::CopiedAcross if side == 1 && !is_thin => TRANSPOSED,
                _ => ELEMENT,
            };
            each = each.saturating_add(depth.saturating_mul([height, width][side]).saturating_mul(reading));
        }
        // Columns are computed by whole vectors, unless one side is a vector itself.
        let padded = if is_thin { results } else { height.saturating_mul(width.saturating_add(15) & !15) };
        each = if is_tiny { results * depth * ELEMENT } else { each.saturating_add(padded.saturating_mul(depth)) };
        plan.forms = forms;
        each.saturating_mul(count).saturating_add(once)
    }
}

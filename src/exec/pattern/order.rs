//! The order in which an `einsum` multiplies its operands, two at a time.

use tinyvec::ArrayVec;

use super::formula::MOST_OPERANDS;
use super::labels::LabelLens;
use super::pairing::ELEMENT;

/// Every order of this many tensors is weighed, which takes 3 to the power of it steps.
const MOST_SEARCHED: usize = 8;

/// An operand, or the product of two earlier nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The labels that another node or the result still needs. The others are summed over here.
    pub(super) kept: u64,
    pub(super) factors: Option<[u8; 2]>,
}

/// The operands, and then their products. The last is the result.
pub(super) type Tree = ArrayVec<[Node; 2 * MOST_OPERANDS]>;

/// The nodes that are not yet a factor of another.
type Roots = ArrayVec<[u8; MOST_OPERANDS]>;

/// What the order depends on, of one operand.
#[derive(Clone, Copy, Default)]
pub(super) struct Leaf {
    pub(super) labels: u64,
    /// Its innermost and outermost labels in memory. Summing over others alone cuts it into many matrices.
    pub(super) ends: u64,
}

pub(super) fn cheapest(operands: &[Leaf], output: u64, lens: LabelLens<'_>) -> Tree {
    let (mut seen, mut needed) = (0, output);
    for Leaf { labels: own, .. } in operands {
        (seen, needed) = (seen | own, needed | seen & own);
    }
    let mut tree: Tree = operands.iter().map(|own| Node { kept: own.labels & needed, factors: None }).collect();
    match operands.len() {
        1 => {}
        2 => tree.push(Node { kept: output, factors: Some([0, 1]) }),
        count => {
            let mut roots: Roots = (0..count as u8).collect();
            while roots.len() > MOST_SEARCHED {
                join_greedily(&mut tree, &mut roots, output, lens);
            }
            join_optimally(&mut tree, &roots, operands, output, lens);
        }
    }
    tree
}

/// Multiplies the two roots that free the most memory, of those that share a label if any do.
fn join_greedily(tree: &mut Tree, roots: &mut Roots, output: u64, lens: LabelLens<'_>) {
    let labels = |root: u8| tree[usize::from(root)].kept;
    let product = |[a, b]: [u8; 2]| {
        let others = roots.iter().filter(|&&root| root != a && root != b);
        (labels(a) | labels(b)) & others.fold(output, |needed, &root| needed | labels(root))
    };
    let pairs = (1..roots.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| [roots[a], roots[b]]);
    let size = |set| lens.size(set) as i128;
    let growth = |[a, b]: [u8; 2]| size(product([a, b])) - size(labels(a)) - size(labels(b));
    let pair = pairs.min_by_key(|&[a, b]| (labels(a) & labels(b) == 0, growth([a, b]))).expect("two roots");
    let node = Node { kept: product(pair), factors: Some(pair) };
    roots.retain(|root| !pair.contains(root));
    roots.push(tree.len() as u8);
    tree.push(node);
}

/// The cheapest way to multiply a subset of the roots.
#[derive(Clone, Copy, Default)]
struct Subset {
    labels: u64,
    kept: u64,
    /// Those of a [`Leaf`], or else every label.
    ends: u64,
    cost: usize,
    /// The subset that is its left factor.
    left: usize,
}

/// Finds the cheapest way for each subset, from those of its parts.
fn join_optimally(tree: &mut Tree, roots: &[u8], operands: &[Leaf], output: u64, lens: LabelLens<'_>) {
    // Most patterns have few operands, and should not pay for clearing the large table.
    match roots.len() {
        ..=4 => search(tree, roots, operands, output, lens, &mut [Subset::default(); 1 << 4]),
        _ => search(tree, roots, operands, output, lens, &mut [Subset::default(); 1 << MOST_SEARCHED]),
    }
}

fn search(tree: &mut Tree, roots: &[u8], operands: &[Leaf], output: u64, lens: LabelLens<'_>, subsets: &mut [Subset]) {
    let all = (1usize << roots.len()) - 1;
    for subset in 1..=all {
        let first = usize::from(roots[subset.trailing_zeros() as usize]);
        subsets[subset].labels = subsets[subset & (subset - 1)].labels | tree[first].kept;
        subsets[subset].ends =
            operands.get(first).filter(|_| subset.is_power_of_two()).map_or(u64::MAX, |leaf| leaf.ends);
    }
    for subset in 1..=all {
        let kept = subsets[subset].labels & (subsets[all ^ subset].labels | output);
        let (mut best, mut left) = (None, (subset - 1) & subset);
        while left != 0 {
            let right = subset ^ left;
            if left < right {
                let (a, b) = (subsets[left], subsets[right]);
                let summed = a.kept & b.kept & !kept;
                let with_cutting = |side: Subset| match summed != 0 && summed & side.ends == 0 {
                    true => side.cost.saturating_add(lens.size(side.kept).saturating_mul(ELEMENT)),
                    false => side.cost,
                };
                // A sum in which one side is used only once runs at the speed of memory, not of arithmetic.
                let labels = a.kept | b.kept;
                let term = if summed != 0 && (labels == a.kept || labels == b.kept) { ELEMENT } else { 1 };
                let cost = lens
                    .size(labels)
                    .saturating_mul(term)
                    .saturating_add(with_cutting(a))
                    .saturating_add(with_cutting(b));
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, left));
                }
            }
            left = (left - 1) & subset;
        }
        // A product is written once and read once, which for a thin one takes longer than its arithmetic.
        let (cost, left) = best.unwrap_or_default();
        let cost = cost.saturating_add(lens.size(kept).saturating_mul(2 * ELEMENT));
        subsets[subset] = Subset { kept, cost, left, ..subsets[subset] };
    }
    plant(tree, roots, subsets, all);
}

/// Adds the nodes of a subset, and gives the last.
fn plant(tree: &mut Tree, roots: &[u8], subsets: &[Subset], subset: usize) -> u8 {
    if subset.is_power_of_two() {
        return roots[subset.trailing_zeros() as usize];
    }
    let Subset { kept, left, .. } = subsets[subset];
    let factors = Some([left, subset ^ left].map(|part| plant(tree, roots, subsets, part)));
    tree.push(Node { kept, factors });
    tree.len() as u8 - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The multiply-adds of a chain of matrices with these lengths.
    fn work(chain: &[usize]) -> usize {
        let mut lens = [1; 64];
        lens[..chain.len()].copy_from_slice(chain);
        let operands: ArrayVec<[Leaf; MOST_OPERANDS]> =
            (0..chain.len() - 1).map(|at| Leaf { labels: 3 << at, ends: 3 << at }).collect();
        let tree = cheapest(&operands, 1 | 1 << operands.len(), LabelLens(&lens));
        let labels = |node: u8| tree[usize::from(node)].kept;
        tree.iter().filter_map(|node| node.factors).map(|[a, b]| LabelLens(&lens).size(labels(a) | labels(b))).sum()
    }

    #[test]
    fn a_chain_is_multiplied_from_its_thin_end() {
        assert_eq!(work(&[500, 500, 500, 500, 2]), 3 * 500 * 500 * 2);
        assert_eq!(work(&[2, 500, 500, 500, 500]), 3 * 500 * 500 * 2);
        assert_eq!(work(&[500, 500, 2, 500, 500]), 3 * 500 * 500 * 2);
    }

    #[test]
    fn a_long_chain_makes_no_outer_product() {
        assert_eq!(work(&[40; 21]), 19 * 40 * 40 * 40);
    }
}

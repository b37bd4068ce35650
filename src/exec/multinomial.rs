//! Draws positions with the probabilities that each lane's weights give.

use super::copy::with_slice;
use super::job::{Job, try_job};
use crate::element::{Real, cast};
use crate::error::{Result, error};
use crate::layout::{per_axis, rules};
use crate::storage::{Blank, Strided, Written, with_buffer, write_into};

const OP: &str = "multinomial";

/// Whether [`multinomial`](crate::TensorBase::multinomial) may draw a position again.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # use shapebound::{Replacement, prelude::*};
/// let (weights, mut rng) = (tensor![0.0, 1.0], SmallRng::seed_from_u64(7));
/// assert_eq!(weights.multinomial::<2>(Replacement::With, &mut rng)?, tensor![1, 1]);
/// assert!(weights.multinomial::<2>(Replacement::Without, &mut rng).is_err());
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Replacement {
    /// Each draw is from all the weights. This is NumPy's default.
    With,
    /// Each draw is from the weights that are not drawn yet. This is PyTorch's default.
    Without,
}

/// `count` draws from each lane of the last axis, in row-major order. Each takes one number in `0..1` from `uniform`.
pub(crate) fn multinomial<'a, T: Real>(
    weights: Strided<'a, T>,
    count: usize,
    replacement: Replacement,
    uniform: &'a mut dyn FnMut() -> f64,
) -> Result<impl Job<usize>> {
    let mut dims = per_axis(weights.dims());
    let axis = rules::axis(OP, &dims, -1)?;
    let len = core::mem::replace(&mut dims[axis], count);
    let needed = if replacement == Replacement::With { count.min(1) } else { count };
    if needed > len {
        return Err(error!(Shape, OP, "cannot draw {count} from the {len} weights of each lane"));
    }
    with_slice(&weights, |weights| Ok(check(weights, len, needed))).map_err(|lack| lack.in_op(OP))??;
    Ok(try_job(OP, dims, move |out| {
        with_slice(&weights, |weights| {
            with_buffer(2 * len, |room| {
                let mut sums = Sums(write_into(room, |room| room.fill(0.0)));
                Ok(out.chunks(count, |lane, out| {
                    sums.fill(&weights[lane * len..][..len]);
                    sums.draw(out, replacement, uniform)
                }))
            })
        })
    }))
}

/// Each lane of `len` weights must have `needed` above 0.
fn check<T: Real>(weights: &[T], len: usize, needed: usize) -> Result<()> {
    let is_valid = |weight: T| (0.0..f64::INFINITY).contains(&cast::<T, f64>(weight));
    if !weights.iter().fold(true, |all, &weight| all & is_valid(weight))
        && let Some(place) = weights.iter().position(|&weight| !is_valid(weight))
    {
        let (weight, rule) = (weights[place], "weights must be finite and not negative; logits need `softmax` first");
        return Err(error!(Argument, OP, "the weight at flat position {place} is {weight}: {rule}"));
    }
    for (lane, weights) in weights.chunks(len.max(1)).enumerate() {
        let positive = weights.iter().filter(|&&weight| weight > T::zero()).take(needed).count();
        if positive < needed {
            return Err(error!(
                Argument,
                OP, "lane {lane} has {positive} weights above 0, and the draws need {needed}"
            ));
        }
    }
    Ok(())
}

/// A tree whose second half is the weights, and in which each earlier node `i` from 1 on is the sum of nodes `2 i` and
/// `2 i + 1`. Taking a weight out adds its neighbours up again, so nothing cancels, however large it was.
struct Sums<'r>(&'r mut [f64]);

impl Sums<'_> {
    fn fill<T: Real>(&mut self, weights: &[T]) {
        let len = weights.len();
        self.0[len..].iter_mut().zip(weights).for_each(|(leaf, &weight)| *leaf = cast(weight));
        self.add_up();
        if self.0[1].is_infinite() {
            let (scale, least) = (0.5 / len as f64, f64::from_bits(1));
            self.0[len..].iter_mut().filter(|leaf| **leaf > 0.0).for_each(|leaf| *leaf = (*leaf * scale).max(least));
            self.add_up();
        }
    }

    /// A level at a time, which vectorises.
    fn add_up(&mut self) {
        let mut end = self.0.len() / 2;
        while end > 1 {
            let (start, (parents, later)) = (end.div_ceil(2), self.0.split_at_mut(end));
            let children = later[2 * start - end..].as_chunks().0;
            parents[start..].iter_mut().zip(children).for_each(|(parent, [left, right])| *parent = left + right);
            end = start;
        }
    }

    fn draw<'o>(&mut self, out: Blank<'o, usize>, how: Replacement, uniform: &mut dyn FnMut() -> f64) -> Written<'o> {
        let (len, sums) = (self.0.len() / 2, &mut *self.0);
        out.each(|_| {
            let (mut node, mut rest) = (1, uniform() * sums[1]);
            while node < len {
                let (left, right) = (sums[2 * node], sums[2 * node + 1]);
                // Rounding can carry `rest` past the last weight, but never onto one of 0.
                let goes_right = (rest >= left) & (right > 0.0);
                rest -= left * f64::from(u8::from(goes_right));
                node = 2 * node + usize::from(goes_right);
            }
            let position = node - len;
            if how == Replacement::Without {
                sums[node] = 0.0;
                while node > 1 {
                    node /= 2;
                    sums[node] = sums[2 * node] + sums[2 * node + 1];
                }
            }
            position
        })
    }
}

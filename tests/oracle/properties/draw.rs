//! Random shapes, values and strides.

use num_complex::Complex;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use shapebound::DType;

use super::{COMPLEX, FLOATS, INEXACT};
use crate::array::{Array, Num, rounded, with_type};
use crate::dispatch::Form;
use crate::placement::Placement;

/// Lengths are drawn from these and their neighbours: vector widths, and the sizes of tiles and blocks in `exec`.
const EDGES: [usize; 17] = [2, 2, 4, 6, 8, 12, 16, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096, 16384];
/// The work, in bytes, from which an operation takes threads.
const PARALLEL_FROM: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    /// Small integers, or eighths of them, whose sums are exact in any order.
    Tame,
    /// Tame, with a few NaNs, infinities, peaks or extreme integers.
    Wild,
    /// Wild, but never an integer zero.
    Divisors,
    /// Values whose product is exact and in range, in any order.
    Factors,
    /// Integers from the first to below the second.
    Between(i128, i128),
}

/// One trial, as it is drawn.
pub struct Draw {
    rng: SmallRng,
    /// About the most elements that a shape gets.
    pub budget: usize,
    /// Whether a shape should use all of the budget, which is then at a threshold for threads.
    exhaust: bool,
    pub dtype: DType,
    pub form: Form,
    /// The size below which errors count as absolute. With none, results must be exact.
    pub floor: Option<f64>,
    pub inputs: Vec<Array>,
    pub placements: Vec<Placement>,
}

impl Draw {
    pub fn new(seed: u64, dtype: DType) -> Self {
        let (rng, inputs, placements) = (SmallRng::seed_from_u64(seed), Vec::new(), Vec::new());
        let mut draw =
            Self { rng, budget: 0, exhaust: false, dtype, form: Form::Borrowed, floor: None, inputs, placements };
        let work = with_type!(dtype, T => size_of::<T>()) * draw.pick(&[3, 4, 6, 10, 16, 32, 96]);
        draw.exhaust = draw.one_in(32);
        draw.budget =
            if draw.exhaust { PARALLEL_FROM / work.min(96) } else { draw.pick(&[40, 300, 300, 300, 1100, 17_000]) };
        draw
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<X: Copy>(&mut self, options: &[X]) -> X {
        options[self.below(options.len())]
    }

    pub fn shuffled<X>(&mut self, items: impl IntoIterator<Item = X>) -> Vec<X> {
        let mut items: Vec<X> = items.into_iter().collect();
        rand::seq::SliceRandom::shuffle(&mut items[..], &mut self.rng);
        items
    }

    /// A length from 1 to `most`.
    pub fn length(&mut self, most: usize) -> usize {
        let edges = &EDGES[..EDGES.partition_point(|&edge| edge <= most).max(1)];
        (self.pick(edges) + self.below(3) - 1).min(most).max(1)
    }

    /// A shape with no axis of length 0. Now and then it has more axes than a layout holds without allocating.
    pub fn full_shape(&mut self, least_rank: usize) -> Vec<usize> {
        let rank = self.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 9]).max(least_rank);
        let mut lengths: Vec<usize> = Vec::new();
        for axis in 1..=rank {
            let left = self.budget / lengths.iter().product::<usize>();
            lengths.push(if self.exhaust && axis == rank {
                left + self.pick(&[0, 1, 1, 1])
            } else {
                self.length(left)
            });
        }
        self.shuffled(lengths)
    }

    pub fn shape(&mut self, least_rank: usize) -> Vec<usize> {
        self.full_shape(least_rank).into_iter().map(|len| if self.one_in(32) { 0 } else { len }).collect()
    }

    /// A shape that broadcasts to `shape`.
    pub fn part_of(&mut self, shape: &[usize]) -> Vec<usize> {
        if self.one_in(2) {
            return shape.to_vec();
        }
        let dropped = if self.one_in(2) { self.below(shape.len() + 1) } else { 0 };
        shape[dropped..].iter().map(|&len| if self.one_in(3) { 1 } else { len }).collect()
    }

    /// An axis, and one of its two names.
    pub fn axis(&mut self, rank: usize) -> (usize, isize) {
        let axis = self.below(rank);
        (axis, axis as isize - self.pick(&[0, rank as isize]))
    }

    /// Draws the next operand, in the trial's element type.
    pub fn operand(&mut self, shape: &[usize], values: Values) -> Array {
        self.operand_of(self.dtype, shape, values)
    }

    pub fn operand_of(&mut self, dtype: DType, shape: &[usize], values: Values) -> Array {
        let mut placement = Placement::contiguous(shape.len());
        if self.one_in(2) {
            placement.order = self.shuffled(placement.order);
        }
        if self.one_in(2) {
            let is_written = self.form == Form::InPlace && self.inputs.is_empty();
            let steps: &[isize] = if is_written { &[1, -1, 2, -3] } else { &[1, 1, -1, 2, -3, 0] };
            // Few axes change, or the buffer would grow with the power of the rank.
            (0..shape.len().min(2)).for_each(|_| placement.steps[self.below(shape.len())] = self.pick(steps));
            placement.margin = usize::from(shape.len() <= 3 && self.one_in(2));
        }
        let distinct: Vec<usize> =
            shape.iter().zip(&placement.steps).map(|(&len, &step)| if step == 0 { 1 } else { len }).collect();
        let (count, len) = (distinct.iter().product(), shape.iter().product::<usize>());
        let mut array = Array::new(dtype, &distinct, self.values(dtype, count, len / count.max(1), values));
        if distinct != shape {
            array = Array::build(dtype, shape, |at| array.at(at));
        }
        self.placements.push(placement);
        self.inputs.push(array.clone());
        array
    }

    fn values(&mut self, dtype: DType, count: usize, repeats: usize, values: Values) -> Vec<Num> {
        let (is_float, is_inexact) = (FLOATS.contains(&dtype), INEXACT.contains(&dtype));
        let mut drawn: Vec<Num> = (0..count)
            .map(|_| match values {
                Values::Between(start, end) => Num::Int(self.rng.random_range(start as i64..end as i64).into()),
                Values::Factors if !is_inexact => Num::Int(self.pick(&[1, 3, -1, -5])),
                Values::Factors if repeats < 8 && self.one_in(count / 4 + 1) => Num::real(self.pick(&[2.0, 0.5, -1.5])),
                Values::Factors if self.one_in(2) => Num::Inexact(if is_float { -Complex::ONE } else { Complex::I }),
                Values::Factors => Num::Int(1),
                _ if dtype == DType::Bool => Num::Int(self.below(2) as i128),
                _ if is_float => Num::real(self.eighths()),
                _ if is_inexact => Num::Inexact(Complex::new(self.eighths(), self.eighths())),
                _ => Num::Int(self.below(41) as i128 - 20),
            })
            .collect();
        if matches!(values, Values::Wild | Values::Divisors) && count > 0 && !COMPLEX.contains(&dtype) {
            if dtype == DType::Bool && self.one_in(2) {
                drawn.fill(Num::Int(self.below(2) as i128));
            }
            let peaks = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -0.0, 96.0, -96.0, 96.0, -96.0];
            (0..self.below(4)).for_each(|_| drawn[self.below(count)] = rounded(dtype, Num::real(self.pick(&peaks))));
        }
        if values == Values::Divisors && !is_float {
            drawn.iter_mut().filter(|num| num.complex() == Complex::ZERO).for_each(|num| *num = Num::Int(-1));
        }
        drawn
    }

    fn eighths(&mut self) -> f64 {
        (self.below(81) as f64 - 40.0) / 8.0
    }
}

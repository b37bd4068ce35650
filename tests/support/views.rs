//! Seeded random operands, and views of them with random strides.

use shapebound::prelude::*;

/// A seeded generator. `SHAPEBOUND_SEED` picks other draws.
pub struct Draws(u64);

impl Draws {
    pub fn new(stream: u64) -> Self {
        Self(stream << 32 ^ super::setting("SHAPEBOUND_SEED", 0))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    pub fn pick<X: Copy>(&mut self, options: &[X]) -> X {
        options[self.below(options.len())]
    }

    /// From -2 to 2, in steps that every float type holds exactly.
    pub fn tensor<T: Float>(&mut self, dims: &[usize]) -> DynTensor<T> {
        let draw = |_| T::lit(self.below(257) as f64 / 64.0 - 2.0);
        DynTensor::from_vec((0..dims.iter().product::<usize>()).map(draw).collect(), dims).unwrap()
    }

    /// The same values, permuted, stepped or reversed in memory, or left dense. The gaps hold NaN.
    pub fn scatter<T: Float>(&mut self, values: &DynTensor<T>) -> Scattered<T> {
        let rank = values.dims().len();
        let (mut order, mut steps): (Vec<_>, _) = ((0..rank as isize).collect(), vec![1; rank]);
        for _ in 0..self.below(3).min(rank) {
            order.swap(self.below(rank), self.below(rank));
            steps[self.below(rank)] = self.pick(&[1, 1, -1, 2, -3]);
        }
        let mut dims = vec![0; rank];
        for axis in 0..rank {
            dims[order[axis] as usize] = values.dims()[axis] * isize::unsigned_abs(steps[axis]);
        }
        let mut buffer = DynTensor::full(&dims, T::nan()).unwrap();
        write(buffer.permute_mut(&order).unwrap(), 0, &steps, values);
        Scattered { buffer, order, steps }
    }
}

fn write<T: Float>(mut view: DynViewMut<'_, T>, axis: usize, steps: &[isize], values: &DynTensor<T>) {
    match steps.get(axis) {
        Some(&step) => write(view.slice_step_mut(axis as isize, .., step).unwrap(), axis + 1, steps, values),
        None => view.assign(values).unwrap(),
    }
}

pub struct Scattered<T> {
    buffer: DynTensor<T>,
    order: Vec<isize>,
    steps: Vec<isize>,
}

impl<T> Scattered<T> {
    pub fn view(&self) -> DynView<'_, T> {
        let permuted = self.buffer.permute(&self.order).unwrap();
        (0..).zip(&self.steps).fold(permuted, |view, (axis, &step)| view.slice_step(axis, .., step).unwrap())
    }
}

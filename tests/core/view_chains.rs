//! Random chains of view operations, with arguments that are often wrong, against a model that holds plain vectors.
//! `SHAPEBOUND_CHAINS` sets how many are tried.

use shapebound::{Result, prelude::*};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn size(&mut self) -> usize {
        if self.below(16) == 0 { [usize::MAX, usize::MAX / 2 + 1, 1 << 31][self.below(3)] } else { self.below(5) }
    }

    fn signed(&mut self, reach: usize) -> isize {
        if self.below(32) == 0 {
            [isize::MIN, isize::MAX][self.below(2)]
        } else {
            self.below(2 * reach + 1) as isize - reach as isize
        }
    }
}

#[derive(Debug)]
enum Step {
    Narrow(isize, usize, usize),
    Stride(isize, isize),
    Flip(isize),
    Index(isize, usize),
    Permute(Vec<isize>),
    Reshape(Vec<usize>),
    Broadcast(Vec<usize>),
}

/// Which of the owner's elements stands at each row-major position.
#[derive(Clone)]
struct Model {
    dims: Vec<usize>,
    owners: Vec<usize>,
}

impl Model {
    fn axis(&self, axis: isize) -> Option<usize> {
        let rank = self.dims.len() as isize;
        (-rank..rank).contains(&axis).then(|| axis.rem_euclid(rank) as usize)
    }

    /// `source` turns an index of the new shape into one of the old.
    fn remap(&self, dims: Vec<usize>, source: impl Fn(Vec<usize>) -> Vec<usize>) -> Self {
        let owner = |flat: usize| {
            let index = (0..dims.len()).map(|axis| flat / dims[axis + 1..].iter().product::<usize>() % dims[axis]);
            self.owners[source(index.collect()).iter().zip(&self.dims).fold(0, |flat, (at, len)| flat * len + at)]
        };
        Self { owners: (0..dims.iter().product()).map(owner).collect(), dims }
    }

    fn pick(&self, axis: usize, positions: Vec<usize>) -> Self {
        let mut dims = self.dims.clone();
        dims[axis] = positions.len();
        self.remap(dims, |mut index| {
            index[axis] = positions[index[axis]];
            index
        })
    }

    fn apply(&self, step: &Step) -> Option<Self> {
        Some(match *step {
            Step::Narrow(axis, start, len) => {
                let axis = self.axis(axis)?;
                self.pick(axis, (start..start.checked_add(len).filter(|&end| end <= self.dims[axis])?).collect())
            }
            Step::Stride(axis, step) => {
                let axis = self.axis(axis).filter(|_| step != 0)?;
                let (all, by) = (0..self.dims[axis], step.unsigned_abs());
                self.pick(axis, if step > 0 { all.step_by(by).collect() } else { all.rev().step_by(by).collect() })
            }
            Step::Flip(axis) => self.apply(&Step::Stride(axis, -1))?,
            Step::Index(axis, at) => {
                let mut picked = self.apply(&Step::Narrow(axis, at, 1))?;
                picked.dims.remove(self.axis(axis)?);
                picked
            }
            Step::Permute(ref axes) => {
                let axes = axes.iter().map(|&axis| self.axis(axis)).collect::<Option<Vec<_>>>()?;
                let places = (0..self.dims.len()).map(|old| axes.iter().position(|&axis| axis == old));
                let places = places.collect::<Option<Vec<_>>>()?;
                let dims = axes.iter().map(|&axis| self.dims[axis]).collect();
                self.remap(dims, |index| places.iter().map(|&place| index[place]).collect())
            }
            Step::Reshape(ref dims) => Self {
                dims: dims.clone(),
                owners: Some(self.owners.clone()).filter(|all| all.len() == dims.iter().product::<usize>())?,
            },
            Step::Broadcast(ref dims) => {
                let added = dims.len() - self.dims.len();
                self.dims.iter().zip(&dims[added..]).all(|(&from, &to)| from == to || from == 1).then_some(())?;
                self.remap(dims.clone(), |index| {
                    index[added..].iter().zip(&self.dims).map(|(at, len)| at % len).collect()
                })
            }
        })
    }
}

fn random_step(random: &mut Random, dims: &[usize], writable: bool) -> Step {
    let (rank, axis) = (dims.len(), random.signed(dims.len()));
    match random.below(if writable || rank > 5 { 6 } else { 7 }) {
        0 => Step::Narrow(axis, random.size() / 2, random.size()),
        1 => Step::Stride(axis, random.signed(3)),
        2 => Step::Flip(axis),
        3 => Step::Index(axis, random.size()),
        4 => {
            let mut axes: Vec<isize> = (0..rank as isize).collect();
            (1..rank).for_each(|last| axes.swap(last, random.below(last + 1)));
            axes.iter_mut().take(random.below(8) / 7).for_each(|first| *first = axis);
            Step::Permute(axes)
        }
        5 => {
            let mut left: usize = dims.iter().product();
            let factors = (0..random.below(4)).map(|_| {
                let factor = Some(1 + random.below(4)).filter(|&factor| left.is_multiple_of(factor)).unwrap_or(1);
                left /= factor;
                factor
            });
            let mut new: Vec<usize> = factors.collect();
            new.insert(random.below(new.len() + 1), left + random.below(10) / 9);
            Step::Reshape(new)
        }
        _ => Step::Broadcast(
            [1].iter()
                .chain(dims)
                .map(|&len| if len == 1 || random.below(16) == 0 { random.below(4) } else { len })
                .collect(),
        ),
    }
}

/// Checks that the view and the model agree on whether the step is allowed. A reshape may also need a copy.
fn agreed<V>(view: Result<V>, model: &Model, step: &Step) -> Option<(V, Model)> {
    match (view, model.apply(step)) {
        (Ok(view), Some(model)) => Some((view, model)),
        (Err(_), None) => None,
        (Err(error), Some(_)) if matches!(step, Step::Reshape(_)) && !model.owners.is_sorted_by(|a, b| a + 1 == *b) => {
            assert!(error.to_string().contains("copy"), "{error}");
            None
        }
        (view, _) => panic!("{step:?} on {:?} gave {:?}", model.dims, view.err()),
    }
}

fn read_chain(random: &mut Random, mut view: DynView<'_, usize>, mut model: Model) {
    for _ in 0..12 {
        let step = random_step(random, &model.dims, false);
        let next = match step {
            Step::Narrow(axis, start, len) => view.narrow(axis, start, len),
            Step::Stride(axis, step) => view.slice_step(axis, .., step),
            Step::Flip(axis) => view.flip(axis),
            Step::Index(axis, at) => view.index_axis(axis, at),
            Step::Permute(ref axes) => view.permute(axes),
            Step::Reshape(ref dims) => view.reshape_view(dims),
            Step::Broadcast(ref dims) => view.broadcast_to(dims),
        };
        (view, model) = agreed(next, &model, &step).unwrap_or((view, model));
        assert_eq!((view.dims(), &view.to_vec()), (&model.dims[..], &model.owners), "after {step:?}");
        assert!(view.iter().eq(&model.owners));
        assert_eq!(view.sum_all(), model.owners.iter().sum::<usize>());
        assert_eq!(view.argmax_all().ok(), (0..model.owners.len()).rev().max_by_key(|&at| model.owners[at]));
    }
}

const MARK: usize = 1 << 20;

/// Adds `MARK` through the last view of a chain, and returns that view's model.
fn write_chain(random: &mut Random, mut view: DynViewMut<'_, usize>, model: Model, steps: usize) -> Model {
    for _ in 0..steps {
        let step = random_step(random, &model.dims, true);
        let next = match step {
            Step::Narrow(axis, start, len) => view.narrow_mut(axis, start, len),
            Step::Stride(axis, step) => view.slice_step_mut(axis, .., step),
            Step::Flip(axis) => view.flip_mut(axis),
            Step::Index(axis, at) => view.index_axis_mut(axis, at),
            Step::Permute(ref axes) => view.permute_mut(axes),
            Step::Reshape(ref dims) => view.reshape_view_mut(dims),
            Step::Broadcast(_) => unreachable!("no mutable view repeats an element"),
        };
        if let Some((next, model)) = agreed(next, &model, &step) {
            return write_chain(random, next, model, steps - 1);
        }
    }
    view += MARK;
    model
}

#[test]
fn chains_agree_with_the_model() {
    for seed in 0..std::env::var("SHAPEBOUND_CHAINS").map_or(500, |count| count.parse().unwrap()) {
        let random = &mut Random(seed);
        let dims: Vec<usize> = (0..random.below(5)).map(|_| 1 + random.below(6)).collect();
        let model = Model { owners: (0..dims.iter().product()).collect(), dims };
        let mut owner = DynTensor::from_vec(model.owners.clone(), &model.dims).unwrap();
        read_chain(random, owner.view(), model.clone());
        let written = write_chain(random, owner.view_mut(), model.clone(), 5).owners;
        assert!(owner.iter().copied().eq(model.owners.iter().map(|at| at + MARK * usize::from(written.contains(at)))));
    }
}

//! Lays an operand out in memory with chosen strides, and borrows it from there.

use shapebound::{Result, prelude::*};

use crate::array::{Array, Num, Tolerance, Typed};

#[derive(Clone, Debug)]
pub struct Placement {
    /// For each axis, its place in memory, from the outermost.
    pub order: Vec<isize>,
    /// Each axis's step. Where it is 0 the operand is broadcast, and must not vary along that axis.
    pub steps: Vec<isize>,
    /// The unused positions before each axis.
    pub margin: usize,
}

impl Placement {
    pub fn contiguous(rank: usize) -> Self {
        Self { order: (0..rank as isize).collect(), steps: vec![1; rank], margin: 0 }
    }

    pub fn permuted(rank: usize) -> Self {
        Self { order: (0..rank as isize).rev().collect(), ..Self::contiguous(rank) }
    }

    /// Steps over the first and the last axis, and starts late on all of them.
    pub fn stepped(rank: usize) -> Self {
        let steps = (0..rank).map(|axis| if axis == 0 || axis + 1 == rank { 2 } else { 1 }).collect();
        Self { steps, margin: 1, ..Self::contiguous(rank) }
    }

    pub fn reversed(rank: usize) -> Self {
        Self { steps: vec![-1; rank], ..Self::contiguous(rank) }
    }
}

/// An operand in its buffer. The positions between its elements hold a value that spoils a result.
pub struct Placed<T> {
    buffer: DynTensor<T>,
    shape: Vec<usize>,
    placement: Placement,
}

impl<T: Typed> Placed<T> {
    pub fn new(array: &Array, placement: &Placement) -> Self {
        let (dims, start, axes) = plan(&array.shape, placement);
        let junk = T::from_num(if T::from_num(Num::real(0.5)).to_num() == Num::real(0.5) {
            Num::real(f64::NAN)
        } else {
            Num::Int(113)
        });
        let mut buffer = [junk].repeat(dims.iter().product());
        if array.len() > 0 {
            write(&mut buffer, start, &axes, &array.elements());
        }
        let buffer = DynTensor::from_vec(buffer, &dims).unwrap();
        Self { buffer, shape: array.shape.clone(), placement: placement.clone() }
    }

    pub fn view(&self) -> DynView<'_, T> {
        let Placement { order, steps, margin } = &self.placement;
        let mut view = self.buffer.permute(order).unwrap();
        for (axis, &step) in (0..).zip(steps) {
            view = view.slice_step(axis, *margin.., if step == 0 { 1 } else { step }).unwrap();
        }
        view.broadcast_to(&self.shape).unwrap()
    }

    /// Changes the operand in place. Panics if anything else in the buffer changes, or after an error, anything at all.
    pub fn update(mut self, change: &dyn Fn(DynViewMut<'_, T>) -> Result<()>) -> Result<Array> {
        let before = read(self.view());
        let outcome = narrowed(self.buffer.permute_mut(&self.placement.order).unwrap(), 0, &self.placement, change);
        let after = if outcome.is_ok() { read(self.view()) } else { before };
        let expected = read(Self::new(&after, &self.placement).buffer.view());
        read(self.buffer.view()).check_against(&expected, Tolerance::EXACT).expect("a stray write");
        outcome.map(|()| after)
    }
}

pub fn read<T: Typed>(view: DynView<'_, T>) -> Array {
    Array::of(view.dims(), &view.to_vec())
}

fn narrowed<T>(
    mut view: DynViewMut<'_, T>,
    axis: usize,
    placement: &Placement,
    change: &dyn Fn(DynViewMut<'_, T>) -> Result<()>,
) -> Result<()> {
    let Some(&step) = placement.steps.get(axis) else { return change(view) };
    narrowed(view.slice_step_mut(axis as isize, placement.margin.., step).unwrap(), axis + 1, placement, change)
}

/// The buffer's lengths, the first element's place in it, and each axis's length and stride.
fn plan(shape: &[usize], Placement { order, steps, margin }: &Placement) -> (Vec<usize>, isize, Vec<(usize, isize)>) {
    let mut dims = vec![0; shape.len()];
    for ((&place, &len), &step) in order.iter().zip(shape).zip(steps) {
        dims[place as usize] = margin + if step == 0 { 1 } else { len * step.unsigned_abs() };
    }
    let (mut start, mut axes) = (0, Vec::new());
    for ((&place, &len), &step) in order.iter().zip(shape).zip(steps) {
        let stride = dims[place as usize + 1..].iter().product::<usize>() as isize;
        start += stride * if step < 0 { dims[place as usize] as isize - 1 } else { *margin as isize };
        axes.push((len, stride * step));
    }
    (dims, start, axes)
}

fn write<T: Copy>(buffer: &mut [T], start: isize, axes: &[(usize, isize)], elements: &[T]) {
    match *axes {
        [] => buffer[start as usize] = elements[0],
        [(len, 1)] => buffer[start as usize..][..len].copy_from_slice(elements),
        [(len, stride)] => {
            // In a debug build, an iterator here would take most of the time of the largest cases.
            let mut at = 0;
            while at < len {
                buffer[(start + at as isize * stride) as usize] = elements[at];
                at += 1;
            }
        }
        [(len, stride), ref inner @ ..] => {
            for (at, part) in (0..).zip(elements.chunks(elements.len() / len)) {
                write(buffer, start + at * stride, inner, part);
            }
        }
    }
}

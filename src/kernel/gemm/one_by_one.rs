//! Many products of small matrices, each through the strips of the general method, with none of its planning.

#![allow(unsafe_code)]

use super::strip::{Block, Output, Rows, multiply_rows};
use super::widened::{narrow, widen};
use crate::element::{DType, Number};
use crate::kernel::copy::write_plane;
use crate::kernel::simd::{on_demand, vector::Vectors, vectorized};
use crate::storage::{Alike, Blank, BlankPlane, Plane, PlaneMut, Planes, Scratch, TILE_BYTES, Written};

/// A gathered row's last vector may run on into the next product, and so this far past the last of them.
const OVERRUN: usize = 16;

/// Whether this method takes products of these lengths. Larger ones take long enough to repay a plan.
pub(crate) fn takes<T: Number>([rows, depth, cols]: [usize; 3]) -> bool {
    let fits = |elements: usize, size: usize| (elements + OVERRUN) * size <= TILE_BYTES;
    rows.max(depth).max(cols) <= 32
        && match T::DTYPE {
            DType::F32 | DType::F64 => fits(depth * cols, size_of::<T>()),
            DType::F16 | DType::BF16 => fits((rows + cols) * depth + rows * cols, size_of::<f32>()),
            _ => false,
        }
}

/// Writes the products from `first` on, in row-major order. It must [take](takes) them, and no length be zero.
pub(crate) fn multiply<'c, T: Number>(
    a: Planes<'_, T>,
    b: Planes<'_, T>,
    first: usize,
    c: Blank<'c, T>,
) -> Written<'c> {
    macro_rules! as_float {
        ($float:ty) => {{
            on_demand! {
                fn kernel<'c>(operands: [Planes<'_, $float>; 2], first: usize, c: Blank<'c, $float>) -> Written<'c> {
                    vectorized!(isa => multiply_with(isa, operands, first, c))
                }
            }
            let alike = Alike::<T, $float>::new().expect("one type");
            alike.write(c, |c| kernel([alike.planes(a), alike.planes(b)], first, c))
        }};
    }
    assert!(a.dims()[2] == b.dims()[1] && c.len().is_multiple_of(a.dims()[1] * b.dims()[2]));
    if const { matches!(T::DTYPE, DType::F32) } {
        as_float!(f32)
    } else if const { matches!(T::DTYPE, DType::F64) } {
        as_float!(f64)
    } else if const { matches!(T::DTYPE, DType::F16 | DType::BF16) } {
        multiply_widened([a, b], first, c)
    } else {
        unreachable!("a type that it does not take")
    }
}

#[inline(always)]
fn multiply_with<'c, T: Number, I: Vectors<T>>(
    isa: I,
    [a, b]: [Planes<'_, T>; 2],
    first: usize,
    c: Blank<'c, T>,
) -> Written<'c> {
    let ([_, rows, depth], cols) = (a.dims(), b.dims()[2]);
    let count = c.len() / (rows * cols);
    let mut scratch = Scratch::<T>::new();
    assert!(first + count <= a.dims()[0].min(b.dims()[0]));
    let is_gathered = !(b.plane(0).has_dense_rows() && (I::HAS_MASKS || cols % I::LANES == 0));
    let group = if is_gathered { ((Scratch::<T>::CAPACITY - OVERRUN) / (depth * cols)).min(count) } else { count };
    let room = scratch.filled(if is_gathered { group * depth * cols + OVERRUN } else { 0 }, T::zero());
    c.chunks(group * rows * cols, |number, c| {
        let (start, len) = (first + number * group, c.len() / (rows * cols));
        let mut right = Matrices::of(b, start);
        if is_gathered {
            gather(b, start, PlaneMut::from_slice(room, depth, len * cols));
            right = Matrices::gathered(room, len, cols);
        }
        // SAFETY: both operands have so many matrices, and what may be read past a row of `b` is in the room.
        unsafe { multiply_group(isa, [Matrices::of(a, start), right], [rows, depth, cols], c) }
    })
}

/// Gathers and widens as many products as fit, multiplies them as `f32`, and rounds their results.
fn multiply_widened<'c, T: Number>([a, b]: [Planes<'_, T>; 2], first: usize, c: Blank<'c, T>) -> Written<'c> {
    on_demand! {
        unsafe fn single<'c>(operands: [Matrices<f32>; 2], lens: [usize; 3], c: Blank<'c, f32>) -> Written<'c> {
            // SAFETY: the caller vouches for the operands.
            vectorized!(isa => unsafe { multiply_group(isa, operands, lens, c) })
        }
    }

    let ([_, rows, depth], cols) = (a.dims(), b.dims()[2]);
    let mut stage = Scratch::<T>::new();
    let mut room = Scratch::<f32>::new();
    let [left_len, right_len, len] = [rows * depth, depth * cols, rows * cols];
    let group = ((Scratch::<f32>::CAPACITY - OVERRUN) / (left_len + right_len + len)).min(c.len() / len);
    let stage = stage.filled(group * (left_len + right_len), T::zero());
    let (wide, sums) = room.filled(stage.len() + OVERRUN + group * len, 0.0).split_at_mut(stage.len() + OVERRUN);
    c.chunks(group * len, |number, c| {
        let (start, count) = (first + number * group, c.len() / len);
        gather(a, start, PlaneMut::from_slice(stage, rows, count * depth));
        gather(b, start, PlaneMut::from_slice(&mut stage[count * left_len..], depth, count * cols));
        // SAFETY: `wide` is longer than the stage by the overrun, and then holds so many matrices of each operand.
        unsafe {
            widen(Plane::from_slice(stage, 1, count * (left_len + right_len)), wide.as_mut_ptr(), 0);
            let operands =
                [Matrices::gathered(wide, count, depth), Matrices::gathered(&wide[count * left_len..], count, cols)];
            Blank::overwrite(&mut sums[..c.len()], |sums| single(operands, [rows, depth, cols], sums));
        }
        narrow(sums, c)
    })
}

/// Equally spaced matrices, of which these are the first one's rows.
#[derive(Clone, Copy)]
struct Matrices<T> {
    rows: Rows<T>,
    col_stride: isize,
    stride: isize,
}

impl<T> Matrices<T> {
    fn of(all: Planes<'_, T>, first: usize) -> Self {
        Self { rows: Rows::of(all.plane(first)), col_stride: all.strides()[2], stride: all.strides()[0] }
    }

    /// As [`gather`] leaves them.
    fn gathered(room: &[T], count: usize, cols: usize) -> Self {
        let rows = Rows { first: room.as_ptr(), stride: (count * cols) as isize };
        Self { rows, col_stride: 1, stride: cols as isize }
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Rows<T> {
        Rows { first: self.rows.first.wrapping_offset(self.stride.wrapping_mul(index as isize)), ..self.rows }
    }
}

/// # Safety
/// `c` must be whole results, and each operand have a matrix for each. The rows of `b` must be as a [`Block`] needs them.
#[inline(always)]
unsafe fn multiply_group<'c, T: Number, I: Vectors<T>>(
    isa: I,
    [a, b]: [Matrices<T>; 2],
    [rows, depth, cols]: [usize; 3],
    c: Blank<'c, T>,
) -> Written<'c> {
    const { assert!(I::LANES <= OVERRUN) };
    // SAFETY: the caller vouches for the operands, and each product writes all of its result.
    unsafe {
        let (slots, written) = c.assume_written();
        let c = Rows { first: slots.as_mut_ptr().cast::<T>().cast_const(), stride: cols as isize };
        let block = Output::new(c, None).block([0, depth], [0, cols]);
        let mut block = Block { panel_stride: 2 * I::LANES, a_step: a.col_stride, ..block };
        for at in 0..slots.len() / (rows * cols) {
            (block.a, block.b, block.c) = (a.at(at), b.at(at), c.starting_at(at * rows, 0));
            multiply_rows(isa, rows, &mut block);
        }
        written
    }
}

/// Sets the matrices from `first` on side by side, until they fill `to`.
#[inline(never)]
fn gather<T: Number>(from: Planes<'_, T>, first: usize, mut to: PlaneMut<'_, T>) {
    let ([count, rows, cols], [stride, row_stride, col_stride]) = (from.dims(), from.strides());
    let len = to.shared().cols() / cols;
    assert!(first + len <= count);
    if stride == col_stride.wrapping_mul(cols as isize) {
        // SAFETY: each matrix's columns go on where those of the one before end.
        let all = unsafe { Plane::new(from.plane(first).address(0, 0), [rows, len * cols], [row_stride, col_stride]) };
        return BlankPlane::overwrite(to, |out| write_plane(out, all, false));
    }
    for row in 0..rows {
        let each = from.row_of_each(row).block(first..first + len, 0..cols);
        BlankPlane::overwrite(PlaneMut::from_slice(to.row(row), len, cols), |out| write_plane(out, each, false));
    }
}

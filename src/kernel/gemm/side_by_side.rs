//! Many products of tiny matrices with any strides. Their elements are transposed so that each lane of a vector belongs
//! to another product, and then no length need be a constant, nor fill a vector.

use core::ops::Range;

use crate::element::{Arithmetic, Number, cast};
use crate::kernel::copy::write_plane;
use crate::kernel::simd::vectorized_to_256;
use crate::storage::{Blank, BlankPlane, Plane, PlaneMut, Planes, Scratch, Written};

/// The products that are computed together.
pub(crate) const LANES: usize = 16;

/// How many products of these lengths are transposed at once. It is zero if they are too large for this method.
pub(crate) fn capacity<T: Number>([rows, depth, cols]: [usize; 3]) -> usize {
    let elements = rows.saturating_add(cols).saturating_mul(depth).saturating_add(rows.saturating_mul(cols));
    Scratch::<T>::CAPACITY / elements / LANES * LANES
}

/// Writes the products from `first` on, in row-major order. No length may be zero.
pub(crate) fn multiply<'c, T: Number>(
    a: Planes<'_, T>,
    b: Planes<'_, T>,
    first: usize,
    c: Blank<'c, T>,
) -> Written<'c> {
    let ([_, rows, depth], cols) = (a.dims(), b.dims()[2]);
    let pitch = capacity::<T>([rows, depth, cols]).min((c.len() / (rows * cols)).next_multiple_of(LANES));
    let mut room = Scratch::<T>::new();
    let room = room.filled((rows * depth + depth * cols + rows * cols) * pitch, T::zero());
    let (left, rest) = room.split_at_mut(rows * depth * pitch);
    let (right, sums) = rest.split_at_mut(depth * cols * pitch);

    c.chunks(pitch * rows * cols, |group, c| {
        let (start, count) = (first + group * pitch, c.len() / (rows * cols));
        let steps = [transpose(a, start..start + count, left), transpose(b, start..start + count, right)];
        sum(left.as_chunks().0, right.as_chunks().0, sums.as_chunks_mut().0, [rows, depth, cols], steps);
        let results = Plane::from_slice(sums, rows * cols, pitch).block(0..rows * cols, 0..count);
        write_plane(c.plane(count, rows * cols), results.t(), false)
    })
}

/// Gives each element of the matrices a row of `to`. Returns the rows that lie between a matrix's rows, and its columns.
fn transpose<T: Number>(from: Planes<'_, T>, products: Range<usize>, to: &mut [T]) -> [usize; 2] {
    let is_flipped = from.strides()[1].unsigned_abs() < from.strides()[2].unsigned_abs();
    let from = if is_flipped { from.t() } else { from };
    let [_, rows, cols] = from.dims();
    let mut to = PlaneMut::from_slice(to, rows * cols, to.len() / (rows * cols));
    let mut copy = |first: usize, elements: Plane<'_, T>| {
        let elements = elements.block(products.clone(), 0..elements.cols()).t();
        let to = to.reborrow().block(first..first + elements.rows(), 0..products.len());
        BlankPlane::overwrite(to, |out| write_plane(out, elements, false));
    };
    match from.flattened() {
        Some(elements) => copy(0, elements),
        None => (0..rows).for_each(|row| copy(row * cols, from.row_of_each(row))),
    }
    if is_flipped { [1, cols] } else { [cols, 1] }
}

fn sum<T: Number>(
    a: &[[T; LANES]],
    b: &[[T; LANES]],
    c: &mut [[T; LANES]],
    [rows, depth, cols]: [usize; 3],
    steps: [[usize; 2]; 2],
) {
    let groups = c.len() / (rows * cols);
    let [[a_row, a_col], [b_row, b_col]] = steps.map(|steps| steps.map(|step| step * groups));
    vectorized_to_256!(_ => {
        for row in 0..rows {
            for col in 0..cols {
                for (group, c) in c[(row * cols + col) * groups..][..groups].iter_mut().enumerate() {
                    let mut sums: [T::Acc; LANES] = [cast(0u8); LANES];
                    for k in 0..depth {
                        let (a, b) = (&a[row * a_row + k * a_col + group], &b[k * b_row + col * b_col + group]);
                        for lane in 0..LANES {
                            sums[lane] = T::Acc::plus(sums[lane], T::Acc::times(cast(a[lane]), cast(b[lane])));
                        }
                    }
                    for lane in 0..LANES {
                        c[lane] = cast(sums[lane]);
                    }
                }
            }
        }
    });
}

//! Matrix products: NumPy's rules for vectors and batches, and the division of the work.

use core::{marker::PhantomData, ops::Range};

use super::copy::with_slice;
use super::job::{Job, job, try_job};
use super::parallel;
use super::split::{self, Grid};
use crate::element::{DType, Number};
use crate::error::{Result, error};
pub(crate) use crate::kernel::gemm::ProductDims;
use crate::kernel::gemm::{self, Method, Product, SmallKernel, one_by_one, side_by_side, turned};
use crate::layout::{Loop, Nest, PerAxis, per_axis, rules};
use crate::storage::{Blank, BlankPlane, INLINE_BYTES, Plane, Planes, Scratch, Strided, Written, write_into};

#[inline]
pub(crate) fn matmul<'a, T: Number>(a: &'a Strided<'a, T>, b: &'a Strided<'a, T>) -> Result<impl Job<T> + use<'a, T>> {
    Ok(job("matmul", product_dims(a.dims(), b.dims())?, move |out| multiply(a, b, None, out)))
}

/// A product of row-major matrices, with none of the cost of erasing their shapes.
#[inline]
pub(crate) fn dense<T: Number>(a: &[T], b: &[T], [rows, depth, cols]: [usize; 3]) -> impl Job<T> {
    job("matmul", [rows, cols], move |out| {
        let stays_local = may_be_inline::<T>([a.len(), b.len(), out.len()]);
        multiply_each(
            1,
            &|_| [Plane::from_slice(a, rows, depth), Plane::from_slice(b, depth, cols)],
            None,
            stays_local,
            out,
        )
    })
}

/// A product of row-major matrices with constant lengths. `build` is inlined beside the kernel, so that the result
/// goes from registers straight to where its owner keeps it.
#[inline(always)]
pub(crate) fn small<'a, T: Number, L: ProductDims, R>(
    operands: impl FnOnce() -> (&'a [T], &'a [T]),
    build: impl FnOnce(Small<'a, T, L>) -> R,
) -> R {
    SmallKernel::with::<T, L, R>(
        #[inline(always)]
        move |kernel| {
            let (a, b) = operands();
            build(Small { kernel, a, b, lengths: PhantomData })
        },
    )
}

pub(crate) struct Small<'a, T, L> {
    kernel: SmallKernel,
    a: &'a [T],
    b: &'a [T],
    lengths: PhantomData<L>,
}

impl<T: Number, L: ProductDims> Small<'_, T, L> {
    #[inline(always)]
    pub(crate) fn job(self, dims: impl AsRef<[usize]>) -> impl Job<T> {
        job(
            "matmul",
            dims,
            #[inline(always)]
            move |out| self.kernel.multiply::<T, L>(self.a, self.b, out),
        )
    }
}

/// `x * weight.t() + bias`.
pub(crate) fn linear<'a, T: Number>(
    x: &'a Strided<'a, T>,
    weight: &'a Strided<'a, T>,
    bias: &'a Strided<'a, T>,
) -> Result<impl Job<T> + use<'a, T>> {
    Ok(try_job("linear", linear_dims(x.dims(), weight.dims(), bias.dims())?, move |out| {
        let mut transposed = weight.clone();
        transposed.relayout().swap(0, 1);
        with_slice(bias, |bias| Ok(multiply(x, &transposed, Some(bias), out)))
    }))
}

fn product_dims(left: &[usize], right: &[usize]) -> Result<PerAxis<usize>> {
    let op = "matmul";
    let refuse =
        |rule: core::fmt::Arguments<'_>| error!(Shape, op, "cannot multiply shape {left:?} by {right:?}: {rule}");
    let (left_batch, rows, depth) = match *left {
        [] => return Err(refuse(format_args!("each side needs at least one axis"))),
        [depth] => (&[][..], None, depth),
        [ref batch @ .., rows, depth] => (batch, Some(rows), depth),
    };
    let (right_batch, right_depth, cols) = match *right {
        [] => return Err(refuse(format_args!("each side needs at least one axis"))),
        [depth] => (&[][..], depth, None),
        [ref batch @ .., depth, cols] => (batch, depth, Some(cols)),
    };
    if depth != right_depth {
        return Err(refuse(format_args!("the left has {depth} columns, but the right has {right_depth} rows")));
    }
    let mut dims = PerAxis::new();
    if left.len() > 2 || right.len() > 2 {
        dims = rules::broadcast(op, left_batch, right_batch)
            .map_err(|_| refuse(format_args!("before the last two axes, lengths must be equal or 1")))?;
    }
    rows.into_iter().chain(cols).for_each(|len| dims.push(len));
    Ok(dims)
}

fn linear_dims(x: &[usize], weight: &[usize], bias: &[usize]) -> Result<PerAxis<usize>> {
    match (x, weight, bias) {
        ([front @ .., features], [outputs, inputs], [biases]) if features == inputs && outputs == biases => {
            let mut dims = per_axis(front);
            dims.push(*outputs);
            Ok(dims)
        }
        _ => Err(error!(
            Shape,
            "linear", "the input {x:?}, weight {weight:?} and bias {bias:?} must be [.., in], [out, in] and [out]"
        )),
    }
}

/// The shapes must multiply, to a result that is not empty.
fn multiply<'o, T: Number>(
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
    bias: Option<&[T]>,
    out: Blank<'o, T>,
) -> Written<'o> {
    fn with_axis<'a, T>(vector: &Strided<'a, T>, axis: usize) -> Strided<'a, T> {
        let mut matrix = vector.clone();
        matrix.relayout().insert_axis(axis);
        matrix
    }
    if a.dims().len() == 1 {
        return multiply(&with_axis(a, 0), b, bias, out);
    }
    if b.dims().len() == 1 {
        return multiply(a, &with_axis(b, 1), bias, out);
    }
    let (left, right) = (a.plane(0), b.plane(0));
    let (depth, cols) = (right.rows(), right.cols());
    if depth == 0 {
        let values = bias.into_iter().flatten().copied().cycle().chain(core::iter::repeat(T::zero()));
        return out.collect(values);
    }
    let stays_local = may_be_inline::<T>([a.layout().len(), b.layout().len(), out.len()]);
    let count = if out.len() == left.rows() * cols { 1 } else { out.len() / (left.rows() * cols) };
    if count == 1 {
        return multiply_each(1, &|_| [left, right], bias, stays_local, out);
    }
    // A batch times one matrix is one taller product.
    let mut tall = a.clone();
    if b.layout().len() == depth * cols && tall.relayout().reshape("matmul", &[count * left.rows(), depth]).is_ok() {
        return multiply_each(1, &|_| [tall.plane(0), right], bias, stays_local, out);
    }
    let (rows, left_len, right_len) = (left.rows(), left.rows() * depth, depth * cols);
    if let (Some(kernel), Some(a), Some(b), None) =
        (gemm::batch_kernel([rows, depth, cols]), a.as_slice(), b.as_slice(), bias)
        && (a.len(), b.len()) == (count * left_len, count * right_len)
    {
        let work = if stays_local { 0 } else { (count * left_len).saturating_mul(32) };
        return split::chunks(out, rows * cols, work, &|first, out| {
            let end = first + out.len() / (rows * cols);
            kernel(&a[first * left_len..end * left_len], &b[first * right_len..end * right_len], rows, out)
        });
    }
    let front = |operand: &Strided<'_, T>| per_axis(&operand.dims()[..operand.dims().len() - 2]);
    let fronts = [front(a), front(b)];
    let batch = rules::broadcast("matmul", &fronts[0], &fronts[1]).expect("checked with the result's lengths");
    // Setting products side by side costs a transposition of each element, which only the smallest repay.
    let lens = [rows, depth, cols];
    let elements = left_len.saturating_add(right_len).saturating_add(rows * cols);
    let is_side_by_side = count >= side_by_side::LANES
        && side_by_side::capacity::<T>(lens) > 0
        && (elements.saturating_mul(size_of::<T::Acc>()) <= 512 || cols <= 2 || !one_by_one::takes::<T>(lens));
    if (is_side_by_side || one_by_one::takes::<T>(lens))
        && let (Some(a), Some(b), None) = (evenly_spaced(a, &batch), evenly_spaced(b, &batch), bias)
    {
        let work = if stays_local { 0 } else { count.saturating_mul(32 * elements) };
        let (kernel, group): (for<'c> fn(_, _, _, Blank<'c, T>) -> Written<'c>, _) =
            if is_side_by_side { (side_by_side::multiply, side_by_side::LANES) } else { (one_by_one::multiply, 1) };
        return split::chunks(out, group * rows * cols, work, &|first, out| kernel(a, b, first * group, out));
    }
    let operands = |index| [a.plane(position(&fronts[0], &batch, index)), b.plane(position(&fronts[1], &batch, index))];
    multiply_each(count, &operands, bias, stays_local, out)
}

/// An operand's matrix for each product of a batch, if one stride leads through them all.
fn evenly_spaced<'a, T>(operand: &Strided<'a, T>, batch: &[usize]) -> Option<Planes<'a, T>> {
    let (&[rows, cols], count) = (operand.dims().last_chunk()?, batch.iter().product());
    let (mut all, mut dims) = (operand.clone(), per_axis(batch));
    dims.extend([rows, cols]);
    all.broadcast_to("matmul", &dims).ok()?;
    let loops =
        batch.iter().zip(all.layout().strides()).map(|(&len, &stride)| Loop { len, strides: [stride, 0, 0, 0] });
    // Asked first, since a refusal would allocate its message.
    if Nest::new(loops).loops().len() > 1 {
        return None;
    }
    all.relayout().reshape("matmul", &[1, count, rows, cols]).ok()?;
    Some(Planes::of(&all, 0, 0..count))
}

/// The row-major position in `dims` of the element that broadcasting to `batch` puts at `index`.
pub(super) fn position(dims: &[usize], batch: &[usize], mut index: usize) -> usize {
    if dims == batch {
        return index;
    }
    let (mut position, mut step) = (0, 1);
    for (&own, &len) in dims.iter().rev().zip(batch.iter().rev()) {
        position += if own == 1 { 0 } else { index % len * step };
        (index, step) = (index / len, step * own);
    }
    position
}

/// Computes `count` products of one shape.
#[inline(never)]
fn multiply_each<'a, 'o, T: Number>(
    count: usize,
    operands: &(dyn Fn(usize) -> [Plane<'a, T>; 2] + Sync),
    bias: Option<&[T]>,
    stays_local: bool,
    out: Blank<'o, T>,
) -> Written<'o> {
    let [a, b] = operands(0);
    let bias = bias.map(|bias| Plane::repeated_row(bias, a.rows()));
    // A column of results is also a row, which vectors fill better. A user's numbers are in no vectors.
    let is_swapped = !T::IS_CUSTOM && b.cols() == 1 && a.rows() > 1;
    let orient = |[a, b]: [Plane<'a, T>; 2]| if is_swapped { [b.t(), a.t()] } else { [a, b] };
    let (first, bias) = (orient([a, b]), bias.map(|bias| if is_swapped { bias.t() } else { bias }));
    let (method, depth) = (Method::choose(first[0], first[1]), a.cols());
    let lens = [first[0].rows(), depth, first[1].cols()];
    if const { matches!(T::DTYPE, DType::F32 | DType::F64) } && count == 1 && depth >= DEEP && !stays_local {
        let parts = (work::<T>(lens) / parallel::PARALLEL_FROM * 2).min(Scratch::<T>::CAPACITY / out.len()).min(16);
        if parts >= 2 {
            return multiply_in_parts(method, 1 << parts.ilog2(), first, bias, out);
        }
    }

    let turned = turned::method(first[0], first[1]);
    let threads = if stays_local { [1, 1] } else { threads::<T>(count, lens) };
    if count == 1 && threads[0] == 1 {
        let c = out.plane(lens[0], lens[2]);
        return multiply_by(method, turned, Product { a: first[0], b: first[1], bias, c });
    }
    divide(threads, lens, out, &|index, rows, cols, c| {
        let [a, b] = if index == 0 { first } else { orient(operands(index)) };
        let bias = bias.map(|bias| bias.block(rows.clone(), cols.clone()));
        multiply_by(method, turned, Product { a: a.block(rows, 0..depth), b: b.block(0..depth, cols), bias, c })
    })
}

#[inline]
fn multiply_by<'c, T: Number>(method: Method, turned: Option<Method>, product: Product<'_, 'c, T>) -> Written<'c> {
    match turned {
        Some(method) => turned::multiply(method, product),
        None => gemm::multiply(method, product),
    }
}

/// From this depth on, a small result is summed in parts.
const DEEP: usize = 4096;

/// A result that is too small to share among threads, as the sum of products over parts of the depth. The parts do not
/// depend on the threads.
#[inline(never)]
fn multiply_in_parts<'o, T: Number>(
    method: Method,
    parts: usize,
    [a, b]: [Plane<'_, T>; 2],
    bias: Option<Plane<'_, T>>,
    out: Blank<'o, T>,
) -> Written<'o> {
    let ([rows, depth], cols, len) = (a.dims(), b.cols(), out.len());
    let terms = depth.div_ceil(parts).next_multiple_of(64);
    let mut room = Scratch::<T>::new();
    let sums = write_into(room.uninit(parts * len), |sums| {
        split::chunks(sums, len, work::<T>([rows, depth, cols]), &|first, sums| {
            sums.chunks(len, |at, c| {
                let part = first + at;
                let ks = depth.min(part * terms)..depth.min((part + 1) * terms);
                let (a, b, bias) = (a.block(0..rows, ks.clone()), b.block(ks, 0..cols), bias.filter(|_| part == 0));
                gemm::multiply(method, Product { a, b, bias, c: c.plane(rows, cols) })
            })
        })
    });
    let (totals, rest) = sums.split_at_mut(len);
    for part in rest.chunks(len) {
        totals.iter_mut().zip(part).for_each(|(total, &sum)| *total = T::plus(*total, sum));
    }
    out.copy_from(totals)
}

/// Whether inline tensors could hold this many elements each. Work on those must use neither the heap nor threads.
#[inline]
pub(super) fn may_be_inline<T>([a, b, c]: [usize; 3]) -> bool {
    a.max(b).max(c) <= INLINE_BYTES / size_of::<T>()
}

/// The work of one product, as [`parallel`] counts it.
#[inline]
fn work<T>([rows, depth, cols]: [usize; 3]) -> usize {
    let operands = rows.saturating_add(cols).saturating_mul(depth).saturating_add(rows * cols);
    let elements = ((rows * cols).saturating_mul(depth) / 2).saturating_add(operands);
    elements.saturating_mul(size_of::<T>()).saturating_add(4096)
}

/// The threads for `count` products of these rows, depth and columns, and how many tasks they should share.
#[inline]
pub(super) fn threads<T>(count: usize, lens: [usize; 3]) -> [usize; 2] {
    threads_for(work::<T>(lens).saturating_mul(count))
}

/// As [`threads`], for so much work.
#[inline]
pub(super) fn threads_for(work: usize) -> [usize; 2] {
    /// Tasks start with cold caches, so more than one for each thread must be this large.
    const TASK_WORK: usize = 32 << 20;
    match parallel::threads(work) {
        1 => [1, 1],
        threads => [threads, threads * (work / threads / TASK_WORK).clamp(1, 8)],
    }
}

type Part<'f, T> = dyn for<'c> Fn(usize, Range<usize>, Range<usize>, BlankPlane<'c, T>) -> Written<'c> + Sync + 'f;

/// Covers `out`, the results of products of these lengths, with blocks. `part` gets a product's index, and a block's
/// rows, columns and elements.
#[inline]
pub(super) fn divide<'o, T: Number>(
    [threads, tasks]: [usize; 2],
    [rows, _, cols]: [usize; 3],
    out: Blank<'o, T>,
    part: &Part<'_, T>,
) -> Written<'o> {
    if threads == 1 {
        return out.chunks(rows * cols, |index, out| part(index, 0..rows, 0..cols, out.plane(rows, cols)));
    }
    let count = out.len() / (rows * cols);
    let mut pieces = tasks.div_ceil(count);
    while count < 4 * threads && !(count * pieces).is_multiple_of(threads) {
        pieces += 1;
    }
    // Each piece of rows packs the whole right operand again, which only many rows repay.
    let by_cols = cols >= rows || (rows < 256 * pieces && cols >= 128 * pieces);
    let (len, unit) = if by_cols { (cols, 16) } else { (rows, 2) };
    let piece = len.div_ceil(pieces).next_multiple_of(unit);
    let each = |len: usize, stride: usize| {
        let mut each = Loop { len, ..Loop::ONCE };
        each.strides[0] = stride as isize;
        each
    };
    let grid = Grid {
        outer: &Nest::new([each(count, rows * cols)].into_iter()),
        inner: [each(rows, cols), each(cols, 1)],
        operand: 0,
        tile: if by_cols { [rows, piece] } else { [piece, cols] },
    };
    grid.write_in_shares(out, [threads, count.div_ceil(8 * threads)], &|share| {
        Ok(share.each(|tile, c| part(tile.turn, tile.rows, tile.cols, c)))
    })
    .expect("the parts need no working memory")
}

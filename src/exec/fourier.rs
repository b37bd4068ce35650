//! Fourier transforms: their rules, one pass for each axis, and the division of the lanes among threads.

use alloc::vec::Vec;

use num_complex::Complex;
use rustfft::FftNum;

use super::job::{Job, try_job};
use super::parallel::PARALLEL_FROM;
use super::sequence;
use super::split::Grid;
use crate::element::{Float, cast};
use crate::error::{Result, error};
use crate::kernel::fourier::{self as kernel, Room, matrix, with_room};
use crate::layout::{Loop, per_axis, per_axis_with, row_major_strides};
use crate::storage::{Blank, BlankPlane, Blocks, NoMemory, Outcome, Plane, Strided, TILE_BYTES, Written, fresh};

/// Where a Fourier transform of `n` points and its inverse put their factors: NumPy's `norm`.
///
/// ```
/// # use shapebound::{FftNorm, prelude::*};
/// let ones = Tensor::<f64, shape![4]>::ones();
/// let sums = [FftNorm::Backward, FftNorm::Ortho, FftNorm::Forward].map(|norm| ones.fft_scaled::<0>(norm)[[0]].re);
/// assert_eq!(sums, [4.0, 2.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FftNorm {
    /// The inverse divides by `n`. The forms that take no norm do this.
    #[default]
    Backward,
    /// Both divide by the root of `n`, and so keep the Euclidean norm.
    Ortho,
    /// The forward transform divides by `n`.
    Forward,
}

/// A transform along some axes, of which the last listed is the real one, if any is.
#[derive(Clone, Copy)]
pub struct Transform<'a> {
    pub(crate) op: &'static str,
    pub(crate) axes: &'a [usize],
    pub(crate) is_inverse: bool,
    pub(crate) norm: FftNorm,
}

impl Transform<'_> {
    fn factor<F: Float>(&self, points: usize) -> F {
        match (self.norm, self.is_inverse) {
            (FftNorm::Backward, false) | (FftNorm::Forward, true) => F::one(),
            (FftNorm::Ortho, _) => cast(1.0 / libm::sqrt(points as f64)),
            _ => cast(1.0 / points as f64),
        }
    }

    /// The last axis, if each has a point to transform.
    #[inline]
    fn last_axis(&self, dims: &[usize]) -> Result<usize> {
        match (self.axes.last(), self.axes.iter().find(|&&axis| dims[axis] == 0)) {
            (Some(&last), None) => Ok(last),
            (None, _) => Err(error!(Axis, self.op, "there must be at least one axis to transform")),
            (_, Some(axis)) => Err(error!(Empty, self.op, "axis {axis} of shape {dims:?} has no point to transform")),
        }
    }
}

/// An operand of either kind.
pub enum Signal<'a, F> {
    Real(Strided<'a, F>),
    Complex(Strided<'a, Complex<F>>),
}

impl<F> Signal<'_, F> {
    fn dims(&self) -> &[usize] {
        match self {
            Self::Real(src) => src.dims(),
            Self::Complex(src) => src.dims(),
        }
    }
}

/// A float that can be transformed. It stands in for rustfft's bound, whose `abs` would clash with `Float`'s in a user's
/// generic code.
pub trait Precision: Float {
    /// Writes a result of the lengths `dims`.
    fn write_complex<'a>(
        out: Blank<'a, Complex<Self>>,
        dims: &[usize],
        src: &Signal<'_, Self>,
        how: Transform<'_>,
    ) -> Outcome<'a>;
    fn write_real<'a>(out: Blank<'a, Self>, dims: &[usize], src: &Signal<'_, Self>, how: Transform<'_>) -> Outcome<'a>;
}

// `inline` leaves rustfft to be compiled by the programs that call it, for the floats that they use.
macro_rules! precisions {
    ($($float:ty),+) => {$(
        impl Precision for $float {
            #[inline]
            fn write_complex<'a>(out: Blank<'a, Complex<Self>>, dims: &[usize], src: &Signal<'_, Self>, how: Transform<'_>) -> Outcome<'a> {
                write_complex(out, dims, src, how)
            }
            #[inline]
            fn write_real<'a>(out: Blank<'a, Self>, dims: &[usize], src: &Signal<'_, Self>, how: Transform<'_>) -> Outcome<'a> {
                write_real(out, dims, src, how)
            }
        }
    )+};
}
precisions!(f32, f64);

/// A complex result. If it `is_half`, the source is real, and the last axis keeps the bins to the highest frequency.
#[inline]
pub(crate) fn to_complex<F: Precision>(
    how: Transform<'_>,
    src: Signal<'_, F>,
    is_half: bool,
) -> Result<impl Job<Complex<F>>> {
    let (last, mut dims) = (how.last_axis(src.dims())?, per_axis(src.dims()));
    if is_half {
        dims[last] = dims[last] / 2 + 1;
    }
    Ok(try_job(how.op, dims.clone(), move |out| F::write_complex(out, &dims, &src, how)))
}

/// A real result of `points` along the last axis, from its bins to the highest frequency.
#[inline]
pub(crate) fn to_real<F: Precision>(how: Transform<'_>, src: Signal<'_, F>, points: usize) -> Result<impl Job<F>> {
    let (last, mut dims) = (how.last_axis(src.dims())?, per_axis(src.dims()));
    if points == 0 || points / 2 + 1 != dims[last] {
        let (bins, given) = (dims[last], src.dims());
        let fitting = [(bins - 1).saturating_mul(2), (bins - 1).saturating_mul(2).saturating_add(1)];
        let fitting = &fitting[usize::from(bins == 1)..];
        return Err(error!(
            Shape,
            how.op, "the {bins} bins on axis {last} of shape {given:?} give a length in {fitting:?}, not {points}"
        ));
    }
    dims[last] = points;
    Ok(try_job(how.op, dims.clone(), move |out| F::write_real(out, &dims, &src, how)))
}

#[inline(never)]
fn write_complex<'a, F: Float + FftNum>(
    out: Blank<'a, Complex<F>>,
    dims: &[usize],
    src: &Signal<'_, F>,
    how: Transform<'_>,
) -> Outcome<'a> {
    match (how.axes, src) {
        (&[axis], Signal::Complex(src)) => {
            let plan = kernel::complex_plan::<F>(dims[axis], how.is_inverse);
            let (plan, factor) = (&**plan, how.factor(dims[axis]));
            let room = |[_, staged]: [usize; 2]| [0, staged, kernel::complex_scratch(plan)];
            pass(out, (dims, axis), src, room, &|out, src, room| kernel::complex((plan, factor), out, src, room))
        }
        (&[axis], Signal::Real(src)) if matrix::suits::<F>(out.len() / dims[axis], src.dims()[axis]) => {
            let points = src.dims()[axis];
            let plan = matrix::from_real_plan::<F>(points, how.is_inverse);
            let settings = (&*plan, how.factor(points));
            let room = |[read, staged]: [usize; 2]| [read + 2 * (read / points) * dims[axis], staged, 0];
            pass(out, (dims, axis), src, room, &|out, src, room| matrix::from_real(settings, out, src, room))
        }
        (&[axis], Signal::Real(src)) => {
            let plan = kernel::from_real_plan::<F>(src.dims()[axis]);
            let (plan, factor) = (&**plan, how.factor::<F>(src.dims()[axis]));
            // The inverse of a real signal is the conjugate of its transform.
            let factors = [factor, if how.is_inverse { -factor } else { factor }];
            let room = |[read, staged]: [usize; 2]| [read, staged, plan.get_scratch_len()];
            pass(out, (dims, axis), src, room, &|out, src, room| kernel::from_real((plan, factors), out, src, room))
        }
        (axes, _) => {
            let (first, rest) = axes.split_at(axes.len() - 1);
            let done = stored(out.len(), |out| write_complex(out, dims, src, Transform { axes: rest, ..how }))?;
            let partial = Signal::Complex(Strided::from_slice(&done, dims));
            let outcome = write_complex(out, dims, &partial, Transform { axes: first, ..how });
            fresh::release(done);
            outcome
        }
    }
}

#[inline(never)]
fn write_real<'a, F: Float + FftNum>(
    out: Blank<'a, F>,
    dims: &[usize],
    src: &Signal<'_, F>,
    how: Transform<'_>,
) -> Outcome<'a> {
    let (others, last) = how.axes.split_at(how.axes.len() - 1);
    if let (Signal::Complex(src), []) = (src, others) {
        if matrix::suits::<F>(out.len() / dims[last[0]], dims[last[0]]) {
            let plan = matrix::to_real_plan::<F>(dims[last[0]], how.is_inverse);
            let settings = (&*plan, how.factor(dims[last[0]]));
            let room = |[read, staged]: [usize; 2]| [2 * read + staged, read, 0];
            return pass(out, (dims, last[0]), src, room, &|out, src, room| matrix::to_real(settings, out, src, room));
        }
        let plan = kernel::to_real_plan::<F>(dims[last[0]]);
        let settings = (&**plan, how.factor(dims[last[0]]), if how.is_inverse { F::one() } else { -F::one() });
        let room = |[read, staged]: [usize; 2]| [staged, read, settings.0.get_scratch_len()];
        return pass(out, (dims, last[0]), src, room, &|out, src, room| kernel::to_real(settings, out, src, room));
    }
    let bins = stored(src.dims().iter().product(), |out| match (src, others) {
        (Signal::Real(src), []) => Ok(out.map(src.iter(), |&x| Complex::new(x, F::zero()))),
        _ => write_complex(out, src.dims(), src, Transform { axes: others, ..how }),
    })?;
    let partial = Signal::Complex(Strided::from_slice(&bins, src.dims()));
    let outcome = write_real(out, dims, &partial, Transform { axes: last, ..how });
    fresh::release(bins);
    outcome
}

/// What one pass leaves for the next.
fn stored<T>(
    len: usize,
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Outcome<'a>,
) -> core::result::Result<Vec<T>, NoMemory> {
    fresh::written_vec("", &[len], write).map_err(|_| NoMemory(len.saturating_mul(size_of::<T>())))
}

/// Strided lanes are taken this many bytes side by side, so that whole cache lines are used.
const SIDE_BY_SIDE_BYTES: usize = 256;
/// Unless one lane is larger, those that are staged together take no more than this, to stay in the cache.
const STAGED_BYTES: usize = 512 << 10;

/// Takes lanes as rows of any strides.
type Kernel<'k, T, U, F> = dyn for<'a> Fn(BlankPlane<'a, U>, Plane<'_, T>, &mut Room<'_, F>) -> Written<'a> + Sync + 'k;

/// Transforms each lane along an axis. `room` gives the kernel's needs, from the elements that it reads at once and
/// those that it must stage. Lanes are grouped by the layout alone, so the bits are the same at every thread count.
fn pass<'a, T: Sync, U: Send, F: Float + FftNum>(
    out: Blank<'a, U>,
    (dims, axis): (&[usize], usize),
    src: &Strided<'_, T>,
    room: impl Fn([usize; 2]) -> [usize; 3] + Sync,
    kernel: &Kernel<'_, T, U, F>,
) -> Outcome<'a> {
    let (len, out_len) = (src.dims()[axis], dims[axis]);
    let lane_bytes = len.saturating_mul(size_of::<T>()).max(out_len * size_of::<U>());
    let work = (out.len() * size_of::<U>()).saturating_mul(len.max(16).ilog2() as usize);
    if let Some(dense) = src.as_slice().filter(|_| axis + 1 == dims.len() && work < PARALLEL_FROM) {
        let (lanes, group) = (out.len() / out_len, (TILE_BYTES / lane_bytes).max(1));
        return with_room(room([group.min(lanes) * len, 0]), |room| {
            out.chunks(group * out_len, |number, out| {
                let rows = group.min(lanes - number * group);
                kernel(
                    out.plane(rows, out_len),
                    Plane::from_slice(&dense[number * group * len..][..rows * len], rows, len),
                    room,
                )
            })
        });
    }
    let mut out_strides = per_axis_with(dims.len(), |_| 0);
    row_major_strides(dims, &mut out_strides);
    // In each loop, operand 0 is the source and operand 1 the result.
    let blocks = Blocks::new(src, &|each| ((each == axis).into(), out_strides[each]), false, 8);
    let [lanes, lane] = *blocks.inner();
    // A source of one bin has no loop along the lane.
    let mut lane = Loop { len: out_len, ..lane };
    lane.strides[1] = out_strides[axis];
    let is_staged = lane.strides[1] != 1 || (lanes.len > 1 && lanes.strides[1] != out_len as isize);
    let side_by_side = if lane.strides[..2] == [1, 1] { 1 } else { SIDE_BY_SIDE_BYTES / size_of::<T>() };
    let group = (TILE_BYTES / lane_bytes).max(side_by_side.min(STAGED_BYTES / lane_bytes)).clamp(1, lanes.len);
    let grid = Grid { outer: &blocks.outer()[0], inner: [lanes, lane], operand: 1, tile: [group, out_len] };
    grid.write(out, work, &|share| {
        with_room(room([group * len, if is_staged { group * out_len } else { 0 }]), |room| {
            share.each(|tile, out| kernel(out, blocks.block([tile.turn, 0], tile.rows, 0..len).0, room))
        })
    })
}

/// The frequency of each bin of `points` samples that are `spacing` apart: all, or those to the highest.
pub(crate) fn frequencies<T: Float>(op: &'static str, points: usize, spacing: T, is_half: bool) -> Result<impl Job<T>> {
    if points == 0 || spacing == T::zero() {
        return Err(error!(Argument, op, "{points} points with the spacing {spacing} have no frequencies"));
    }
    let step = 1.0 / (points as f64 * cast::<T, f64>(spacing));
    let (len, first_negative) = if is_half { (points / 2 + 1, usize::MAX) } else { (points, points.div_ceil(2)) };
    Ok(sequence::by_position(op, len, move |bin| {
        cast(step * if bin < first_negative { bin as f64 } else { -((points - bin) as f64) })
    }))
}

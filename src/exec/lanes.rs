//! Operations that turn each lane along an axis into a new lane.

use core::mem::MaybeUninit;

use super::copy::with_dense;
use super::stage::gathered;
use super::{Job, job, parallel};
use crate::element::{Element, Float, Number};
use crate::error::{Result, error};
use crate::kernel::{copy::copy_plane, lanes as kernel};
use crate::layout::{Loop, Nest, per_axis, per_axis_with, row_major_strides};
use crate::storage::{Disjoint, Plane, PlaneMut, Strided, TILE_BYTES, with_scratch};

/// Lanes that are staged are taken at least this many bytes abreast, so that whole cache lines are used.
const ABREAST_BYTES: usize = 128;
/// Unless one lane is larger, staging takes no more than this.
const STAGED_BYTES: usize = 1 << 20;

/// Lanes shorter than this spend their time outside vector loops.
const SHORT_LANE: usize = 32;

/// Takes lanes as dense rows, and must write every element of as many result rows.
pub(crate) type Kernel<'k, T, U> = dyn Fn(PlaneMut<'_, MaybeUninit<U>>, Plane<'_, T>) + Sync + 'k;

/// Fills `out`, which is not empty and has the lengths of `src` except for `out_len` along `axis`.
/// `cost` is the kernel's time, as a multiple of a copy's.
pub(crate) fn along<T: Element, U: Element>(
    out: &mut [MaybeUninit<U>],
    src: &Strided<'_, T>,
    (axis, out_len): (usize, usize),
    cost: usize,
    kernel: &Kernel<'_, T, U>,
) {
    along_either(out, src, (axis, out_len), cost, kernel, None);
}

/// As [`along`], with a second kernel that takes up to [`kernel::MOST_COLUMNS`] lanes as columns. That suits lanes that lie
/// side by side in memory, or are too short to fill vectors.
#[allow(unsafe_code)]
fn along_either<T: Element, U: Element>(
    out: &mut [MaybeUninit<U>],
    src: &Strided<'_, T>,
    (axis, out_len): (usize, usize),
    cost: usize,
    of_rows: &Kernel<'_, T, U>,
    of_columns: Option<&Kernel<'_, T, U>>,
) {
    let (dims, strides) = (src.dims(), src.layout().strides());
    let mut out_dims = per_axis(dims);
    out_dims[axis] = out_len;
    assert!(out.len() == out_dims.iter().product::<usize>() && !out.is_empty());
    let mut out_strides = per_axis_with(dims.len(), |_| 0);
    row_major_strides(&out_dims, &mut out_strides);

    let others = (0..dims.len()).filter(|&other| other != axis);
    let mut outer = Nest::new(others.map(|at| Loop { len: dims[at], strides: [out_strides[at], strides[at], 0, 0] }));
    let lanes = outer.take_long(8);
    let (len, step, out_step) = (dims[axis], strides[axis], out_strides[axis]);
    let of_columns = of_columns.filter(|_| lanes.len >= 16 && (len < SHORT_LANE || lanes.strides[..2] == [1, 1]));
    let (stage_src, stage_out) = match of_columns {
        Some(_) => (lanes.strides[1] != 1, lanes.strides[0] != 1),
        None => (step != 1 && len > 1, out_step != 1 && out_len > 1),
    };
    let lane_bytes = len.saturating_mul(size_of::<T>()).max(out_len * size_of::<U>());
    // The bound keeps every inline tensor off the thread pool.
    let work = src.layout().len().saturating_mul((2 * size_of::<T>() * cost).min(96));
    let abreast = match (of_columns, stage_src || stage_out) {
        (_, true) => (ABREAST_BYTES / size_of::<T>()).min(STAGED_BYTES / lane_bytes),
        (Some(_), false) => lanes.len.div_ceil(parallel::threads(work).div_ceil(outer.turns())).next_multiple_of(16),
        (None, false) => 1,
    };
    let most = if of_columns.is_some() { kernel::MOST_COLUMNS } else { usize::MAX };
    let group = (TILE_BYTES / lane_bytes).max(abreast).clamp(1, lanes.len.min(most));
    let groups = lanes.len.div_ceil(group);

    let out = Disjoint::from_slice(out);
    parallel::ranges(outer.turns() * groups, work, &|tasks| {
        with_room(stage_src, group * len, &mut |src_room| {
            with_room(stage_out, group * out_len, &mut |out_room| {
                for task in tasks.clone() {
                    let first = task % groups * group;
                    let (rows, offsets) =
                        (group.min(lanes.len - first), lanes.advanced(outer.offsets(task / groups), first));
                    // SAFETY: the loops and the lane are each side's axes, and tasks have distinct lanes of the result.
                    let (src, out) = unsafe {
                        let src =
                            Plane::new(src.origin().wrapping_offset(offsets[1]), [rows, len], [lanes.strides[1], step]);
                        (src, out.plane(offsets[0], [rows, out_len], [lanes.strides[0], out_step]))
                    };
                    let (kernel, src, out) = match of_columns {
                        Some(kernel) => (kernel, src.t(), out.t()),
                        None => (of_rows, src, out),
                    };
                    let src = if stage_src { gathered(src, src_room) } else { src };
                    if stage_out {
                        let (rows, cols) = (out.shared().rows(), out.shared().cols());
                        let room = &mut out_room[..rows * cols];
                        kernel(PlaneMut::from_slice(room, rows, cols), src);
                        // SAFETY: the kernel wrote every element.
                        copy_plane(Plane::from_slice(unsafe { room.assume_init_ref() }, rows, cols), out);
                    } else {
                        kernel(out, src);
                    }
                }
            });
        });
    });
}

/// Leaves the stack alone where no room is needed.
fn with_room<T: Copy>(needed: bool, len: usize, body: &mut dyn FnMut(&mut [MaybeUninit<T>])) {
    if needed { with_scratch(len, body) } else { body(&mut []) }
}

/// A job whose result has the lengths of `src`.
pub(crate) fn same_length<'a, T: Element, U: Element>(
    op: &'static str,
    src: Strided<'a, T>,
    axis: usize,
    cost: usize,
    kernel: fn(PlaneMut<'_, MaybeUninit<U>>, Plane<'_, T>),
) -> impl Job<U> {
    job(op, per_axis(src.dims()), move |out| along(out, &src, (axis, src.dims()[axis]), cost, &kernel))
}

macro_rules! either_way {
    ($($name:ident: $bound:ident, $of_columns:ident, $cost:literal;)+) => {$(
        pub(crate) fn $name<T: $bound>(src: Strided<'_, T>, axis: usize) -> impl Job<T> {
            job(stringify!($name), per_axis(src.dims()), move |out| {
                along_either(out, &src, (axis, src.dims()[axis]), $cost, &kernel::$name, Some(&kernel::$of_columns));
            })
        }
    )+};
}
either_way! {
    softmax: Float, softmax_columns, 5;
    log_softmax: Float, log_softmax_columns, 5;
    cumsum: Number, cumsum_columns, 5;
}

/// Layer normalisation along the last axis, or without a bias, RMS normalisation.
pub(crate) fn normalize<'a, T: Float>(
    op: &'static str,
    src: Strided<'a, T>,
    (weight, bias): (Strided<'a, T>, Option<Strided<'a, T>>),
    eps: f64,
) -> Result<impl Job<T>> {
    let dims = per_axis(src.dims());
    let axis = crate::layout::rules::axis(op, &dims, -1)?;
    for (name, given) in [("weight", Some(&weight)), ("bias", bias.as_ref())] {
        if let Some(given) = given.map(Strided::dims).filter(|given| *given != &dims[axis..]) {
            let dims = &dims[..];
            return Err(error!(Shape, op, "the {name} has shape {given:?}, and must match the last axis of {dims:?}"));
        }
    }
    Ok(job(op, dims, move |out| {
        let mut run = |kernel: &Kernel<'_, T, T>| along(out, &src, (axis, src.dims()[axis]), 3, kernel);
        with_dense(&weight, &mut |weight| match &bias {
            Some(bias) => {
                with_dense(bias, &mut |bias| run(&|out, src| kernel::layer_norm(out, src, weight, bias, eps)))
            }
            None => run(&|out, src| kernel::rms_norm(out, src, weight, eps)),
        });
    }))
}

//! Operations that turn each lane along an axis into a new lane.

use core::mem::MaybeUninit;

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::parallel;
use super::split::Grid;
use super::stage::gathered;
use crate::element::{Element, Float, Number};
use crate::error::{Result, error};
use crate::kernel::{copy::write_plane, lanes as kernel};
use crate::layout::{Loop, per_axis, per_axis_with, row_major_strides};
use crate::storage::{
    Blank, BlankPlane, Blocks, INLINE_BYTES, NoMemory, Outcome, Plane, Strided, TILE_BYTES, Written, with_buffer,
    write_into,
};

/// Lanes that are staged are taken at least this many bytes side by side, so that whole cache lines are used.
const SIDE_BY_SIDE_BYTES: usize = 128;
/// Unless one lane is larger, staging takes no more than this.
const STAGED_BYTES: usize = 1 << 20;

/// A scalar loop over fewer elements than this takes less time than finding them.
const SHORTEST_TILE: usize = 256;

/// Takes lanes as dense rows.
type Kernel<'k, T, U> = dyn for<'a> Fn(BlankPlane<'a, U>, Plane<'_, T>) -> Written<'a> + Sync + 'k;

/// Writes `out`, which is not empty and has the lengths of `src` except for `out_len` along `axis`.
/// `cost` is the kernel's time, as a multiple of a copy's.
pub(super) fn along<'a, T: Element, U: Element>(
    out: Blank<'a, U>,
    src: &Strided<'_, T>,
    (axis, out_len): (usize, usize),
    cost: usize,
    kernel: &Kernel<'_, T, U>,
) -> Outcome<'a> {
    along_either(out, src, (axis, out_len), cost, (kernel, false), None)
}

/// As [`along`], with a second kernel that takes up to [`kernel::MOST_COLUMNS`] lanes as columns. That suits lanes that lie
/// side by side in memory, or are too short to fill vectors. If the first `takes_strides`, it has no vectors to fill.
fn along_either<'a, T: Element, U: Element>(
    out: Blank<'a, U>,
    src: &Strided<'_, T>,
    (axis, out_len): (usize, usize),
    cost: usize,
    (of_rows, takes_strides): (&Kernel<'_, T, U>, bool),
    of_columns: Option<&Kernel<'_, T, U>>,
) -> Outcome<'a> {
    let mut out_dims = per_axis(src.dims());
    out_dims[axis] = out_len;
    let mut out_strides = per_axis_with(out_dims.len(), |_| 0);
    row_major_strides(&out_dims, &mut out_strides);

    // In each loop, operand 0 is the source and operand 1 the result.
    let enough = if takes_strides { (SHORTEST_TILE / out_len).max(8) } else { 8 };
    let blocks = Blocks::new(src, &|each| ((each == axis).into(), out_strides[each]), false, enough);
    let (outer, &[lanes, lane]) = (&blocks.outer()[0], blocks.inner());
    let (are_many, is_short) = (lanes.len >= 16, lane.len < kernel::SHORT_LANE);
    let run_across = |operand| lanes.reach(operand) != 0 && lanes.reach(operand) < lane.reach(operand);
    let lie_side_by_side = lanes.strides[1] == 1 && (lanes.strides[0] == 1 || run_across(0));
    // Those kernels keep a number for each column in one tile, which a user's may be too large for.
    let of_columns = of_columns.filter(|_| size_of::<T>() <= TILE_BYTES / kernel::MOST_COLUMNS);
    // In a dense copy these lanes would lie side by side, which saves more than the copy costs.
    let is_scattered = out_strides[axis] >= 16 && lane.strides[0] != 1 && !(are_many && lanes.strides[1] == 1);
    let is_large = cfg!(feature = "alloc") && src.layout().len().saturating_mul(size_of::<T>()) > 2 * INLINE_BYTES;
    if of_columns.is_some() && is_scattered && is_large && src.as_slice().is_none() {
        return with_slice(src, |dense| {
            let dense = Strided::from_slice(dense, src.dims());
            along_either(out, &dense, (axis, out_len), cost, (of_rows, takes_strides), of_columns)
        });
    }
    let of_columns = of_columns.filter(|_| are_many && (lie_side_by_side || (is_short && !takes_strides)));
    let (stage_src, stage_out) = match of_columns {
        Some(_) => (lanes.strides[0] != 1, lanes.strides[1] != 1),
        // Lanes that cross memory would evict their neighbours' cache lines, unless they are few or short.
        None if takes_strides => (are_many && !is_short && run_across(0), are_many && !is_short && run_across(1)),
        None => (lane.strides[0] != 1 && lane.len > 1, lane.strides[1] != 1 && out_len > 1),
    };
    let lane_bytes = lane.len.saturating_mul(size_of::<T>()).max(out_len * size_of::<U>());
    // The bound keeps every inline tensor off the thread pool.
    let work = src.layout().len().saturating_mul((2 * size_of::<T>() * cost).min(96));
    let side_by_side = match (of_columns, stage_src || stage_out) {
        (_, true) => (SIDE_BY_SIDE_BYTES / size_of::<T>()).min(STAGED_BYTES / lane_bytes),
        (Some(_), false) => lanes.len.div_ceil(parallel::threads(work).div_ceil(outer.turns())).next_multiple_of(16),
        (None, false) if takes_strides => 4,
        (None, false) => 1,
    };
    let most = if of_columns.is_some() { kernel::MOST_COLUMNS } else { usize::MAX };
    let group = (TILE_BYTES / lane_bytes).max(side_by_side).clamp(1, lanes.len.min(most));

    // A source lane of one element has no strides, yet its result may be longer.
    let mut out_lane = Loop { len: out_len, ..lane };
    if lane.len == 1 && out_len > 1 {
        out_lane.strides[1] = out_strides[axis];
    }
    let grid = Grid { outer, inner: [lanes, out_lane], operand: 1, tile: [group, out_len] };
    grid.write(out, work, &|share| {
        with_buffer_if(stage_src, group * lane.len, |src_room| {
            with_buffer_if(stage_out, group * out_len, |out_room| {
                Ok(share.each(|tile, out| {
                    let (src, _) = blocks.block([tile.turn, 0], tile.rows, 0..lane.len);
                    let (kernel, src, out) = match of_columns {
                        Some(kernel) => (kernel, src.t(), out.t()),
                        None => (of_rows, src, out),
                    };
                    let src = if stage_src { gathered(src, src_room) } else { src };
                    if !stage_out {
                        return kernel(out, src);
                    }
                    let (rows, cols) = (out.rows(), out.cols());
                    let staged = write_into(&mut out_room[..rows * cols], |room| kernel(room.plane(rows, cols), src));
                    write_plane(out, Plane::from_slice(staged, rows, cols), false)
                }))
            })
        })
    })
}

/// Leaves the stack alone where no buffer is needed.
fn with_buffer_if<T: Copy, R>(
    needed: bool,
    len: usize,
    body: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<R, NoMemory>,
) -> Result<R, NoMemory> {
    if needed { with_buffer(len, body) } else { body(&mut []) }
}

macro_rules! either_way {
    ($($name:ident: $bound:ident, $of_rows:expr, $of_columns:expr, $cost:literal;)+) => {$(
        pub(crate) fn $name<T: $bound>(src: Strided<'_, T>, axis: usize) -> impl Job<T> {
            try_job(stringify!($name), per_axis(src.dims()), move |out| {
                along_either(out, &src, (axis, src.dims()[axis]), $cost, $of_rows, Some(&$of_columns))
            })
        }
    )+};
}
either_way! {
    softmax: Float, (&kernel::softmax, false), kernel::softmax_columns, 5;
    log_softmax: Float, (&kernel::log_softmax, false), kernel::log_softmax_columns, 5;
    cumsum: Number, (&kernel::scan::<T, kernel::Adding>, true), kernel::scan_columns::<T, kernel::Adding>, 5;
    cumprod: Number, (&kernel::scan::<T, kernel::Multiplying>, true), kernel::scan_columns::<T, kernel::Multiplying>, 5;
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
    Ok(try_job(op, dims, move |out| {
        let run = |weight: &[T], bias: Option<&[T]>| {
            let of_rows: &Kernel<'_, T, T> = &|out, src| match bias {
                Some(bias) => kernel::layer_norm(out, src, weight, bias, eps),
                None => kernel::rms_norm(out, src, weight, eps),
            };
            let of_columns: &Kernel<'_, T, T> = &|out, src| kernel::normalize_columns(out, src, (weight, bias), eps);
            along_either(out, &src, (axis, weight.len()), 3, (of_rows, false), Some(of_columns))
        };
        with_slice(&weight, |weight| match &bias {
            Some(bias) => with_slice(bias, |bias| run(weight, Some(bias))),
            None => run(weight, None),
        })
    }))
}

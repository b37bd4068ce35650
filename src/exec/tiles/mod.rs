//! The element-wise driver. It cuts an operation into two-dimensional tiles, whatever its operands' number, rank, strides
//! and broadcasts, and shares them among threads.

#![allow(unsafe_code)]

mod computed;
mod operands;
mod route;
mod tiling;

pub(crate) use computed::{Computation, ComputedBlocks};
pub use operands::StridedSet;
use operands::{Erased, Stager, staged_tile_len};
use route::{Route, Spacing};
use tiling::Tiling;

use super::parallel::{Code, PARALLEL_FROM};
use crate::kernel::copy::copy_part;
use crate::kernel::each::{Kernel, Movable, Needs, Place, PlaneSet, Roles};
use crate::storage::{Blank, BlankPlane, BlankStrided, Plane, PlaneMut, Strided, Written};

/// The most operands, beside the result. It is one more than `fuse!` takes, for the target of an assignment.
const MOST_OPERANDS: usize = 17;
/// The size of a tile that needs no staging. It only bounds the grain of parallel work.
const LARGE_TILE_BYTES: usize = 128 << 10;
/// From this size on, a result and its source are unlikely to stay in the last cache.
const CACHE_BYTES: usize = 8 << 20;
/// A scalar loop over this many elements is over before tiles could be planned and gathered.
const FEW_ELEMENTS: usize = 128;

/// See [`super::parallel`]. The bound keeps every inline tensor, of at most 16,384 elements, off the thread pool.
pub(super) const fn work_per_element<R: Roles, K: Kernel<R>>() -> usize {
    let work = (R::TRAFFIC + size_of::<K::Out>()).saturating_mul(K::NEEDS.cost);
    if work < 96 { work } else { 96 }
}

fn code_of(needs: &Needs) -> Code {
    if needs.is_closure { Code::Closure } else { Code::Kernel }
}

/// Whether one call of the kernel on these planes, with a row-major result, is as fast as any plan.
#[inline]
pub(super) fn needs_no_plan<R: Roles, K: Kernel<R>>(operands: &PlaneSet<'_, R>) -> bool {
    let dims = operands.dims();
    let len = dims[0] * dims[1];
    if len.saturating_mul(work_per_element::<R, K>()) >= PARALLEL_FROM {
        return false;
    }
    if len <= FEW_ELEMENTS && K::NEEDS.takes_strides {
        return true;
    }
    if dims[0] == 1 && operands.those(|[_, step], _| step != 1) == 0 {
        return true;
    }
    let mut spacing = Spacing::default();
    R::map(operands.places(), &mut |place: &Place, size| spacing.add(dims, place.strides, size));
    spacing.add(dims, [dims[1] as isize, 1], size_of::<K::Out>());
    // Joining a few rows saves less than it costs.
    let rows = if dims[0] <= route::SHORT_ROW { 1 } else { dims[0] };
    spacing.route([rows, dims[1]], &K::NEEDS).staged == 0
}

/// Runs a kernel at every position of `out`. Panics unless each operand broadcasts to it, and those that are updated have
/// its lengths.
#[inline(never)]
pub(super) fn run<'a, R: Roles, K: Kernel<R>>(
    out: Blank<'a, K::Out>,
    dims: &[usize],
    operands: StridedSet<'_, R>,
    kernel: &K,
) -> Written<'a> {
    // SAFETY: the tiles cover the result, and the kernel proves each.
    let (mut out, written) = unsafe { out.strided(dims).assume_written() };
    let result = Erased::result(&mut out);
    let mut list = [&result; MOST_OPERANDS + 1];
    operands.list(&mut list);
    let (list, work) = (&list[..=R::COUNT as usize], work_per_element::<R, K>());
    // SAFETY: the list has the kernel's types, and both `operands` and `out` stay borrowed.
    unsafe {
        let kernel = |places: &[Place], dims| run_on_places::<R, K>(kernel, places, dims);
        if const { R::COUNT < 4 } {
            drive_few(list, &K::NEEDS, work, &kernel)
        } else {
            drive_many(list, &K::NEEDS, work, &kernel)
        }
    }
    written
}

/// # Safety
/// The places must be planes of these lengths, of the operands and then of the result, that nothing else writes.
#[inline(always)]
unsafe fn run_on_places<R: Roles, K: Kernel<R>>(kernel: &K, places: &[Place], dims: [usize; 2]) {
    let mut places = places[..=R::COUNT as usize].iter().copied();
    let mut next = || places.next().expect("a place for each operand");
    let (operands, out) = (R::from_fn(&mut next), next());
    // SAFETY: as the caller promises.
    let (mut operands, out) =
        unsafe { (PlaneSet::new(operands, dims), PlaneMut::new(out.origin.cast(), dims, out.strides)) };
    BlankPlane::write_into(out, |out| kernel.run(out, &mut operands));
}

type ErasedKernel<'k> = dyn Fn(&[Place], [usize; 2]) + Sync + 'k;

/// Not generic, so that they are compiled once, in this crate. Planning takes time for each operand that there is room for.
macro_rules! drivers {
    ($($name:ident $most:expr;)+) => {$(
        #[inline(never)]
        unsafe fn $name(operands: &[&Erased], needs: &Needs, work_per_element: usize, kernel: &ErasedKernel<'_>) {
            // SAFETY: as the caller promises.
            unsafe { drive::<{ $most }>(operands, needs, work_per_element, kernel) }
        }
    )+};
}
drivers! {
    drive_few 4;
    drive_many MOST_OPERANDS + 1;
}

/// The last operand is the result.
///
/// # Safety
/// The operands must be borrowed as their usage says, and `kernel` must write the planes of those that are written.
#[inline(always)]
unsafe fn drive<const N: usize>(
    operands: &[&Erased],
    needs: &Needs,
    work_per_element: usize,
    kernel: &ErasedKernel<'_>,
) {
    let (count, result) = (operands.len(), &operands[operands.len() - 1].layout);
    assert!(operands.iter().all(|each| !each.usage.writes || each.layout.dims() == result.dims()));
    let len = result.len();
    if len == 0 {
        return;
    }
    // The loops follow the memory of what is written, so that goes first.
    let leader = operands.iter().position(|each| each.usage.writes && each.usage.size != 0).unwrap_or(count - 1);
    let in_tiling = |at: usize| {
        if at == leader {
            0
        } else if at == 0 {
            leader
        } else {
            at
        }
    };
    let layouts: [_; N] = core::array::from_fn(|at| operands.get(in_tiling(at)).map_or(result, |each| &each.layout));
    let mut tiling = Tiling::<N>::new(&layouts[..count]);

    let (mut spacing, dims) = (Spacing::default(), [tiling.rows.len, tiling.cols.len]);
    (0..count).for_each(|at| spacing.add(dims, tiling.strides(in_tiling(at)), operands[at].usage.size));
    let (route, widest) = (spacing.route(dims, needs), spacing.widest());
    let staged_len = staged_tile_len(operands, route.staged, widest).filter(|_| route.staged != 0);
    let route = if route.staged != 0 && staged_len.is_none() { Route::DIRECT } else { route };
    tiling.limit_tiles_to(staged_len.unwrap_or((LARGE_TILE_BYTES / widest).max(1)));

    let places = |offsets: [isize; N]| -> [Place; N] {
        let mut places = [Place { origin: core::ptr::null_mut(), strides: [0; 2] }; N];
        for (at, (place, operand)) in places.iter_mut().zip(operands).enumerate() {
            *place = operand.place(offsets[in_tiling(at)], tiling.strides(in_tiling(at)));
        }
        places
    };
    let kernel = &|places: &[Place], dims| in_step_with_lines((operands, leader), places, dims, kernel);
    let gathering = if staged_len.is_some() { 2 * widest.min(16) } else { 0 };
    tiling.run(code_of(needs), len.saturating_mul(work_per_element + gathering), &|tiles| match staged_len {
        Some(len) => Stager::with(operands, route, len, &mut |stager| {
            // SAFETY: the tiling was made from these operands, and its tiles do not overlap in any that is written.
            tiles.for_each(|(offsets, dims)| unsafe { stager.run(&places(offsets), dims, kernel) });
        }),
        None => tiles.for_each(|(offsets, [rows, cols])| {
            kernel(&places(offsets), if route.joins_rows { [1, rows * cols] } else { [rows, cols] });
        }),
    });
}

/// Runs a kernel on a tile. Allocators align to 16 bytes, so many of a row's stores would straddle two cache lines, which
/// costs a stream up to a third of its speed. A long row is therefore cut where the leader reaches a line's start.
#[inline(always)]
fn in_step_with_lines(
    (operands, leader): (&[&Erased], usize),
    places: &[Place],
    dims: [usize; 2],
    kernel: &ErasedKernel<'_>,
) {
    const LONG_ROW_BYTES: usize = 8 << 10;
    let (Place { origin, strides: [_, step] }, size) = (places[leader], operands[leader].usage.size);
    let is_long_row = dims[0] == 1 && step == 1 && dims[1] * size >= LONG_ROW_BYTES;
    let head = if is_long_row { origin.addr().wrapping_neg() % 64 / size } else { 0 };
    if head == 0 {
        return kernel(places, dims);
    }
    kernel(places, [1, head]);
    let mut rest = [places[0]; MOST_OPERANDS + 1];
    for ((rest, place), operand) in rest.iter_mut().zip(places).zip(operands) {
        *rest = place.moved([0, head], operand.usage.size);
    }
    kernel(&rest, [1, dims[1] - head]);
}

/// Writes every element of `out` from `src`, which must broadcast to it. A copy takes any strides, and needs no staging.
pub(super) fn copy<'a, T: Movable>(out: BlankStrided<'a, T>, src: &Strided<'_, T>) -> Written<'a> {
    // SAFETY: the tiles cover the result, and each is copied whole.
    let (mut out, written) = unsafe { out.assume_written() };
    let len = out.shared().layout().len();
    if len == 0 {
        return written;
    }
    let mut tiling = Tiling::<2>::new(&[out.shared().layout(), src.layout()]);
    let (tile_bytes, cost) = if tiling.crossed { (8 * LARGE_TILE_BYTES, 4) } else { (LARGE_TILE_BYTES, 2) };
    tiling.limit_tiles_to((tile_bytes / size_of::<T>().max(1)).max(1));
    let out = out.disjoint();
    tiling.run(Code::Kernel, len.saturating_mul(cost * size_of::<T>()), &|tiles| {
        for (offsets, dims) in tiles {
            // SAFETY: the tiling was made from these operands, and its tiles do not overlap in the result.
            let (from, to) = unsafe {
                let from = Plane::new(src.origin().wrapping_offset(offsets[1]), dims, tiling.strides(1));
                (from, out.plane(offsets[0], dims, tiling.strides(0)))
            };
            copy_part(from, to, len >= CACHE_BYTES / size_of::<T>().max(1));
        }
    });
    written
}

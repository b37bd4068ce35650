//! Cuts an element-wise operation into two-dimensional tiles, whatever its rank, strides and broadcasts.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::parallel::{self, PARALLEL_FROM};
use super::stage::Stage;
use crate::kernel::copy::{copy_part, copy_plane};
use crate::layout::{Layout, Loop, Nest, rules};
use crate::storage::{Plane, PlaneMut, Scratch, Strided, StridedMut, TILE_BYTES};

/// Rows shorter than this are joined into one, since a vector loop would spend its time starting and stopping.
pub(super) const SHORT_ROW: usize = 64;
/// The size of a tile that needs no staging. It only bounds the grain of parallel work.
const LARGE_TILE_BYTES: usize = 128 << 10;
/// From this size on, a result and its source are unlikely to stay in the last cache.
const CACHE_BYTES: usize = 8 << 20;

/// The loops of an operation. Operand 0 is the destination, and the others are broadcast to it.
struct Tiling {
    outer: Nest,
    rows: Loop,
    cols: Loop,
    /// Whether a source runs along the rows, so that tiles should be near square.
    crossed: bool,
    tile_rows: usize,
    tile_cols: usize,
}

#[derive(Clone, Copy)]
struct Tile {
    offsets: [isize; 4],
    dims: [usize; 2],
}

impl Tiling {
    fn new(layouts: &[&Layout]) -> Self {
        let dims = layouts[0].dims();
        assert!(layouts.iter().all(|layout| rules::stretches(layout.dims(), dims)));
        let stride = |operand: usize, axis| layouts.get(operand).map_or(0, |each| each.stride_within(dims.len(), axis));
        let mut outer = Nest::in_memory_order(
            dims.iter()
                .enumerate()
                .map(|(axis, &len)| Loop { len, strides: core::array::from_fn(|at| stride(at, axis)) }),
        );
        let cols = outer.take_innermost();
        let crossing = (1..layouts.len()).find_map(|operand| {
            let moving = outer.loops().iter().enumerate().filter(|(_, each)| each.reach(operand) != 0);
            moving
                .min_by_key(|(_, each)| each.reach(operand))
                .filter(|(_, each)| each.reach(operand) < cols.reach(operand))
        });
        let crossing = crossing.filter(|(_, each)| each.len.saturating_mul(cols.len) >= SHORT_ROW).map(|(at, _)| at);
        let rows = match crossing {
            Some(position) => outer.take(position),
            None => outer.take_long(SHORT_ROW.div_ceil(cols.len)),
        };
        Self { outer, rows, cols, crossed: crossing.is_some(), tile_rows: 1, tile_cols: 1 }
    }

    fn limit_tiles_to(&mut self, elements: usize) {
        // Short rows are joined, so they must stay whole unless a tile has only one.
        let is_square = self.crossed && self.cols.len >= SHORT_ROW;
        let least_rows = if is_square { self.rows.len.min(1 << (elements.ilog2() / 2)) } else { 1 };
        self.tile_cols = self.cols.len.min(elements / least_rows);
        self.tile_rows = self.rows.len.min(elements / self.tile_cols);
    }

    /// Calls `worker` on each thread with an iterator over its tiles. Every position is in exactly one tile.
    fn run(&self, work: usize, worker: &(dyn Fn(&mut dyn Iterator<Item = Tile>) + Sync)) {
        let (down, across) = (self.rows.len.div_ceil(self.tile_rows), self.cols.len.div_ceil(self.tile_cols));
        parallel::ranges(self.outer.turns() * down * across, work, &|tiles| {
            worker(&mut tiles.map(|tile| {
                let (row, col) = (tile / across % down * self.tile_rows, tile % across * self.tile_cols);
                Tile {
                    offsets: self.cols.advanced(self.rows.advanced(self.outer.offsets(tile / across / down), row), col),
                    dims: [self.tile_rows.min(self.rows.len - row), self.tile_cols.min(self.cols.len - col)],
                }
            }));
        });
    }

    fn strides(&self, operand: usize) -> [isize; 2] {
        [self.rows.strides[operand], self.cols.strides[operand]]
    }

    /// # Safety
    /// The tile must be one of ours, and `source` the operand with that number.
    unsafe fn source<'a, T>(&self, tile: Tile, operand: usize, source: &Strided<'a, T>) -> Plane<'a, T> {
        // SAFETY: a tile's positions are positions of the source's layout, broadcast.
        unsafe { Plane::new(source.origin().wrapping_offset(tile.offsets[operand]), tile.dims, self.strides(operand)) }
    }
}

/// Writes every element of `dst` from `src`, which must broadcast to it.
pub(super) fn copy<T: Copy + Send + Sync>(mut dst: StridedMut<'_, MaybeUninit<T>>, src: &Strided<'_, T>) {
    let len = dst.shared().layout().len();
    if len == 0 {
        return;
    }
    let mut tiling = Tiling::new(&[dst.shared().layout(), src.layout()]);
    let (tile_bytes, cost) = if tiling.crossed { (8 * LARGE_TILE_BYTES, 4) } else { (LARGE_TILE_BYTES, 2) };
    tiling.limit_tiles_to((tile_bytes / size_of::<T>().max(1)).max(1));
    let dst = dst.disjoint();
    tiling.run(len.saturating_mul(cost * size_of::<T>()), &|tiles| {
        for tile in tiles {
            // SAFETY: the tiling was made from these operands, and its tiles do not overlap in the destination.
            let (from, to) =
                unsafe { (tiling.source(tile, 1, src), dst.plane(tile.offsets[0], tile.dims, tiling.strides(0))) };
            copy_part(from, to, len >= CACHE_BYTES / size_of::<T>().max(1));
        }
    });
}

/// Takes a destination with dense rows, and sources whose rows are dense or, where allowed, repeat one element.
pub(super) type Kernel<'k, D, A, B, C> = dyn Fn(PlaneMut<'_, D>, Plane<'_, A>, Plane<'_, B>, Plane<'_, C>) + Sync + 'k;

pub(super) struct Sources<'s, A, B, C> {
    pub(super) a: &'s Strided<'s, A>,
    pub(super) b: &'s Strided<'s, B>,
    pub(super) c: &'s Strided<'s, C>,
    /// Whether the kernel takes repeating rows in one of `a` and `b`.
    pub(super) may_repeat: bool,
    /// See [`parallel`].
    pub(super) work_per_element: usize,
}

pub(super) trait Plain: Copy + Send + Sync {}
impl<T: Copy + Send + Sync> Plain for T {}

/// Runs a kernel that writes every element of its tile. A source that is not needed is a scalar `()`.
pub(super) fn write<D: Plain, A: Plain, B: Plain, C: Plain>(
    dst: StridedMut<'_, MaybeUninit<D>>,
    sources: Sources<'_, A, B, C>,
    kernel: &Kernel<'_, MaybeUninit<D>, A, B, C>,
) {
    // SAFETY: the destination is not read.
    unsafe { drive(dst, false, sources, kernel) }
}

/// Runs a kernel that changes its tile in place.
pub(super) fn update<D: Plain, A: Plain, B: Plain, C: Plain>(
    dst: StridedMut<'_, D>,
    sources: Sources<'_, A, B, C>,
    kernel: &Kernel<'_, D, A, B, C>,
) {
    // SAFETY: the destination is initialised, and so are the tiles staged from it; the kernel can only keep them so.
    unsafe { drive(dst.into_uninit(), true, sources, &|tile, a, b, c| kernel(assume_init(tile), a, b, c)) }
}

/// # Safety
/// Every element must be initialised.
pub(super) unsafe fn assume_init<T>(mut plane: PlaneMut<'_, MaybeUninit<T>>) -> PlaneMut<'_, T> {
    let (origin, shared) = (plane.address(0, 0).cast(), plane.shared());
    // SAFETY: the same positions, which the caller says are initialised.
    unsafe { PlaneMut::new(origin, [shared.rows(), shared.cols()], [shared.row_stride(), shared.col_stride()]) }
}

/// # Safety
/// If `reads_dst`, the destination must be initialised.
unsafe fn drive<D: Plain, A: Plain, B: Plain, C: Plain>(
    mut dst: StridedMut<'_, MaybeUninit<D>>,
    reads_dst: bool,
    Sources { a, b, c, may_repeat, work_per_element }: Sources<'_, A, B, C>,
    kernel: &Kernel<'_, MaybeUninit<D>, A, B, C>,
) {
    let len = dst.shared().layout().len();
    if len == 0 {
        return;
    }
    let mut tiling = Tiling::new(&[dst.shared().layout(), a.layout(), b.layout(), c.layout()]);
    let sizes = [size_of::<D>(), size_of::<A>(), size_of::<B>(), size_of::<C>()];
    let join_rows = tiling.cols.len < SHORT_ROW;
    let steps = tiling.cols.strides;
    let repeating = [1, 2].into_iter().find(|&operand| may_repeat && steps[operand] == 0 && sizes[operand] != 0);
    let staged: [bool; 4] = core::array::from_fn(|operand| {
        let [down, step] = tiling.strides(operand);
        let dense = step == 1 && (!join_rows || tiling.rows.len == 1 || down == tiling.cols.len as isize);
        let repeats = repeating == Some(operand) && (!join_rows || down == 0);
        sizes[operand] != 0 && !dense && !repeats
    });
    let any_staged = staged.contains(&true);
    let widest = sizes.into_iter().max().unwrap_or(1);
    tiling.limit_tiles_to(if any_staged { TILE_BYTES } else { LARGE_TILE_BYTES } / widest);

    let dst = dst.disjoint();
    let work = len.saturating_mul(work_per_element + if any_staged { 2 * widest } else { 0 });
    let is_raised = work < PARALLEL_FROM && parallel::shares_in_a_streak(len * (sizes[0] + sizes[1]));
    tiling.run(if is_raised { PARALLEL_FROM } else { work }, &|tiles| {
        let (mut room_a, mut room_b, mut room_c) = (Scratch::new(), Scratch::new(), Scratch::new());
        let mut stages = (Stage::new(&mut room_a), Stage::new(&mut room_b), Stage::new(&mut room_c));
        let mut room_dst = Scratch::<D>::new();
        for tile in tiles {
            let [rows, cols] = tile.dims;
            // SAFETY: the tiling was made from these operands, and its tiles do not overlap in the destination.
            let (mut out, a, b, c) = unsafe {
                let out = dst.plane(tile.offsets[0], tile.dims, tiling.strides(0));
                (out, tiling.source(tile, 1, a), tiling.source(tile, 2, b), tiling.source(tile, 3, c))
            };
            let a = prepare(a, &mut stages.0, staged[1], join_rows);
            let b = prepare(b, &mut stages.1, staged[2], join_rows);
            let c = prepare(c, &mut stages.2, staged[3], join_rows);
            let [kernel_rows, kernel_cols] = if join_rows { [1, rows * cols] } else { tile.dims };
            if staged[0] {
                let room = room_dst.uninit(rows * cols);
                if reads_dst {
                    // SAFETY: as the caller promises.
                    copy_plane(unsafe { assume_init(out.reborrow()) }.shared(), PlaneMut::from_slice(room, rows, cols));
                }
                kernel(PlaneMut::from_slice(room, kernel_rows, kernel_cols), a, b, c);
                // SAFETY: the kernel wrote every element, or they were copied in.
                copy_plane(Plane::from_slice(unsafe { room.assume_init_ref() }, rows, cols), out);
            } else if join_rows {
                kernel(PlaneMut::from_slice(out.as_slice().expect("a dense tile"), 1, rows * cols), a, b, c);
            } else {
                kernel(out, a, b, c);
            }
        }
    });
}

#[inline]
fn prepare<'a: 's, 's, T: Copy>(
    tile: Plane<'a, T>,
    stage: &'s mut Stage<'a, '_, T>,
    staged: bool,
    join_rows: bool,
) -> Plane<'s, T> {
    if size_of::<T>() != 0 && staged && !join_rows && tile.row_stride() == 0 {
        return Plane::repeated_row(stage.copy(tile.block(0..1, 0..tile.cols())).row(0), tile.rows());
    }
    let tile = if size_of::<T>() != 0 && staged { stage.copy(tile) } else { tile };
    if join_rows { tile.flattened().expect("a dense tile") } else { tile }
}

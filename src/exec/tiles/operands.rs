//! Operands of any rank with their element types erased, and the room in which their tiles are gathered.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::route::Route;
use crate::kernel::copy::copy_part;
use crate::kernel::each::{Movable, Place, Read, Roles, Update};
use crate::layout::Layout;
use crate::storage::{Plane, PlaneMut, Scratch, Strided, StridedMut, TILE_BYTES};

/// The room for all the tiles that are gathered at once.
const ROOM_BYTES: usize = 2 * TILE_BYTES;
/// Tiles are gathered in multiples of this many elements, which keeps each operand's room aligned to as many bytes.
const FEWEST_STAGED: usize = 16;

/// What a driver must know of an element type, and of its use.
pub(super) struct Usage {
    pub(super) size: usize,
    align: usize,
    pub(super) reads: bool,
    pub(super) writes: bool,
    /// Copies between two planes of this type, and of these lengths, that do not overlap.
    copy: unsafe fn(Place, Place, [usize; 2]),
}

impl Usage {
    const fn of<T: Copy>(reads: bool, writes: bool) -> Self {
        unsafe fn copy<T: Copy>(from: Place, to: Place, dims: [usize; 2]) {
            // SAFETY: as the caller promises.
            let (from, to) = unsafe {
                (
                    Plane::new(from.origin.cast::<T>(), dims, from.strides),
                    PlaneMut::new(to.origin.cast(), dims, to.strides),
                )
            };
            copy_part(from, to, false);
        }
        Self { size: size_of::<T>(), align: align_of::<T>(), reads, writes, copy: copy::<T> }
    }
}

/// A `Strided`, or where it is written, a `StridedMut`.
pub struct Erased {
    origin: *mut u8,
    pub(super) layout: Layout,
    pub(super) usage: &'static Usage,
}

// SAFETY: the elements are `Send + Sync`, and threads write only tiles that do not overlap.
unsafe impl Sync for Erased {}

impl Erased {
    #[inline(always)]
    fn new<T>(strided: &Strided<'_, T>, usage: &'static Usage) -> Self {
        Self { origin: strided.origin().cast_mut().cast(), layout: strided.layout().clone(), usage }
    }

    /// A result, which must stay borrowed for as long as this is used.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn result<T: Movable>(out: &mut StridedMut<'_, MaybeUninit<T>>) -> Self {
        Self::new(out.shared(), const { &Usage::of::<T>(false, true) })
    }

    /// Stands for a result whose places are given later.
    pub(super) fn no_result<T: Movable>() -> Self {
        Self {
            origin: core::ptr::null_mut(),
            layout: Layout::row_major(&[0]),
            usage: const { &Usage::of::<T>(false, true) },
        }
    }

    #[inline]
    pub(super) fn place(&self, offset: isize, strides: [isize; 2]) -> Place {
        Place { origin: self.origin.wrapping_offset(offset.wrapping_mul(self.usage.size as isize)), strides }
    }
}

/// A borrow of each operand, of any rank and strides.
pub struct StridedSet<'a, R: Roles> {
    operands: R::Each<Erased>,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: this is a list of `Erased`.
unsafe impl<R: Roles> Sync for StridedSet<'_, R> {}

impl<'a, T: Movable> StridedSet<'a, Read<T>> {
    #[inline(always)]
    pub(crate) fn read(src: &Strided<'a, T>) -> Self {
        Self { operands: Erased::new(src, const { &Usage::of::<T>(true, false) }), borrow: PhantomData }
    }
}

impl<'a, T: Movable> StridedSet<'a, Update<T>> {
    #[inline(always)]
    pub(crate) fn update(dst: StridedMut<'a, T>) -> Self {
        Self { operands: Erased::new(dst.shared(), const { &Usage::of::<T>(true, true) }), borrow: PhantomData }
    }
}

impl<'a, R: Roles> StridedSet<'a, R> {
    #[inline(always)]
    pub(crate) fn and<More: Roles>(self, more: StridedSet<'a, More>) -> StridedSet<'a, (R, More)> {
        StridedSet { operands: (self.operands, more.operands), borrow: PhantomData }
    }

    /// Puts the operands at the start of `list`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn list<'s>(&'s self, list: &mut [&'s Erased]) {
        let mut slots = list.iter_mut();
        R::map(&self.operands, &mut |operand, _| *slots.next().expect("room for each operand") = operand);
    }
}

/// The most elements of a tile whose `staged` operands fit the room, unless their types are too large or too aligned.
pub(super) fn staged_tile_len(operands: &[&Erased], staged: u32, widest: usize) -> Option<usize> {
    let staged = || operands.iter().zip(0..).filter(|(_, at)| staged >> at & 1 == 1).map(|(each, _)| each.usage);
    let len = (TILE_BYTES / widest).min(ROOM_BYTES / staged().map(|usage| usage.size).sum::<usize>().max(1));
    let len = len - len % if len >= 64 { 64 } else { FEWEST_STAGED };
    (len > 0 && staged().all(|usage| usage.align <= FEWEST_STAGED)).then_some(len)
}

/// Gathers tiles of at most `N` operands, runs a kernel on them, and puts back those that it writes.
pub(super) struct Stager<'s, const N: usize> {
    operands: &'s [&'s Erased],
    route: Route,
    rooms: [*mut u8; N],
    /// The tile in each room. A broadcast operand gives the same one again and again, and is gathered once.
    holds: [(*mut u8, [usize; 2]); N],
}

impl<'s, const N: usize> Stager<'s, N> {
    /// Lends a stager for tiles of at most `len` elements, which must come from [`staged_tile_len`]. Out of line, so that
    /// only those who gather pay for its stack frame.
    #[inline(never)]
    pub(super) fn with(operands: &'s [&'s Erased], route: Route, len: usize, body: &mut dyn FnMut(&mut Self)) {
        let mut room = Scratch::<u8, ROOM_BYTES>::new();
        let (start, mut used) = (room.uninit(ROOM_BYTES).as_mut_ptr().cast::<u8>(), 0);
        let rooms = core::array::from_fn(|at| {
            let own = start.wrapping_add(used);
            used += if route.staged >> at & 1 == 1 { len * operands[at].usage.size } else { 0 };
            own
        });
        assert!(used <= ROOM_BYTES);
        body(&mut Self { operands, route, rooms, holds: [(core::ptr::null_mut(), [0; 2]); N] });
    }

    /// # Safety
    /// The places must be a tile of the operands, that has the strides which the route was chosen for and no more
    /// elements than there is room for. Nothing else may use the parts that are written, and `kernel` must write them.
    pub(super) unsafe fn run(&mut self, tile: &[Place; N], dims: [usize; 2], kernel: &dyn Fn(&[Place], [usize; 2])) {
        let (mut places, [rows, cols], Route { staged, joins_rows }) = (*tile, dims, self.route);
        let staged = || self.operands.iter().enumerate().filter(|(at, _)| staged >> at & 1 == 1);
        for (at, Erased { usage, .. }) in staged() {
            let is_one_row = !joins_rows && !usage.writes && tile[at].strides[0] == 0;
            let own_rows = if is_one_row { 1 } else { rows };
            let room = Place { origin: self.rooms[at], strides: [cols as isize, 1] };
            let (origin, [held_rows, held_cols]) = self.holds[at];
            if usage.reads && (usage.writes || origin != tile[at].origin || held_rows < own_rows || held_cols != cols) {
                // SAFETY: the room is ours, is large enough, and is aligned for this type.
                unsafe { (usage.copy)(tile[at], room, [own_rows, cols]) };
                self.holds[at] = (tile[at].origin, [own_rows, cols]);
            }
            places[at] = if is_one_row { Place { strides: [0, 1], ..room } } else { room };
        }
        kernel(&places, if joins_rows { [1, rows * cols] } else { dims });
        for (at, Erased { usage, .. }) in staged().filter(|(_, each)| each.usage.writes) {
            // SAFETY: the kernel has written the room.
            unsafe { (usage.copy)(places[at], tile[at], dims) };
        }
    }
}

//! The results of a kernel as the source of a reduction, computed a block at a time.

use core::{marker::PhantomData, ops::Range};

use super::operands::{Erased, Stager, staged_tile_len};
use super::route::Spacing;
use super::{ErasedKernel, MOST_OPERANDS, StridedSet, run_on_places, work_per_element};
use crate::kernel::each::{Kernel, Movable, Needs, Place, Roles};
use crate::layout::{Layout, Loop, LoopOf, Nest, NestOf, rules};
use crate::storage::{BlankPlane, Written};

/// In a loop, the operands come after a stride that orders the loops, and one that is the caller's own.
const FIRST_OPERAND: usize = 2;
const STRIDES: usize = FIRST_OPERAND + MOST_OPERANDS;

/// A kernel that gives `T`, with operands that it only reads and that broadcast to `dims`.
pub(crate) struct Computation<'a, T> {
    dims: &'a [usize],
    /// The last stands for the result, and has no elements.
    operands: &'a [&'a Erased],
    needs: Needs,
    work_per_element: usize,
    kernel: &'a ErasedKernel<'a>,
    result: PhantomData<fn() -> T>,
}

impl<T: Movable> Computation<'_, T> {
    /// Lends the computation. `dims` must have passed [`rules::count`].
    #[inline]
    pub(crate) fn with<R: Roles, K: Kernel<R, Out = T>, X>(
        dims: &[usize],
        operands: StridedSet<'_, R>,
        kernel: &K,
        body: impl FnOnce(&Computation<'_, T>) -> X,
    ) -> X {
        let result = Erased::no_result::<T>();
        let mut list = [&result; MOST_OPERANDS + 1];
        operands.list(&mut list);
        let list = &list[..=R::COUNT as usize];
        assert!(
            list[..R::COUNT as usize]
                .iter()
                .all(|each| !each.usage.writes && rules::stretches(each.layout.dims(), dims))
        );
        // SAFETY: only `ComputedBlocks::write` calls this, with planes of the list and of a result.
        let kernel = |places: &[Place], dims| unsafe { run_on_places::<R, K>(kernel, places, dims) };
        let (needs, work_per_element) = (K::NEEDS, work_per_element::<R, K>());
        body(&Computation { dims, operands: list, needs, work_per_element, kernel: &kernel, result: PhantomData })
    }
}

impl<'a, T> Computation<'a, T> {
    pub(crate) fn dims(&self) -> &'a [usize] {
        self.dims
    }

    pub(crate) fn code(&self) -> crate::exec::parallel::Code {
        super::code_of(&self.needs)
    }

    /// See [`crate::exec::parallel`].
    pub(crate) fn work_per_element(&self) -> usize {
        self.work_per_element
    }
}

/// As `Blocks`, for a computation. To the caller its loops look like those of a stepped view, whose blocks are gathered.
pub(crate) struct ComputedBlocks<'a, T> {
    loops: BlockLoops<'a>,
    result: PhantomData<fn() -> T>,
}

struct BlockLoops<'a> {
    operands: &'a [&'a Erased],
    needs: Needs,
    kernel: &'a ErasedKernel<'a>,
    outer: [NestOf<STRIDES>; 2],
    inner: [LoopOf<STRIDES>; 2],
    /// The group whose inner loop the kernel runs along.
    dense_group: usize,
    shown: ([Nest; 2], [Loop; 2]),
}

impl<'a, T> ComputedBlocks<'a, T> {
    /// The arguments are those of `Blocks::new`, in memory order.
    pub(crate) fn new(of: &Computation<'a, T>, axis: &dyn Fn(usize) -> (usize, isize), enough: usize) -> Self {
        Self { loops: BlockLoops::new(of.dims, (of.operands, of.needs, of.kernel), axis, enough), result: PhantomData }
    }

    pub(crate) fn outer(&self) -> &[Nest; 2] {
        &self.loops.shown.0
    }

    pub(crate) fn inner(&self) -> &[Loop; 2] {
        &self.loops.shown.1
    }

    /// For each group, the caller's own offset at a block's corner.
    pub(crate) fn own_offsets(&self, turns: [usize; 2], corner: [usize; 2]) -> [isize; 2] {
        [0, 1].map(|group| self.inner()[group].advanced(self.outer()[group].offsets(turns[group]), corner[group])[1])
    }

    /// Computes part of the plane at a turn of each group's outer loops.
    pub(crate) fn write<'b>(&self, out: BlankPlane<'b, T>, turns: [usize; 2], part: [Range<usize>; 2]) -> Written<'b> {
        assert!([out.rows(), out.cols()] == [part[0].len(), part[1].len()]);
        // SAFETY: `out` has the part's lengths and the kernel's type, and is written whole.
        unsafe {
            let (out, written) = out.assume_written();
            self.loops.write(Place::of(&out.shared()), turns, part);
            written
        }
    }
}

impl<'a> BlockLoops<'a> {
    fn new(
        dims: &[usize],
        (operands, needs, kernel): (&'a [&'a Erased], Needs, &'a ErasedKernel<'a>),
        axis: &dyn Fn(usize) -> (usize, isize),
        enough: usize,
    ) -> Self {
        assert!(!dims.contains(&0));
        let layouts = || operands[..operands.len() - 1].iter().map(|each| &each.layout);
        // Asked once, so that no axis can be in both groups.
        let axes = crate::layout::per_axis_with(dims.len(), axis);
        let loop_over = |at: usize| {
            let mut each = LoopOf { len: dims[at], ..LoopOf::ONCE };
            let stride = |layout: &Layout| layout.stride_within(dims.len(), at);
            each.strides[FIRST_OPERAND..].iter_mut().zip(layouts()).for_each(|(own, layout)| *own = stride(layout));
            each.strides[0] =
                layouts().fold(0isize, |total, layout| total.saturating_add(stride(layout).saturating_abs()));
            each.strides[1] = axes[at].1;
            each
        };
        let mut outer = [0, 1]
            .map(|group| NestOf::in_memory_order((0..dims.len()).filter(|&at| axes[at].0 == group).map(loop_over)));
        let inner = outer.each_mut().map(|nest| nest.take_long(enough));

        // Run along the loop that leaves the fewest operands to gather, and else along the nearer one.
        let cost = |along: &LoopOf<STRIDES>| {
            let steps = || along.strides[FIRST_OPERAND..].iter().zip(0..operands.len() - 1);
            let those = |step: isize| steps().fold(0, |set, (&own, at)| set | u32::from(own == step) << at);
            (along.len == 1, (those(1) | needs.best_repeating(those(0))).count_zeros(), along.reach(0))
        };
        let dense_group = usize::from(cost(&inner[1]) <= cost(&inner[0]));
        let shown = |each: &LoopOf<STRIDES>, stride| Loop { len: each.len, strides: [stride, each.strides[1], 0, 0] };
        let shown_inner = [0, 1].map(|group| shown(&inner[group], if group == dense_group { 2 } else { 4 }));
        let shown_outer = outer.each_ref().map(|nest| Nest::new(nest.loops().iter().map(|each| shown(each, 0))));
        Self { operands, needs, kernel, outer, inner, dense_group, shown: (shown_outer, shown_inner) }
    }

    /// # Safety
    /// `out` must be a plane of the kernel's results, of the part's lengths, that nothing else uses.
    unsafe fn write(&self, out: Place, turns: [usize; 2], part: [Range<usize>; 2]) {
        assert!((0..2).all(|group| part[group].start < part[group].end && part[group].end <= self.inner[group].len));
        let [first, second] =
            [0, 1].map(|group| self.inner[group].advanced(self.outer[group].offsets(turns[group]), part[group].start));
        let (down, across, count) = (1 - self.dense_group, self.dense_group, self.operands.len());
        let (dims, mut spacing) = ([part[down].len(), part[across].len()], Spacing::default());
        let mut places = [Place { strides: [out.strides[down], out.strides[across]], ..out }; MOST_OPERANDS + 1];
        for (at, (place, operand)) in (FIRST_OPERAND..).zip(places.iter_mut().zip(&self.operands[..count - 1])) {
            let strides = [self.inner[down].strides[at], self.inner[across].strides[at]];
            *place = operand.place(first[at].wrapping_add(second[at]), strides);
        }
        places.iter().zip(self.operands).for_each(|(place, each)| spacing.add(dims, place.strides, each.usage.size));

        let route = spacing.route(dims, &self.needs);
        if route.staged == 0 {
            return (self.kernel)(&places, if route.joins_rows { [1, dims[0] * dims[1]] } else { dims });
        }
        let Some(len) = staged_tile_len(self.operands, route.staged, spacing.widest()) else {
            return (self.kernel)(&places, dims);
        };
        let tile_cols = dims[1].min(len);
        let tile_rows = len / tile_cols;
        Stager::with(self.operands, route, len, &mut |stager| {
            for row in (0..dims[0]).step_by(tile_rows) {
                for col in (0..dims[1]).step_by(tile_cols) {
                    let mut tile = places;
                    tile.iter_mut()
                        .zip(self.operands)
                        .for_each(|(place, each)| *place = place.moved([row, col], each.usage.size));
                    // SAFETY: the tile is inside the part, whose strides the route was chosen for, and fits the room.
                    unsafe {
                        stager.run(&tile, [tile_rows.min(dims[0] - row), tile_cols.min(dims[1] - col)], self.kernel)
                    };
                }
            }
        });
    }
}

//! The geometry of tiles: which two loops form them, and where each lies.

use super::route::SHORT_ROW;
use crate::exec::parallel::{self, Code};
use crate::layout::{Layout, LoopOf, NestOf, rules};

/// The loops of an operation on at most `N` operands.
pub(super) struct Tiling<const N: usize> {
    outer: NestOf<N>,
    pub(super) rows: LoopOf<N>,
    pub(super) cols: LoopOf<N>,
    /// Whether an operand runs along the rows, so that tiles should be near square.
    pub(super) crossed: bool,
    tile_rows: usize,
    tile_cols: usize,
}

/// Each operand's offset at a tile's corner, and the tile's lengths.
pub(super) type Corner<const N: usize> = ([isize; N], [usize; 2]);

impl<const N: usize> Tiling<N> {
    /// The loops follow the memory of the first layout, which must not be empty. Panics unless the others broadcast to it.
    pub(super) fn new(layouts: &[&Layout]) -> Self {
        let dims = layouts[0].dims();
        assert!(layouts.len() <= N && layouts.iter().all(|layout| rules::stretches(layout.dims(), dims)));
        let stride = |operand: usize, axis| layouts.get(operand).map_or(0, |each| each.stride_within(dims.len(), axis));
        let mut outer = NestOf::in_memory_order(
            dims.iter()
                .enumerate()
                .map(|(axis, &len)| LoopOf { len, strides: core::array::from_fn(|at| stride(at, axis)) }),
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

    pub(super) fn limit_tiles_to(&mut self, elements: usize) {
        // Short rows are joined, so they must stay whole unless a tile has only one.
        let is_square = self.crossed && self.cols.len >= SHORT_ROW;
        let least_rows = if is_square { self.rows.len.min(1 << (elements.ilog2() / 2)) } else { 1 };
        self.tile_cols = self.cols.len.min(elements / least_rows);
        self.tile_rows = self.rows.len.min(elements / self.tile_cols);
    }

    /// Calls `worker` on each thread with an iterator over its tiles. Every position is in exactly one tile.
    pub(super) fn run(&self, code: Code, work: usize, worker: &(dyn Fn(&mut dyn Iterator<Item = Corner<N>>) + Sync)) {
        let (down, across) = (self.rows.len.div_ceil(self.tile_rows), self.cols.len.div_ceil(self.tile_cols));
        let (turns, turns_first) = (self.outer.turns(), !self.crossed && self.outer.turns_within(&self.rows, 0));
        parallel::ranges_of(code, turns * down * across, work, &|tiles| {
            worker(&mut tiles.map(|tile| {
                // Most tiles are whole planes, and moving many operands by nothing would show beside a small one.
                if down * across == 1 {
                    return (self.outer.offsets(tile), [self.rows.len, self.cols.len]);
                }
                let tile = if turns_first { tile % turns * down * across + tile / turns } else { tile };
                let (row, col) = (tile / across % down * self.tile_rows, tile % across * self.tile_cols);
                (
                    self.cols.advanced(self.rows.advanced(self.outer.offsets(tile / across / down), row), col),
                    [self.tile_rows.min(self.rows.len - row), self.tile_cols.min(self.cols.len - col)],
                )
            }));
        });
    }

    pub(super) fn strides(&self, operand: usize) -> [isize; 2] {
        [self.rows.strides[operand], self.cols.strides[operand]]
    }
}

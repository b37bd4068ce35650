//! Convolution with too few windows to fill vectors. Each window is copied to a line, and vectors run along that.

use super::bands::{Banded, COPY_COST, Divided, Layer, MOST_BYTES, Part, Room, Wide, spread};
use crate::kernel::copy::write_plane;
use crate::kernel::gemm::{self, Method, Product};
use crate::storage::{BlankPlane, NoMemory, Plane, PlaneMut, Written};

/// The lines of a part should stay in a second-level cache.
const PART_BYTES: usize = 128 << 10;

pub(crate) struct Lines(Layer);

impl Lines {
    pub(crate) fn plan<T: Wide>(layer: Layer) -> Option<Self> {
        (layer.depth() <= MOST_BYTES / size_of::<T>()).then_some(Self(layer))
    }
}

impl<T: Wide> Divided<T> for Lines {
    fn units(&self) -> [usize; 2] {
        [4, 1]
    }

    fn most_windows(&self) -> usize {
        (PART_BYTES / size_of::<T>() / self.0.depth()).max(1)
    }

    fn cost(&self, [outputs, windows]: [usize; 2]) -> f64 {
        /// Adding up the lanes of one result.
        const TOTAL: f64 = 16.0;
        let ([down, across], vectors) = (self.0.slides, self.0.depth().div_ceil(T::lanes()) as f64);
        let row_cost = 4 + if across.dilation == 1 { 2 * across.taps / T::lanes() } else { across.taps };
        let gather = down.taps as f64 * (COPY_COST + (self.0.channels * row_cost) as f64);
        let outputs = outputs.next_multiple_of(4) as f64;
        windows as f64 * (gather + outputs * (1.3 * vectors + TOTAL)) + 2.0 * outputs * vectors + 2.0 * COPY_COST
    }

    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory> {
        Ok(windows * spread::<T>(self.0.depth()))
    }
}

impl<T: Wide> Banded<T> for Lines {
    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o> {
        let (Part { image, filters, bias, windows }, Layer { channels, slides: [down, across], .. }) = (part, self.0);
        let (count, depth, taps) = (windows.len(), filters.cols(), down.taps * across.taps);
        for (window, line) in windows.zip(room.elements.chunks_mut(spread::<T>(depth))) {
            let (row, col) = (window / across.output, window % across.output);
            let (tap_rows, tap_cols) = (down.live_taps(&(row..row + 1)), across.live_taps(&(col..col + 1)));
            if tap_rows.len() * tap_cols.len() < taps {
                line.fill(T::zero());
            }
            for tap_row in tap_rows.filter(|_| !tap_cols.is_empty()) {
                let from = image.row_of_each(down.source(row, tap_row));
                let from = from.block(0..channels, across.source(col, tap_cols.start)..across.input);
                let from = from.stepped([channels, tap_cols.len()], [1, across.dilation]);
                let first = tap_row * across.taps;
                let to = PlaneMut::from_slice(line, channels, taps);
                let to = to.block(0..channels, first + tap_cols.start..first + tap_cols.end);
                BlankPlane::overwrite(to, |to| write_plane(to, from, false));
            }
        }
        let lines = Plane::from_slice(room.elements, count, spread::<T>(depth)).block(0..count, 0..depth);
        gemm::multiply(Method::FewCols, Product { a: filters, b: lines.t(), bias: bias.repeated(count), c: out })
    }
}

//! Resamples the last one or two axes.
//!
//! A row of the source is resampled along itself once, and kept for all the rows of the result that read it.

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::matmul::may_be_inline;
use super::split;
use crate::element::{DType, Float, Real, cast};
use crate::error::{Result, error};
use crate::kernel::resample::{self as kernel, Tap};
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{Blank, INLINE_BYTES, Outcome, Strided, Written, with_buffer, write_into};

const OP: &str = "interpolate";

/// How [`interpolate`](crate::TensorBase::interpolate) finds a value between the source's. These are PyTorch's modes.
///
/// ```
/// # use shapebound::{Interpolation, prelude::*};
/// let stretched = |mode| tensor![0.0f32, 12.0].interpolate::<shape![4]>(mode).round();
/// assert_eq!(stretched(Interpolation::Nearest), tensor![0.0, 0.0, 12.0, 12.0]);
/// assert_eq!(stretched(Interpolation::Bilinear), tensor![0.0, 3.0, 9.0, 12.0]);
/// assert_eq!(stretched(Interpolation::BilinearAlignCorners), tensor![0.0, 4.0, 8.0, 12.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Position `i` copies position `floor(i * old / new)`.
    Nearest,
    /// Linear along each axis, where the outer edges of the first and last elements line up.
    #[doc(alias = "linear")]
    Bilinear,
    /// Linear along each axis, where the centres of the first and last elements line up: `align_corners=True`.
    BilinearAlignCorners,
}

impl Interpolation {
    /// Where position `at` reads, when an axis of `old` positions gets `new`. Neither is 0.
    pub(crate) fn tap<W: Float>(self, at: usize, [old, new]: [usize; 2]) -> Tap<W> {
        /// Below this an `f32` holds every position, and half of one.
        const EXACT_IN_F32: usize = 1 << 23;
        let place = match self {
            // PyTorch's rounding decides which element is read, so it is done in the same type.
            Self::Nearest if old.max(new) < EXACT_IN_F32 => f64::from(at as f32 * (old as f32 / new as f32)),
            Self::Nearest => at as f64 * old as f64 / new as f64,
            Self::Bilinear => ((at as f64 + 0.5) * (old as f64 / new as f64) - 0.5).max(0.0),
            Self::BilinearAlignCorners => at as f64 * ((old - 1) as f64 / (new - 1).max(1) as f64),
        };
        let first = (place as usize).min(old - 1);
        Tap { at: [first, (first + 1).min(old - 1)], share: cast(place - first as f64) }
    }
}

/// The old and the new length of the rows' axis, and of the columns'. With one axis, each row is an image.
#[derive(Clone, Copy)]
struct Sizes {
    rows: [usize; 2],
    cols: [usize; 2],
}

impl Sizes {
    /// Also gives the result's lengths.
    fn new(old: &[usize], size: &[usize]) -> Result<(Self, PerAxis<usize>)> {
        let sizes = match (old, size) {
            (&[.., cols], &[new]) => Self { rows: [1, 1], cols: [cols, new] },
            (&[.., rows, cols], &[down, across]) => Self { rows: [rows, down], cols: [cols, across] },
            _ => {
                return Err(error!(Shape, OP, "the size {size:?} must list the last one or two axes of shape {old:?}"));
            }
        };
        let mut dims = per_axis(old);
        dims[old.len() - size.len()..].copy_from_slice(size);
        if rules::count(OP, &dims)? > 0 && old.contains(&0) {
            return Err(error!(Empty, OP, "shape {old:?} has no elements to fill the size {size:?} from"));
        }
        Ok((sizes, dims))
    }

    /// Whether these may be inline tensors, for which a table of an `X` for each position would need the heap.
    fn skips_table<T, X>(self, src: &[T], out_len: usize) -> bool {
        may_be_inline::<T>([src.len(), out_len, 0]) && self.cols[1] + self.rows[1] > INLINE_BYTES / size_of::<X>()
    }

    /// The first row of an element's image in the source, and the element's row and column in the result.
    #[inline]
    fn place(self, at: usize) -> [usize; 3] {
        let row = at / self.cols[1];
        [row / self.rows[1] * self.rows[0], row % self.rows[1], at % self.cols[1]]
    }
}

pub(crate) fn interpolate<'a, T: Real>(
    src: Strided<'a, T>,
    size: &[usize],
    mode: Interpolation,
) -> Result<impl Job<T> + use<'a, T>> {
    let (sizes, dims) = Sizes::new(src.dims(), size)?;
    Ok(try_job(OP, dims, move |out| {
        with_slice(&src, |src| match mode {
            Interpolation::Nearest => nearest(out, src, sizes),
            _ if const { size_of::<T>() <= 2 || matches!(T::DTYPE, DType::F32) } => {
                linear::<T, f32>(out, src, sizes, mode)
            }
            _ => linear::<T, f64>(out, src, sizes, mode),
        })
    }))
}

fn nearest<'o, T: Real>(out: Blank<'o, T>, src: &[T], sizes: Sizes) -> Outcome<'o> {
    let ([old, new], source) = (sizes.cols, |at, lens| Interpolation::Nearest.tap::<f32>(at, lens).at[0]);
    if sizes.skips_table::<T, usize>(src, out.len()) {
        return Ok(out.each(|at| {
            let [top, row, col] = sizes.place(at);
            src[(top + source(row, sizes.rows)) * old + source(col, sizes.cols)]
        }));
    }
    by_rows(out, sizes, (&source, new), &|out, columns, mut rows, kept: &mut [T]| {
        let mut held = None;
        out.chunks(new, |_, out| {
            let (top, row) = rows.next();
            if held.replace(top + row) != Some(top + row) {
                let row = &src[(top + row) * old..][..old];
                kept.iter_mut().zip(columns).for_each(|(kept, &at)| *kept = row[at]);
            }
            out.copy_from(kept)
        })
    })
}

fn linear<'o, T: Real, W: Float>(out: Blank<'o, T>, src: &[T], sizes: Sizes, mode: Interpolation) -> Outcome<'o> {
    let ([old, new], blends_rows) = (sizes.cols, sizes.rows[0] != sizes.rows[1]);
    if sizes.skips_table::<T, Tap<W>>(src, out.len()) {
        return Ok(out.each(|at| {
            let [top, row, col] = sizes.place(at);
            let (down, across) = (mode.tap::<W>(row, sizes.rows), mode.tap::<W>(col, sizes.cols));
            let [upper, lower] = down.at.map(|row| {
                let [left, right] = across.at.map(|col| cast(src[(top + row) * old + col]));
                if old == new { left } else { across.blend(left, right) }
            });
            kernel::narrowed(if blends_rows { down.blend(upper, lower) } else { upper })
        }));
    }
    by_rows(out, sizes, (&|at, lens| mode.tap::<W>(at, lens), 2 * new), &|out, columns, mut rows, kept: &mut [W]| {
        // Neighbours differ in their last bit, which so gives each its half of the room.
        let (mut held, half) = ([None; 2], |number: usize| number % 2 * new..(number % 2 + 1) * new);
        out.chunks(new, |_, out| {
            let (top, tap) = rows.next();
            let numbers = [top + tap.at[0], top + tap.at[usize::from(blends_rows)]];
            for number in numbers {
                if held[number % 2].replace(number) != Some(number) {
                    kernel::blend_along(&mut kept[half(number)], &src[number * old..][..old], columns);
                }
            }
            kernel::blend_rows(out, numbers.map(|number| &kept[half(number)]), blends_rows.then_some(tap))
        })
    })
}

/// Shares the result's rows among threads. `reads` says where a position of either axis reads. `write` gets that for each
/// column and for its own rows, and `kept` elements of working memory.
fn by_rows<'o, T: Real, W: Real, X: Copy + Sync>(
    out: Blank<'o, T>,
    Sizes { rows, cols }: Sizes,
    (reads, kept): (&dyn Fn(usize, [usize; 2]) -> X, usize),
    write: &(dyn for<'b> Fn(Blank<'b, T>, &[X], Rows<'_, X>, &mut [W]) -> Written<'b> + Sync),
) -> Outcome<'o> {
    with_buffer(cols[1] + rows[1], |room| {
        let positions = (0..cols[1]).map(|at| (at, cols)).chain((0..rows[1]).map(|at| (at, rows)));
        let (columns, each) =
            write_into(room, |out| out.map(positions, |(at, lens)| reads(at, lens))).split_at(cols[1]);
        let work = out.len().saturating_mul(32);
        split::try_chunks(out, cols[1], work, &|first, out| {
            let own = Rows { each, at: first % rows[1], top: first / rows[1] * rows[0], height: rows[0] };
            with_buffer(kept, |room| Ok(write(out, columns, own, write_into(room, |room| room.fill(W::zero())))))
        })
    })
}

/// Walks the rows of the result, from image to image.
struct Rows<'t, X> {
    each: &'t [X],
    at: usize,
    /// The first row of the image in the source, and how many it has.
    top: usize,
    height: usize,
}

impl<X: Copy> Rows<'_, X> {
    /// The first row of the next row's image in the source, and where in that image it reads.
    #[inline]
    fn next(&mut self) -> (usize, X) {
        if self.at == self.each.len() {
            (self.at, self.top) = (0, self.top + self.height);
        }
        self.at += 1;
        (self.top, self.each[self.at - 1])
    }
}

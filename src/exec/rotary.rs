//! Rotary position embeddings: the table of angles, and turning a tensor by it.

use alloc::vec::Vec;

use super::copy::with_slice;
use super::job::{Job, try_job};
use super::split;
use crate::element::{Float, cast};
use crate::error::{Result, error};
use crate::kernel::rotary::{self as kernel, RotaryPairs};
use crate::layout::per_axis;
use crate::storage::{Blank, Plane, Strided, Written, fresh};

/// The work of one sine and cosine.
const ANGLE_WORK: usize = 2000;

/// For each position, the cosine of each pair's angle and then the sines.
#[derive(Clone)]
pub(crate) struct Angles<T: Float> {
    table: Vec<T::Work>,
    /// The length of a head, and how many of its elements turn.
    width: usize,
    turned: usize,
    pub(crate) positions: usize,
    pub(crate) pairs: RotaryPairs,
}

/// `base ^ (-2 i / width)` for each pair `i`.
pub(crate) fn frequencies(op: &'static str, width: usize, base: f64) -> Result<Vec<f64>> {
    if !width.is_multiple_of(2) {
        return Err(error!(Shape, op, "a head of {width} elements does not divide into pairs"));
    }
    if !(base.is_finite() && base > 0.0) {
        return Err(error!(Argument, op, "the base {base} must be finite and above 0"));
    }
    let frequency = |pair| libm::pow(base, -2.0 * pair as f64 / width as f64);
    fresh::written_vec(op, &[width / 2], |out| Ok(out.each(frequency)))
}

impl<T: Float> Angles<T> {
    pub(crate) fn new(
        op: &'static str,
        width: usize,
        pairs: RotaryPairs,
        frequencies: &[f64],
        positions: usize,
    ) -> Result<Self> {
        let (count, turned) = (frequencies.len(), 2 * frequencies.len());
        if turned > width {
            return Err(error!(Shape, op, "{count} frequencies turn {turned} elements, and a head has only {width}"));
        }
        if let Some(bad) = frequencies.iter().find(|&&each| !(each * positions as f64).is_finite()) {
            return Err(error!(Argument, op, "the frequency {bad:e} gives an angle that is not finite"));
        }
        let table = fresh::written_vec(op, &[positions, turned], |out| {
            let (table, written) = out.lend(|out| out.fill(cast(0.0)));
            split::slices(table, turned, (positions * count).saturating_mul(ANGLE_WORK), &|first, rows| {
                for (row, position) in rows.chunks_exact_mut(turned).zip(first..) {
                    for (pair, frequency) in frequencies.iter().enumerate() {
                        let (sine, cosine) = libm::sincos(position as f64 * frequency);
                        (row[pair], row[count + pair]) = (cast(cosine), cast(sine));
                    }
                }
            });
            Ok(written)
        })?;
        Ok(Self { table, width, turned, positions, pairs })
    }

    /// Turns the rows of `src`, of which the first on its second-last axis is at position `start`. A `sense` of -1 turns
    /// them back.
    pub(crate) fn turn<'a>(&'a self, src: Strided<'a, T>, start: usize, sense: f32) -> Result<impl Job<T>> {
        check(src.dims(), self.width, start, self.positions)?;
        Ok(try_job("rotary", per_axis(src.dims()), move |out| {
            if src.plane(0).has_dense_rows() {
                return Ok(self.write(out, &src, start, cast(sense)));
            }
            with_slice(&src, |dense| Ok(self.write(out, &Strided::from_slice(dense, src.dims()), start, cast(sense))))
        }))
    }

    fn write<'o>(&self, out: Blank<'o, T>, src: &Strided<'_, T>, start: usize, sense: T::Work) -> Written<'o> {
        let (len, width) = (src.dims()[src.dims().len() - 2], self.width);
        let angles = Plane::from_slice(&self.table[start * self.turned..], len, self.turned);
        let work = out.len().saturating_mul(4 * size_of::<T>());
        split::chunks(out, width, work, &|first, out| {
            let (mut plane, mut row, mut out) = (first / len, first % len, out.writer());
            while out.room() > 0 {
                let rows = row..len.min(row + out.room() / width);
                let (src, angles) =
                    (src.plane(plane).block(rows.clone(), 0..width), angles.block(rows, 0..self.turned));
                out.part(src.rows() * width, |out| kernel::turn_rows(out, src, angles, (self.pairs, sense)));
                (plane, row) = (plane + 1, 0);
            }
            out.finish()
        })
    }
}

fn check(dims: &[usize], width: usize, start: usize, positions: usize) -> Result<()> {
    let Some(&[len, _]) = dims.last_chunk().filter(|&&[_, last]| last == width) else {
        return Err(error!(Shape, "rotary", "shape {dims:?} must end in an axis of positions and a head of {width}"));
    };
    match start as u128 + len as u128 {
        end if end <= positions as u128 => Ok(()),
        end => Err(error!(Index, "rotary", "positions {start}..{end} are outside the table, which has {positions}")),
    }
}

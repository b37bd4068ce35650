//! Attention, a tile of queries and a block of keys at a time, so that its scores are never stored whole.
//!
//! The queries of all heads are numbered as the *rows* of the result. The heads of one group share their keys, and their
//! rows are adjacent, so one tile may hold several heads.

#[cfg(feature = "autodiff")]
mod backward;
mod forward;
mod hiding;
mod plan;
#[cfg(feature = "autodiff")]
mod shares;

use core::ops::Range;

pub use hiding::Hiding;

use super::job::{Job, try_job};
use crate::element::{Float, cast};
use crate::error::{Result, error};
use crate::kernel::attention::{factor::write_scaled, room::Room};
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{Plane, Strided, write_into};

/// Operands that keep the rule, broadcast to one batch.
pub(crate) struct Attention<'a, T> {
    op: &'static str,
    queries: Strided<'a, T>,
    keys: Strided<'a, T>,
    values: Strided<'a, T>,
    hiding: Hiding<'a, T>,
    scale: f64,
    /// `[.., heads, queries, keys]`.
    score_dims: PerAxis<usize>,
    lens: Lens,
}

#[derive(Clone, Copy)]
struct Lens {
    /// Those of the whole batch.
    groups: usize,
    group_rows: usize,
    /// Those of one head.
    queries: usize,
    keys: usize,
    key_width: usize,
    value_width: usize,
}

impl<'a, T: Float> Attention<'a, T> {
    pub(crate) fn new(
        op: &'static str,
        [mut queries, mut keys, mut values]: [Strided<'a, T>; 3],
        mut hiding: Hiding<'a, T>,
        scale: Option<f64>,
    ) -> Result<Self> {
        let (score_dims, lens) = checked_dims(op, queries.dims(), keys.dims(), values.dims())?;
        let batch = &score_dims[..score_dims.len().saturating_sub(3)];
        for operand in [&mut queries, &mut keys, &mut values] {
            if !operand.dims().starts_with(batch) {
                let mut dims = per_axis(operand.dims());
                dims[..batch.len()].copy_from_slice(batch);
                operand.broadcast_to(op, &dims)?;
            }
        }
        hiding.stretch_to(op, &score_dims)?;
        let scale = scale.unwrap_or_else(|| num_traits::Float::sqrt(lens.key_width as f64).recip());
        Ok(Self { op, queries, keys, values, hiding, scale, score_dims, lens })
    }

    pub(crate) fn score_dims(&self) -> &[usize] {
        &self.score_dims
    }

    /// A result that `is_inline` uses neither the heap nor threads.
    pub(crate) fn job(&self, is_inline: bool) -> impl Job<T> {
        try_job(self.op, self.result_dims(), move |out| self.write(out, is_inline, &|_, _| {}))
    }

    fn result_dims(&self) -> PerAxis<usize> {
        let mut dims = self.score_dims.clone();
        *dims.last_mut().expect("two axes") = self.lens.value_width;
        dims
    }

    /// These rows of an operand that has one for each query, a head at a time. Each part comes with its place among them.
    fn by_heads<'s, X>(
        &self,
        operand: &Strided<'s, X>,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Plane<'s, X>)> {
        self.lens.heads_of(rows).map(|(place, head, queries)| {
            let plane = operand.plane(head);
            (place, plane.block(queries, 0..plane.cols()))
        })
    }

    /// A dense copy of such rows, times `scale`.
    fn gather<'r>(
        &self,
        operand: &Strided<'_, T>,
        rows: Range<usize>,
        scale: f64,
        room: &mut Room<'r, T::Work>,
    ) -> &'r mut [T::Work] {
        let width = *operand.dims().last().expect("two axes");
        write_into(room.take(rows.len() * width), |out| {
            let mut out = out.writer();
            for (_, part) in self.by_heads(operand, rows) {
                out.part(part.rows() * width, |out| write_scaled(out, part, cast(scale)));
            }
            out.finish()
        })
    }
}

impl Lens {
    /// For each head that has some of these rows: their place among them, the head's number, and its queries.
    fn heads_of(self, rows: Range<usize>) -> impl Iterator<Item = (Range<usize>, usize, Range<usize>)> {
        let (mut head, mut query, mut done) = (rows.start / self.queries, rows.start % self.queries, 0);
        core::iter::from_fn(move || {
            let len = (rows.len() - done).min(self.queries - query);
            let part = (done..done + len, head, query..query + len);
            (head, query, done) = (head + 1, 0, done + len);
            (len > 0).then_some(part)
        })
    }
}

/// Covers a range with pieces of `len`, of which the last may be shorter.
fn pieces(all: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let piece = move |start: usize| (start < all.end).then(|| start..all.end.min(start + len));
    core::iter::successors(piece(all.start), move |last| piece(last.end))
}

/// The lengths of the scores, and those that the loops need.
fn checked_dims(op: &'static str, q: &[usize], k: &[usize], v: &[usize]) -> Result<(PerAxis<usize>, Lens)> {
    let refuse = |rule: core::fmt::Arguments<'_>| {
        error!(Shape, op, "queries of shape {q:?} cannot attend to keys of shape {k:?}: {rule}")
    };
    let rank = q.len();
    if rank < 2 || k.len() != rank {
        return Err(refuse(format_args!("both must be [.., heads, positions, width], or both [positions, width]")));
    }
    if q[rank - 1] != k[rank - 1] {
        return Err(refuse(format_args!("their last axes must be equal")));
    }
    if v.len() != rank || v[..rank - 1] != k[..rank - 1] {
        return Err(error!(
            Shape,
            op, "keys of shape {k:?} and values of shape {v:?} must be equal on every axis but the last"
        ));
    }
    let batch = rank.saturating_sub(3);
    let (heads, groups) = if rank == 2 { (1, 1) } else { (q[batch], k[batch]) };
    if !heads.is_multiple_of(groups) {
        return Err(refuse(format_args!("{groups} heads of keys do not divide {heads} heads of queries")));
    }
    let mut dims = per_axis(q);
    if q[..batch] != k[..batch] {
        let both = rules::broadcast(op, &q[..batch], &k[..batch])
            .map_err(|_| refuse(format_args!("before the last three axes, lengths must be equal or 1")))?;
        dims[..batch].copy_from_slice(&both);
    }
    let (queries, keys) = (q[rank - 2], k[rank - 2]);
    dims[rank - 1] = keys;
    let lens = Lens {
        groups: rules::count(op, &dims[..batch])?.saturating_mul(groups),
        group_rows: heads / groups.max(1) * queries,
        queries,
        keys,
        key_width: q[rank - 1],
        value_width: v[rank - 1],
    };
    Ok((dims, lens))
}

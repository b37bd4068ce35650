//! Runs an element-wise function on any kinds of operand.
//!
//! These are compiled for each shape, so they only choose: an inlined loop for tiny inline tensors, a direct call to the
//! kernel for small dense ones, and else the erased path.

use crate::element::Element;
use crate::error::{Result, error};
use crate::exec::elementwise::{self as exec, Binary, Unary};
use crate::exec::{Job, job};
use crate::layout::rules;
use crate::storage::{Plane, Strided, StridedMut};
use crate::tensor::{Source, SourceMut, Target, same_named_lengths};

#[inline(always)]
pub(super) fn map<T: Element, F: Unary<T>, Out: Target<F::Out>>(
    op: &'static str,
    f: F,
    src: &impl Source<T>,
) -> Result<Out> {
    Out::build(job(op, src.lengths(), |out| match src.dense() {
        Some(dense) if const { Out::TINY && F::SIMPLE } => {
            out.iter_mut().enumerate().for_each(|(at, out)| _ = out.write(f.apply::<false>(dense[at])));
        }
        Some(dense) if exec::is_small_map::<T, F>(dense.len()) => exec::map_small(f, out, dense),
        _ => exec::map(f, out, &src.strided()),
    }))
}

/// As [`map`], in the operand's own buffer if it has one.
#[inline(always)]
pub(super) fn map_reusing<T: Element, F: Unary<T, Out = T>, A: Source<T>, Out: Target<T>>(
    op: &'static str,
    f: F,
    src: A,
) -> Result<Out> {
    #[cfg(feature = "alloc")]
    if const { A::OWNS_HEAP } {
        return reuse(op, crate::kernel::functions::OfLeft(f), src, &T::default());
    }
    map(op, f, &src)
}

#[inline(always)]
pub(super) fn zip<T: Element, F: Binary<T>, A: Source<T>, B: Source<T>, Out: Target<F::Out>>(
    op: &'static str,
    f: F,
    a: &A,
    b: &B,
) -> Result<Out> {
    if const { Out::TINY || (Out::INLINE && is_flat_zip::<T, A, B>(fixed_count(Out::LENS))) } {
        let (left, right) = (a.dense().unwrap_or_default(), b.dense().unwrap_or_default());
        if const { F::DIVIDES_INTEGERS && fixed_count(Out::LENS) > 0 } {
            refuse_zero(op, b)?;
        }
        return Out::build(job(
            op,
            const { FixedDims::of(Out::LENS) },
            #[inline(always)]
            |out| {
                for (at, out) in out.iter_mut().enumerate() {
                    out.write(f.apply(left[position::<T, A>(at, Out::LENS)], right[position::<T, B>(at, Out::LENS)]));
                }
            },
        ));
    }
    let (a_dims, b_dims) = (a.lengths(), b.lengths());
    let (a_dims, b_dims) = (a_dims.as_ref(), b_dims.as_ref());
    same_named_lengths(op, (A::LENS, a_dims), (B::LENS, b_dims))?;
    if let (Some(left), Some(right)) = (a.dense(), b.dense()) {
        let swapped = (left.len(), a_dims.len()) < (right.len(), b_dims.len());
        let [(whole, dims), other] =
            if swapped { [(right, b_dims), (left, a_dims)] } else { [(left, a_dims), (right, b_dims)] };
        if let Some(other) = exec::small_operand::<T, F>(other, dims) {
            return Out::build(job(op, dims, |out| exec::zip_small(f, out, whole, other, swapped)));
        }
    }
    Out::build(zip_erased(op, f, &a.strided(), &b.strided())?)
}

/// Whether operands that are not broadcast still take a plain loop faster than a call and the copy of its result.
const fn is_flat_zip<T, A: Source<T>, B: Source<T>>(len: usize) -> bool {
    len <= 2 * crate::tensor::TINY_LEN && fixed_count(A::LENS) == len && fixed_count(B::LENS) == len
}

fn zip_erased<'a, T: Element, F: Binary<T>>(
    op: &'static str,
    f: F,
    a: &'a Strided<'a, T>,
    b: &'a Strided<'a, T>,
) -> Result<impl Job<F::Out>> {
    let dims = rules::broadcast(op, a.dims(), b.dims())?;
    if F::DIVIDES_INTEGERS && !dims.contains(&0) {
        refuse_zero_erased(op, b)?;
    }
    Ok(job(op, dims.clone(), move |out| exec::zip(f, StridedMut::from_slice(out, &dims), a, b)))
}

/// As [`zip`], in the buffer of an operand that owns one of the result's size.
#[inline(always)]
pub(super) fn zip_reusing<T: Element, F: Binary<T, Out = T>, A: Source<T>, B: Source<T>, Out: Target<T>>(
    op: &'static str,
    f: F,
    a: A,
    b: B,
) -> Result<Out> {
    #[cfg(feature = "alloc")]
    if const { A::OWNS_HEAP || B::OWNS_HEAP } {
        same_named_lengths(op, (A::LENS, a.lengths().as_ref()), (B::LENS, b.lengths().as_ref()))?;
        if const { A::OWNS_HEAP } && rules::stretches(b.lengths().as_ref(), a.lengths().as_ref()) {
            return reuse(op, f, a, &b);
        }
        if const { B::OWNS_HEAP } && rules::stretches(a.lengths().as_ref(), b.lengths().as_ref()) {
            if const { F::DIVIDES_INTEGERS } {
                refuse_zero(op, &b)?;
            }
            return reuse(op, crate::kernel::functions::Swapped(f), b, &a);
        }
    }
    zip(op, f, &a, &b)
}

#[cfg(feature = "alloc")]
#[inline(always)]
fn reuse<T: Element, F: Binary<T, Out = T>, Out: Target<T>>(
    op: &'static str,
    f: F,
    owner: impl Source<T>,
    other: &impl Source<T>,
) -> Result<Out> {
    let dims = crate::layout::per_axis(owner.lengths().as_ref());
    let mut elements = owner.into_buffer();
    match small_operand::<T, F>(&dims, other) {
        Some(dense) => exec::update_small(f, &mut elements, dense),
        None => update_erased(op, f, StridedMut::from_slice(&mut elements, &dims), &other.strided())?,
    }
    Out::adopt(op, elements, &dims)
}

/// Replaces each element of `dst` by `f` of it and of `src`'s, or fails and changes nothing.
#[inline(always)]
pub(super) fn update<T: Element, F: Binary<T, Out = T>, D: SourceMut<T>, B: Source<T>>(
    op: &'static str,
    f: F,
    dst: &mut D,
    src: &B,
) -> Result<()> {
    if const { D::INLINE && B::INLINE && fixed_count(D::LENS) <= crate::tensor::TINY_LEN } {
        if const { F::DIVIDES_INTEGERS && fixed_count(D::LENS) > 0 } {
            refuse_zero(op, src)?;
        }
        let src = src.dense().unwrap_or_default();
        for (at, dst) in dst.dense_mut().unwrap_or_default().iter_mut().enumerate() {
            *dst = f.apply(*dst, src[position::<T, B>(at, D::LENS)]);
        }
        return Ok(());
    }
    same_named_lengths(op, (D::LENS, dst.lengths().as_ref()), (B::LENS, src.lengths().as_ref()))?;
    let small = small_operand::<T, F>(dst.lengths().as_ref(), src);
    if let (Some(dense), Some(dst)) = (small, dst.dense_mut()) {
        exec::update_small(f, dst, dense);
        return Ok(());
    }
    update_erased(op, f, dst.strided_mut(), &src.strided())
}

fn update_erased<T: Element, F: Binary<T, Out = T>>(
    op: &'static str,
    f: F,
    dst: StridedMut<'_, T>,
    src: &Strided<'_, T>,
) -> Result<()> {
    rules::broadcast_into(op, src.dims(), dst.dims())?;
    if F::DIVIDES_INTEGERS && !dst.dims().contains(&0) {
        refuse_zero_erased(op, src)?;
    }
    exec::update(f, dst, src);
    Ok(())
}

#[inline(always)]
fn small_operand<'s, T: Element, F: Binary<T>>(dims: &[usize], src: &'s impl Source<T>) -> Option<Plane<'s, T>> {
    exec::small_operand::<T, F>((src.dense()?, src.lengths().as_ref()), dims)
}

#[inline(always)]
fn refuse_zero<T: Element>(op: &'static str, divisor: &impl Source<T>) -> Result<()> {
    match divisor.dense() {
        Some(dense) if !dense.contains(&T::default()) => Ok(()),
        _ => refuse_zero_erased(op, &divisor.strided()),
    }
}

fn refuse_zero_erased<T: Element>(op: &'static str, divisor: &Strided<'_, T>) -> Result<()> {
    if divisor.as_slice().is_some_and(|dense| !dense.contains(&T::default())) {
        return Ok(());
    }
    divisor.find(|&x| x == T::default()).map_or(Ok(()), |(at, _)| {
        Err(error!(DivideByZero, op, "the integer divisor of shape {:?} is zero at flat position {at}", divisor.dims()))
    })
}

/// The number of elements of a shape whose lengths are all fixed.
pub(super) const fn fixed_count(lens: &[Option<usize>]) -> usize {
    match lens {
        [] => 1,
        [Some(len), rest @ ..] => len.saturating_mul(fixed_count(rest)),
        [None, ..] => usize::MAX,
    }
}

/// The lengths of a shape that has no `Dyn` axis.
pub(super) struct FixedDims([usize; 6], usize);

impl FixedDims {
    pub(super) const fn of(lens: &[Option<usize>]) -> Self {
        let (mut dims, mut axis) = ([0; 6], 0);
        while axis < lens.len() {
            if let Some(len) = lens[axis] {
                dims[axis] = len;
            }
            axis += 1;
        }
        Self(dims, lens.len())
    }
}

impl AsRef<[usize]> for FixedDims {
    #[inline(always)]
    fn as_ref(&self) -> &[usize] {
        &self.0[..self.1]
    }
}

/// Which element of an inline operand stands at a flat position of the shape that it is broadcast to.
/// Everything but `at` is a constant.
#[inline(always)]
fn position<T, A: Source<T>>(mut at: usize, out_lens: &[Option<usize>]) -> usize {
    let (mut position, mut stride, mut unstretched) = (0, 1, true);
    let flat = at;
    for (out_len, back) in out_lens.iter().rev().zip(1..) {
        let out_len = out_len.unwrap_or(1);
        let len = A::LENS.len().checked_sub(back).and_then(|axis| A::LENS[axis]).unwrap_or(1);
        unstretched &= len == out_len;
        position += at % len * stride;
        (at, stride) = (at / out_len, stride * len);
    }
    if unstretched { flat } else { position }
}

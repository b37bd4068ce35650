//! Runs a built-in element-wise function on any kinds of operand.
//!
//! These are compiled for each shape, so they only check and choose.

use core::marker::PhantomData;

use super::zipped::{reading, updating};
use crate::element::{Element, RealOrComplex, cast, is_complex};
use crate::error::{Result, error};
use crate::exec::elementwise::{self as exec, Applied, Binary, Each, Mapped, ScaleShift, Unary};
use crate::kernel::functions;
use crate::layout::{PerAxis, rules};
use crate::storage::Strided;
use crate::tensor::tiny::{self, TINY_LEN};
use crate::tensor::{Source, SourceMut, Target, same_named_lengths};

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn map<T: Element, F: Unary<T>, Out: Target<F::Out>>(
    op: &'static str,
    f: F,
    src: &impl Source<T>,
) -> Result<Out> {
    if const { Out::TINY && F::SIMPLE }
        && let Some(dense) = src.dense()
    {
        return tiny::build(
            op,
            #[inline(always)]
            |at| f.apply::<false>(dense[at]),
        );
    }
    let dims = src.lengths();
    if const { F::SIMPLE } {
        Out::build(exec::each(op, (dims.as_ref(), false), reading(src), Each(Applied(f))))
    } else {
        Out::build(exec::each(op, (dims.as_ref(), false), reading(src), Mapped(f)))
    }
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
        return reuse(op, functions::OfLeft(f), src, &T::default());
    }
    map(op, f, &src)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn zip<T: Element, F: Binary<T>, A: Source<T>, B: Source<T>, Out: Target<F::Out>>(
    op: &'static str,
    f: F,
    a: &A,
    b: &B,
) -> Result<Out> {
    if const { F::SIMPLE && (Out::TINY || (Out::INLINE && is_flat_zip::<T, A, B>(Out::FIXED.count()))) } {
        let (left, right) = (tiny::elements(a), tiny::elements(b));
        if const { F::DIVIDES_INTEGERS && Out::FIXED.count() > 0 } {
            refuse_zero(op, b)?;
        }
        return tiny::build(
            op,
            #[inline(always)]
            |at| f.apply(left[position::<T, A>(at, Out::LENS)], right[position::<T, B>(at, Out::LENS)]),
        );
    }
    let (a_dims, b_dims) = (a.lengths(), b.lengths());
    same_named_lengths(op, (A::LENS, a_dims.as_ref()), (B::LENS, b_dims.as_ref()))?;
    let (left, right) = (a_dims.as_ref(), b_dims.as_ref());
    let both_stretched;
    let dims = if rules::stretches(right, left) {
        left
    } else if rules::stretches(left, right) {
        right
    } else {
        both_stretched = rules::broadcast(op, left, right)?;
        &both_stretched
    };
    if F::DIVIDES_INTEGERS && !dims.contains(&0) {
        refuse_zero(op, b)?;
    }
    if const { F::SIMPLE } {
        Out::build(exec::each(op, (dims, false), (reading(a), reading(b)), Each(Applied(f))))
    } else {
        Out::build(exec::each(op, (dims, false), (reading(a), reading(b)), functions::Paired(f)))
    }
}

/// As [`zip`] with `Pow`, but a common scalar exponent takes a product, a quotient or a root. None rounds more than
/// twice, which keeps the error under 1.5 ULP.
#[inline(always)]
pub(super) fn power<T: RealOrComplex, B: Source<T>, Out: Target<T>>(
    op: &'static str,
    base: &impl Source<T>,
    exponent: &B,
) -> Result<Out> {
    if const { matches!(B::RANK, None | Some(0)) && !is_complex::<T>() }
        && exponent.lengths().as_ref().is_empty()
        && let Some(&[scalar]) = exponent.dense()
    {
        let scalar: f64 = cast(scalar);
        match scalar {
            1.0 => return map(op, functions::Cast(PhantomData), base),
            2.0 => return map(op, functions::Square, base),
            3.0 => return map(op, functions::Cube, base),
            _ => {}
        }
        if const { !T::IS_INTEGER } {
            match scalar {
                0.5 => return map(op, functions::HalfPower, base),
                -0.5 => return map(op, functions::MinusHalfPower, base),
                -1.0 => return map(op, functions::Recip, base),
                _ if functions::PowerOf::takes(scalar) => return map(op, functions::PowerOf(scalar), base),
                _ => {}
            }
        }
    }
    zip(op, functions::Pow, base, exponent)
}

/// Whether operands that are not broadcast still take a plain loop faster than a call and the copy of its result.
const fn is_flat_zip<T, A: Source<T>, B: Source<T>>(len: usize) -> bool {
    len <= 2 * TINY_LEN && A::FIXED.count() == len && B::FIXED.count() == len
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
            return reuse(op, functions::Swapped(f), b, &a);
        }
    }
    zip(op, f, &a, &b)
}

#[cfg(feature = "alloc")]
#[cfg_attr(not(unoptimised), inline(always))]
fn reuse<T: Element, F: Binary<T, Out = T>, Out: Target<T>>(
    op: &'static str,
    f: F,
    owner: impl Source<T>,
    other: &impl Source<T>,
) -> Result<Out> {
    let dims = crate::layout::per_axis(owner.lengths().as_ref());
    if F::DIVIDES_INTEGERS && !dims.contains(&0) {
        refuse_zero(op, other)?;
    }
    let mut elements = owner.into_buffer();
    let target = exec::RowMajor(&mut elements, &dims);
    exec::update((&dims, false), (target, reading(other)), &Each(Applied(f)));
    Out::adopt(op, elements, &dims)
}

/// Replaces each element of `dst` by `f` of it and of `src`'s, or fails and changes nothing.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn update<T: Element, F: Binary<T, Out = T>, D: SourceMut<T>, B: Source<T>>(
    op: &'static str,
    f: F,
    dst: &mut D,
    src: &B,
) -> Result<()> {
    if const { D::TINY && B::INLINE } {
        if const { F::DIVIDES_INTEGERS && D::FIXED.count() > 0 } {
            refuse_zero(op, src)?;
        }
        let src = tiny::elements(src);
        for (at, dst) in dst.dense_mut().unwrap_or_default().iter_mut().enumerate() {
            *dst = f.apply(*dst, src[position::<T, B>(at, D::LENS)]);
        }
        return Ok(());
    }
    let dims = target_lengths(op, dst, (B::LENS, src.lengths().as_ref()))?;
    if F::DIVIDES_INTEGERS && !dims.contains(&0) {
        refuse_zero(op, src)?;
    }
    exec::update((&dims, false), (updating(dst), reading(src)), &Each(Applied(f)));
    Ok(())
}

/// The lengths of `target`, if an operand with these fixed and actual lengths broadcasts to them.
#[inline(always)]
pub(super) fn target_lengths<T, D: Source<T>>(
    op: &'static str,
    target: &D,
    operand: (&[Option<usize>], &[usize]),
) -> Result<PerAxis<usize>> {
    let dims = target.lengths();
    same_named_lengths(op, (D::LENS, dims.as_ref()), operand)?;
    rules::broadcast_into(op, operand.1, dims.as_ref())?;
    Ok(crate::layout::per_axis(dims.as_ref()))
}

#[inline]
pub(super) fn scale_shift<T: crate::Number, A: Source<T>, B: Source<T>, Out: Target<T>>(
    x: &impl Source<T>,
    factor: &A,
    term: &B,
) -> Result<Out> {
    const OP: &str = "scale_shift";
    target_lengths(OP, x, (A::LENS, factor.lengths().as_ref()))?;
    let dims = target_lengths(OP, x, (B::LENS, term.lengths().as_ref()))?;
    Out::build(exec::each(OP, (&dims, false), ((reading(x), reading(factor)), reading(term)), Each(ScaleShift)))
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

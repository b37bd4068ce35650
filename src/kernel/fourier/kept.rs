//! The plans and the working memory that each thread keeps between transforms.
//!
//! The libraries' own planners keep every plan for ever, and choose an algorithm by what they have planned before. So
//! each plan comes from a new planner, and has the same bits whatever came first.

use core::any::Any;
use core::cell::{Cell, RefCell};
use std::boxed::Box;
use std::rc::Rc;
use std::sync::Arc;
use std::vec::Vec;

use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::storage::NoMemory;

const MOST_PLANS: usize = 32;
/// The most that the lengths of the kept plans add up to. Their tables grow in proportion.
const MOST_POINTS: usize = 1 << 22;
const MOST_ROOM_BYTES: usize = 32 << 20;

/// A plan's length, and whether it is inverse. Its type tells the rest.
type Key = (usize, bool);

std::thread_local! {
    /// The last used first.
    static PLANS: RefCell<Vec<(Key, Rc<dyn Any>)>> = const { RefCell::new(Vec::new()) };
    static BUFFERS: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

/// The kept plan, or a new one. A thread that is shutting down keeps none.
pub(super) fn plan<P: Any>(key: Key, make: impl FnOnce() -> P) -> Rc<P> {
    let found = PLANS.try_with(|plans| {
        let mut plans = plans.borrow_mut();
        let at = plans.iter().position(|(own, plan)| *own == key && plan.is::<P>())?;
        plans[..=at].rotate_right(1);
        Rc::clone(&plans[0].1).downcast().ok()
    });
    found.ok().flatten().unwrap_or_else(|| {
        let plan = Rc::new(make());
        keep(key, plan.clone());
        plan
    })
}

fn keep(key: Key, plan: Rc<dyn Any>) {
    if key.0 <= MOST_POINTS {
        _ = PLANS.try_with(|plans| {
            let (mut plans, mut points) = (plans.borrow_mut(), 0);
            plans.insert(0, (key, plan));
            plans.truncate(MOST_PLANS);
            plans.retain(|((len, _), _)| {
                points += len;
                points <= MOST_POINTS
            });
        });
    }
}

pub(crate) fn complex_plan<F: FftNum>(len: usize, is_inverse: bool) -> Rc<Arc<dyn Fft<F>>> {
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    plan((len, is_inverse), || FftPlanner::new().plan_fft(len, direction))
}

pub(crate) fn from_real_plan<F: FftNum>(len: usize) -> Rc<Arc<dyn RealToComplex<F>>> {
    plan((len, false), || RealFftPlanner::new().plan_fft_forward(len))
}

pub(crate) fn to_real_plan<F: FftNum>(len: usize) -> Rc<Arc<dyn ComplexToReal<F>>> {
    plan((len, true), || RealFftPlanner::new().plan_fft_inverse(len))
}

/// Working memory, which holds whatever the last transform left. The libraries take only initialised slices, and
/// clearing them anew would cost a tenth of a transform.
pub(crate) struct Room<'r, F> {
    pub(super) reals: &'r mut [F],
    pub(super) points: &'r mut [Complex<F>],
    /// The plan's own.
    pub(super) scratch: &'r mut [Complex<F>],
}

#[derive(Default)]
struct Buffers<F>(Vec<F>, Vec<Complex<F>>, Vec<Complex<F>>);

/// Lends room for so many reals, points and points of scratch.
pub(crate) fn with_room<F: FftNum + Default, R>(
    [reals, points, scratch]: [usize; 3],
    body: impl FnOnce(&mut Room<'_, F>) -> R,
) -> Result<R, NoMemory> {
    let kept = BUFFERS.try_with(Cell::take).ok().flatten();
    let mut buffers: Box<Buffers<F>> = kept.and_then(|kept| kept.downcast().ok()).unwrap_or_default();
    let Buffers(first, second, third) = &mut *buffers;
    let result =
        body(&mut Room { reals: part(first, reals)?, points: part(second, points)?, scratch: part(third, scratch)? });
    if size_of_val(&first[..]) + size_of_val(&second[..]) + size_of_val(&third[..]) <= MOST_ROOM_BYTES {
        _ = BUFFERS.try_with(|kept| kept.set(Some(buffers)));
    }
    Ok(result)
}

/// `len` elements that start a cache line.
fn part<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T], NoMemory> {
    if len == 0 {
        return Ok(&mut []);
    }
    let needed = len.saturating_add(64 / size_of::<T>());
    if buffer.len() < needed {
        *buffer = Vec::new();
        buffer.try_reserve_exact(needed).map_err(|_| NoMemory(needed.saturating_mul(size_of::<T>())))?;
        buffer.resize(needed, T::default());
    }
    let skipped = buffer.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>();
    Ok(&mut buffer[skipped..][..len])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plans_are_reused_within_both_bounds() {
        let is_kept = |len: usize| !*plan((len, false), || false) && !*plan((len, false), || true);
        let was_kept = |len: usize| !*plan((len, false), || true);
        assert!((1..=MOST_PLANS).all(is_kept));
        // Using the oldest saves it, and the next oldest goes.
        assert!(was_kept(1) && is_kept(100) && was_kept(1) && !was_kept(2));
        assert!(!is_kept(MOST_POINTS + 1) && was_kept(100));
        assert!(is_kept(MOST_POINTS) && !was_kept(100));
        assert_eq!(*plan((100, false), || 7), 7, "another type is another plan");
    }
}

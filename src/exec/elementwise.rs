//! Element-wise operations on any number of operands, which must already be known to broadcast to the result.
//!
//! Operands that are small and fold into one plane go straight to the kernel. The others go through [`tiles`].

use core::mem::MaybeUninit;

use super::job::{Job, job};
use super::tiles;
pub(crate) use super::tiles::StridedSet;
use crate::element::Element;
use crate::indirect::indirect;
pub(crate) use crate::kernel::each::{Body, Each, Kernel, Movable, PlaneSet, Read, Roles, Update};
use crate::kernel::elementwise::{self as kernel, Select};
pub(crate) use crate::kernel::elementwise::{Applied, Binary, Mapped, ScaleShift, Unary};
use crate::storage::{Blank, Plane, PlaneMut, Strided, Written, write_into};

/// Operands that can lend themselves in either form. The methods are inlined, so that constant lengths fold.
pub trait Zipped {
    type Roles: Roles;
    /// The highest rank, if the types fix it.
    const RANK: Option<usize> = None;

    /// Broadcast to `dims`, if every operand folds into a plane whose rows are the axes before `split`.
    fn plane_set(&mut self, dims: &[usize], split: usize) -> Option<PlaneSet<'_, Self::Roles>>;
    fn strided_set(&mut self) -> StridedSet<'_, Self::Roles>;
}

impl<A: Zipped, B: Zipped> Zipped for (A, B) {
    type Roles = (A::Roles, B::Roles);
    const RANK: Option<usize> = match (A::RANK, B::RANK) {
        (Some(a), Some(b)) => Some(if a > b { a } else { b }),
        _ => None,
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane_set(&mut self, dims: &[usize], split: usize) -> Option<PlaneSet<'_, Self::Roles>> {
        Some(self.0.plane_set(dims, split)?.and(self.1.plane_set(dims, split)?))
    }
    #[cfg_attr(not(unoptimised), inline(always))]
    fn strided_set(&mut self) -> StridedSet<'_, Self::Roles> {
        self.0.strided_set().and(self.1.strided_set())
    }
}

impl<T: Movable> Zipped for &Strided<'_, T> {
    type Roles = Read<T>;

    #[inline]
    fn plane_set(&mut self, dims: &[usize], split: usize) -> Option<PlaneSet<'_, Read<T>>> {
        self.folded(dims, split).map(PlaneSet::read)
    }
    #[inline]
    fn strided_set(&mut self) -> StridedSet<'_, Read<T>> {
        StridedSet::read(self)
    }
}

/// Row-major elements of these lengths, which are updated.
#[cfg(feature = "alloc")]
pub(crate) struct RowMajor<'a, T>(pub(crate) &'a mut [T], pub(crate) &'a [usize]);

#[cfg(feature = "alloc")]
impl<T: Movable> Zipped for RowMajor<'_, T> {
    type Roles = Update<T>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn plane_set(&mut self, _: &[usize], split: usize) -> Option<PlaneSet<'_, Update<T>>> {
        let (rows, cols) = self.1.split_at(split);
        Some(PlaneSet::update(PlaneMut::from_slice(self.0, rows.iter().product(), cols.iter().product())))
    }
    #[inline]
    fn strided_set(&mut self) -> StridedSet<'_, Update<T>> {
        StridedSet::update(crate::storage::StridedMut::from_slice(self.0, self.1))
    }
}

/// `is_tiny` says that the lengths are small constants, for which an inlined loop beats a call.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn write<'a, Z: Zipped, K: Kernel<Z::Roles>>(
    out: Blank<'a, K::Out>,
    (dims, is_tiny): (&[usize], bool),
    mut operands: Z,
    kernel: &K,
) -> Written<'a> {
    // This unrolls the loops over axes.
    assert!(Z::RANK.is_none_or(|rank| dims.len() == rank));
    let mut split = dims.len().saturating_sub(1);
    loop {
        match operands.plane_set(dims, split) {
            Some(planes) => {
                let mut planes = planes.joined();
                let [rows, cols] = planes.dims();
                if is_tiny {
                    return kernel.run_inlined(out.plane(rows, cols), &mut planes);
                } else if tiles::needs_no_plan::<_, K>(&planes) {
                    return indirect!(K::run, kernel, out.plane(rows, cols), &mut planes);
                }
                break;
            }
            None if split > 1 => split -= 1,
            None => break,
        }
    }
    indirect!(tiles::run, out, dims, operands.strided_set(), kernel)
}

/// The kernel's result at each position of `dims`.
#[inline(always)]
pub(crate) fn each<Z: Zipped, K: Kernel<Z::Roles>>(
    op: &'static str,
    (dims, is_tiny): (&[usize], bool),
    operands: Z,
    kernel: K,
) -> impl Job<K::Out> {
    job(
        op,
        dims,
        #[inline(always)]
        move |out| write(out, (dims, is_tiny), operands, &kernel),
    )
}

/// Runs a kernel that only updates operands, each of which has the lengths `dims`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn update<Z: Zipped>(dims: (&[usize], bool), operands: Z, kernel: &impl Kernel<Z::Roles, Out = ()>) {
    let mut nothing = [MaybeUninit::uninit(); isize::MAX as usize];
    if let len @ 1.. = dims.0.iter().product() {
        write_into(
            &mut nothing[..len],
            #[inline(always)]
            |out| write(out, dims, operands, kernel),
        );
    }
}

/// Takes from the first choice where `test` holds of the condition, and else from the second.
pub(crate) fn select<'a, C: Element, T: Element, F: Unary<C, Out = bool>>(
    test: F,
    (out, dims): (Blank<'a, T>, &[usize]),
    condition: &Strided<'_, C>,
    [yes, no]: [&Strided<'_, T>; 2],
) -> Written<'a> {
    write(out, (dims, false), ((condition, yes), no), &Each(Select(test)))
}

/// Overwrites `to` with clones, unless that is better planned. `is_tiny` is as for [`write`]. Gives whether it did.
#[inline(always)]
pub(crate) fn assign_if_small<T: Clone>(to: PlaneMut<'_, T>, from: Plane<'_, T>, is_tiny: bool) -> bool {
    /// Planning takes about as long as copying this many elements one by one, and sixteen times as many in dense rows.
    const FEW: usize = 256;
    let [rows, cols] = from.dims();
    let has_runs = to.shared().has_dense_rows() && matches!(from.col_stride(), 0 | 1);
    if is_tiny {
        kernel::clone_elements(to, from);
    } else if has_runs && rows <= FEW / 8 && rows * cols <= 16 * FEW {
        kernel::clone_rows(to, from);
    } else if rows * cols <= FEW {
        kernel::clone_elements(to, from);
    } else {
        return false;
    }
    true
}

//! The loop over the elements of any number of operands, which the compiler vectorises for each instruction set.

#![allow(unsafe_code)]

mod roles;

use roles::Zero;
pub use roles::{Movable, Place, PlaneSet, Read, Roles, Update};

use super::simd::{Isa, auto_vectorized};
use crate::storage::{BlankPlane, Written};

/// What a driver must know of a kernel, to give it planes that it is fast on.
#[derive(Clone, Copy)]
pub struct Needs {
    /// Sets of operands whose rows may each repeat one element. The rows of all others should be dense.
    pub(crate) repeating: [u32; 3],
    /// Whether the kernel is cheap enough that a scalar loop over wide strides beats gathering them.
    pub(crate) takes_strides: bool,
    /// Its time, as a multiple of that of moving its elements.
    pub(crate) cost: usize,
    /// Whether it runs a user's code.
    pub(crate) is_closure: bool,
}

impl Needs {
    /// The set among [`Self::repeating`] that has most of these operands, and no other.
    #[inline(always)]
    pub(crate) fn best_repeating(&self, repeating: u32) -> u32 {
        let [first, second, third] = self.repeating.map(|set| if set & !repeating == 0 { set } else { 0 });
        first.max(second).max(third)
    }
}

/// Computes planes of a result from planes of its operands. A kernel that only updates has the result `()`.
pub trait Kernel<R: Roles>: Sync {
    type Out: Movable;
    const NEEDS: Needs;

    fn run<'a>(&self, out: BlankPlane<'a, Self::Out>, operands: &mut PlaneSet<'_, R>) -> Written<'a>;

    /// As `run`, for planes whose lengths are small constants.
    #[inline(always)]
    fn run_inlined<'a>(&self, out: BlankPlane<'a, Self::Out>, operands: &mut PlaneSet<'_, R>) -> Written<'a> {
        self.run(out, operands)
    }
}

/// Computes planes whose rows are dense, or repeat one element as [`Body::REPEATING`] allows.
pub type OwnLoop<R, Out> = for<'a> fn(BlankPlane<'a, Out>, &mut PlaneSet<'_, R>) -> Written<'a>;

/// What happens at one position. Each is a [`Kernel`] that takes any strides.
pub trait Body<R: Roles>: Sync {
    type Out: Movable;
    /// See [`Needs::repeating`]. Each set is one more copy of the loop.
    const REPEATING: [u32; 3] = [0; 3];
    /// See [`Needs::cost`].
    const COST: usize = 1;
    /// Whether it runs a user's code, which may branch around an update, or wait for other threads.
    const IS_CLOSURE: bool = false;
    /// Takes the place of the vector loop.
    const OWN_LOOP: Option<OwnLoop<R, Self::Out>> = None;

    fn call(&self, elements: R::Elements<'_>) -> Self::Out;
}

/// The kernel that calls a body at each position.
pub struct Each<B>(pub(crate) B);

impl<R: Roles, B: Body<R>> Kernel<R> for Each<B> {
    type Out = B::Out;
    const NEEDS: Needs =
        Needs { repeating: B::REPEATING, takes_strides: B::COST == 1, cost: B::COST, is_closure: B::IS_CLOSURE };

    #[inline(never)]
    fn run<'a>(&self, out: BlankPlane<'a, B::Out>, operands: &mut PlaneSet<'_, R>) -> Written<'a> {
        let has_dense_out = size_of::<B::Out>() == 0 || out.has_dense_rows();
        let (dense, repeating) = (operands.those(|[_, step], _| step == 1), operands.those(|[_, step], _| step == 0));
        let fits = |set: u32| has_dense_out && set & !repeating == 0 && dense | set == (1 << R::COUNT) - 1;
        // SAFETY: each set is used only where the strides fit it.
        unsafe {
            if fits(B::REPEATING[0]) {
                dense_rows::<R, B, 0>(&self.0, out, operands)
            } else if const { B::REPEATING[1] != B::REPEATING[0] } && fits(B::REPEATING[1]) {
                dense_rows::<R, B, 1>(&self.0, out, operands)
            } else if const { B::REPEATING[2] != B::REPEATING[1] } && fits(B::REPEATING[2]) {
                dense_rows::<R, B, 2>(&self.0, out, operands)
            } else {
                any_strides(&self.0, out, operands)
            }
        }
    }

    #[inline(always)]
    fn run_inlined<'a>(&self, out: BlankPlane<'a, B::Out>, operands: &mut PlaneSet<'_, R>) -> Written<'a> {
        any_strides(&self.0, out, operands)
    }
}

/// Has `write` give every element of `out`, whose lengths must be the operands', a value.
///
/// # Safety
/// It must do so.
#[inline(always)]
unsafe fn write_at<'a, U>(out: BlankPlane<'a, U>, [rows, cols]: [usize; 2], write: impl FnOnce(Place)) -> Written<'a> {
    assert!(out.rows() == rows && out.cols() == cols);
    // SAFETY: as the caller promises.
    let (out, written) = unsafe { out.assume_written() };
    if cols > 0 {
        write(Place::of(&out.shared()));
    }
    written
}

/// Calls `row` with the places of a result of `U` and of the operands, at the start of each row.
#[inline(always)]
fn each_row<U, R: Roles>(mut out: Place, operands: &PlaneSet<'_, R>, mut row: impl FnMut((Place, R::Each<Place>))) {
    let mut places = R::map(operands.places(), &mut |place: &Place, _| *place);
    for _ in 0..operands.dims()[0] {
        let next = R::map(&places, &mut |place: &Place, size| place.moved([1, 0], size));
        row((out, core::mem::replace(&mut places, next)));
        out = out.moved([1, 0], size_of::<U>());
    }
}

/// # Safety
/// As for [`Roles::load`], of the result too.
#[inline(always)]
unsafe fn one_row<R: Roles, B: Body<R>, const STRIDED: bool>(
    body: &B,
    (out, places): (Place, R::Each<Place>),
    cols: usize,
    (repeating, zero): (u32, Option<Zero>),
) {
    let mut col = 0;
    while col < cols {
        // SAFETY: as the caller promises.
        unsafe {
            let mut values = R::load::<STRIDED>(&places, col, repeating);
            if let Some(zero) = zero {
                values = R::disguise(values, zero);
            }
            let result = body.call(R::lend(&mut values));
            R::store::<STRIDED>(&places, col, values);
            Update::<B::Out>::store::<STRIDED>(&out, col, result);
        }
        col += 1;
    }
}

/// The vector loop.
///
/// # Safety
/// The rows of the operands in that set must each repeat one element, and all others be dense.
#[inline(always)]
unsafe fn dense_rows<'a, R: Roles, B: Body<R>, const SET: usize>(
    body: &B,
    out: BlankPlane<'a, B::Out>,
    operands: &mut PlaneSet<'_, R>,
) -> Written<'a> {
    #[inline(always)]
    unsafe fn rows<I: Isa, R: Roles, B: Body<R>, const SET: usize>(
        isa: I,
        body: &B,
        out: Place,
        operands: &PlaneSet<'_, R>,
    ) {
        let (cols, zero) = (operands.dims()[1], const { B::IS_CLOSURE && size_of::<B::Out>() == 0 }.then(Zero::new));
        // SAFETY: as the caller promises. No updated operand with two columns can repeat.
        each_row::<B::Out, R>(
            out,
            operands,
            #[inline(always)]
            |places| unsafe {
                <(Update<B::Out>, R)>::with_rows(
                    isa,
                    places,
                    cols,
                    #[inline(always)]
                    |places| {
                        one_row::<R, B, false>(body, places, cols, (const { B::REPEATING[SET] }, zero));
                    },
                );
            },
        );
    }
    if const { B::OWN_LOOP.is_some() } {
        return B::OWN_LOOP.expect("a loop")(out, operands);
    }
    // SAFETY: as the caller promises, and each row is written whole.
    unsafe {
        write_at(
            out,
            operands.dims(),
            #[inline(always)]
            |out| auto_vectorized!(isa if false => rows::<_, R, B, SET>(isa, body, out, operands)),
        )
    }
}

/// The scalar loop. Where lengths and strides are constants, it unrolls.
#[cfg_attr(not(unoptimised), inline(always))]
fn any_strides<'a, R: Roles, B: Body<R>>(
    body: &B,
    out: BlankPlane<'a, B::Out>,
    operands: &mut PlaneSet<'_, R>,
) -> Written<'a> {
    let dims = operands.dims();
    // SAFETY: each row is inside its plane, and is written whole.
    unsafe {
        write_at(
            out,
            dims,
            #[inline(always)]
            |out| {
                each_row::<B::Out, R>(
                    out,
                    operands,
                    #[inline(always)]
                    |places| one_row::<R, B, true>(body, places, dims[1], (0, None)),
                );
            },
        )
    }
}

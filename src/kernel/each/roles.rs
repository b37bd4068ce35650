//! Lists of operands, each with its own element type, that a loop reads or updates.

use core::marker::PhantomData;
use core::mem::{MaybeUninit, transmute_copy};

use crate::element::is_element;
use crate::kernel::simd::Isa;
use crate::storage::{Plane, PlaneMut};

/// What a loop can move between memory, registers and threads as it likes.
pub trait Movable: Copy + Send + Sync + 'static {}
impl<T: Copy + Send + Sync + 'static> Movable for T {}

/// Where a plane lies, with its element type erased. Strides count elements.
#[derive(Clone, Copy)]
pub struct Place {
    pub(crate) origin: *mut u8,
    pub(crate) strides: [isize; 2],
}

impl Place {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn of<T>(plane: &Plane<'_, T>) -> Self {
        Self { origin: plane.address(0, 0).cast_mut().cast(), strides: [plane.row_stride(), plane.col_stride()] }
    }

    /// Moves down by some rows and across by some columns, of elements that take `size` bytes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn moved(self, [row, col]: [usize; 2], size: usize) -> Self {
        let [down, across] = self.strides;
        let offset = down.wrapping_mul(row as isize).wrapping_add(across.wrapping_mul(col as isize));
        Self { origin: self.origin.wrapping_offset(offset.wrapping_mul(size as isize)), ..self }
    }
}

/// An operand whose elements a body gets by value.
pub struct Read<T>(PhantomData<T>);
/// An operand whose elements a body gets as `&mut T`.
pub struct Update<T>(PhantomData<T>);

/// [`Read`], [`Update`], or a pair of lists. Operands are numbered from the left, and a set of them is a mask of bits.
pub trait Roles: 'static {
    const COUNT: u32;
    /// The bytes that one position reads and writes.
    const TRAFFIC: usize;
    /// An `X` for each operand, nested as the roles are.
    type Each<X>;
    /// What the body gets.
    type Elements<'e>;
    /// One value of each operand.
    type Values;

    /// Calls `f` for each operand in order, with the size of its elements.
    fn map<'x, X: 'x, Y>(each: &'x Self::Each<X>, f: &mut impl FnMut(&'x X, usize) -> Y) -> Self::Each<Y>;
    fn from_fn<X>(next: &mut impl FnMut() -> X) -> Self::Each<X>;
    fn lend(values: &mut Self::Values) -> Self::Elements<'_>;

    /// Passes each updated value through [`disguised`].
    fn disguise(values: Self::Values, zero: Zero) -> Self::Values;

    /// Reads one column of the first row. Operands in `repeating` are read at the origin, and unless `STRIDED`, the
    /// others are taken to be dense.
    ///
    /// # Safety
    /// Those must be elements of the operands.
    unsafe fn load<const STRIDED: bool>(places: &Self::Each<Place>, col: usize, repeating: u32) -> Self::Values;

    /// Writes back the operands that are updated, whether or not they changed, so that the loop needs no branch.
    ///
    /// # Safety
    /// As for [`Self::load`].
    unsafe fn store<const STRIDED: bool>(places: &Self::Each<Place>, col: usize, values: Self::Values);

    /// Runs `body` with the first row of each updated operand borrowed as a slice, which tells the compiler that a store
    /// changes no other operand and no captured variable.
    ///
    /// # Safety
    /// Those rows must be dense, and `cols` long.
    unsafe fn with_rows<I: Isa>(isa: I, places: Self::Each<Place>, cols: usize, body: impl FnOnce(Self::Each<Place>));
}

/// # Safety
/// The column must be inside the row.
#[inline(always)]
unsafe fn address<T, const STRIDED: bool>(place: &Place, col: usize) -> *mut T {
    // SAFETY: as the caller promises.
    unsafe { place.origin.cast::<T>().offset(if STRIDED { col as isize * place.strides[1] } else { col as isize }) }
}

/// A zero that the compiler cannot see.
#[derive(Clone, Copy)]
pub struct Zero(u64);

impl Zero {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(core::hint::black_box(0))
    }
}

/// The value itself.
///
/// Where a branch leaves an element as it was, LLVM notices that the store writes what was loaded, and makes it a masked
/// store. On AMD's Zen those double the time of a light loop.
#[inline(always)]
fn disguised<T: Copy>(value: T, Zero(zero): Zero) -> T {
    // An unoptimised build vectorises nothing, and would recognise the type anew for each element.
    if cfg!(debug_assertions) || size_of::<T>() != align_of::<T>() || !is_element::<T>() {
        return value;
    }
    // SAFETY: a plain type has no padding, each arm has its width, and no bit changes.
    unsafe {
        match size_of::<T>() {
            1 => transmute_copy(&(transmute_copy::<T, u8>(&value) ^ zero as u8)),
            2 => transmute_copy(&(transmute_copy::<T, u16>(&value) ^ zero as u16)),
            4 => transmute_copy(&(transmute_copy::<T, u32>(&value) ^ zero as u32)),
            8 => transmute_copy(&(transmute_copy::<T, u64>(&value) ^ zero)),
            _ => value,
        }
    }
}

macro_rules! one_operand {
    ($passes:literal) => {
        const COUNT: u32 = 1;
        const TRAFFIC: usize = $passes * size_of::<T>();
        type Each<X> = X;
        type Values = T;

        #[inline(always)]
        fn map<'x, X: 'x, Y>(each: &'x X, f: &mut impl FnMut(&'x X, usize) -> Y) -> Y {
            f(each, size_of::<T>())
        }
        #[inline(always)]
        fn from_fn<X>(next: &mut impl FnMut() -> X) -> X {
            next()
        }
        #[inline(always)]
        unsafe fn load<const STRIDED: bool>(place: &Place, col: usize, repeating: u32) -> T {
            // SAFETY: as the caller promises.
            unsafe { *address::<T, STRIDED>(place, if repeating & 1 == 1 { 0 } else { col }) }
        }
    };
}

impl<T: Movable> Roles for Read<T> {
    one_operand!(1);
    type Elements<'e> = T;

    #[inline(always)]
    fn lend(value: &mut T) -> T {
        *value
    }
    #[inline(always)]
    fn disguise(value: T, _: Zero) -> T {
        value
    }
    #[inline(always)]
    unsafe fn store<const STRIDED: bool>(_: &Place, _: usize, _: T) {}
    #[inline(always)]
    unsafe fn with_rows<I: Isa>(_: I, place: Place, _: usize, body: impl FnOnce(Place)) {
        body(place);
    }
}

impl<T: Movable> Roles for Update<T> {
    one_operand!(2);
    type Elements<'e> = &'e mut T;

    #[inline(always)]
    fn lend(value: &mut T) -> &mut T {
        value
    }
    #[inline(always)]
    fn disguise(value: T, zero: Zero) -> T {
        disguised(value, zero)
    }
    #[inline(always)]
    unsafe fn store<const STRIDED: bool>(place: &Place, col: usize, value: T) {
        // SAFETY: as the caller promises.
        unsafe { *address::<T, STRIDED>(place, col) = value }
    }
    #[inline(always)]
    unsafe fn with_rows<I: Isa>(isa: I, place: Place, cols: usize, body: impl FnOnce(Place)) {
        // SAFETY: as the caller promises. The elements may be those of a result, which have no values yet.
        let row = unsafe { core::slice::from_raw_parts_mut(place.origin.cast::<MaybeUninit<T>>(), cols) };
        isa.with_unaliased(
            row,
            #[inline(always)]
            |row| body(Place { origin: row.as_mut_ptr().cast(), ..place }),
        );
    }
}

impl<A: Roles, B: Roles> Roles for (A, B) {
    const COUNT: u32 = A::COUNT + B::COUNT;
    const TRAFFIC: usize = A::TRAFFIC + B::TRAFFIC;
    type Each<X> = (A::Each<X>, B::Each<X>);
    type Elements<'e> = (A::Elements<'e>, B::Elements<'e>);
    type Values = (A::Values, B::Values);

    #[inline(always)]
    fn map<'x, X: 'x, Y>(each: &'x Self::Each<X>, f: &mut impl FnMut(&'x X, usize) -> Y) -> Self::Each<Y> {
        (A::map(&each.0, f), B::map(&each.1, f))
    }
    #[inline(always)]
    fn from_fn<X>(next: &mut impl FnMut() -> X) -> Self::Each<X> {
        (A::from_fn(next), B::from_fn(next))
    }
    #[inline(always)]
    fn lend(values: &mut Self::Values) -> Self::Elements<'_> {
        (A::lend(&mut values.0), B::lend(&mut values.1))
    }
    #[inline(always)]
    fn disguise(values: Self::Values, zero: Zero) -> Self::Values {
        (A::disguise(values.0, zero), B::disguise(values.1, zero))
    }
    #[inline(always)]
    unsafe fn load<const STRIDED: bool>(places: &Self::Each<Place>, col: usize, repeating: u32) -> Self::Values {
        // SAFETY: as the caller promises.
        unsafe {
            (A::load::<STRIDED>(&places.0, col, repeating), B::load::<STRIDED>(&places.1, col, repeating >> A::COUNT))
        }
    }
    #[inline(always)]
    unsafe fn store<const STRIDED: bool>(places: &Self::Each<Place>, col: usize, values: Self::Values) {
        // SAFETY: as the caller promises.
        unsafe {
            A::store::<STRIDED>(&places.0, col, values.0);
            B::store::<STRIDED>(&places.1, col, values.1);
        }
    }
    #[inline(always)]
    unsafe fn with_rows<I: Isa>(isa: I, (a, b): Self::Each<Place>, cols: usize, body: impl FnOnce(Self::Each<Place>)) {
        // SAFETY: as the caller promises.
        unsafe {
            A::with_rows(
                isa,
                a,
                cols,
                #[inline(always)]
                |a| {
                    B::with_rows(
                        isa,
                        b,
                        cols,
                        #[inline(always)]
                        |b| body((a, b)),
                    )
                },
            );
        }
    }
}

/// A plane of each operand, all of the same lengths. It is a `Plane` or a `PlaneMut` for each role.
pub struct PlaneSet<'a, R: Roles> {
    places: R::Each<Place>,
    dims: [usize; 2],
    borrow: PhantomData<&'a ()>,
}

impl<'a, T: Movable> PlaneSet<'a, Read<T>> {
    #[inline(always)]
    pub(crate) fn read(plane: Plane<'a, T>) -> Self {
        Self { places: Place::of(&plane), dims: plane.dims(), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn plane(&self) -> Plane<'a, T> {
        // SAFETY: this is a plane.
        unsafe { Plane::new(self.places.origin.cast(), self.dims, self.places.strides) }
    }
}

impl<'a, T: Movable> PlaneSet<'a, Update<T>> {
    #[inline(always)]
    pub(crate) fn update(plane: PlaneMut<'a, T>) -> Self {
        Self { places: Place::of(&plane.shared()), dims: plane.shared().dims(), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_plane(self) -> PlaneMut<'a, T> {
        // SAFETY: this is a mutable plane.
        unsafe { PlaneMut::new(self.places.origin.cast(), self.dims, self.places.strides) }
    }
}

impl<A: Roles, B: Roles> PlaneSet<'_, (A, B)> {
    #[inline(always)]
    pub(crate) fn split(&mut self) -> (PlaneSet<'_, A>, PlaneSet<'_, B>) {
        let ((a, b), dims) = (<(A, B)>::map(&self.places, &mut |place: &Place, _| *place), self.dims);
        (PlaneSet { places: a, dims, borrow: PhantomData }, PlaneSet { places: b, dims, borrow: PhantomData })
    }
}

impl<'a, R: Roles> PlaneSet<'a, R> {
    /// # Safety
    /// Each place must be a plane of these lengths and of its role's type, borrowed for `'a` as its role needs.
    #[inline(always)]
    pub(crate) unsafe fn new(places: R::Each<Place>, dims: [usize; 2]) -> Self {
        Self { places, dims, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn and<More: Roles>(self, more: PlaneSet<'a, More>) -> PlaneSet<'a, (R, More)> {
        assert!(self.dims[0] == more.dims[0] && self.dims[1] == more.dims[1]);
        PlaneSet { places: (self.places, more.places), dims: self.dims, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn dims(&self) -> [usize; 2] {
        self.dims
    }

    #[inline(always)]
    pub(crate) fn places(&self) -> &R::Each<Place> {
        &self.places
    }

    /// The operands whose strides and size of element pass a test.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn those(&self, test: impl Fn([isize; 2], usize) -> bool) -> u32 {
        let (mut mask, mut number) = (0, 0);
        R::map(&self.places, &mut |place: &Place, size| {
            mask |= u32::from(test(place.strides, size)) << number;
            number += 1;
        });
        mask
    }

    /// The same elements in the same order, as one row where every operand's rows follow each other evenly.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn joined(self) -> Self {
        let [rows, cols] = self.dims;
        if cols == 1 {
            let turned =
                |place: &Place, _| Place { strides: [0, if rows == 1 { 1 } else { place.strides[0] }], ..*place };
            return Self { places: R::map(&self.places, &mut { turned }), dims: [1, rows], ..self };
        }
        if rows == 1 {
            return self;
        }
        let uneven = self.those(|[down, across], _| down != across.wrapping_mul(cols as isize));
        if uneven == 0 { Self { dims: [1, rows * cols], ..self } } else { self }
    }
}

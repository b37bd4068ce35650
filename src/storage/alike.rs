//! Views elements as those of another type, so that generic code reaches kernels that are compiled only once.

#![allow(unsafe_code)]

use core::{marker::PhantomData, slice};

use super::{Blank, BlankPlane, BlankStrided, Plane, PlaneMut, Planes, Strided, StridedMut, Written, write_into};
use crate::element::{Element, is_element};
use crate::layout::Layout;

/// Proof that memory that holds `T` may be read and written as `E`: they are one type, or both take any bits.
pub(crate) struct Alike<T, E>(PhantomData<fn(T, E) -> (T, E)>);

impl<T, E: Element> Alike<T, E> {
    #[inline(always)]
    pub(crate) fn new() -> Option<Self> {
        let (from, to, boolean) = (typeid::of::<T>(), typeid::of::<E>(), typeid::of::<bool>());
        let fits = const {
            !E::IS_CUSTOM && size_of::<T>().is_multiple_of(size_of::<E>()) && align_of::<T>() >= align_of::<E>()
        };
        // Equal ids mean equal types up to lifetimes, and no built-in `Element` has a lifetime.
        (fits && (from == to || (is_element::<T>() && from != boolean && to != boolean))).then_some(Self(PhantomData))
    }

    #[inline(always)]
    fn count(len: usize) -> usize {
        len * (size_of::<T>() / size_of::<E>())
    }

    #[inline(always)]
    fn assert_one_to_one() {
        assert!(size_of::<T>() == size_of::<E>());
    }

    #[inline(always)]
    pub(crate) fn slice<'s>(&self, values: &'s [T]) -> &'s [E] {
        // SAFETY: the same bytes, which `self` vouches for.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), Self::count(values.len())) }
    }

    #[inline(always)]
    pub(crate) fn slice_mut<'s>(&self, values: &'s mut [T]) -> &'s mut [E] {
        // SAFETY: as above, with the same exclusive claim.
        unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), Self::count(values.len())) }
    }

    #[inline(always)]
    pub(crate) fn plane<'s>(&self, plane: Plane<'s, T>) -> Plane<'s, E> {
        Self::assert_one_to_one();
        // SAFETY: the same positions, which `self` vouches for.
        unsafe { Plane::new(plane.address(0, 0).cast(), plane.dims(), plane.strides()) }
    }

    #[inline(always)]
    pub(crate) fn planes<'s>(&self, planes: Planes<'s, T>) -> Planes<'s, E> {
        Self::assert_one_to_one();
        let ([count, dims @ ..], [stride, strides @ ..]) = (planes.dims(), planes.strides());
        // SAFETY: as above.
        unsafe { Planes::new(planes.origin().cast(), count, stride, dims, strides) }
    }

    #[inline]
    pub(crate) fn strided<'s>(&self, src: &Strided<'s, T>) -> Strided<'s, E> {
        Self::assert_one_to_one();
        // SAFETY: as above.
        unsafe { Strided::new(src.origin().cast(), Layout::new(src.dims(), src.layout().strides())) }
    }

    #[inline(always)]
    pub(crate) fn write<'a>(
        &self,
        out: Blank<'a, T>,
        write: impl for<'b> FnOnce(Blank<'b, E>) -> Written<'b>,
    ) -> Written<'a> {
        // SAFETY: `write` proves the same bytes, which `self` vouches for.
        unsafe {
            let (slots, written) = out.assume_written();
            write_into(slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), Self::count(slots.len())), write);
            written
        }
    }

    #[inline(always)]
    pub(crate) fn write_plane<'a>(
        &self,
        out: BlankPlane<'a, T>,
        write: impl for<'b> FnOnce(BlankPlane<'b, E>) -> Written<'b>,
    ) -> Written<'a> {
        Self::assert_one_to_one();
        // SAFETY: `write` proves the same positions, which `self` vouches for.
        unsafe {
            let (mut slots, written) = out.assume_written();
            let (origin, shape) = (slots.address(0, 0).cast(), slots.shared());
            BlankPlane::write_into(PlaneMut::new(origin, shape.dims(), shape.strides()), write);
            written
        }
    }

    #[inline]
    pub(crate) fn write_strided<'a>(
        &self,
        out: BlankStrided<'a, T>,
        write: impl for<'b> FnOnce(BlankStrided<'b, E>) -> Written<'b>,
    ) -> Written<'a> {
        Self::assert_one_to_one();
        // SAFETY: as above.
        unsafe {
            let (slots, written) = out.assume_written();
            let (origin, layout) = (slots.shared().origin().cast_mut().cast(), slots.shared().layout());
            BlankStrided::write_into(StridedMut::new(origin, Layout::new(layout.dims(), layout.strides())), write);
            written
        }
    }
}

/// The value, if `T` is the built-in type `E`.
#[inline]
pub(crate) fn downcast_ref<T, E: Element>(value: &T) -> Option<&E> {
    let alike = Alike::<T, E>::new().filter(|_| typeid::of::<T>() == typeid::of::<E>())?;
    alike.slice(slice::from_ref(value)).first()
}

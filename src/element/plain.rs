//! Recognises the built-in element types in code that takes any type, so that they keep their fast paths there.

#![allow(unsafe_code)]

use super::Element;

/// Whether `T` is known to be `Copy + Send + Sync`, with a `clone` that only copies and no padding.
#[inline]
pub(crate) fn is_plain<T>() -> bool {
    super::dtype::is_element::<T>()
}

#[inline]
pub(crate) fn downcast_ref<T, E: Element>(value: &T) -> Option<&E> {
    // SAFETY: equal ids mean equal types up to lifetimes, and no `Element` has a lifetime.
    (typeid::of::<T>() == typeid::of::<E>()).then(|| unsafe { &*core::ptr::from_ref(value).cast::<E>() })
}

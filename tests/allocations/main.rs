//! What operations allocate. Those among inline tensors allocate nothing; starting rayon's pool would.

#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../../examples/kalman.rs"]
mod example;
mod families;
mod fusion;
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
mod guest;
mod heap;
mod patterns;
#[cfg(feature = "nalgebra")]
mod peer;
#[cfg(target_pointer_width = "64")]
mod refused;
mod subscripts;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use example::{Kalman, Vector, noise};
use shapebound::prelude::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    /// The most bytes that this thread is given at once.
    static LARGEST: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Counting;

fn counted(layout: Layout, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
    if layout.size() <= LARGEST.get() || std::thread::panicking() { allocate() } else { std::ptr::null_mut() }
}

// SAFETY: `System` does the work, and the counter allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        counted(layout, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        counted(layout, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

fn allocations<R>(work: impl FnOnce() -> R) -> usize {
    // The first kernel of a process reads `SHAPEBOUND_SIMD`, which allocates if that is set.
    let _ = black_box(inline![1.0f32]).softmax::<0>();
    let before = ALLOCATIONS.get();
    black_box(work());
    ALLOCATIONS.get() - before
}

#[test]
fn the_counter_sees_a_heap_tensor() {
    assert_eq!(allocations(|| inline![1, 2].view() + 1), 1);
}

#[test]
fn the_most_work_that_inline_products_can_be_allocates_nothing() {
    let (batch, square) = (Inline::<f32, shape![1024, 2, 2]>::ones(), Inline::<f32, shape![64, 64]>::ones());
    let image = Inline::<f32, shape![1, 4, 32, 32]>::ones();
    assert_eq!(allocations(|| batch.matmul(batch)), 0);
    assert_eq!(allocations(|| square.linear(square, Inline::<f32, shape![64]>::ones())), 0);
    assert_eq!(allocations(|| image.conv2d::<1, 5, 1, 1>(Inline::<f32, shape![4, 4, 11, 11]>::ones())), 0);
    assert_eq!(allocations(|| image.max_pool2d::<13, 1, 6>()), 0);
}

/// Noisy positions of a point that moves by one on each axis, each second.
fn track<const M: usize>() -> impl Iterator<Item = Vector<M>> {
    let mut noise = noise();
    (0..200).map(move |second| Vector::from_fn(|_| f64::from(second) + 10.0 * noise()))
}

#[test]
fn a_kalman_step_allocates_nothing_and_finds_the_velocity() {
    fn check<const N: usize, const M: usize>() {
        let mut filter = Kalman::<N, M>::for_point(0.001, 10.0);
        assert_eq!(allocations(|| track().for_each(|measured| filter.step(measured).unwrap())), 0);
        assert!((filter.state[[M]] - 1.0).abs() < 0.3, "{}", filter.state);
    }
    check::<4, 2>();
    check::<9, 3>();
}

#[cfg(feature = "nalgebra")]
#[test]
fn the_filter_agrees_with_the_same_in_nalgebra() {
    fn check<const N: usize, const M: usize>() {
        let mut ours = Kalman::<N, M>::for_point(0.2, 10.0);
        // Couples the axes, so that no matrix is diagonal.
        ours.sensor += example::Matrix::<M, N>::from_fn(|[row, col]| 0.01 * (row + 2 * col) as f64);
        let mut theirs = peer::Kalman::like(&ours);
        for measured in track() {
            ours.step(measured).unwrap();
            theirs.step(measured.into()).unwrap();
            assert!((theirs.state - nalgebra::SVector::from(ours.state)).norm() < 1e-11 * theirs.state.norm());
            let covariance = nalgebra::SMatrix::from(ours.covariance);
            assert!((theirs.covariance - covariance).norm() < 1e-11 * covariance.norm());
        }
    }
    check::<4, 2>();
    check::<6, 3>();
    check::<9, 3>();
}

/// The heap tensors are too large to be inline, and so take the path with a table.
#[test]
fn long_axes_are_resampled_and_padded_with_no_table() {
    use shapebound::{Interpolation::*, Padding};

    let image = inline![[[0.3f32, 7.0, -2.0], [1.0, 0.1, 5.0]], [[4.0, 0.7, 9.0], [-3.0, 6.0, 0.9]]];
    let bytes = inline![[1u8, 200, 3], [40, 5, 60]];
    let (images, many) = (image.to_tensor().repeat::<shape![2, 1, 1]>(), bytes.to_tensor().repeat::<shape![4, 1]>());
    for mode in [Nearest, Bilinear, BilinearAlignCorners] {
        let (mut wide, mut tall, mut long) = (None, None, None);
        let count = allocations(|| {
            wide = Some(image.interpolate::<shape![2, 700]>(mode));
            tall = Some(image.interpolate::<shape![680, 3]>(mode));
            long = Some(bytes.interpolate::<shape![4096]>(mode));
        });
        assert_eq!(count, 0);
        assert!(images.interpolate::<shape![2, 700]>(mode).iter().zip(wide.unwrap().iter()).all(|(a, b)| a == b));
        assert!(images.interpolate::<shape![680, 3]>(mode).iter().zip(tall.unwrap().iter()).all(|(a, b)| a == b));
        assert!(many.interpolate::<shape![4096]>(mode).iter().zip(long.unwrap().iter()).all(|(a, b)| a == b));
    }
    let mut padded = None;
    let count =
        allocations(|| padded = Some(bytes.pad_axes_as::<(shape![1500, 1500],), shape![2, 3003]>(Padding::Wrap)));
    assert_eq!(count, 0);
    assert!(padded.unwrap() == bytes.repeat_as::<shape![1, 1001], shape![2, 3003]>());
}

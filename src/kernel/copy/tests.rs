use core::{fmt::Debug, mem::MaybeUninit};
use std::{vec, vec::Vec};

use super::{write_plane, write_run};
use crate::storage::{BlankPlane, Plane, PlaneMut, write_into};

/// The offset of the origin in a buffer that just holds the plane, and that buffer's length.
fn span(dims: [usize; 2], strides: [isize; 2]) -> (isize, usize) {
    let reach = [0, 1].map(|axis| dims[axis].saturating_sub(1) as isize * strides[axis]);
    (-reach[0].min(0) - reach[1].min(0), reach[0].unsigned_abs() + reach[1].unsigned_abs() + 1)
}

fn check<T: Copy + PartialEq + Debug>(make: fn(usize) -> T, dims: [usize; 2]) {
    check_part(make, dims, false);
}

fn check_part<T: Copy + PartialEq + Debug>(make: fn(usize) -> T, dims: [usize; 2], exceeds_cache: bool) {
    let [rows, cols] = dims.map(|len| len as isize);
    let targets = [[cols, 1], [1, rows], [cols + 3, 1], [-cols, -1], [2 * cols, 2]];
    let sources = [[0, 0], [0, 1], [1, 0], [cols, -1], [-1, rows + 1], [1, -rows], [2, 2 * rows], [3 * cols, 3]];
    for from in targets.into_iter().chain(sources) {
        let (from_origin, len) = span(dims, from);
        let source: Vec<T> = (0..len).map(|i| make(1 + i % 251)).collect();
        for to in targets {
            let (to_origin, len) = span(dims, to);
            let (mut found, mut expected) = (vec![make(0); len], vec![make(0); len]);
            for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
                expected[(to_origin + row * to[0] + col * to[1]) as usize] =
                    source[(from_origin + row * from[0] + col * from[1]) as usize];
            }
            // SAFETY: `span` sized the buffers, and no target has two positions at one address.
            unsafe {
                let target = found.as_mut_ptr().offset(to_origin).cast::<MaybeUninit<T>>();
                let source = Plane::new(source.as_ptr().offset(from_origin), dims, from);
                BlankPlane::write_into(PlaneMut::new(target, dims, to), |out| write_plane(out, source, exceeds_cache));
            }
            assert!(found == expected, "{dims:?} from {from:?} to {to:?}, {} bytes", size_of::<T>());
        }
    }
}

fn check_each_width(dims: [usize; 2]) {
    check(|i| i as u8, dims);
    check(|i| i as u16 * 257, dims);
    check(|i| i as f32 / 7.0, dims);
    check(|i| i as f64 / 7.0, dims);
    check(|i| (i as u8, i as u16), dims);
}

#[test]
fn small_planes_are_copied_with_any_strides() {
    let lens = [0, 1, 2, 3, 4, 5, 7, 10, 16, 33, 48, 70];
    lens.into_iter().flat_map(|rows| lens.map(|cols| [rows, cols])).for_each(check_each_width);
}

#[test]
fn planes_of_several_tiles_are_copied_with_any_strides() {
    for exceeds_cache in [false, true] {
        check_part(|i| i as u8, [131, 523], exceeds_cache);
        check_part(|i| i as f32, [145, 131], exceeds_cache);
        check_part(|i| i as f32, [61, 300], exceeds_cache);
        check_part(|i| i as f64, [97, 129], exceeds_cache);
    }
    check_each_width([3000, 3]);
}

#[test]
fn bytes_are_copied_at_every_offset_within_a_page() {
    let src: std::vec::Vec<_> = (0..3001).map(|at| (at % 251) as u8).collect();
    let mut room = std::vec![core::mem::MaybeUninit::new(0u8); 4096 + 64 + src.len()];
    let level = src.as_ptr().addr().wrapping_sub(room.as_ptr().addr()) % 4096;
    for lead in 0..64 {
        let dst = &mut room[level + lead..][..src.len()];
        assert_eq!(write_into(dst, |out| write_run(out, &src)), src);
    }
}

//! What we do to the memory of the process. Each test runs in a process of its own.

use std::hint::black_box;
use std::process::Command;

use shapebound::prelude::*;

use crate::allocations;

const MIB: usize = 1 << 20;

/// Runs the body of the calling test in a child process.
fn alone(body: impl FnOnce()) {
    const CHILD: &str = "SHAPEBOUND_TEST_IS_ALONE";
    if std::env::var_os(CHILD).is_some() {
        return body();
    }
    let test = std::thread::current().name().expect("the test's name").to_owned();
    let child =
        Command::new(std::env::current_exe().unwrap()).args([&test, "--exact"]).env(CHILD, "1").output().unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(child.status.success() && report.contains(" 1 passed"), "{report}");
}

fn resident_mib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() / 1024
}

#[test]
fn the_programs_own_memory_is_still_given_back() {
    alone(|| {
        drop(black_box(DynTensor::<f32>::zeros(&[16384]).unwrap()));
        let before = resident_mib();
        let vectors: Vec<Vec<u8>> = (0..300).map(|_| black_box(vec![1; MIB])).collect();
        // With a raised threshold the vectors would lie in the heap, and a later block would keep that from shrinking.
        let later = black_box(vec![1u8; MIB]);
        assert!(resident_mib() >= before + 290);
        drop(vectors);
        assert!(resident_mib() < before + 10, "{} MiB", resident_mib());
        drop(later);
    });
}

#[test]
fn reserved_room_takes_no_memory_until_it_is_filled() {
    struct Seen;
    alone(|| {
        let before = resident_mib();
        let mut cache = Growing::<f32, shape![64, dyn Seen, 64], 1>::new();
        cache.reserve(8192).unwrap();
        cache.append(Tensor::<f32, shape![64, dyn Seen, 64]>::ones_with([1]));
        assert!(resident_mib() < before + 16, "{} MiB", resident_mib());
    });
}

#[test]
fn zeros_take_no_memory_until_they_are_written() {
    type Large<T> = Tensor<T, shape![8192, 8192]>;
    alone(|| {
        let before = resident_mib();
        let zeros = (Large::<f32>::zeros(), Large::<i16>::default(), Large::full(0u8), Large::full(false));
        let dynamic = DynTensor::<f64>::zeros(&[1 << 25]).unwrap();
        let marked = tensor![7u8].into_dyn().one_hot::<f32>(1 << 26).unwrap();
        assert_eq!((zeros.0[[5, 7]], zeros.1[[8191, 8191]], zeros.2[[0, 0]], zeros.3[[9, 9]]), (0.0, 0, 0, false));
        assert_eq!((dynamic[1 << 24], marked[[0, 6]], marked[[0, 7]]), (0.0, 0.0, 1.0));
        assert!(resident_mib() < before + 20, "{} MiB", resident_mib());
        assert!(DynTensor::full(&[MIB], -0f32).unwrap()[5].is_sign_negative());
    });
}

#[test]
fn temporaries_reuse_their_buffers_within_the_cap() {
    alone(|| {
        let a = DynTensor::<u8>::full(&[200_000], 1).unwrap();
        let step = || (a.map(|x| x + 1), a.map(|x| x + 2));
        assert_eq!([allocations(step), allocations(step), allocations(step)], [2, 0, 0]);
        assert!(DynTensor::<u8>::zeros(&[190_000]).unwrap().iter().all(|&x| x == 0));

        // The first of these is left to the allocator, which keeps that much itself.
        let small = DynTensor::<u16>::full(&[40_000], 1).unwrap();
        let step = || [1, 2, 3].map(|by| small.map(|x| x + by));
        assert_eq!([allocations(step), allocations(step), allocations(step)], [3, 1, 1]);

        let before = resident_mib();
        drop((0..100).map(|_| black_box(DynTensor::from_vec(vec![1u8; 3 * MIB], &[3 * MIB]))).collect::<Vec<_>>());
        assert!(resident_mib() <= before + 33, "{} MiB", resident_mib());
    });
}

#![cfg(feature = "rayon")]

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use shapebound::prelude::*;

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("ours {n}")).build().unwrap()
}

/// Values of many magnitudes, whose sum depends on the order of its additions.
fn rough(dims: &[usize]) -> DynTensor<f32> {
    let elements = (0..dims.iter().product()).map(|at: usize| (at as f32 * 0.37).sin() * (1 << (at % 7)) as f32);
    DynTensor::from_vec(elements.collect(), dims).unwrap()
}

#[test]
fn results_have_the_same_bits_at_every_thread_count() {
    let inputs = [rough(&[2, 600_011]), rough(&[400_009, 3]), rough(&[1031, 1033])];
    let (left, right) = (rough(&[67, 700]), rough(&[700, 131]));
    let compute = || {
        let mut results = vec![left.matmul(&right).unwrap()];
        for x in inputs.iter().map(DynTensor::view).chain([inputs[2].t().unwrap()]) {
            results.push(tensor![x.sum_all(), x.var_all(), x.argmax_all().unwrap() as f32].into_dyn());
            results.extend([x.sum(0), x.mean(1), x.logsumexp(0)].map(Result::unwrap));
        }
        results.push(inputs[2].softmax(0).unwrap());
        results.iter().map(|result| result.map(f32::to_bits)).collect::<Vec<_>>()
    };
    let alone = pool(1).install(compute);
    for threads in [2, 3, 8] {
        assert!(pool(threads).install(compute) == alone, "{threads} threads");
    }
}

#[test]
fn work_is_shared_within_the_callers_pool() {
    let seen = std::sync::Mutex::new(HashSet::new());
    let deadline = Instant::now() + Duration::from_secs(60);
    pool(2).install(|| {
        let _ = Tensor::<u8, shape![8192]>::zeros().par_map(|_| {
            seen.lock().unwrap().insert(std::thread::current().name().map(String::from));
            while seen.lock().unwrap().len() < 2 && Instant::now() < deadline {
                std::thread::yield_now();
            }
        });
    });
    assert_eq!(seen.into_inner().unwrap(), ["ours 0", "ours 1"].map(|name| Some(name.into())).into());
}

#[test]
fn operations_nest_inside_parallel_code() {
    let large = Tensor::<i32, shape![600_000]>::ones();
    let sums: Vec<i32> = pool(3).install(|| (0..6).into_par_iter().map(|n| large.sum_all() + n).collect());
    assert_eq!(sums, [0, 1, 2, 3, 4, 5].map(|n| 600_000 + n));
    let positions = Tensor::<usize, shape![4096]>::from_fn(|[at]| at);
    assert_eq!(positions.par_map(|at| if at % 1024 == 0 { large.sum_all() } else { 0 }).sum_all(), 2_400_000);
}

#[test]
fn parallel_closures_give_what_serial_ones_do() {
    let (x, row) = (rough(&[70, 90]), rough(&[70]));
    let x = x.t().unwrap();
    assert_eq!(x.par_map(f32::to_bits), x.map(f32::to_bits));
    assert_eq!(x.par_zip_map(&row, f32::hypot).unwrap(), x.zip_map(&row, f32::hypot).unwrap());
}

#[test]
fn middling_operations_in_a_streak_are_right() {
    let a = Tensor::<i32, shape![70_001]>::from_fn(|[at]| at as i32);
    let total = pool(2).install(|| (0..40).fold(a.clone(), |total, _| &total + &a));
    assert_eq!(total, Tensor::<_, shape![70_001]>::from_fn(|[at]| 41 * at as i32));
}

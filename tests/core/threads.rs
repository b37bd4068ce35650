#![cfg(feature = "rayon")]

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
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
fn a_closure_may_broadcast_to_the_pool() {
    const LEN: usize = 1 << 19;
    type Positions = Tensor<usize, shape![1024, LEN / 1024]>;
    let forms: [fn(&Positions, &(dyn Fn(usize) -> usize + Sync)) -> usize; 4] = [
        |positions, f| positions.par_map(f).sum_all(),
        |positions, f| fuse!(positions => f(positions)).to_tensor().sum_all(),
        |positions, f| fuse!(positions => f(positions)).sum_all(),
        |positions, f| fuse!(positions => f(positions)).sum::<1>().sum_all(),
    ];
    for form in forms {
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let (helper_began, caller_is_done) = (AtomicBool::new(false), AtomicBool::new(false));
            let wait_for = |flag: &AtomicBool| {
                while !flag.load(SeqCst) {
                    std::thread::yield_now()
                }
            };
            // A helper takes the last run. It broadcasts once the caller has nothing left to do but wait for it.
            let element = |at| {
                if at == 0 {
                    wait_for(&helper_began);
                    caller_is_done.store(true, SeqCst);
                } else if at == LEN - 1 {
                    helper_began.store(true, SeqCst);
                    wait_for(&caller_is_done);
                    return rayon::broadcast(|_| ()).len();
                }
                0
            };
            let positions = Positions::from_fn(|[row, col]| row * (LEN / 1024) + col);
            sender.send(pool(2).install(|| form(&positions, &element)))
        });
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(2));
    }
}

/// Runs itself again, in a process where no thread can start, because each asks for more stack than there is memory.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[test]
fn work_stays_on_the_callers_thread_if_no_other_can_start() {
    const HUGE: &str = "4611686018427387904";
    if std::env::var("RUST_MIN_STACK").is_ok_and(|size| size == HUGE) {
        assert!(std::thread::Builder::new().spawn(|| ()).is_err());
        let large = Tensor::<i32, shape![2_000_000]>::ones();
        assert_eq!([(&large + &large).sum_all(), large.par_map(|x| 2 * x).sum_all()], [4_000_000; 2]);
        return;
    }
    let run = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["work_stays_on_the_callers_thread", "--nocapture", "--test-threads=1"])
        .env("RUST_MIN_STACK", HUGE)
        .output()
        .unwrap();
    let passed = String::from_utf8_lossy(&run.stdout).contains("1 passed");
    assert!(passed && run.stderr.is_empty(), "{run:?}");
}

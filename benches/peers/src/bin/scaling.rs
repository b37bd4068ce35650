//! Checks that shapebound's speed is general: across lengths, element types, views, sizes and thread counts.
//!
//! usage: scaling [variants] [sizes] [threads]

#[path = "../timing.rs"]
#[allow(dead_code)]
mod timing;

use shapebound::prelude::*;
use timing::{Timed, interleave};

fn data<T: Real>(dims: &[usize]) -> DynTensor<T> {
    let elements =
        (0..dims.iter().product()).map(|at: usize| T::lit((at.wrapping_mul(2654435761) >> 7 & 127) as f64 / 2.0));
    DynTensor::from_vec(elements.collect(), dims).expect("the shape's count")
}

type Operation<T> = (&'static str, fn(&DynView<'_, T>) -> DynTensor<T>);

fn discard<T: Real, R>(result: R) -> DynTensor<T> {
    std::hint::black_box(result);
    DynTensor::zeros(&[0]).expect("no elements")
}

fn real_operations<T: Real>() -> Vec<Operation<T>> {
    vec![
        ("add", |x| x + x),
        ("add_row", |x| x + x.index_axis(0, 0).unwrap()),
        ("copy", |x| x.to_tensor()),
        ("sum_all", |x| discard(x.sum_all())),
        ("sum_ax0", |x| x.sum(0).unwrap()),
        ("sum_ax1", |x| x.sum(1).unwrap()),
        ("argmax_all", |x| discard(x.argmax_all())),
        ("argmax_ax0", |x| discard(x.argmax(0))),
        ("argmax_ax1", |x| discard(x.argmax(1))),
    ]
}

fn float_operations<T: Float>() -> Vec<Operation<T>> {
    let mut operations = real_operations();
    operations.push(("exp", |x| x.exp()));
    operations.push(("softmax", |x| x.softmax(1).unwrap()));
    operations
}

/// The operation with this number on this view, if the type has it, and the view's size in bytes.
fn case<'a, T: Real>(operations: &[Operation<T>], number: usize, view: DynView<'a, T>) -> Option<(Timed<'a>, usize)> {
    let (operation, bytes) = (operations.get(number)?.1, view.len() * size_of::<T>());
    Some((Timed::new(move || operation(&view)), bytes))
}

fn variants() {
    println!("\nTime per byte, as a multiple of that for dense f32 [1024, 1024] (4 MiB), on one thread");
    let names = ["[1023,1023]", "[1025,1025]", "f64", "i32", "u8", "transposed", "rows ::2", "columns ::2"];
    println!("{:12}{:>10}{}", "", "f32, us", names.map(|name| format!("{name:>13}")).concat());
    let singles = [[1024, 1024], [1023, 1023], [1025, 1025], [2048, 1024], [1024, 2048]].map(|dims| data::<f32>(&dims));
    let (doubles, integers, bytes) = (data::<f64>(&[1024, 512]), data::<i32>(&[1024, 1024]), data::<u8>(&[1024, 4096]));
    let operations = float_operations();
    for (number, (name, _)) in operations.iter().enumerate() {
        let mut cases = [
            case(&operations, number, singles[0].view()),
            case(&operations, number, singles[1].view()),
            case(&operations, number, singles[2].view()),
            case(&float_operations(), number, doubles.view()),
            case(&real_operations(), number, integers.view()),
            case(&real_operations(), number, bytes.view()),
            case(&operations, number, singles[0].t().unwrap()),
            case(&operations, number, singles[3].slice_step(0, .., 2).unwrap()),
            case(&operations, number, singles[4].slice_step(1, .., 2).unwrap()),
        ];
        interleave(&mut cases.iter_mut().flatten().map(|(timed, _)| timed).collect::<Vec<_>>());
        let costs = cases.map(|case| case.map(|(timed, bytes)| timed.micros() / bytes as f64));
        let base = costs[0].expect("f32 has every operation");
        let cells =
            costs[1..].iter().map(|cost| cost.map_or(format!("{:>13}", "-"), |cost| format!("{:>13.2}", cost / base)));
        println!("{name:12}{:>10.0}{}", base * f64::from(4 << 20), cells.collect::<String>());
    }
}

fn sizes() {
    println!("\nTime for [40000, 4000] f32 as a multiple of that for [4000, 4000], on one thread");
    let inputs = [data::<f32>(&[4000, 4000]), data(&[40000, 4000])];
    for (name, operation) in float_operations() {
        let [mut small, mut large] = inputs.each_ref().map(|x| Timed::new(move || operation(&x.view())));
        interleave(&mut [&mut small, &mut large]);
        println!("{name:12}{:>6.1}", large.micros() / small.micros());
    }
}

fn threads(one: &rayon::ThreadPool) {
    const PASSES: usize = 12;
    println!("\nTime on a pool of two threads as a multiple of that on a pool of one, for 2^n f32");
    let two = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
    let mut operations = float_operations();
    operations.push(("matmul", |x| x.matmul(x.slice(0, ..x.dims()[0].min(64)).unwrap().t().unwrap()).unwrap()));
    let powers = [0, 4, 8, 12, 14, 15, 16, 17, 18, 19, 20, 22, 24];
    let inputs = powers.map(|power| data::<f32>(&[1 << (power / 2), 1 << (power - power / 2)]));
    // The pools run on different cores, each of which can be slow for seconds, so a cell's samples are spread over the run.
    let mut least = vec![powers.map(|_| [f64::INFINITY; 2]); operations.len()];
    for _ in 0..PASSES {
        for ((_, operation), row) in operations.iter().zip(&mut least) {
            for (x, cell) in inputs.iter().zip(row) {
                for (pool, least) in [one, &two].into_iter().zip(cell) {
                    *least = pool.install(|| Timed::new(|| operation(&x.view())).sample()).min(*least);
                }
            }
        }
    }
    println!("{:12}{}", "n", powers.map(|power| format!("{power:>6}")).concat());
    for ((name, _), row) in operations.iter().zip(least) {
        println!("{name:12}{}", row.map(|[one, two]| format!("{:>6.2}", two / one)).concat());
    }
}

fn main() {
    let wanted = |part: &str| std::env::args().len() == 1 || std::env::args().any(|argument| argument == part);
    let one = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    if wanted("variants") {
        one.install(variants);
    }
    if wanted("sizes") {
        one.install(sizes);
    }
    if wanted("threads") {
        threads(&one);
    }
}

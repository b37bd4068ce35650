//! Each family of kernels against a plain loop, in a form that any platform can run: little work, no files, no threads
//! of its own, and no panic to catch. CI runs it under emulators and on WebAssembly.

#![cfg(feature = "std")]

use std::fmt::Debug;

use shapebound::prelude::*;

/// Rows shorter than a vector, of whole vectors, and of several with a tail, for vectors of up to 64 bytes.
const SHAPES: [[usize; 2]; 8] = [[1, 1], [67, 3], [9, 7], [16, 16], [5, 33], [35, 64], [70, 131], [2, 1031]];

/// Whole numbers below 13, whose sums are exact in any order.
fn numbers<T: Number>([rows, cols]: [usize; 2], seed: usize) -> DynTensor<T> {
    let values = (0..rows * cols).map(|at| T::lit(((at % 1009 + seed) * (at % 251 + 7 * seed) % 509 % 13) as f64));
    DynTensor::from_vec(values.collect(), &[rows, cols]).unwrap()
}

/// Lends the same elements row-major, column-major and reversed.
fn in_each_layout<T: Copy>(tensor: &DynTensor<T>, mut check: impl FnMut(DynView<'_, T>)) {
    let collected =
        |view: DynView<'_, T>| DynTensor::from_vec(view.iter().copied().collect(), view.dims()).ok().unwrap();
    check(tensor.view());
    check(collected(tensor.t().unwrap()).t().unwrap());
    check(collected(tensor.flip(1).unwrap()).flip(1).unwrap());
}

#[track_caller]
fn same<T: PartialEq + Debug + Copy>(found: &DynTensor<T>, wanted: impl IntoIterator<Item = T>) {
    let wanted: Vec<T> = wanted.into_iter().collect();
    assert_eq!(found.len(), wanted.len());
    let wrong = found.iter().zip(&wanted).enumerate().find(|(_, (found, wanted))| found != wanted);
    assert_eq!(wrong, None, "shape {:?}", found.dims());
}

/// Within eight roundings of `T`, at the size of the wanted value or of one.
#[track_caller]
fn close<T: Float>(found: &DynTensor<T>, wanted: impl IntoIterator<Item = f64>) {
    let wanted: Vec<f64> = wanted.into_iter().collect();
    assert_eq!(found.len(), wanted.len());
    for (at, (&found, wanted)) in found.iter().zip(wanted).enumerate() {
        let (found, bound) = (wide(found), 8.0 * wide(T::epsilon()) * wanted.abs().max(1.0));
        assert!((found - wanted).abs() <= bound, "{found} at {at}, not {wanted}");
    }
}

fn wide<T: Float>(value: T) -> f64 {
    value.to_f64().unwrap()
}

/// The elements along `axis`, for each position of the other.
fn lanes<T: Copy>(tensor: &DynView<'_, T>, axis: isize) -> Vec<Vec<T>> {
    let rows = if axis == 0 { tensor.t().unwrap() } else { tensor.view() };
    rows.iter().copied().collect::<Vec<_>>().chunks(rows.dims()[1]).map(<[T]>::to_vec).collect()
}

#[test]
fn arithmetic_broadcasts() {
    fn check<T: Real>() {
        for shape @ [rows, cols] in SHAPES {
            let (a, b) = (numbers::<T>(shape, 1), numbers::<T>(shape, 2));
            for other in [b, numbers([1, cols], 3), numbers([rows, 1], 4)] {
                let stretched = other.broadcast_to(&shape).unwrap();
                let pairs = || a.iter().copied().zip(stretched.iter().copied());
                in_each_layout(&a, |a| {
                    same(&a.try_add(&other).unwrap(), pairs().map(|(a, b)| a + b));
                    same(&a.less(&other).unwrap(), pairs().map(|(a, b)| a < b));
                });
                let mut product = a.clone();
                product *= &other;
                same(&product, pairs().map(|(a, b)| a * b));
            }
        }
    }
    check::<f32>();
    check::<f64>();
    check::<u8>();
}

#[test]
fn functions_are_accurate() {
    fn check<T: Float>() {
        let x = DynTensor::from_vec((0..1031).map(|at| T::lit(at as f64 / 64.0 - 8.0)).collect(), &[1031]).unwrap();
        let each = |function: fn(f64) -> f64| x.iter().map(move |&x| function(wide(x)));
        close(&x.exp(), each(f64::exp));
        close(&x.tanh(), each(f64::tanh));
        close(&x.sin(), each(f64::sin));
        close(&x.round(), each(f64::round_ties_even));
        close(&(&x + T::lit(9.0)).ln(), each(|x| (x + 9.0).ln()));
        same(&x.cast::<i32>(), each(|x| x).map(|x| x as i32));
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn reductions_follow_each_axis() {
    fn check<T: Float>(x: DynView<'_, T>) {
        let sum = |lane: &[T]| lane.iter().map(|&x| wide(x)).sum::<f64>();
        let max = |lane: &[T]| lane.iter().map(|&x| wide(x)).fold(0.0, f64::max);
        let argmax = |lane: &[T]| (0..lane.len()).fold(0, |best, at| if lane[at] > lane[best] { at } else { best });
        let var = |lane: &[T]| {
            let (count, squares) = (lane.len() as f64, lane.iter().map(|&x| wide(x * x)).sum::<f64>());
            (count * squares - sum(lane) * sum(lane)) / (count * count)
        };
        for axis in [0, 1] {
            let lanes = lanes(&x, axis);
            let lanes = || lanes.iter().map(Vec::as_slice);
            same(&x.sum(axis).unwrap(), lanes().map(sum).map(T::lit));
            same(&x.max(axis).unwrap(), lanes().map(max).map(T::lit));
            same(&x.argmax(axis).unwrap(), lanes().map(argmax));
            close(&x.var(axis).unwrap(), lanes().map(var));
        }
        let all: Vec<T> = x.iter().copied().collect();
        assert_eq!((wide(x.sum_all()), x.argmax_all().unwrap()), (sum(&all), argmax(&all)));

        let softmax = |row: &Vec<T>| {
            let powers: Vec<f64> = row.iter().map(|&x| wide(x).exp()).collect();
            let total: f64 = powers.iter().sum();
            powers.into_iter().map(move |power| power / total)
        };
        close(&x.softmax(1).unwrap(), lanes(&x, 1).iter().flat_map(softmax));
    }
    for shape in SHAPES {
        in_each_layout(&numbers::<f32>(shape, 1), check);
        in_each_layout(&numbers::<f64>(shape, 2), check);
    }
}

#[test]
fn copies_keep_elements_of_each_size() {
    fn check<T: Number>() {
        for shape in SHAPES {
            let x = numbers::<T>(shape, 1);
            in_each_layout(&x, |view| {
                same(&view.to_tensor(), x.iter().copied());
                let mut transposed = DynTensor::<T>::zeros(&[shape[1], shape[0]]).unwrap();
                transposed.t_mut().unwrap().assign(&view).unwrap();
                same(&transposed, x.t().unwrap().iter().copied());
            });
        }
    }
    check::<u8>();
    check::<u16>();
    check::<f32>();
    check::<f64>();
}

#[test]
fn matrices_multiply() {
    fn check<T: Number>([rows, depth, cols]: [usize; 3]) {
        let (a, b) = (numbers::<T>([rows, depth], 1), numbers::<T>([depth, cols], 2));
        let (left, right) = (lanes(&a.view(), 1), lanes(&b.view(), 0));
        let dot = |row: &[T], col: &[T]| row.iter().zip(col).fold(T::zero(), |sum, (&a, &b)| sum + a * b);
        let wanted: Vec<T> = left.iter().flat_map(|row| right.iter().map(|col| dot(row, col))).collect();
        in_each_layout(&a, |a| in_each_layout(&b, |b| same(&a.matmul(b).unwrap(), wanted.iter().copied())));
    }
    for lens in [[3, 3, 3], [1, 70, 131], [131, 70, 1], [4, 40, 67], [13, 33, 17], [53, 400, 70]] {
        check::<f32>(lens);
        check::<f64>(lens);
    }
}

/// Work of these sizes asks for threads, on platforms that have none and no clock too.
#[test]
fn work_that_could_be_shared_is_right() {
    for len in [65_536, 100_000, 174_762, 600_000] {
        let x = numbers::<f32>([1, len], 1);
        let total = (0..8).fold(x.clone(), |total, _| &total + &x);
        same(&total, x.iter().map(|x| 9.0 * x));
        assert_eq!(x.sum_all(), x.iter().sum::<f32>());
        #[cfg(feature = "rayon")]
        same(&x.par_map(|x| 9.0 * x), total.iter().copied());
    }
}

#[test]
fn fused_bodies_store_reduce_and_update() {
    fn check<T: Real>() {
        for shape @ [rows, _] in SHAPES {
            let (a, column) = (numbers::<T>(shape, 1), numbers::<T>([rows, 1], 2));
            let stretched = column.broadcast_to(&shape).unwrap();
            let pairs = || a.iter().copied().zip(stretched.iter().copied());
            in_each_layout(&a, |a| {
                let fused = fuse!(a, column => a * column + a);
                same(&fused.to_tensor().unwrap(), pairs().map(|(a, b)| a * b + a));
                assert_eq!(fused.max(0).unwrap(), fused.to_tensor().unwrap().max(0).unwrap());
            });
            let (mut larger, mut changes) = (a.clone(), numbers::<u8>(shape, 3));
            let before = changes.to_vec();
            fuse_mut!(mut larger, mut changes, column => if *larger < column { (*larger, *changes) = (column, 99) })
                .unwrap();
            same(&larger, pairs().map(|(a, b)| if a < b { b } else { a }));
            same(&changes, pairs().zip(before).map(|((a, b), old)| if a < b { 99 } else { old }));
        }
    }
    check::<f32>();
    check::<f64>();
    check::<u8>();
    check::<i16>();
}

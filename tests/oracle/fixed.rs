//! Each fixed-shape form has the expected type and the dynamic form's values, on the heap and inline.
//!
//! Views, joins, products and windows have such tests beside their own.

use num_complex::Complex;
use rand::{SeedableRng, rngs::SmallRng};
use shapebound::prelude::*;

struct Batch;
struct Found;
type Cube = shape![2, 3, 4];

/// Comparing the printed form makes NaN equal to NaN.
#[track_caller]
fn same<T: Element>(fixed: DynTensor<T>, dynamic: DynTensor<T>) {
    assert_eq!(fixed.dims(), dynamic.dims());
    assert_eq!(format!("{:?}", fixed.to_vec()), format!("{:?}", dynamic.to_vec()));
}

fn cube<T: Real>(shift: usize) -> Inline<T, Cube> {
    Inline::from_fn(|[i, j, k]| T::lit(((i * 12 + j * 4 + k + shift) * 7 % 11) as f64 * 0.75 - 3.5))
}

/// Checks `fixed` against `dynamic`. The named inline tensors stand as they are, as `Tensor`s, and as `DynTensor`s.
macro_rules! agree {
    ($operands:tt $($fixed:expr, $dynamic:expr => $T:ty, [$($dims:tt)*];)+) => {$(
        agree!(@ $operands $fixed, $dynamic => $T, shape![$($dims)*]);
    )+};
    (@ [$($operand:ident),+] $fixed:expr, $dynamic:expr => $T:ty, $S:ty) => {
        #[allow(unused_variables)]
        {
            let inline: Inline<$T, $S> = $fixed;
            $(let $operand = $operand.to_tensor();)+
            let heap: Tensor<$T, $S> = $fixed;
            $(let $operand = $operand.into_dyn();)+
            same(heap.into_dyn(), $dynamic);
            same(inline.into_dyn(), $dynamic);
        }
    };
}

/// As `agree!`, for a result with a `Dyn` axis, or one that only a `Tensor` can hold.
macro_rules! agree_on_the_heap {
    ($($fixed:expr, $dynamic:expr => $T:ty, [$($dims:tt)*];)+) => {$(
        let fixed: Tensor<$T, shape![$($dims)*]> = $fixed;
        same(fixed.into_dyn(), $dynamic);
    )+};
}

/// An element type that has the bound.
macro_rules! sample {
    (Float) => {
        f32
    };
    (Inexact) => {
        f32
    };
    (Real) => {
        f32
    };
    (RealOrComplex) => {
        f32
    };
    ($bound:ident) => {
        i32
    };
}

/// Rising values for a row's scalar arguments.
fn arguments<T: Real, const N: usize>() -> [T; N] {
    std::array::from_fn(|at| T::lit(1.0 + at as f64))
}

#[test]
fn functions_of_each_element() {
    let x = cube::<f32>(0);
    macro_rules! unary_rows {
        ($($(#[$doc:meta])+ fn $name:ident($($argument:ident),*): $bound:tt -> $out:ty = $kernel:ident, $($example:literal)+;)+) => {{$({
            type T = sample!($bound);
            let (x, [$($argument),*]): (_, [T; _]) = (cube::<T>(0), arguments());
            agree!([x] x.$name($($argument),*), x.$name($($argument),*) => $out, [2, 3, 4];);
        })+}};
    }
    let () = include!("../../src/ops/table/unary.rs");
    agree! { [x]
        x.cast::<u8>(), x.cast::<u8>() => u8, [2, 3, 4];
        -&x, -&x => f32, [2, 3, 4];
    }
    let z = inline![Complex::new(3.0f32, -4.0), Complex::new(1e30, 1e30)];
    macro_rules! complex_rows {
        ($($(#[$doc:meta])+ fn $name:ident(): Float -> $out:ty = $kernel:ident, $($example:literal)+;)+) => {{
            type T = f32;
            agree!([z] $(z.$name(), z.$name() => $out, [2];)+);
        }};
    }
    let () = include!("../../src/ops/table/complex.rs");
}

#[test]
fn functions_of_pairs() {
    let (x, y) = (inline![[[-7, 5, 2]], [[3, 0, 9]]], inline![[2], [3], [1], [5]]);
    macro_rules! each {
        ($($symbol:tt)+) => { agree!([x, y] $(&x $symbol &y, &x $symbol &y => i32, [2, 4, 3];)+) };
    }
    macro_rules! binary_rows {
        ($bounds:tt $(
            $(#[$doc:meta])+
            fn $name:ident($rhs:ident $(, $argument:ident)*): $bound:tt -> $out:ty = $kernel:ident, $($example:literal)+;
        )+) => {{$({
            type T = sample!($bound);
            let (x, y, [$($argument),*]): (_, _, [T; _]) = (x.cast::<T>(), y.cast::<T>(), arguments());
            agree!([x, y] x.$name(&y $(, $argument)*), x.$name(&y $(, $argument)*).unwrap() => $out, [2, 4, 3];);
        })+}};
    }
    let () = include!("../../src/ops/table/binary.rs");
    each!(+ - * / % & | ^ << >>);
    agree!([x] !&x, !&x => i32, [2, 1, 3];);
}

#[test]
fn reductions() {
    macro_rules! each {
        ($x:ident, $T:ty, $try:tt: $($name:ident $keepdim:ident $all:ident),+) => {$(
            agree! { [$x]
                $x.$name::<1>(), $x.$name(1).unwrap() => $T, [2, 4];
                $x.$keepdim::<-1>(), $x.$keepdim(-1).unwrap() => $T, [2, 3, Unit];
            }
            let whole: [$T; 2] = [$x.$all(), $x.to_tensor().$all()];
            assert_eq!(whole, [each!(@ $x.into_dyn().$all(), $try); 2]);
        )+};
        (@ $value:expr, infallible) => { $value };
        (@ $value:expr, fallible) => { $value.unwrap() };
    }
    let x = cube::<f64>(0);
    let mask = x.greater(0.0);
    each!(x, f64, infallible: sum sum_keepdim sum_all, prod prod_keepdim prod_all, mean mean_keepdim mean_all);
    each!(x, f64, infallible: var var_keepdim var_all, std std_keepdim std_all, norm norm_keepdim norm_all);
    each!(x, f64, infallible: logsumexp logsumexp_keepdim logsumexp_all);
    each!(x, f64, fallible: max max_keepdim max_all, min min_keepdim min_all);
    each!(x, usize, fallible: argmax argmax_keepdim argmax_all, argmin argmin_keepdim argmin_all);
    each!(mask, bool, infallible: any any_keepdim any_all, all all_keepdim all_all);

    macro_rules! several {
        ($($name:ident $keepdim:ident),+) => { agree! { [x] $(
            x.$name::<axes![0, -1]>(), x.$name(&[0, -1]).unwrap() => f64, [3];
            x.$keepdim::<axes![1, 0]>(), x.$keepdim(&[1, 0]).unwrap() => f64, [Unit, Unit, 4];
        )+} };
    }
    several!(sum_axes sum_axes_keepdim, mean_axes mean_axes_keepdim, max_axes max_axes_keepdim, min_axes min_axes_keepdim);
}

#[test]
fn along_an_axis() {
    let (x, weight, bias) = (cube::<f32>(0), inline![1.0f32, -2.0, 0.5, 3.0], inline![0.0f32, 1.0, 2.0, 3.0]);
    agree! { [x, weight, bias]
        x.cumsum::<1>(), x.cumsum(1).unwrap() => f32, [2, 3, 4];
        x.softmax::<0>(), x.softmax(0).unwrap() => f32, [2, 3, 4];
        x.log_softmax::<-1>(), x.log_softmax(-1).unwrap() => f32, [2, 3, 4];
        x.layer_norm(&weight, &bias, 1e-5), x.layer_norm(&weight, &bias, 1e-5).unwrap() => f32, [2, 3, 4];
        x.rms_norm(&weight, 1e-5), x.rms_norm(&weight, 1e-5).unwrap() => f32, [2, 3, 4];
        x.sort::<1>(), x.sort(1).unwrap() => f32, [2, 3, 4];
        x.argsort::<-1>(), x.argsort(-1).unwrap() => usize, [2, 3, 4];
        x.topk::<1, 2>().0, x.topk(1, 2).unwrap().0 => f32, [2, 2, 4];
        x.topk::<-1, 3>().1, x.topk(-1, 3).unwrap().1 => usize, [2, 3, 3];
    }
    agree_on_the_heap! {
        x.topk_in::<1, _>(Dyn::<Found>::new(2)).unwrap().1, x.into_dyn().topk(1, 2).unwrap().1 => usize, [2, dyn Found, 4];
    }
}

#[test]
fn sorting_keeps_the_order_of_zeros_and_of_nans() {
    let lane = |at: usize| [0.0, -f32::NAN, -0.0, 1.0, f32::NAN, -1.0, -0.0][at % 7];
    let x = Tensor::<f32, shape![100]>::from_fn(|[at]| lane(at));
    let mut expected = x.to_vec();
    expected.sort_by(|a, b| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())));
    let bits = |values: Vec<f32>| values.into_iter().map(f32::to_bits).collect::<Vec<_>>();
    assert_eq!(bits(x.sort::<0>().to_vec()), bits(expected.clone()));
    assert_eq!(bits(x.take(x.argsort::<0>()).unwrap().to_vec()), bits(expected));
}

#[test]
fn indexing() -> shapebound::Result<()> {
    let (x, table, list, ids) =
        (cube::<f32>(0), inline![[1, 2], [3, 4], [5, 6]], inline![2u8, 0, 2, 2, 0], inline![[1i64], [2], [1], [0]]);
    let index = Inline::<u16, shape![2, 5, 4]>::from_fn(|[i, j, k]| ((i + j * k) % 3) as u16);
    let source = index.cast::<f32>().cumsum::<1>();
    agree! { [x, table, list, ids, index, source]
        x.index_select::<1>(&list)?, x.index_select(1, &list)? => f32, [2, 5, 4];
        x.gather::<1>(&index)?, x.gather(1, &index)? => f32, [2, 5, 4];
        x.spread::<1>(&index, &source)?, x.spread(1, &index, &source)? => f32, [2, 3, 4];
        x.spread_add::<-2>(&index, 1.5)?, x.spread_add(-2, &index, 1.5)? => f32, [2, 3, 4];
        x.take(&ids)?, x.take(&ids)? => f32, [4, 1];
        table.embedding(&ids)?, table.embedding(&ids)? => i32, [4, 1, 2];
        ids.one_hot::<f32, 3>()?, ids.one_hot::<f32>(3)? => f32, [4, 1, 3];
    }
    let (batch, d) = (ids.fit::<shape![4, 1]>().to_tensor().into_fit::<shape![dyn Batch, dyn Found]>(), x.into_dyn());
    agree_on_the_heap! {
        x.index_exclude::<1, Found>(list)?, d.index_exclude(1, list)? => f32, [2, dyn Found, 4];
        table.embedding(&batch)?, table.into_dyn().embedding(&batch)? => i32, [dyn Batch, dyn Found, 2];
    }

    let (mut fixed, mut dynamic) = (x, d);
    fixed.spread_assign::<1>(index, source)?;
    fixed.spread_add_assign::<1>(index, source)?;
    dynamic.spread_assign(1, index, source)?;
    dynamic.spread_add_assign(1, index, source)?;
    same(fixed.into_dyn(), dynamic);
    Ok(())
}

#[test]
fn masks() -> shapebound::Result<()> {
    let (x, y, mask) = (cube::<f32>(0), cube::<f32>(5), inline![[true], [false], [true]]);
    agree! { [x, y, mask]
        mask.select(&x, &y), mask.select(&x, &y)? => f32, [2, 3, 4];
        mask.select(1u8, 0), mask.select(1u8, 0)? => u8, [3, 1];
        x.conditional_select(&y, 9.0), x.conditional_select(&y, 9.0)? => f32, [2, 3, 4];
        x.conditional_select(&mask, false), x.conditional_select(&mask, false)? => bool, [2, 3, 4];
        x.masked_fill(&mask, 9.0), x.masked_fill(&mask, 9.0)? => f32, [2, 3, 4];
        x.tril(1), x.tril(1)? => f32, [2, 3, 4];
        x.triu(-1), x.triu(-1)? => f32, [2, 3, 4];
    }
    agree_on_the_heap! {
        x.masked_select::<Found>(mask), x.into_dyn().masked_select(mask)? => f32, [dyn Found];
        x.relu().nonzero::<Found>(), x.into_dyn().relu().nonzero() => usize, [dyn Found, 3];
    }
    Ok(())
}

#[test]
fn making() -> shapebound::Result<()> {
    let rng = || SmallRng::seed_from_u64(3);
    macro_rules! each {
        ($($T:ty, [$($dims:tt)*]: $name:ident $arguments:tt, $dynamic:tt;)+) => {$(
            same(Tensor::<$T, shape![$($dims)*]>::$name $arguments.into_dyn(), DynTensor::$name $dynamic?);
            same(Inline::<$T, shape![$($dims)*]>::$name $arguments.into_dyn(), DynTensor::$name $dynamic?);
        )+};
    }
    each! {
        i16, [5]: arange(), (5);
        f32, [7]: linspace(-1.0, 0.3), (7, -1.0, 0.3);
        f64, [2, 3]: eye(), (2, 3);
        f32, [2, 3]: uniform(-1.0, 2.0, &mut rng()), (&[2, 3], -1.0, 2.0, &mut rng());
        f32, [2, 3]: normal(-1.0, 2.0, &mut rng()), (&[2, 3], -1.0, 2.0, &mut rng());
    }
    agree_on_the_heap! {
        Tensor::arange_with([4]), DynTensor::arange(4)? => u8, [dyn Batch];
        Tensor::arange_step(9, 0, -4)?, DynTensor::arange_step(9, 0, -4)? => i8, [dyn Batch];
        Tensor::linspace_with([4], 0.0, 1.0), DynTensor::linspace(4, 0.0, 1.0)? => f64, [dyn Batch];
        Tensor::eye_with([4]), DynTensor::eye(4, 2)? => bool, [dyn Batch, 2];
        Tensor::uniform_with([4], 0, 9, &mut rng()), DynTensor::uniform(&[4], 0, 9, &mut rng())? => u8, [dyn Batch];
        Tensor::normal_with([4], 0.0, 1.0, &mut rng()), DynTensor::normal(&[4], 0.0, 1.0, &mut rng())? => f64, [dyn Batch];
    }
    Ok(())
}

/// Each bound is five standard errors or more.
#[test]
fn random_tensors_have_their_distributions() {
    type Sample<T> = Tensor<T, shape![10_000]>;
    let rng = &mut SmallRng::seed_from_u64(1);
    let normal = Sample::<f64>::normal(3.0, 2.0, rng);
    let within_one_std = (&normal - 3.0).abs().less(2.0).cast::<f64>().mean_all();
    assert!((normal.mean_all() - 3.0).abs() < 0.1 && (normal.std_all() - 2.0).abs() < 0.08);
    assert!((within_one_std - 0.6827).abs() < 0.025);

    let widest = Sample::<f64>::uniform(f64::MIN, f64::MAX, rng) / f64::MAX;
    assert!(widest.mean_all().abs() < 0.03 && (widest.var_all() - 1.0 / 3.0).abs() < 0.015);
    assert_eq!(Sample::<f32>::uniform(1.0, 1f32.next_up(), rng), Sample::<f32>::ones());

    let dice = Sample::<i8>::uniform(-3, 3, rng);
    let counts = (dice + 3).one_hot::<i32, 6>().unwrap().sum::<0>();
    assert!(counts.iter().all(|count| (count - 1667).abs() < 190), "{counts}");
    let bytes = Sample::<i8>::uniform(i8::MIN, i8::MAX, rng);
    assert_eq!((bytes.min_all(), bytes.max_all()), (-128, 126));
}

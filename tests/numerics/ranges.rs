//! The answer fits the type, and an intermediate does not.

use shapebound::Result;
use shapebound::prelude::*;

fn wide<T: Float>(x: T) -> f64 {
    x.to_f64().unwrap()
}

#[track_caller]
fn assert_near<T: Float>(got: &[T], want: &[f64], what: &str) {
    assert_eq!(got.len(), want.len(), "{what}");
    for (&got, &want) in got.iter().zip(want) {
        let margin = 8.0 * wide(T::epsilon()) * want.abs().max(wide(T::min_positive_value()));
        assert!(got == T::lit(want) || (wide(got) - want).abs() <= margin, "{what}: {got:e}, not {want:e}");
    }
}

/// Powers of two from which whole numbers up to 7 reach the largest and the subnormal values, or their squares do.
fn scales<T: Float>() -> [f64; 8] {
    let top = 2f64.powi(wide(T::max_value() / T::lit(3.0)).log2() as i32 - 1);
    let bottom = wide(T::min_positive_value());
    let root = |x: f64| 2f64.powi(x.log2() as i32 / 2);
    [top, 1.0, root(top), root(top) / 8.0, 0.0, root(bottom) / 16.0, bottom, bottom * wide(T::epsilon())]
}

/// Whole numbers whose mean drifts along a lane.
fn pattern(lane: usize, at: usize) -> f64 {
    ((at * 2 + lane) % 5 + at / 64 % 3 + 1) as f64
}

/// Mean, variance, deviation and norm.
fn statistics(lane: impl Iterator<Item = f64> + Clone, scale: f64) -> [f64; 4] {
    let (count, sum, squares) =
        (lane.clone().count() as f64, lane.clone().sum::<f64>(), lane.map(|x| x * x).sum::<f64>());
    let variance = (count * squares - sum * sum) / (count * count);
    [sum / count * scale, variance * scale * scale, variance.sqrt() * scale, squares.sqrt() * scale]
}

fn check_reductions<T: Float>() -> Result<()> {
    let scale = |lane: usize| scales::<T>()[lane % 8];
    for (lanes, len) in [(8, 2), (67, 3), (8, 100), (24, 200), (8, 2100)] {
        let rows = DynTensor::from_fn(&[lanes, len], |at| T::lit(pattern(at[0], at[1]) * scale(at[0])))?;
        let want: Vec<_> =
            (0..lanes).map(|lane| statistics((0..len).map(|at| pattern(lane, at)), scale(lane))).collect();
        let columns = rows.t()?.to_tensor();
        for (x, axis) in [(rows.view(), 1), (columns.view(), 0), (columns.t()?, 1)] {
            for (which, got) in [x.mean(axis)?, x.var(axis)?, x.std(axis)?, x.norm(axis)?].iter().enumerate() {
                let want: Vec<f64> = want.iter().map(|each| each[which]).collect();
                assert_near(&got.to_vec(), &want, &format!("statistic {which} of {:?} along {axis}", x.dims()));
            }
        }
        for (lane, want) in want.iter().enumerate().take(8) {
            for x in [rows.index_axis(0, lane)?, columns.index_axis(1, lane)?] {
                assert_near(
                    &[x.mean_all(), x.var_all(), x.std_all(), x.norm_all()],
                    want,
                    &format!("lane {lane} of {len}"),
                );
            }
        }
    }
    let tiny = Inline::<T, shape![3, 8]>::from_fn(|[at, lane]| T::lit(pattern(lane, at) * scale(lane)));
    let down = [tiny.mean::<0>(), tiny.var::<0>(), tiny.std::<0>(), tiny.norm::<0>()];
    let across = [tiny.t().mean::<1>(), tiny.t().var::<1>(), tiny.t().std::<1>(), tiny.t().norm::<1>()];
    for (lane, got) in (0..8).flat_map(|lane| [(lane, down), (lane, across)]) {
        let want = statistics((0..3).map(|at| pattern(lane, at)), scale(lane));
        assert_near(&got.map(|each| each[[lane]]), &want, "inline");
    }
    Ok(())
}

/// Each block is constant, so the whole spread comes from merging them.
fn check_blocks_that_differ<T: Float>() -> Result<()> {
    for scale in scales::<T>() {
        let step = |at: usize| if at < 2048 { 6.0 } else { -6.0 };
        let x = DynTensor::from_fn(&[8192], |at| T::lit(step(at[0]) * scale))?;
        let want = statistics((0..8192).map(step), scale);
        assert_near(&[x.mean_all(), x.var_all(), x.std_all(), x.norm_all()], &want, &format!("steps of {scale:e}"));
    }
    Ok(())
}

fn check_layers<T: Float>() -> Result<()> {
    let (weight, bias) = (tensor![2.0; 4].cast::<T>(), tensor![8.0; 4].cast::<T>());
    for scale in scales::<T>().into_iter().filter(|&scale| scale > 0.0) {
        let x = tensor![[7.0, -7.0, 1.0, -1.0], [3.0, 1.0, 3.0, 1.0]].map(|x| T::lit(x * scale));
        let what = format!("a scale of {scale:e}");
        assert_near(&x.layer_norm(&weight, &bias, 0.0).to_vec(), &[10.8, 5.2, 8.4, 7.6, 10.0, 6.0, 10.0, 6.0], &what);
        assert_near(&x.rms_norm(&weight, 0.0).to_vec()[..4], &[2.8, -2.8, 0.4, -0.4], &what);
        let equal = Tensor::<T, shape![4]>::full(T::lit(7.0 * scale));
        assert_eq!(equal.layer_norm(&weight, &bias, 1e-300), bias, "{what}");
    }
    Ok(())
}

#[test]
fn reductions_and_layers_scale_with_their_input() -> Result<()> {
    fn check<T: Float>() -> Result<()> {
        check_reductions::<T>().and(check_blocks_that_differ::<T>()).and(check_layers::<T>())
    }
    #[cfg(feature = "half")]
    check::<half::f16>().and(check::<half::bf16>())?;
    check::<f32>().and(check::<f64>())
}

#[test]
fn squares_may_leave_the_range() {
    let large = tensor![1e20f32, 3e20];
    assert_eq!(large.layer_norm(tensor![1.0; 2], tensor![0.0; 2], 1e-5), tensor![-1.0, 1.0]);
    assert_eq!((large.std_all(), tensor![3e-25f32, 4e-25].norm_all()), (1e20, 5e-25));
    assert_near(&tensor![3e-25f32, -3e-25].rms_norm(tensor![1.0; 2], 16e-50).to_vec(), &[0.6, -0.6], "a tiny eps");
    assert_eq!([inline![f64::MAX; 3].mean_all(), inline![f64::MAX, f64::MIN].std_all()], [f64::MAX; 2]);
}

/// With no `eps`, scaling a norm's input divides that input's gradient, and leaves the others as they are.
#[test]
#[cfg(feature = "autodiff")]
fn gradients_of_norms_scale_with_their_input() -> Result<()> {
    fn gradients<T: Float>(norm: usize, scale: f64) -> Result<Vec<f64>> {
        let x = (tensor![[[7.0, -7.0], [1.0, -2.0]]] * scale).cast::<T>().into_dyn();
        let (weight, bias) = (tensor![2.0, 0.5].cast::<T>().into_dyn(), DynTensor::<T>::zeros(&[2])?);
        let tape = shapebound::autodiff::Tape::new();
        let (x, weight, bias) = (tape.var(&x), tape.var(&weight), tape.var(&bias));
        let y = match norm {
            0 => x.layer_norm(weight, bias, 0.0),
            1 => x.rms_norm(weight, 0.0),
            _ => x.group_norm(1, weight, bias, 0.0),
        }?;
        let found = (y * tensor![[[1.0, 3.0], [-2.0, 5.0]]].cast::<T>().into_dyn()).sum_all().backward()?;
        let each = [(x, scale), (weight, 1.0), (bias, 1.0)].map(|(of, scale)| found.of(of).cast::<f64>() * scale);
        Ok(each.iter().flat_map(|gradient| gradient.to_vec()).collect())
    }
    for norm in 0..3 {
        let want = gradients::<f64>(norm, 1.0)?;
        for (single, double) in [(1e20, 1e200), (1e-25, 1e-200)] {
            for got in [gradients::<f32>(norm, single)?, gradients::<f64>(norm, double)?] {
                assert!(got.iter().zip(&want).all(|(got, want)| (got - want).abs() < 1e-5), "{got:?}, not {want:?}");
            }
        }
    }
    Ok(())
}

#[test]
#[cfg(all(feature = "autodiff", feature = "half"))]
fn a_masked_row_of_equal_halves_has_no_gradient() {
    let (x, ones) = (Tensor::<half::f16, shape![1, 2]>::zeros(), Tensor::<half::f16, shape![2]>::ones());
    let tape = shapebound::autodiff::Tape::new();
    let row = tape.var(&x);
    let masked = (row.layer_norm(&ones, &ones, 1e-12) + row.rms_norm(&ones, 1e-12)) * &x;
    assert_eq!(masked.sum_all().backward().of(row), x);
}

#[test]
fn elements_that_are_not_finite_still_show() {
    for len in [3, 5000] {
        let with = |odd: f64| DynTensor::from_fn(&[len], |at| if at[0] == len - 1 { odd } else { 1e308 }).unwrap();
        let (infinite, nan) = (with(f64::NEG_INFINITY), with(f64::NAN));
        assert_eq!((infinite.mean_all(), infinite.norm_all()), (f64::NEG_INFINITY, f64::INFINITY));
        assert!([infinite.var_all(), nan.mean_all(), nan.norm_all(), nan.std_all()].iter().all(|x| x.is_nan()));
    }
    assert_eq!(inline![f64::INFINITY, 1.0].dot(inline![1e-300, 1.0]), f64::INFINITY);
}

#[test]
fn the_terms_of_vector_products_may_overflow() {
    fn check<T: Float>() {
        let big = T::lit(scales::<T>()[2] * 4.0);
        let (a, b) = (inline![4.0, 4.0, 0.0].cast::<T>() * big, inline![4.0, -3.9375, 0.0].cast::<T>() * big);
        let want = big * T::lit(0.25) * big;
        assert!(want.is_finite() && (a[[0]] * b[[0]]).is_infinite());
        assert_eq!([a.dot(b), a.to_tensor().dot(b)], [want; 2]);
        let long = |x: Inline<T, shape![3]>| Tensor::<T, shape![2000]>::from_fn(|[at]| x[[at.min(2)]]);
        assert_eq!(long(a).dot(long(b)), want);
        assert_eq!((a.cross(a), a.cross(b.abs())), (Inline::zeros(), Inline::new([T::zero(), T::zero(), -want])));
    }
    check::<f32>();
    check::<f64>();
}

#[cfg(feature = "complex")]
#[test]
fn complex_parts_may_be_extreme() {
    use num_complex::Complex;
    let (z, power) =
        (Complex::<f64>::new, |exponent: i32| 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2));
    let (top, bottom) = (power(1023), power(-1074));
    for (a, b, want) in [
        (z(top, top), z(1.0, 1.0), z(top, 0.0)),
        (z(1.0, 1.0), z(top, top), z(power(-1023), 0.0)),
        (z(top, -top), z(top, top), z(0.0, -1.0)),
        (z(bottom, bottom), z(2.0 * bottom, bottom), z(0.6, 0.2)),
        (z(power(1000), 0.0), z(power(600), power(-600)), z(power(400), -power(-800))),
    ] {
        assert_eq!((inline![a] / b)[[0]], want, "{a:e} / {b:e}");
    }
    let large = inline![Complex::new(f32::MAX, f32::MAX); 2];
    assert_eq!((large / large, large.mean_all()), (inline![Complex::new(1.0, 0.0); 2], large[[0]]));
    let magnitudes = inline![z(3.0 * power(1020), power(1022)), z(3.0 * bottom, 4.0 * bottom)].magnitude();
    assert_eq!(magnitudes, inline![5.0 * power(1020), 5.0 * bottom]);
}

#[cfg(feature = "half")]
#[test]
fn integers_round_once_to_half_floats() {
    for exponent in 10..63 {
        let (low, half_step) = (1i64 << exponent, 1i64 << (exponent - 8));
        let (odd, high) = (low + 2 * half_step, low + 4 * half_step);
        let near_ties = inline![low + half_step, low + half_step + 1, odd + half_step - 1, odd + half_step];
        let want = inline![low, odd, odd, high];
        assert_eq!(near_ties.cast::<u64>().cast::<half::bf16>().cast::<i64>(), want);
        assert_eq!((-near_ties).cast::<half::bf16>().cast::<i64>(), -want);
    }
    assert_eq!(inline![u64::MAX, 0].cast::<half::bf16>().cast::<f64>(), inline![2f64.powi(64), 0.0]);
    assert_eq!(
        inline![65519, -65520, 2049].cast::<half::f16>().cast::<f32>(),
        inline![65504.0, f32::NEG_INFINITY, 2048.0]
    );
}

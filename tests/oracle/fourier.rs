//! Fourier transforms, against the cases of `numpy.fft` that `make_fourier_cases.py` writes and describes.

use num_complex::Complex;
use shapebound::shape::Bins;
use shapebound::{DType, ErrorKind, FftElement, FftFloat, FftNorm, Result, prelude::*};

use crate::array::{Array, Num, Tolerance, Typed};
use crate::placement::{Placed, Placement, read};

type Case = (String, String, bool, Vec<usize>, Vec<isize>, usize, Option<Vec<usize>>, Option<Vec<(usize, f64, f64)>>);

fn operand(dtype: DType, shape: &[usize]) -> Array {
    let part = |value: usize, modulus: usize| (value % modulus) as f64 - (modulus / 2) as f64;
    let element = |i: usize| Complex::new(part(i * i + 3 * i + i / 7, 17), part(5 * i * i + i + i / 3, 13));
    Array::new(dtype, shape, (0..shape.iter().product()).map(element).map(Num::Inexact))
}

fn signal<T: Typed>(shape: &[usize]) -> DynTensor<T> {
    DynTensor::from_vec(operand(T::DTYPE, shape).elements(), shape).unwrap()
}

fn array<T: Typed>(result: Result<DynTensor<T>>) -> Result<Array> {
    result.map(|tensor| read(tensor.view()))
}

fn of_any<T: Typed + FftElement<Real: Typed>>(case: &Case, norm: FftNorm, x: DynView<'_, T>) -> Result<Array>
where
    Complex<T::Real>: Typed,
{
    match (&*case.0, &case.4[..], case.5) {
        ("fft", &[axis], _) => array(x.fft_scaled(axis, norm)),
        ("ifft", &[axis], _) => array(x.ifft_scaled(axis, norm)),
        ("fftn", axes, _) => array(x.fftn_scaled(axes, norm)),
        ("ifftn", axes, _) => array(x.ifftn_scaled(axes, norm)),
        ("irfft", &[axis], points) => array(x.irfft_scaled(axis, points, norm)),
        ("irfftn", axes, points) => array(x.irfftn_scaled(axes, points, norm)),
        ("hfft", &[axis], points) => array(x.hfft_scaled(axis, points, norm)),
        ("fftshift", &[axis], _) => array(x.fftshift(axis)),
        ("ifftshift", &[axis], _) => array(x.ifftshift(axis)),
        ("fftshift", [], _) => array(Ok(x.fftshift_all())),
        ("ifftshift", [], _) => array(Ok(x.ifftshift_all())),
        unknown => panic!("no such call: {unknown:?}"),
    }
}

fn of_real<T: Typed + FftFloat>(case: &Case, norm: FftNorm, x: DynView<'_, T>) -> Result<Array>
where
    Complex<T>: Typed,
{
    match (&*case.0, &case.4[..]) {
        ("rfft", &[axis]) => array(x.rfft_scaled(axis, norm)),
        ("rfftn", axes) => array(x.rfftn_scaled(axes, norm)),
        ("ihfft", &[axis]) => array(x.ihfft_scaled(axis, norm)),
        ("fftfreq", _) => array(DynTensor::fftfreq(case.5, T::lit(0.3))),
        ("rfftfreq", _) => array(DynTensor::rfftfreq(case.5, T::lit(0.3))),
        _ => of_any(case, norm, x),
    }
}

fn check<T: Typed>(case: &Case, relative: f64, call: fn(&Case, FftNorm, DynView<'_, T>) -> Result<Array>) {
    let (op, norm, _, shape, .., want_shape, values) = case;
    let norm = match &**norm {
        "backward" => FftNorm::Backward,
        "ortho" => FftNorm::Ortho,
        _ => FftNorm::Forward,
    };
    for place in [Placement::contiguous, Placement::permuted, Placement::stepped, Placement::reversed] {
        let placed = Placed::<T>::new(&operand(T::DTYPE, shape), &place(shape.len()));
        let verdict = match (call(case, norm, placed.view()), want_shape.as_ref().zip(values.as_ref())) {
            (Err(_), None) => Ok(()),
            (Err(error), Some(_)) => Err(error.to_string()),
            (Ok(_), None) => Err("NumPy refuses this".into()),
            (Ok(got), Some((shape, values))) => {
                // A transform's error is spread evenly, in proportion to its typical element.
                let squares: f64 = got.data.iter().map(|num| num.complex().norm_sqr()).sum();
                let tolerance = Tolerance { relative, floor: (squares / got.len() as f64).sqrt() };
                let values = values.iter().map(|&(at, re, im)| (at, Num::Inexact(Complex::new(re, im))));
                got.check((got.dtype, shape), values, tolerance)
            }
        };
        verdict.unwrap_or_else(|why| panic!("{op} of {}: {why}\n{case:?}", T::DTYPE));
    }
}

#[test]
fn every_case_passes_in_every_layout_on_a_small_stack() {
    let all = || {
        for line in include_str!("fourier_cases.jsonl").lines() {
            let case: Case = serde_json::from_str(line).unwrap();
            if case.2 {
                check::<Complex<f32>>(&case, 2e-6, of_any);
                check::<Complex<f64>>(&case, 1e-13, of_any);
            } else {
                check::<f32>(&case, 2e-6, of_real);
                check::<f64>(&case, 1e-13, of_real);
            }
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(all).unwrap().join().unwrap();
}

#[test]
fn fixed_forms_have_their_types_and_the_dynamic_values() -> Result<()> {
    type Spectrum<S> = Tensor<Complex<f32>, S>;
    let (d, ortho) = (signal::<f32>(&[6, 400]), FftNorm::Ortho);
    let x: Tensor<f32, shape![6, 400]> = d.clone().try_into()?;
    macro_rules! same {
        ($($type:ty = $fixed:expr, $dynamic:expr;)+) => {$({
            let fixed: $type = $fixed;
            assert!(fixed.into_dyn() == $dynamic?, stringify!($fixed));
        })+};
    }
    let (z, bins) = (x.rfft::<-1>(), d.rfft(-1)?);
    same! {
        Spectrum<shape![6, 201]> = z.clone(), d.rfft_scaled(1, FftNorm::Backward);
        Spectrum<shape![4, 400]> = x.rfft_scaled::<0>(ortho), d.rfft_scaled(0, ortho);
        Spectrum<shape![6, 201]> = x.rfft_as::<1, _>(), d.rfft(1);
        Spectrum<shape![400, 4]> = x.t().ihfft::<1>(), d.t()?.ihfft(1);
        Spectrum<shape![6, dyn ()]> = x.ihfft_as::<1, _>(), d.ihfft(1);
        Spectrum<shape![6, 400]> = x.fft::<0>(), d.fft(0);
        Spectrum<shape![6, 201]> = z.ifft::<-1>(), bins.ifft(-1);
        Spectrum<shape![6, 400]> = x.fftn::<axes![1, 0]>(), d.fftn(&[1, 0]);
        Spectrum<shape![6, 201]> = z.ifftn::<axes![0, 1]>(), bins.ifftn(&[0, 1]);
        Spectrum<shape![4, 400]> = x.rfftn::<axes![1, 0]>(), d.rfftn(&[1, 0]);
        Spectrum<shape![6, 201]> = x.rfftn_as::<axes![0, 1], _>(), d.rfftn(&[0, 1]);
        Tensor<f32, shape![6, 400]> = z.irfft::<-1, 400>(), bins.irfft(-1, 400);
        Tensor<f32, shape![6, 401]> = z.irfft_scaled_in::<1, _>(Fixed::<401>, ortho), bins.irfft_scaled(1, 401, ortho);
        Tensor<f32, shape![10, 201]> = z.hfft::<0, 10>(), bins.hfft(0, 10);
        Tensor<f32, shape![dyn (), 201]> = z.hfft_in::<0, _>(Dyn::new(11)), bins.hfft(0, 11);
        Tensor<f32, shape![6, 400]> = z.irfftn::<axes![0, 1], 400>(), bins.irfftn(&[0, 1], 400);
        Tensor<f32, shape![6, 400]> = z.irfftn_in::<axes![0, 1], _>(Fixed), bins.irfftn(&[0, 1], 400);
        Tensor<f32, shape![6, 400]> = x.fftshift::<0>(), d.fftshift(0);
        Spectrum<shape![6, 201]> = z.ifftshift_all(), bins.ifftshift(0)?.ifftshift(1);
        Tensor<f32, shape![201]> = Tensor::<f32, _>::rfftfreq(400, 0.5)?, DynTensor::rfftfreq(400, 0.5);
        Spectrum<shape![2]> = inline![1.0f32, 2.0].fft::<0>(), tensor![1.0f32, 2.0].into_dyn().fft(0);
    }
    let long: Spectrum<shape![4097]> = Tensor::<f32, shape![8192]>::ones().rfft::<0>();
    assert_eq!(long.irfft::<0, 8192>(), Tensor::<f32, shape![8192]>::ones());
    Ok(())
}

#[test]
fn generic_code_needs_no_where_clause() {
    struct Time;
    fn any_length<T: FftFloat, B: Dim, D: Dim>(x: View<'_, T, (B, D)>) -> Tensor<T, (B, D)> {
        x.rfft_as::<-1, (B, Dyn<()>)>().irfft_in::<-1, _>(x.shape().1)
    }
    fn any_rank<T: FftElement, S: Axis<-1>>(x: &Tensor<T, S>) -> Tensor<Complex<T::Real>, S> {
        x.fft::<-1>().ifft::<-1>()
    }
    fn images<B: Dim, const H: usize, const W: usize>(x: &Tensor<f32, (B, Fixed<H>, Fixed<W>)>) -> f32 {
        let bins = x.rfftn_as::<axes![1, 2], (B, Fixed<H>, Dyn<()>)>();
        (bins.irfftn::<axes![1, 2], W>() - x).abs().max_all()
    }
    let x = Tensor::<f32, shape![2, dyn Time]>::from_vec(vec![1.0, 2.0, 3.0, 4.0, 0.0, 8.0, 0.0, 4.0]).unwrap();
    let bins: Tensor<_, shape![2, dyn Bins<Time>]> = x.rfft::<1>();
    assert_eq!((bins.dims(), bins.irfft_in::<1, _>(x.shape().1)), ([2, 3], x.clone()));
    assert_eq!((any_length(x.view()), any_rank(&x).re()), (x.clone(), x));
    assert_eq!(images(&tensor![[[1.0, 2.0], [5.0, 3.0]]]), 0.0);
}

#[test]
fn mistakes_name_their_cause() {
    let (x, empty) = (signal::<f32>(&[2, 5]), signal::<f32>(&[2, 0]));
    let text = |error: Option<shapebound::Error>| error.unwrap().to_string();
    assert_eq!(
        text(x.irfft(1, 10).err()),
        "irfft: the 5 bins on axis 1 of shape [2, 5] give a length in [8, 9], not 10"
    );
    assert_eq!(text(empty.rfft(-1).err()), "rfft: axis 1 of shape [2, 0] has no point to transform");
    assert_eq!(text(x.fftn(&[]).err()), "fftn: there must be at least one axis to transform");
    assert_eq!(x.fftn(&[0, -2]).unwrap_err().kind(), ErrorKind::Axis);
    assert_eq!(Tensor::<f32, shape![4]>::rfftfreq(4, 1.0).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(DynTensor::fftfreq(4, 0.0).unwrap_err().kind(), ErrorKind::Argument);
    let (one, huge) = (signal::<f32>(&[1]), isize::MAX as usize / 2);
    assert_eq!(one.broadcast_to(&[huge]).unwrap().fft(0).unwrap_err().kind(), ErrorKind::OutOfMemory);
}

#[test]
fn nan_spoils_only_its_own_lane() -> Result<()> {
    let mut x = signal::<f32>(&[3, 12]);
    x[[1, 5]] = f32::NAN;
    let back = x.fft(1)?.ifft(1)?.re().rfft(1)?.irfft(1, 12)?;
    assert_eq!(back.is_nan().cast::<u8>().sum(1)?.to_vec(), [0, 12, 0]);
    Ok(())
}

#[test]
fn an_inverse_ignores_the_imaginary_parts_that_no_real_signal_has() -> Result<()> {
    for (lanes, points, axis) in [(1, 8, 0), (20, 8, 0), (20, 8, 1), (20, 7, 1), (20, 64, 0)] {
        let x = signal::<f64>(&if axis == 0 { [points, lanes] } else { [lanes, points] });
        let mut bins = x.rfft(axis)?;
        for bin in [0, if points % 2 == 0 { points / 2 } else { 0 }] {
            (0..lanes).for_each(|lane| bins[if axis == 0 { [bin, lane] } else { [lane, bin] }].im = f64::NAN);
        }
        assert!((bins.irfft(axis, points)? - x).iter().all(|error| error.abs() < 1e-13));
    }
    Ok(())
}

#[cfg(feature = "rayon")]
#[test]
fn large_results_invert_and_have_the_same_bits_on_any_threads() {
    let x = signal::<f32>(&[93, 4, 250]);
    let on = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            [([0, 2], 250), ([2, 0], 93)].map(|(axes, points)| {
                let bins = x.rfftn(&axes).unwrap();
                (bins.irfftn(&axes, points).unwrap(), bins)
            })
        })
    };
    let (alone, shared) = (on(1), on(3));
    assert!(alone == shared);
    assert!(alone.iter().all(|(back, _)| (back - &x).iter().all(|error| error.abs() < 1e-4)));
}

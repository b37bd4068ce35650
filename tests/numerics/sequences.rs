//! Ranges of floats.

use shapebound::Result;
use shapebound::prelude::*;

fn range<T: Float>(start: f64, stop: f64, step: f64) -> Vec<T> {
    DynTensor::arange_step(T::lit(start), T::lit(stop), T::lit(step)).unwrap().into_vec()
}

#[test]
fn a_range_stops_before_its_end() {
    fn check<T: Float>() {
        for (from, to, by) in (0..4).flat_map(|from| (1..40).flat_map(move |to| [1, 3, 10].map(|by| (from, to, by)))) {
            for sign in [1.0, -1.0] {
                let [start, stop, step] = [from * 10, (from + to) * 10, by].map(|x| sign * f64::from(x) / 100.0);
                let elements = range::<T>(start, stop, step);
                let [last, stop, step] = [elements[elements.len() - 1], T::lit(stop), T::lit(step)].map(T::abs);
                assert!(last < stop && stop - last <= step + stop * T::epsilon() * T::lit(2.0), "{last} {stop} {step}");
            }
        }
    }
    check::<f32>();
    check::<f64>();
    #[cfg(feature = "half")]
    check::<half::f16>();
    #[cfg(feature = "half")]
    check::<half::bf16>();
    assert_eq!([range::<f32>(0.0, 1.0, 0.01).len(), range::<f64>(1.0, 1.3, 0.1).len()], [100, 3]);
    assert_eq!([range::<f32>(1.0, 1.0, 0.5).len(), range::<f32>(1.0, 0.0, 0.5).len()], [0, 0]);
}

#[test]
fn a_span_or_a_step_may_leave_the_range() -> Result<()> {
    assert_eq!(DynTensor::linspace(5, -1e308, 1e308)?.to_vec(), [-1e308, -5e307, 0.0, 5e307, 1e308]);
    assert_eq!(DynTensor::linspace(3, f64::MAX, f64::MIN)?.to_vec(), [f64::MAX, 0.0, f64::MIN]);
    assert_eq!(DynTensor::linspace(3, f32::MIN, f32::MAX)?.to_vec(), [f32::MIN, 0.0, f32::MAX]);
    assert_eq!(DynTensor::linspace(7, 0.0, 1e-323)?.map(f64::to_bits).to_vec(), [0, 0, 1, 1, 1, 2, 2]);
    assert_eq!(range::<f64>(-1e308, 1.5e308, 1e308), [-1e308, 0.0, 1e308]);
    assert_eq!(range::<f64>(0.0, 1e-300, 1e300), [0.0]);
    Ok(())
}

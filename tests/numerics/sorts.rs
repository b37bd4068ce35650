//! Lanes long enough for selection in passes, against the standard library's stable sort.

use std::cmp::Ordering;

use shapebound::Result;
use shapebound::prelude::*;

fn noise(at: usize) -> f64 {
    let mixed = (at as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) as i64 as f64 / 1e16
}

const ORDERS: [fn(usize) -> f64; 13] = [
    noise,
    |at| at as f64,
    |at| -(at as f64),
    |_| 1.0,
    |at| (noise(at) / 300.0).trunc(),
    |at| (at % 16) as f64 + at as f64 / 1e4,
    |at| if at == 7 { -1e30 } else { 1.0 + noise(at) * 1e-14 },
    |at| [f64::NAN, noise(at), -0.0, f64::INFINITY, 0.0, -f64::NAN, f64::NEG_INFINITY][at % 7],
    |at| if at % 100 == 41 { f64::NAN } else { noise(at) },
    |at| at as f64 + noise(at) / 150.0,
    |at| ((at % 1400) as f64 - 600.0).abs() / 2.0,
    |at| if at % 2000 < 400 { noise(at) } else { (at % 2000) as f64 - 900.0 },
    |at| (at % 141) as f64,
];

fn check<T: Real>() -> Result<()> {
    let bits = |x: &DynTensor<T>| x.cast::<f64>().map(f64::to_bits).into_vec();
    for len in [17, 32, 33, 100, 513, 2600] {
        let x = DynTensor::from_fn(&[ORDERS.len(), len], |at| T::lit(ORDERS[at[0]](at[1])))?;
        let wide = x.cast::<f64>();
        let positions = |count: usize, direction: fn(Ordering) -> Ordering| -> Vec<usize> {
            let of_row = |lane: &[f64]| {
                let compare = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
                let mut all: Vec<usize> = (0..len).collect();
                all.sort_by(|&a, &b| direction(compare(lane[a], lane[b])));
                all.into_iter().take(count)
            };
            wide.to_vec().chunks(len).flat_map(of_row).collect()
        };
        let rising = positions(len, |order| order);
        assert_eq!(x.argsort(1)?.to_vec(), rising, "{len}");
        let sorted = DynTensor::from_fn(x.dims(), |at| x[[at[0], rising[at[0] * len + at[1]]]])?;
        assert_eq!(bits(&x.sort(1)?), bits(&sorted), "{len}");
        for count in [1, 2, 9, len / 5, len / 2, len - 1, len] {
            assert_eq!(x.topk(1, count)?.1.to_vec(), positions(count, Ordering::reverse), "{count} of {len}");
        }
    }
    Ok(())
}

#[test]
fn any_order_of_the_data_gives_the_stable_result() -> Result<()> {
    check::<f32>().and(check::<f64>()).and(check::<i64>()).and(check::<i16>()).and(check::<u8>())
}

#[test]
fn short_lanes_that_share_a_trend_are_stable_too() -> Result<()> {
    let rising = DynTensor::from_fn(&[11, 5], |at| at[1])?;
    let (falling, pairs) = (rising.flip(1)?, rising.flip(1)?.to_tensor() / 2);
    assert_eq!((rising.argsort(1)?, falling.argsort(1)?), (rising.clone(), falling.to_tensor()));
    assert_eq!((rising.topk(1, 5)?.1, falling.topk(1, 5)?.1), (falling.to_tensor(), rising.clone()));
    assert_eq!(pairs.argsort(1)?.to_vec(), [3, 4, 1, 2, 0].repeat(11));
    Ok(())
}

#[test]
fn a_broadcast_lane_stays_as_it_is() -> Result<()> {
    let distinct = DynTensor::from_fn(&[2, 1, 3], |at| noise(3 * at[0] + at[2]))?;
    let x = distinct.broadcast_to(&[2, 4, 3])?;
    let dense = x.to_tensor();
    assert_eq!((x.sort(1)?, x.argsort(1)?, x.topk(1, 3)?), (dense.sort(1)?, dense.argsort(1)?, dense.topk(1, 3)?));
    Ok(())
}

#[test]
fn a_lane_that_threads_share_is_stable() -> Result<()> {
    let x = DynTensor::from_fn(&[40_000], |at| noise(at[0]) as i32)?;
    let (lane, mut positions) = (x.to_vec(), Vec::from_iter(0..x.len()));
    positions.sort_by_key(|&at| lane[at]);
    assert_eq!(x.argsort(0)?.to_vec(), positions);
    assert_eq!(x.sort(0)?.to_vec(), Vec::from_iter(positions.iter().map(|&at| lane[at])));
    positions.sort_by_key(|&at| -lane[at]);
    assert_eq!(x.topk(0, 25_000)?.1.to_vec(), positions[..25_000]);
    Ok(())
}

//! Rows of `f16` go through the processor's conversions, and must have the bits that `half` gives one element at a time.

#![cfg(feature = "half")]

use half::f16;
use shapebound::Result;
use shapebound::prelude::*;

fn every_value(step: u16) -> Result<DynTensor<f16>> {
    let values = (0..u16::MAX).map(|at| f16::from_bits(at.wrapping_mul(step)));
    Ok(DynTensor::from_vec(values.collect(), &[255, 257])?)
}

#[track_caller]
fn same(found: &DynTensor<f16>, wanted: impl Iterator<Item = f32>) {
    let bits = |x: f16| if x.is_nan() { u16::MAX } else { x.to_bits() };
    assert!(found.iter().map(|&x| bits(x)).eq(wanted.map(|x| bits(f16::from_f32(x)))));
}

#[test]
fn arithmetic_rounds_once() -> Result<()> {
    let (a, b) = (every_value(1)?, every_value(40_503)?);
    for other in [b.view(), b.narrow(0, 9, 1)?, b.narrow(1, 9, 1)?] {
        let stretched = other.broadcast_to(a.dims())?;
        let pairs = || a.iter().zip(stretched.iter()).map(|(a, b)| (a.to_f32(), b.to_f32()));
        same(&(&a + &other), pairs().map(|(a, b)| a + b));
        same(&(&other / &a), pairs().map(|(a, b)| b / a));
        same(&(a.clone() * &other), pairs().map(|(a, b)| a * b));
        same(&(&other - a.clone()), pairs().map(|(a, b)| b - a));
    }
    Ok(())
}

#[test]
fn functions_are_those_of_f32_rounded() -> Result<()> {
    let x = every_value(1)?;
    let wide = x.cast::<f32>();
    same(&x, wide.iter().copied());
    same(&x.exp(), wide.exp().iter().copied());
    let between = &wide * 1.000_488_3;
    same(&between.cast::<f16>(), between.iter().copied());
    let tame = wide.sin().masked_fill(wide.is_nan() | wide.abs().greater(1e4)?, 0.5)?.cast::<f16>();
    for axis in [0, 1] {
        let error = (tame.softmax(axis)?.cast::<f32>() / tame.cast::<f32>().softmax(axis)? - 1.0).abs();
        assert!(error.max_all()? <= f16::EPSILON.to_f32());
    }
    Ok(())
}

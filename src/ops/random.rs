//! Making tensors of random numbers. Elements are drawn in row-major order, on the caller's thread.

use rand::distr::{Distribution, Uniform};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

#[cfg(feature = "alloc")]
use crate::DynTensor;
use crate::TensorBase;
use crate::element::{Float, Real, cast};
use crate::error::{OrPanic, Result, error};
use crate::exec::{Job, make::in_turn};
use crate::kinds::OwnedStorage;
use crate::layout::per_axis;
use crate::shape::{FixedShape, Shape};
use crate::tensor::Target;

fn uniform<T: Real, R: Rng + ?Sized>(dims: &[usize], low: T, high: T, rng: &mut R) -> Result<impl Job<T>> {
    let (from, to) = (cast::<T, f64>(low), cast::<T, f64>(high));
    if !(low < high && from.is_finite() && to.is_finite()) {
        return Err(error!(Argument, "uniform", "the range {low}..{high} must be finite and not empty"));
    }
    let offsets = Uniform::new(0, cast::<T, u64>(high).wrapping_sub(cast(low))).ok().filter(|_| T::IS_INTEGER);
    Ok(in_turn("uniform", per_axis(dims), move || match offsets {
        Some(offsets) => T::plus(low, cast(offsets.sample(rng))),
        // Rounding to `T` can leave the range, and such a draw is made again.
        None => loop {
            let share: f64 = rng.random();
            let value: T = cast(from * (1.0 - share) + to * share);
            if low <= value && value < high {
                break value;
            }
        },
    }))
}

fn normal<T: Float, R: Rng + ?Sized>(dims: &[usize], mean: T, std: T, rng: &mut R) -> Result<impl Job<T>> {
    if !(mean.is_finite() && std.is_finite() && std >= T::zero()) {
        return Err(error!(
            Argument,
            "normal", "the mean {mean} and the standard deviation {std} must be finite, and the latter not negative"
        ));
    }
    let (mean, std) = (cast::<T, f64>(mean), cast::<T, f64>(std));
    Ok(in_turn("normal", per_axis(dims), move || {
        let score: f64 = rng.sample(StandardNormal);
        let value = mean + std * score;
        // The product alone can overflow.
        cast(if value.is_finite() { value } else { num_traits::Float::mul_add(std, score, mean) })
    }))
}

/// A doc example that makes `a`, of three elements from 1 to 3.
macro_rules! example {
    ($($call:expr),+) => {
        concat!(
            "\n\n```\n# use rand::{SeedableRng, rngs::SmallRng};\n# use shapebound::prelude::*;\n# struct Batch;\n",
            "let mut rng = SmallRng::seed_from_u64(7);\nlet a = ", $($call),+, ";\n",
            "assert!(a.iter().all(|x| (1.0..3.0).contains(x)));\n# Ok::<(), shapebound::Error>(())\n```"
        )
    };
}

macro_rules! distributions {
    ($($what:literal, $refused:literal, $arguments:literal: $name:ident $with:ident $in:ident($a:ident, $b:ident): $bound:tt;)+) => {
        /// # Random tensors
        impl<T, S: Shape, K: OwnedStorage<T, S>> TensorBase<T, S, K> {$(
            #[doc = concat!($what, ", where the type fixes every length.\n\n# Panics\nIf ", $refused, ", or there is not enough memory.")]
            #[doc = example!("Tensor::<f32, shape![3]>::", stringify!($name), "(", $arguments, ", &mut rng)")]
            #[track_caller]
            pub fn $name($a: T, $b: T, rng: &mut (impl Rng + ?Sized)) -> Self
            where
                T: $bound,
                S: FixedShape,
            {
                let () = K::FITS;
                Self::$in(S::SHAPE, $a, $b, rng)
            }

            #[doc = concat!($what, ", given the length of each `Dyn` axis in order.\n\n# Panics\nIf ", $refused, ", or the shape is too large.")]
            #[doc = example!("Tensor::<f32, shape![dyn Batch]>::", stringify!($with), "([3], ", $arguments, ", &mut rng)")]
            #[track_caller]
            pub fn $with(lengths: S::DynLens, $a: T, $b: T, rng: &mut (impl Rng + ?Sized)) -> Self
            where
                T: $bound,
            {
                let () = K::FITS;
                Self::$in(S::with_lens(lengths), $a, $b, rng)
            }

            #[doc = concat!($what, ", given a shape value.\n\n# Panics\nIf ", $refused, ", or the shape is too large.")]
            #[doc = example!("Tensor::<f32, _>::", stringify!($in), "((Fixed::<3>,), ", $arguments, ", &mut rng)")]
            #[track_caller]
            pub fn $in(shape: S, $a: T, $b: T, rng: &mut (impl Rng + ?Sized)) -> Self
            where
                T: $bound,
            {
                let () = K::FITS;
                $name(shape.dims().as_ref(), $a, $b, rng).and_then(Self::build).or_panic()
            }
        )+}

        /// # Random tensors
        #[cfg(feature = "alloc")]
        impl<T> DynTensor<T> {$(
            #[doc = concat!($what, ".\n\n# Errors\nIf ", $refused, ", or the shape is too large.")]
            #[doc = example!("DynTensor::<f32>::", stringify!($name), "(&[3], ", $arguments, ", &mut rng)?")]
            pub fn $name(dims: &[usize], $a: T, $b: T, rng: &mut (impl Rng + ?Sized)) -> Result<Self>
            where
                T: $bound,
            {
                Self::build($name(dims, $a, $b, rng)?)
            }
        )+}
    };
}

distributions! {
    "Floats or integers drawn evenly from `low..high`", "the range is empty or not finite", "1.0, 3.0":
        uniform uniform_with uniform_in(low, high): Real;
    "Floats drawn from a normal distribution", "an argument is not finite, `std` is negative", "2.0, 0.1":
        normal normal_with normal_in(mean, std): Float;
}

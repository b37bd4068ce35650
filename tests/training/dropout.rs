use shapebound::autodiff::Tape;
use shapebound::{ErrorKind, Result, prelude::*};

use crate::assert_refused;
use crate::support::{Draws, on_any_threads, trials};

/// 1 where an element stays, and 0 elsewhere.
fn kept(tape: &Tape, len: usize, probability: f64) -> DynTensor<f32> {
    tape.var(DynTensor::ones(&[len]).unwrap()).dropout(probability).unwrap().value().sign()
}

#[test]
fn the_mask_ignores_layout_and_type_and_is_the_gradient() -> Result<()> {
    let mut draws = Draws::new(5);
    for seed in 0..trials() as u64 {
        let dims: Vec<_> = (0..draws.below(4)).map(|_| draws.pick(&[0, 1, 3, 8, 19])).collect();
        let (values, probability) = (draws.tensor::<f64>(&dims), draws.pick(&[0.25, 0.5, 0.9]));
        let mask = kept(&Tape::seeded(seed), values.len(), probability).cast::<f64>() * (1.0 / (1.0 - probability));
        let (tape, scattered) = (Tape::seeded(seed), draws.scatter(&values));
        let x = tape.var(scattered.view());
        let y = x.dropout(probability)?;
        assert_eq!(y.value(), &values * mask.reshape(&dims)?);
        assert_eq!((y * &values).sum_all().backward()?.of(x), y.value());
    }
    Ok(())
}

#[test]
fn large_masks_are_the_same_on_any_threads_and_look_independent() -> Result<()> {
    const LEN: usize = 120_001;
    let (first, second) = on_any_threads(|| {
        let tape = Tape::seeded(0);
        (kept(&tape, LEN, 0.3), kept(&tape, LEN, 0.3))
    });
    // Four standard deviations.
    let is_near = |mean: f32, chance: f32| (mean - chance).abs() < 4.0 * (chance * (1.0 - chance) / 1e5).sqrt();
    assert!(is_near(first.mean_all(), 0.7));
    for other in [second, kept(&Tape::seeded(1), LEN, 0.3)] {
        assert!(is_near((other * &first).mean_all(), 0.49));
    }
    for lag in [1, 2, 64, 8192] {
        assert!(is_near((first.slice(0, lag..)? * first.slice(0, ..LEN - lag)?).mean_all(), 0.49), "{lag}");
    }
    Ok(())
}

#[test]
fn the_ends_of_the_range_inference_and_mistakes() {
    let x = tensor![1.0, f32::NAN];
    let all = Tape::seeded(0).constant(&x).dropout(1.0).to_tensor();
    assert!(all[[0]] == 0.0 && all[[1]].is_nan());
    assert_eq!(kept(&Tape::new(), 100, 0.0).sum_all(), 100.0);
    assert_eq!(kept(&Tape::inference(), 100, 0.9).sum_all(), 100.0);
    assert_refused(Tape::new().var(&x).try_dropout(0.5), ErrorKind::Argument, "Tape::seeded");
    for probability in [-0.1, 1.1, f64::NAN] {
        assert_refused(Tape::inference().var(&x).try_dropout(probability), ErrorKind::Argument, "from 0 to 1");
    }
}

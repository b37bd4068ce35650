//! `multinomial` draws with the right probabilities.

use std::convert::Infallible;

use rand::{Rng, SeedableRng, TryRng, rngs::SmallRng};
use shapebound::ErrorKind::{Argument, Axis, Shape};
use shapebound::Replacement::{With, Without};
use shapebound::prelude::*;

use crate::refused;
use crate::support::Draws;

/// Each count must be within five standard deviations of its mean.
#[track_caller]
fn assert_frequencies(outcomes: impl Iterator<Item = usize>, probabilities: &[f64]) {
    let mut counts = vec![0.0; probabilities.len()];
    outcomes.for_each(|outcome| counts[outcome] += 1.0);
    let total: f64 = counts.iter().sum();
    for (outcome, (count, p)) in counts.iter().zip(probabilities).enumerate() {
        assert!(
            (count - total * p).abs() <= 5.0 * (total * p * (1.0 - p)).sqrt(),
            "{count} of {total} are {outcome}, not {p}"
        );
    }
}

#[test]
fn each_lane_has_its_own_distribution() {
    let (mut rng, mut draws) = (SmallRng::seed_from_u64(1), Draws::new(8));
    for len in [1, 2, 3, 7, 16, 37] {
        let mut weights = draws.tensor::<f64>(&[2, len]).map(|x| x.max(0.0).ceil());
        (0..2).for_each(|lane| *weights.get_mut([lane, draws.below(len)]).unwrap() = 3.0);
        let drawn = draws.scatter(&weights).view().multinomial(20_000, With, &mut rng).unwrap().to_vec();
        for (drawn, weights) in drawn.chunks(20_000).zip(weights.to_vec().chunks(len)) {
            let total: f64 = weights.iter().sum();
            assert_frequencies(drawn.iter().copied(), &weights.iter().map(|weight| weight / total).collect::<Vec<_>>());
        }
    }
}

#[test]
fn without_replacement_each_draw_is_from_the_rest() {
    let weights = tensor![5.0, 0.0, 1.0, 3.0, 1.0];
    let drawn = weights.broadcast_to::<shape![20_000, 5]>().multinomial::<2>(Without, &mut SmallRng::seed_from_u64(2));
    let of_pair =
        |[a, b]: [usize; 2]| if a == b { 0.0 } else { weights[[a]] / 10.0 * weights[[b]] / (10.0 - weights[[a]]) };
    let probabilities = Tensor::<f64, shape![5, 5]>::from_fn(of_pair).to_vec();
    assert_frequencies(drawn.unwrap().to_vec().chunks(2).map(|pair| 5 * pair[0] + pair[1]), &probabilities);
}

#[test]
fn weights_may_span_the_whole_range() {
    let mut rng = SmallRng::seed_from_u64(3);
    let drawn = tensor![1e-100, 1e300, 5e-324, 1.0, 0.0].multinomial::<4>(Without, &mut rng).unwrap();
    assert_eq!(drawn, tensor![1, 3, 0, 2]);
    let overflowing = tensor![f64::MAX, 5e-324, f64::MAX / 2.0, f64::MAX];
    assert_frequencies(overflowing.multinomial::<5000>(With, &mut rng).unwrap().iter().copied(), &[0.4, 0.0, 0.2, 0.4]);
    assert_eq!(overflowing.multinomial::<4>(Without, &mut rng).unwrap()[[3]], 1);
}

/// Always gives the same bits.
struct Stuck(u64);

impl TryRng for Stuck {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0 as u32)
    }
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0)
    }
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill(self.0 as u8);
        Ok(())
    }
}

#[test]
fn the_extreme_random_numbers_never_draw_a_weight_of_zero() {
    for bits in [0, u64::MAX] {
        let drawn =
            tensor![0.0, 0.1, 0.2, 0.0, 0.7, 0.0, 0.0, 0.0].multinomial::<3>(Without, &mut Stuck(bits)).unwrap();
        assert_eq!(drawn.sort::<0>(), tensor![1, 2, 4]);
    }
}

#[test]
fn a_seed_gives_its_draws_and_an_error_takes_none() {
    let [mut rng, mut fresh] = [4; 2].map(SmallRng::seed_from_u64);
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        refused(tensor![[1.0, 1.0], [1.0, bad]].multinomial::<1>(With, &mut rng), Argument, "flat position 3");
    }
    refused(tensor![[1, 1], [0, 0]].multinomial::<1>(With, &mut rng), Argument, "lane 1 has 0 weights above 0");
    refused(tensor![1, 0].multinomial::<2>(Without, &mut rng), Argument, "the draws need 2");
    refused(tensor![1, 1].multinomial::<3>(Without, &mut rng), Shape, "cannot draw 3");
    refused(Tensor::<f32, shape![0]>::zeros().multinomial::<1>(With, &mut rng), Shape, "cannot draw 1");
    refused(DynTensor::<f32>::ones(&[]).unwrap().multinomial(1, With, &mut rng), Axis, "no axis");
    assert_eq!(Tensor::<f32, shape![0, 2]>::zeros().multinomial::<1>(With, &mut rng).unwrap().dims(), [0, 1]);

    let inline: Inline<usize, shape![20]> = inline![1, 2, 3].multinomial(With, &mut rng).unwrap();
    assert_eq!(tensor![1.0, 2.0, 3.0].multinomial_in(Fixed::<20>, With, &mut fresh as &mut dyn Rng).unwrap(), inline);
}

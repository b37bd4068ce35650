//! The values that attention gives.

use half::{bf16, f16};
use shapebound::prelude::*;

use super::support::{Draws, assert_close, on_any_threads, trials};
use super::{Form, Problem, bits, naive, torch_cases};

#[test]
fn results_are_pytorchs() {
    let mut draws = Draws::new(1);
    for (problem, mut case) in torch_cases() {
        case.results.iter_mut().for_each(|results| results.truncate(1));
        case.check(problem.attend::<f64>(&mut draws).map(|x| vec![x]), 1e-11);
        case.check(problem.attend::<f32>(&mut draws).map(|x| vec![x]), 1e-5);
    }
}

/// A 16-bit result is rounded once, which is half of its epsilon.
#[test]
fn random_views_agree_with_plain_loops() {
    let mut draws = Draws::new(2);
    for trial in 0..2 * trials() {
        let problem = Problem::draw(&mut draws);
        let (got, tolerance) = match trial % 4 {
            0 => (problem.attend::<f64>(&mut draws), 1e-13),
            1 => (problem.attend::<f32>(&mut draws), 1e-5),
            2 => (problem.attend::<f16>(&mut draws), 0.5f64.powi(11) + 1e-5),
            _ => (problem.attend::<bf16>(&mut draws), 0.5f64.powi(8) + 1e-5),
        };
        assert_close(&got.unwrap(), &naive::attend(&problem, None)[0], tolerance, &problem.describe());
    }
}

#[test]
fn threads_change_no_bit() {
    let mut draws = Draws::new(3);
    let lens =
        [[1, 2, 1, 70, 270, 8, 8], [1, 1, 1, 400, 90, 3, 5], [1, 9, 3, 1, 800, 64, 64], [5, 3, 3, 40, 40, 16, 8]];
    for lens in lens.into_iter().take(trials()) {
        let problem = Problem::of_lens(&mut draws, lens);
        let [q, k, v] = &problem.operands;
        on_any_threads(|| {
            (bits(&problem.attend::<f64>(&mut Draws::new(4)).unwrap()), bits(&q.attention(k, v).unwrap()))
        });
    }
}

/// Few queries against dense keys are summed in parts, of which some see nothing here.
#[test]
fn long_caches_agree_with_plain_loops() {
    let mut draws = Draws::new(8);
    let problem = Problem::of_lens(&mut draws, [1, 4, 2, 2, 1601, 5, 3]);
    let [q, k, v] = &problem.operands;
    let sees = |row: usize, key: usize| [key > 900, key < 7, false, key.is_multiple_of(2)][row];
    let mask =
        DynTensor::from_vec((0..4 * 1601).map(|at| sees(at / 1601, at % 1601)).collect(), &[1, 4, 1, 1601]).unwrap();
    for (form, got) in
        [(Form::Causal, q.causal_attention(k, v)), (Form::Mask(mask.cast()), q.masked_attention(k, v, &mask, None))]
    {
        let problem = Problem { form, scale: None, ..problem.clone() };
        assert_close(&got.unwrap(), &naive::attend(&problem, None)[0], 1e-13, &problem.describe());
    }
}

#[test]
fn hidden_keys_change_no_bit() {
    let mut draws = Draws::new(5);
    for (queries, keys) in [(3, 5), (8, 140), (30, 270)] {
        let clean = Problem::of_lens(&mut draws, [1, 1, 1, queries, keys, 4, 19]);
        let mask = DynTensor::ones(&[1, 1, queries, keys]).unwrap().tril((keys - queries) as isize).unwrap();
        for form in [Form::Causal, Form::Bias(mask.ln()), Form::Mask(mask)] {
            let clean = Problem { form, scale: None, ..clean.clone() };
            let attend = |problem: &Problem| problem.attend::<f32>(&mut Draws::new(6)).unwrap();
            let (wanted, untouched) = (bits(&attend(&clean)), (queries - 2) * 19);
            for (operand, poison) in [(1, f64::NAN), (2, f64::NAN), (2, f64::INFINITY)] {
                let mut spoiled = clean.clone();
                spoiled.operands[operand].index_axis_mut(2, keys - 2).unwrap().fill(poison);
                let got = attend(&spoiled);
                assert_eq!(bits(&got)[..untouched], wanted[..untouched], "{}", clean.describe());
                assert!(got.iter().skip(untouched).all(|x| !x.is_finite()), "{}", clean.describe());
            }
        }
    }
}

#[test]
fn scores_may_be_huge_and_rise_or_fall() {
    let rising = Tensor::<f32, shape![600]>::arange();
    let (k, v) = (rising.unsqueeze::<1>(), rising.unsqueeze::<1>());
    assert_eq!(tensor![[1e30], [-1e30], [200.0]].attention(k, v), tensor![[599.0], [0.0], [599.0]]);
    assert!(tensor![[f32::INFINITY], [f32::NAN]].attention(k, v).iter().all(|x| x.is_nan()));
}

/// Its scores are beyond the range of `f16`.
#[test]
fn halves_are_summed_as_f32() {
    let x = Tensor::<f16, shape![3000, 4]>::full(f16::from_f32(300.0));
    assert_eq!(x.narrow::<0, 0, 1>().attention(&x, &x), x.narrow::<0, 0, 1>());
}

#[test]
fn rows_may_be_wider_than_the_kept_memory() {
    let mut draws = Draws::new(7);
    let problem = Problem::of_lens(&mut draws, [1, 1, 1, 9, 2, 2600, 1]);
    assert_close(&problem.attend::<f64>(&mut draws).unwrap(), &naive::attend(&problem, None)[0], 1e-12, "wide keys");
}

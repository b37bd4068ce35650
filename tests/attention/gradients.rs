//! The gradients of attention.

use half::bf16;
use shapebound::autodiff::Tape;
use shapebound::{Result, prelude::*};

use super::support::{Draws, assert_close, on_any_threads, trials};
use super::{Form, Problem, bits, naive, torch_cases};

impl Problem {
    /// The result, and for this gradient of it those of the queries, keys, values and any bias.
    fn differentiate<T: Float>(&self, gradient: &DynTensor<f64>, draws: &mut Draws) -> Result<Vec<DynTensor<f64>>> {
        let bias = if let Form::Bias(bias) = &self.form { Some(bias) } else { None };
        let operands: Vec<_> = self.operands.iter().chain(bias).map(|x| draws.scatter(&x.cast::<T>())).collect();
        let tape = Tape::new();
        let vars: Vec<_> = operands.iter().map(|x| tape.var(x.view())).collect();
        let (q, k, v) = (vars[0], vars[1], vars[2]);
        let y = match &self.form {
            Form::Plain => q.attention(k, v),
            Form::Causal => q.causal_attention(k, v),
            Form::Mask(mask) => q.masked_attention(k, v, mask.not_equal(0.0)?, self.scale),
            Form::Bias(_) => q.masked_attention(k, v, vars[3], self.scale),
        }?;
        let result = y.value().cast();
        let gradients = y.try_mul(gradient.cast::<T>())?.sum_all().backward()?;
        Ok([result].into_iter().chain(vars.iter().map(|&var| gradients.of(var).cast())).collect())
    }

    fn draw_gradient(&self, draws: &mut Draws) -> DynTensor<f64> {
        draws.tensor(&[&self.operands[0].dims()[..3], &self.operands[2].dims()[3..]].concat())
    }
}

#[test]
fn gradients_are_pytorchs() {
    let mut draws = Draws::new(10);
    for (problem, case) in torch_cases() {
        let gradient = case.operands.last().unwrap();
        case.check(problem.differentiate::<f64>(gradient, &mut draws), 1e-11);
        case.check(problem.differentiate::<f32>(gradient, &mut draws), 1e-4);
    }
}

fn assert_naive(problem: &Problem, gradient: &DynTensor<f64>, got: &[DynTensor<f64>], tolerance: f64) {
    let wanted = naive::attend(problem, Some(gradient));
    assert_eq!(got.len(), wanted.len());
    for (index, (got, wanted)) in got.iter().zip(&wanted).enumerate() {
        assert_close(got, wanted, tolerance, &format!("result {index} of {}", problem.describe()));
    }
}

#[test]
fn random_views_agree_with_plain_loops() {
    let mut draws = Draws::new(11);
    for _ in 0..trials() {
        let problem = Problem::draw(&mut draws);
        let gradient = problem.draw_gradient(&mut draws);
        assert_naive(&problem, &gradient, &problem.differentiate::<f64>(&gradient, &mut draws).unwrap(), 1e-11);
    }
}

/// Tasks share the keys of a group, or a bias.
#[test]
fn threads_change_no_bit() {
    let mut draws = Draws::new(12);
    let cases = [
        ([1, 2, 1, 110, 140, 3, 5], [1, 2, 110, 140]),
        ([6, 2, 2, 30, 50, 4, 4], [1, 2, 30, 50]),
        ([2, 3, 1, 40, 60, 8, 2], [2, 1, 1, 60]),
    ];
    for (lens, bias_dims) in cases {
        let problem = Problem { form: Form::Bias(draws.tensor(&bias_dims)), ..Problem::of_lens(&mut draws, lens) };
        let gradient = problem.draw_gradient(&mut draws);
        let got = on_any_threads(|| problem.differentiate::<f64>(&gradient, &mut Draws::new(13)).unwrap());
        assert_naive(&problem, &gradient, &got, 1e-11);
    }
}

/// The saved result is rounded too, so a gradient has a few roundings.
#[test]
fn halves_have_gradients() {
    let mut draws = Draws::new(14);
    let problem = Problem::of_lens(&mut draws, [1, 2, 1, 9, 20, 8, 4]);
    let gradient = problem.draw_gradient(&mut draws);
    assert_naive(&problem, &gradient, &problem.differentiate::<bf16>(&gradient, &mut draws).unwrap(), 0.5f64.powi(6));
}

#[test]
fn padding_may_hold_anything() {
    let mut draws = Draws::new(15);
    for positions in [4, 20] {
        let mut mask = DynTensor::ones(&[1, 1, positions, positions]).unwrap();
        (2..4).for_each(|axis| mask.index_axis_mut(axis, 1).unwrap().fill(0.0));
        let clean =
            Problem { form: Form::Mask(mask), ..Problem::of_lens(&mut draws, [1, 1, 1, positions, positions, 3, 5]) };
        let (gradient, mut padded) = (clean.draw_gradient(&mut draws), clean.clone());
        padded.operands.iter_mut().for_each(|x| x.index_axis_mut(2, 1).unwrap().fill(f64::NAN));
        let [clean, padded] =
            [clean, padded].map(|each| each.differentiate::<f32>(&gradient, &mut Draws::new(16)).unwrap());
        assert!(clean.iter().map(bits).eq(padded.iter().map(bits)));
    }
}

#[test]
fn fixed_shapes_take_constants_anywhere_and_keep_the_tensors_bits() {
    struct Seq;
    fn loss<'t, const H: usize, const G: usize>(
        q: shapebound::autodiff::Var<'t, f32, shape![H, dyn Seq, 4]>,
        k: shapebound::autodiff::Var<'t, f32, shape![G, dyn Seq, 4]>,
        mask: &Tensor<bool, shape![dyn Seq]>,
    ) -> shapebound::autodiff::Var<'t, f32, ()> {
        (q.attention(k, k) * q.causal_attention(k, k) + q.masked_attention(k, k, mask, 0.3)).sum_all()
    }
    let mut draws = Draws::new(17);
    let q: Tensor<f32, shape![4, dyn Seq, 4]> = draws.tensor(&[4, 5, 4]).try_into().unwrap();
    let k: Tensor<f32, shape![2, dyn Seq, 4]> = draws.tensor(&[2, 5, 4]).try_into().unwrap();
    let (tape, mask) = (Tape::new(), Tensor::from_fn_with([5], |[at]| at != 2));
    let (q_var, k_var, q_constant, k_constant) = (tape.var(&q), tape.var(&k), tape.constant(&q), tape.constant(&k));
    let both = loss(q_var, k_var, &mask).backward();
    assert_eq!(loss(q_var, k_constant, &mask).backward().of(q_var), both.of(q_var));
    assert_eq!(loss(q_constant, k_var, &mask).backward().of(k_var), both.of(k_var));
    assert_eq!(q_var.causal_attention(&k, &k).value(), q.causal_attention(&k, &k));
    assert!(q_constant.attention(&k, &k).is_constant());
}

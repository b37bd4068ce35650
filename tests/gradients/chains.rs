//! Random chains of views and operations against finite differences, and large operands against small ones.

use serde_json::{Value, json};
use shapebound::autodiff::{DynVar, Tape};
use shapebound::{Result, prelude::*};

use crate::by_name::{apply, weighted_sum};
use crate::support::{Draws, assert_close, on_any_threads, trials};

/// An operation, its arguments, and the places of its operands among the values so far.
type Step = (&'static str, Value, Vec<usize>);

/// A smooth step that may or may not fit its operands.
fn draw_step(draws: &mut Draws, values: &[DynVar<'_, f64>]) -> Step {
    let first = values.len() - 1 - draws.below(3).min(draws.below(values.len()));
    let (dims, any) = (values[first].dims(), draws.below(values.len()));
    let [axis, other] = [(); 2].map(|()| draws.below(dims.len().max(1)));
    let (len, count) = (dims.get(axis).copied().unwrap_or(1), dims.iter().product::<usize>());
    let (start, rows) = (draws.below(len), draws.pick(&[2, 3, 4, 6]));
    let (op, arguments) = match draws.below(16) {
        0 | 1 => (draws.pick(&["transpose", "moveaxis", "roll"]), json!([axis, other])),
        2 => (draws.pick(&["flip", "unsqueeze", "flatten_from"]), json!([axis])),
        3 => ("reshape", json!([rows, count / rows])),
        4 => ("narrow", json!([axis, start, len - start])),
        5 => ("slice_step", json!([axis, draws.pick(&[-2, -1, 2])])),
        6 => draws.pick(&[&("diagonal_at", json!([1])), &("index_axis", json!([axis, start]))]).clone(),
        7 => ("broadcast_to", json!([&[2], dims].concat())),
        8 => (draws.pick(&["index_select", "gather", "take"]), json!([axis, start, 0, start])),
        9 => (draws.pick(&["tanh", "sin", "gelu", "silu", "neg", "t"]), json!([])),
        10 => (draws.pick(&["softmax", "log_softmax", "cumsum", "diff"]), json!([axis])),
        11 => (draws.pick(&["sum_keepdim", "mean", "logsumexp_keepdim", "var_keepdim"]), json!([axis])),
        12 => return (draws.pick(&["cat", "stack"]), json!([axis]), vec![first, any]),
        13 => return (draws.pick(&["matmul", "matmul_of_transposes"]), json!([]), vec![first, any]),
        _ => return (draws.pick(&["add", "sub", "mul", "logaddexp"]), json!([]), vec![first, any]),
    };
    (op, arguments, vec![first])
}

fn take<'t>((op, arguments, places): &Step, values: &[DynVar<'t, f64>]) -> Result<DynVar<'t, f64>> {
    apply(op, arguments, &Vec::from_iter(places.iter().map(|&place| values[place])))
}

/// Every third value counts, so that most have several uses.
fn loss<'t>(steps: &[Step], mut values: Vec<DynVar<'t, f64>>) -> DynVar<'t, f64> {
    for step in steps {
        values.push(take(step, &values).unwrap());
    }
    values.iter().rev().step_by(3).map(|&value| weighted_sum(value.sin())).reduce(|a, b| a + b).unwrap()
}

#[test]
fn random_chains_match_finite_differences() {
    for trial in 0..8 * trials() {
        let (draws, tape) = (&mut Draws::new(trial as u64), Tape::new());
        let shapes: [&[usize]; 3] = [&[3], &[3, 4], draws.pick(&[&[2, 4, 3][..], &[4, 3], &[3, 3, 4]])];
        let inputs = shapes.map(|dims| draws.tensor::<f64>(dims) * 0.5);
        let scattered = inputs.each_ref().map(|input| draws.scatter(input));
        let vars = scattered.each_ref().map(|input| tape.var(input.view()));

        let (mut steps, mut values) = (Vec::new(), vars.to_vec());
        while steps.len() < 12 {
            let step = draw_step(draws, &values);
            if let Some(value) = take(&step, &values).ok().filter(|value| (1..200).contains(&value.len())) {
                steps.push(step);
                values.push(value);
            }
        }
        let grads = loss(&steps, vars.to_vec()).backward().unwrap();

        for (moved, var) in vars.into_iter().enumerate() {
            let direction = draws.tensor::<f64>(var.dims());
            let at = |distance: f64| {
                let (tape, mut inputs) = (Tape::inference(), inputs.clone());
                inputs[moved] += &direction * distance;
                loss(&steps, inputs.map(|input| tape.var(input)).to_vec()).item().unwrap()
            };
            let (want, got) = ((at(1e-6) - at(-1e-6)) / 2e-6, (grads.of(var) * &direction).sum_all());
            assert!((got - want).abs() < 1e-6 * want.abs().max(1.0), "{got} for {want}, of input {moved} in {steps:?}");
        }
    }
}

/// The gradients of `x` and `weight` through the fused kernels, or through what they fuse.
fn of_layers<T: Float>(x: DynView<'_, T>, weight: &DynTensor<T>, is_fused: bool) -> Result<[DynTensor<f64>; 2]> {
    let tape = Tape::new();
    let (input, w, eps) = (tape.var(x), tape.var(weight), 0.125);
    let y = if is_fused {
        let normal = input.layer_norm(w, w, eps)?.gelu().rms_norm(w, eps)?;
        normal.softmax(-1)? + normal.log_softmax(-1)?
    } else {
        let x = (input - input.mean_keepdim(-1)?) / (input.var_keepdim(-1)? + T::lit(eps)).sqrt() * w + w;
        let x = x * ((x * T::lit(0.5f64.sqrt())).erf() + T::one()) * T::lit(0.5);
        let x = x / (x.square().mean_keepdim(-1)? + T::lit(eps)).sqrt() * w;
        let logarithm = x - x.logsumexp_keepdim(-1)?;
        logarithm.exp() + logarithm
    };
    let grads = weighted_sum(y).backward()?;
    Ok([input, w].map(|var| grads.of(var).cast()))
}

#[test]
fn large_fused_gradients_match_their_parts_on_any_threads() {
    let mut draws = Draws::new(2);
    for dims in [[3, 43, 7], [2, 65, 33], [1, 2, 4100], [5, 131, 70]] {
        let (x, weight) = (draws.tensor::<f64>(&dims), draws.tensor::<f64>(&dims[2..]));
        let (scattered, want) = (draws.scatter(&x), of_layers(x.view(), &weight, false).unwrap());
        let double = on_any_threads(|| of_layers(scattered.view(), &weight, true).unwrap());
        let single = of_layers(x.cast::<f32>().view(), &weight.cast(), true).unwrap();
        for at in 0..2 {
            let scale = want[at].abs().max_all().unwrap();
            assert_close(&(&double[at] / scale), &(&want[at] / scale), 1e-12, "f64");
            assert_close(&(&single[at] / scale), &(&want[at] / scale), 2e-5, "f32");
        }
    }
}

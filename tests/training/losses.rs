use shapebound::autodiff::{DynVar, Tape, Var};
use shapebound::{ErrorKind, Result, prelude::*};

use crate::assert_refused;
use crate::support::{Draws, assert_close, on_any_threads, trials};

const PAIRWISE: [&str; 3] = ["mse_loss", "binary_cross_entropy_with_logits", "binary_cross_entropy"];

/// The loss, and the gradients of -1.5 times it.
fn with_gradients<T: Float>(loss: DynVar<'_, T>, variables: &[DynVar<'_, T>]) -> Result<Vec<DynTensor<f64>>> {
    let grads = (loss * T::lit(-1.5)).backward()?;
    Ok([loss.to_tensor().cast()].into_iter().chain(variables.iter().map(|&each| grads.of(each).cast())).collect())
}

fn run<T: Float>(op: &str, x: DynView<'_, T>, y: DynView<'_, T>) -> Result<Vec<DynTensor<f64>>> {
    let tape = Tape::new();
    let (x, y) = (tape.var(x), tape.var(y));
    match op {
        "cross_entropy" => with_gradients(x.cross_entropy(y.value().cast::<i64>())?, &[x]),
        "mse_loss" => with_gradients(x.mse_loss(y)?, &[x, y]),
        "binary_cross_entropy" => with_gradients(x.binary_cross_entropy(y)?, &[x, y]),
        _ => with_gradients(x.binary_cross_entropy_with_logits(y)?, &[x, y]),
    }
}

#[test]
fn a_prediction_can_be_read_after_backward() -> Result<()> {
    let tape = Tape::new();
    let x = tape.var(tensor![[1.0, 2.0]]);
    let (logits, estimate) = (x * 2.0, x * 3.0);
    _ = (logits.cross_entropy(tensor![0])? + estimate.mse_loss(x)).backward();
    assert_eq!((logits.to_tensor(), estimate.to_tensor()), (tensor![[2.0, 4.0]], tensor![[3.0, 6.0]]));
    Ok(())
}

#[test]
fn losses_and_gradients_are_pytorchs() {
    let mut draws = Draws::new(1);
    for case in crate::cases(true) {
        let [x, y] = [0, 1].map(|at| draws.scatter(&case.operands[at]));
        // PyTorch's limit on the divisor is an `f32`.
        case.check(run(&case.op, x.view(), y.view()), if case.op == "binary_cross_entropy" { 1e-8 } else { 1e-11 });
        case.check(run(&case.op, x.view().cast::<f32>().view(), y.view().cast().view()), 1e-5);
    }
}

/// The same loss from operations whose gradients are tested elsewhere.
fn composed(op: &str, x: &DynTensor<f64>, y: &DynTensor<f64>) -> Result<Vec<DynTensor<f64>>> {
    let tape = Tape::new();
    let (x, y) = (tape.var(x), tape.var(y));
    if op == "cross_entropy" {
        let picked = x.softmax(-1)?.gather(-1, y.value().cast::<i64>().unsqueeze(-1)?)?;
        return with_gradients(-picked.ln().mean_all(), &[x]);
    }
    let chance = if op == "binary_cross_entropy" { x } else { x.sigmoid() };
    let terms = if op == "mse_loss" { (x - y).square() } else { (y - 1.0) * (1.0 - chance).ln() - y * chance.ln() };
    with_gradients(terms.mean_all(), &[x, y])
}

fn compare_with_composed(draws: &mut Draws, op: &str, dims: &[usize]) {
    let (mut x, (&classes, rows)) = (draws.tensor::<f64>(dims), dims.split_last().unwrap());
    let y = match op {
        "cross_entropy" => DynTensor::from_fn(rows, |_| draws.below(classes) as f64).unwrap(),
        _ => draws.tensor::<f64>(dims).abs() / 2.0,
    };
    if op == "binary_cross_entropy" {
        x = x / 5.0 + 0.5;
    }
    let (x_view, y_view) = (draws.scatter(&x), draws.scatter(&y));
    let got = on_any_threads(|| run(op, x_view.view(), y_view.view()).unwrap());
    for (got, want) in got.iter().zip(composed(op, &x, &y).unwrap()) {
        assert_close(got, &want, 1e-12, &format!("{op} of {dims:?}"));
    }
}

#[test]
fn losses_of_random_views_match_their_formulas() {
    let mut draws = Draws::new(2);
    for _ in 0..trials() {
        let dims: Vec<_> = (0..=draws.below(3)).map(|_| draws.pick(&[1, 2, 3, 7, 17, 33])).collect();
        let op = if draws.below(2) == 0 { "cross_entropy" } else { draws.pick(&PAIRWISE) };
        compare_with_composed(&mut draws, op, &dims);
    }
}

#[test]
fn large_losses_are_shared_among_threads() {
    compare_with_composed(&mut Draws::new(3), "cross_entropy", &[131, 257]);
    compare_with_composed(&mut Draws::new(4), "mse_loss", &[401, 401]);
}

#[test]
fn generic_code_needs_no_where_clause() -> Result<()> {
    fn classes<T: Float, B: Dim, const N: usize>(x: Var<'_, T, shape![type B, N]>, y: &Tensor<u8, (B,)>) -> Result<T> {
        Ok(x.cross_entropy(y)?.item())
    }
    fn any_rank<T: Float, S: Axis<-1>>(x: Var<'_, T, S>, y: &Tensor<i32, S::Without>) -> Result<T> {
        Ok((x.cross_entropy(y)? + x.mse_loss(x)).item())
    }
    let tape = Tape::new();
    let x = tape.var(tensor![[1.0, 1.0], [3.0, 3.0]]);
    assert_eq!([classes(x, &tensor![0, 1])?, any_rank(x, &tensor![1, 1])?], [2f64.ln(); 2]);
    Ok(())
}

#[test]
fn errors_name_their_cause() {
    struct Batch;
    let tape = Tape::new();
    let x = tape.var(Tensor::<f32, shape![dyn Batch, 3]>::full_with([2], 2.0));
    let labels = |count, label| Tensor::<i8, shape![dyn Batch]>::full_with([count], label);
    assert_refused(x.cross_entropy(labels(2, -100)), ErrorKind::Index, "label -100 is outside the 3 classes");
    assert_refused(x.cross_entropy(labels(1, 0)), ErrorKind::Shape, "[2, 3] cannot have labels of shape [1]");
    assert_refused(x.binary_cross_entropy(x / 2.0), ErrorKind::Argument, "use `binary_cross_entropy_with_logits`");
    assert_refused(x.into_dyn().mse_loss(Tape::new().var(x.to_tensor())), ErrorKind::Argument, "two different tapes");
}

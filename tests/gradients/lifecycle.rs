//! What may be read and done before and after a backward pass, and what fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

use shapebound::autodiff::{Tape, Var};
use shapebound::prelude::*;

#[track_caller]
fn panics<R>(cause: &str, body: impl FnOnce() -> R) {
    let payload = catch_unwind(AssertUnwindSafe(|| _ = body())).expect_err("no panic");
    let text =
        payload.downcast_ref::<String>().map_or_else(|| *payload.downcast_ref::<&str>().unwrap(), String::as_str);
    assert!(text.contains(cause), "{text}");
}

#[test]
fn after_backward_a_value_is_right_or_refused() {
    let (tape, weight) = (Tape::new(), tensor![1.0, 2.0]);
    let (w, c) = (tape.var(&weight), tape.constant(tensor![3.0, 4.0]) * 1.0);
    let (flipped, hidden, read, detached) = (w.flip::<0>(), w * c, w * w, (w + c).detach());
    let (early, part, term) = (read.value(), hidden.at(ix![..]), hidden.sum_all());
    let loss = term + (part + read + flipped + detached).sum_all();
    assert_eq!(loss.backward().of(w), tensor![9.0, 13.0]);

    assert_eq!((loss.item(), term.item()), (40.0, 11.0));
    for (got, want) in
        [(w, [1.0, 2.0]), (flipped, [2.0, 1.0]), (c, [3.0, 4.0]), (read, [1.0, 4.0]), (detached, [4.0, 6.0])]
    {
        assert_eq!(got.value().to_vec(), want);
    }
    assert_eq!(early, tensor![1.0, 4.0]);
    panics("value: this value was freed", || hidden.value());
    panics("was freed", || part.value());
    panics("add: this value was freed", || hidden + 1.0);
    assert_eq!(format!("{hidden}"), "a freed value of shape [2]");
    panics("an earlier `backward`", || loss.backward());
    panics("an earlier `backward`", || (term * 2.0).backward());
    assert_eq!(w.dot(c).backward().of(w), tensor![3.0, 4.0]);
}

#[test]
fn only_a_variable_of_the_same_tape_has_a_gradient() {
    let (tape, other) = (Tape::new(), Tape::new());
    let (x, stranger) = (tape.var(tensor![1.0, 2.0]), other.var(tensor![1.0, 2.0]));
    let grads = x.square().sum_all().backward_keeping();
    assert_eq!(grads.of(tape.var(tensor![[5.0]])), tensor![[0.0]]);
    assert_eq!(x.detach().sum_all().backward().of(x), tensor![0.0, 0.0]);
    panics("two different tapes", || grads.of(stranger));
    panics("only what `tape.var` made", || grads.of(x + 1.0));
    panics("only what `tape.var` made", || grads.of(x.detach()));
    panics("mul: the operands are on two different tapes", || x * stranger);
    panics("two different tapes", || einsum!("i,i", x, stranger.detach()));
    panics("two different tapes", || other.custom(x, |x| x.exp(), |_, _, dy| dy));
    assert!(x.into_dyn().backward().unwrap_err().to_string().contains("shape [2] is not a scalar"));
    panics("a tape for inference", || Tape::inference().var(1.0).backward());
}

#[test]
fn named_lengths_never_stretch() {
    struct Rows;
    let tape = Tape::new();
    let [one, two] = [1, 2].map(|len| tape.var(Tensor::<f64, shape![dyn Rows]>::zeros_with([len])));
    panics("one `Dyn` name", || one + two);
    panics("one `Dyn` name", || one.greater(0.0).select(two, 0.0));
    panics("the length here is", || einsum!("i,i", one, two));
}

#[test]
fn a_tensor_has_the_sum_of_its_variables_gradients() {
    let (weight, unused) = (tensor![[1.0, 2.0], [3.0, 4.0]], inline![1.0]);
    for count in [1, 2, 8, 9, 30] {
        let tape = Tape::new();
        let (vars, _) = (Vec::from_iter((0..count).map(|_| tape.var(&weight))), tape.var(&unused));
        let terms = vars.iter().zip(1..).map(|(w, times)| w.t().at(ix![0]).sum_all() * f64::from(times));
        let (grads, total) = (terms.reduce(|a, b| a + b).unwrap().backward(), f64::from(count * (count + 1) / 2));
        assert_eq!(grads.get(&weight).unwrap(), tensor![[total, 0.0], [total, 0.0]]);
        assert!(grads.get(&unused).is_none() && grads.get(&weight.clone()).is_none());
        let last = *vars.last().unwrap();
        match count {
            ..=8 => assert_eq!((grads.of(vars[0])[[1, 0]], grads.of(last)[[1, 0]]), (1.0, f64::from(count))),
            _ => panics("`get(&tensor)` has it", || grads.of(last)),
        }
    }
    let tape = Tape::new();
    panics("lent whole", || tape.var(weight.t()).sum_all().backward().get(&weight).is_some());
    panics("lent whole", || tape.var(weight.at(ix![1])).sum_all().backward().get(&weight).is_some());
}

#[test]
fn a_tensor_in_the_place_of_another_does_not_get_its_gradient() {
    let mut place = inline![1.0, 2.0];
    let grads = Tape::new().var(&place).square().sum_all().backward();
    assert_eq!(grads.get(&place).unwrap(), tensor![2.0, 4.0]);
    place = inline![3.0, 4.0];
    panics("has changed since `backward`", || grads.get(&place).is_some());
}

#[test]
fn a_scope_changes_no_gradient_and_spares_its_results() {
    let tape = Tape::new();
    let x = tape.var(tensor![1.0, 2.0]);
    let mut leaked = x;
    let (y, [view]) = tape.scope(|| {
        leaked = x + 1.0;
        (tape.scope(|| (leaked * 2.0).square()), [(x * 3.0).flip::<0>()])
    });
    panics("was freed", || leaked.value());
    assert_eq!((y + view.flip::<0>()).value(), tensor![19.0, 42.0]);
    assert_eq!((y + view).sum_all().backward().of(x), tensor![19.0, 27.0]);
}

#[test]
fn a_users_operation_may_panic_or_be_wrong() {
    let tape = Tape::new();
    let x = tape.var(tensor![1.0, 2.0]);
    panics("forward", || tape.custom(x, |_| -> f64 { panic!("forward") }, |x, _, _| x.to_tensor()));
    let hidden = x.exp();
    let loss = tape.custom(hidden, |x| x.sum_all(), |_, _, _| panic!("rule"));
    panics("rule", || loss.backward_keeping());
    panics("rule", || loss.backward());
    panics("an earlier `backward`", || loss.backward());

    let wrong = tape.custom(x.into_dyn(), |x| x.sum_all(), |_, _, dy| dy.into_dyn());
    panics("input 0 has shape [2], but its gradient has []", || wrong.backward());
    let (scale, frozen) = (2.0, tensor![3.0, 4.0]);
    let y = tape.custom((x, &frozen), |(x, c)| x * c * scale, move |(x, c), _, dy| (&dy * c * scale, dy * x * scale));
    assert_eq!(y.sum_all().backward().of(x), tensor![6.0, 8.0]);
}

#[test]
fn a_tape_outlives_what_it_borrowed() {
    let tape = Tape::new();
    let x = tape.var(tensor![1.0, 2.0]);
    for step in 0..3 {
        let factor = tensor![1.0, f64::from(step)];
        let (used, _abandoned) = tape.scope(|| (x.dot(&factor), x * &factor));
        assert_eq!(used.backward().of(x), factor);
    }
    let moved = Box::new(tape);
    let y = moved.var(3.0);
    assert_eq!((y * y).backward().of(y).item(), 6.0);
}

#[test]
fn solve_passes_nan_back() {
    let tape = Tape::new();
    let b = tape.var(tensor![1.0f64]);
    let x = tape.constant(tensor![[2.0]]).solve(b).unwrap();
    assert!((x * f64::NAN).sum_all().backward().of(b)[[0]].is_nan());
}

#[test]
fn a_large_chain_needs_no_deep_stack() {
    const STEPS: u32 = if cfg!(debug_assertions) { 50_000 } else { 1_000_000 };
    let chain = || {
        let tape = Tape::new();
        let x: Var<'_, f64, ()> = tape.var(1.0);
        let mut y = x;
        (0..STEPS).for_each(|_| y += x);
        let _never_differentiated = (0..STEPS).fold(x, |y, _| y * x);
        y.backward().of(x).item()
    };
    let gradient = std::thread::Builder::new().stack_size(128 << 10).spawn(chain).unwrap().join().unwrap();
    assert_eq!(gradient, f64::from(STEPS + 1));
}

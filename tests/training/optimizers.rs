use shapebound::autodiff::{Adam, AdamW, Gradients, Model, Optimizer, Sgd, Tape};
use shapebound::{ErrorKind, Result, prelude::*};

use crate::assert_refused;
use crate::support::{Case, Draws, assert_close, on_any_threads};

/// Gradients that are exactly these slopes.
fn gradients<'a, T: Float>(pairs: impl IntoIterator<Item = (&'a DynTensor<T>, DynTensor<T>)>) -> Result<Gradients<T>> {
    let tape = Tape::new();
    let terms = pairs.into_iter().map(|(parameter, slope)| (tape.var(parameter) * slope).sum_all());
    terms.reduce(|sum, term| sum + term).unwrap().backward()
}

fn build<T: Float>(case: &Case, model: &impl Model<T>) -> Result<Optimizer<T>> {
    let number = |name| case.arguments[name].as_f64();
    macro_rules! set {
        ($method:ident, $($setter:ident),+) => {{
            let settings = number("lr").map_or($method::default(), $method::new);
            $(let settings = number(stringify!($setter)).map_or(settings, |value| settings.$setter(value));)+
            settings
        }};
    }
    let betas = case.arguments["betas"].as_array().map(|betas| [0, 1].map(|at| betas[at].as_f64().unwrap()));
    let (sgd, adam, adam_w) =
        (set!(Sgd, weight_decay, momentum), set!(Adam, weight_decay, eps), set!(AdamW, weight_decay, eps));
    match &*case.op {
        "SGD" if case.arguments["nesterov"] == true => sgd.nesterov().build(model),
        "SGD" => sgd.build(model),
        "Adam" => betas.map_or(adam, |[first, second]| adam.betas(first, second)).build(model),
        _ => betas.map_or(adam_w, |[first, second]| adam_w.betas(first, second)).build(model),
    }
}

/// As `run` in make_cases.py.
fn run<T: Float>(case: &Case) -> Result<Vec<DynTensor<f64>>> {
    let mut model = [0, 1].map(|at| case.operands[at].cast::<T>());
    let mut optimizer = build(case, &model)?;
    for step in 0..6 {
        let slopes = case.operands[2..].iter().map(|all| all.index_axis(0, step).unwrap().cast());
        let mut grads = gradients(model.iter().zip(slopes).take(1 + step % 2))?;
        if let Some(most) = case.arguments["clip"].as_f64() {
            grads.clip_norm(most)?;
        }
        optimizer.step(&mut model, &grads)?;
        optimizer.set_learning_rate(optimizer.learning_rate() * 0.8)?;
    }
    Ok(model.iter().map(|parameter| parameter.cast()).collect())
}

#[test]
fn optimizers_are_pytorchs() {
    for case in crate::cases(false) {
        case.check(run::<f64>(&case), 1e-12);
        case.check(run::<f32>(&case), 1e-6);
    }
}

#[test]
fn large_parameters_are_cut_into_pieces_on_any_threads() -> Result<()> {
    let mut draws = Draws::new(6);
    let [start, slopes] = [(); 2].map(|()| [0, 1, 8192, 8193, 3, 40_001].map(|len| draws.tensor::<f64>(&[len])));
    let trained = |is_adam| -> Result<_> {
        let mut model = start.clone();
        let mut optimizer =
            if is_adam { Adam::new(0.5).build(&model) } else { Sgd::new(0.5).momentum(0.5).build(&model) }?;
        for _ in 0..2 {
            let grads = gradients(model.iter().zip(slopes.clone()))?;
            optimizer.step(&mut model, &grads)?;
        }
        Ok(model)
    };
    for is_adam in [false, true] {
        for ((got, start), slope) in on_any_threads(|| trained(is_adam))?.iter().zip(&start).zip(&slopes) {
            // Under a constant gradient, each step of Adam is the learning rate.
            let moved = if is_adam { slope / (slope.abs() + 1e-8) } else { slope * 1.25 };
            assert_close(got, &(start - moved), 1e-12, "a parameter");
        }
    }
    Ok(())
}

#[test]
fn bad_settings_are_errors() -> Result<()> {
    let model = tensor![1.0f32];
    assert_refused(Adam::new(f64::NAN).build(&model), ErrorKind::Argument, "Adam: learning_rate is NaN");
    assert_refused(AdamW::default().betas(0.9, f64::NAN).build(&model), ErrorKind::Argument, "beta2 is NaN");
    assert_refused(Sgd::new(1e300).build(&model), ErrorKind::Argument, "must be a finite f32");
    #[cfg(feature = "half")]
    assert_refused(Sgd::default().build(&model.cast::<half::f16>()), ErrorKind::ElementType, "train in f32");
    let mut optimizer = Sgd::new(0.5).build(&model)?;
    assert_refused(optimizer.set_learning_rate(-1.0), ErrorKind::Argument, "learning_rate is -1.0");
    assert_eq!(optimizer.learning_rate(), 0.5);
    Ok(())
}

#[test]
fn clipping_counts_a_shared_parameter_once_and_refuses_infinity() -> Result<()> {
    let weight = tensor![1.0f32, 1.0].into_dyn();
    let slope = |a, b| (&weight, tensor![a, b].into_dyn());
    let mut grads = gradients([slope(1.0, 4.0), slope(2.0, 0.0)])?;
    assert_refused(grads.clip_norm(-1.0), ErrorKind::Argument, "0 or more");
    assert_eq!([grads.clip_norm(f64::INFINITY)?, grads.clip_norm(0.0)?, grads.clip_norm(1.0)?], [5.0, 5.0, 0.0]);
    assert!((gradients([slope(3e30, 4e30)])?.clip_norm(1.0)? / 5e30 - 1.0).abs() < 1e-6);

    let mut grads = gradients([slope(1.0, f32::INFINITY)])?;
    assert_refused(grads.clip_norm(1.0), ErrorKind::NotFinite, "is inf");
    assert_eq!(grads.get(&weight).unwrap()[[0]], 1.0);
    Ok(())
}

#[test]
fn gradients_of_several_passes_add_up() -> Result<()> {
    let one = || tensor![1.0].into_dyn();
    let mut model = [one(), one(), one()];
    let mut grads = gradients([(&model[2], one()), (&model[1], one())])?;
    grads.accumulate(gradients([(&model[1], one() * 2.0), (&model[0], one() * 4.0)])?)?;
    Sgd::new(1.0).build(&model)?.step(&mut model, &grads)?;
    assert_eq!(model, [one() * -3.0, one() * -2.0, one() * 0.0]);
    assert_refused(grads.accumulate(gradients([(&model[1], one())])?), ErrorKind::Argument, "a tensor changed");
    Ok(())
}

#[test]
fn passes_over_one_tape_add_up_for_each_variable() -> Result<()> {
    let (tape, weight, other) = (Tape::new(), tensor![[1.0, 1.0]], tensor![[2.0, 3.0]]);
    let (owned, lent, strided) = (tape.var(1.0), tape.var(&weight), tape.var(other.at(ix![.., ..;-1])));
    let (late, both) = (tape.var(1.0), || owned + lent.sum_all() + strided.sum_all());
    let mut grads = (both() * 3.0).backward();
    grads.accumulate((both() * 4.0 + late * 14.0).backward())?;
    assert_eq!([grads.of(owned).item(), grads.of(late).item()], [7.0, 14.0]);
    assert_eq!([grads.of(lent), grads.of(strided)], [&weight * 7.0, &weight * 7.0]);
    assert!((grads.clip_norm(100.0)? - 21.0).abs() < 1e-12);
    Ok(())
}

#[test]
fn a_step_needs_some_gradient() -> Result<()> {
    let (tape, mut model) = (Tape::new(), tensor![1.0, 2.0]);
    let grads = (tape.constant(3.0) * &model).sum_all().backward();
    let mut optimizer = Sgd::new(1.0).build(&model)?;
    assert_refused(optimizer.step(&mut model, &grads), ErrorKind::Argument, "`tape.var(&tensor)`");
    assert_eq!(optimizer.steps(), 0);
    Ok(())
}

#[test]
fn a_moment_never_lingers_among_the_subnormal_numbers() -> Result<()> {
    let mut model = tensor![0.0f32].into_dyn();
    let mut optimizer = Sgd::new(1.0).momentum(0.9).build(&model)?;
    for step in 0..100 {
        let grads = gradients([(&model, tensor![if step == 0 { 1e-35 } else { 0.0 }].into_dyn())])?;
        optimizer.step(&mut model, &grads)?;
    }
    assert_eq!(optimizer.state()["state.momentum_buffer"].item()?, 0.0);
    Ok(())
}

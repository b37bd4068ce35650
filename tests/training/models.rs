use shapebound::autodiff::{Gradients, Model, Sgd, Tape};
use shapebound::{ErrorKind, Result, model, prelude::*};

use crate::assert_refused;
use crate::support::{Draws, trials};

#[derive(Clone, Debug, PartialEq)]
struct Scaled<T: Copy, const N: usize> {
    weight: Tensor<T, (Fixed<N>,)>,
    scale: Inline<T, ()>,
}
model!(impl<T: Float, const N: usize> Model<T> for Scaled<T, N> { weight, scale });

impl<T: Float, const N: usize> Scaled<T, N> {
    fn new() -> Self {
        Self { weight: Tensor::ones(), scale: Inline::ones() }
    }

    fn gradients(&self) -> Gradients<T> {
        let tape = Tape::new();
        (tape.var(&self.weight) * tape.var(&self.scale)).sum_all().backward()
    }
}

#[test]
fn names_are_dotted_as_in_pytorch() {
    struct Whole<L> {
        layers: Vec<[L; 1]>,
        r#final: Option<DynTensor<f32>>,
        absent: Option<L>,
        any: Box<dyn Model<f32>>,
        #[expect(dead_code)]
        label: &'static str,
    }
    model!(impl<L: Model<f32>> Model<f32> for Whole<L> { layers, r#final, absent, any as "0", .. });

    let (layers, any) = (vec![[Scaled::<f32, 2>::new()]; 2], Box::new((tensor![1.0], inline![2.0])));
    let mut whole = Whole { layers, r#final: Some(tensor![1.0].into_dyn()), absent: None, any, label: "" };
    let names = "layers.0.0.weight layers.0.0.scale layers.1.0.weight layers.1.0.scale final 0.0 0.1";
    assert!(whole.parameters().iter().map(|(name, _)| name).eq(names.split(' ')));
    assert!(whole.parameters_mut().iter().map(|(name, _)| name).eq(names.split(' ')));
}

#[test]
fn gradients_of_other_tensors_are_refused_and_change_nothing() -> Result<()> {
    let (mut model, other) = (Scaled::<f32, 2>::new(), Scaled::<f32, 2>::new());
    let mut optimizer = Sgd::new(0.5).momentum(0.5).build(&model)?;
    assert_refused(optimizer.step(&mut model, &other.gradients()), ErrorKind::Argument, "2 of the 2 gradients");
    assert_refused(optimizer.step_part(&mut model, &other.gradients()), ErrorKind::Argument, "2 of the 2 gradients");

    let copied = Tape::new().var(model.scale).backward();
    assert_refused(optimizer.step(&mut model, &copied), ErrorKind::Argument, "of a copy");
    let of_view = Tape::new().var(model.weight.flip::<0>()).sum_all().backward();
    assert_refused(optimizer.step(&mut model, &of_view), ErrorKind::Argument, "take views of the variable");

    let grads = model.gradients();
    let mut moved = Box::new(model);
    assert_refused(optimizer.step(&mut moved, &grads), ErrorKind::Argument, "1 of the 2 gradients");
    assert_eq!((&*moved, optimizer.steps(), optimizer.state()["state.weight.step"].item()?), (&other, 0, 0.0));

    let grads = moved.gradients();
    optimizer.step(&mut moved, &grads)?;
    assert_eq!(*moved, Scaled { weight: tensor![0.5, 0.5], scale: Inline::zeros() });
    assert_refused(optimizer.step(&mut moved, &grads), ErrorKind::Argument, "\"weight\" has changed since `backward`");
    Ok(())
}

#[test]
fn any_small_change_makes_a_gradient_stale() -> Result<()> {
    fn check<T: Float>(draws: &mut Draws) -> Result<()> {
        let len = 2 + draws.below(300);
        let mut model = draws.tensor::<T>(&[len]).abs() + T::one();
        let grads = Tape::new().var(&model).sum_all().backward()?;
        let [first, second] = [draws.below(len / 2), len / 2 + draws.below(len / 2)];
        match draws.below(2) {
            0 => model[[first]] *= T::one() + T::epsilon(),
            _ => (model[[first]], model[[second]]) = (-model[[first]], -model[[second]]),
        }
        assert_refused(Sgd::default().build(&model)?.step(&mut model, &grads), ErrorKind::Argument, "stale");
        Ok(())
    }
    let mut draws = Draws::new(7);
    (0..trials()).try_for_each(|_| check::<f32>(&mut draws).and_then(|()| check::<f64>(&mut draws)))
}

#[test]
fn a_parameter_may_be_lent_many_times_or_reshaped() -> Result<()> {
    for times in [1, 2, 20] {
        let (tape, mut weight) = (Tape::new(), tensor![[0.0, 0.0]]);
        let terms = (0..times).map(|_| tape.var(&weight).sum_all());
        let grads = terms.fold(tape.var(weight.flatten()).sum_all(), |sum, term| sum + term).backward();
        Sgd::new(1.0).build(&weight)?.step(&mut weight, &grads)?;
        assert_eq!(weight, Tensor::<f64, shape![1, 2]>::full(-1.0 - f64::from(times)));
    }
    Ok(())
}

#[test]
fn an_optimizer_keeps_to_the_model_that_it_was_built_for() -> Result<()> {
    struct Twice {
        a: Tensor<f32, shape![1]>,
        b: Tensor<f32, shape![1]>,
    }
    model!(impl Model<f32> for Twice { a, b as "a" });
    assert_refused(
        Sgd::default().build(&Twice { a: tensor![1.0], b: tensor![1.0] }),
        ErrorKind::Argument,
        "named \"a\"",
    );

    let (model, mut optimizer) = (Scaled::<f32, 2>::new(), Sgd::default().build(&Scaled::<f32, 2>::new())?);
    let grads = model.gradients();
    assert_refused(optimizer.step(&mut Scaled::<f32, 3>::new(), &grads), ErrorKind::Shape, "\"weight\" has shape [3]");
    assert_refused(optimizer.step(&mut [model], &grads), ErrorKind::Argument, "has \"0.weight\" where");
    assert_refused(optimizer.step(&mut tensor![1.0], &grads), ErrorKind::Argument, "was built for 2");
    Ok(())
}

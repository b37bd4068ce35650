use shapebound::autodiff::{Adam, AdamW, Optimizer, Sgd, Tape};
use shapebound::{ErrorKind, Result, model, prelude::*};

use crate::assert_refused;

#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pub weight: Tensor<f32, shape![3, 4]>,
    pub bias: Tensor<f32, shape![3]>,
    pub unused: Tensor<f32, shape![2]>,
}
model!(impl Model<f32> for Classifier { weight, bias, unused });

impl Classifier {
    pub fn new() -> Self {
        let weight = Tensor::from_fn(|[row, column]| (row as f32 - column as f32) / 4.0);
        Self { weight, bias: Tensor::zeros(), unused: Tensor::ones() }
    }

    pub fn train(&mut self, optimizer: &mut Optimizer<f32>, steps: usize) -> Result<()> {
        let x = Tensor::<f32, shape![5, 4]>::from_fn(|[row, column]| (row * column % 5) as f32 - 2.0);
        for _ in 0..steps {
            let tape = Tape::seeded(optimizer.steps());
            let logits = tape.constant(&x).dropout(0.25).linear(tape.var(&self.weight), tape.var(&self.bias));
            let grads = logits.cross_entropy(tensor![0, 1, 2, 1, 0])?.backward();
            optimizer.step(self, &grads)?;
            optimizer.set_learning_rate(optimizer.learning_rate() * 0.75)?;
        }
        Ok(())
    }
}

/// Each method, with some settings and with its defaults.
pub fn methods(model: &Classifier) -> Result<[[Optimizer<f32>; 2]; 5]> {
    Ok([
        [Sgd::new(0.5).build(model)?, Sgd::default().momentum(0.5).build(model)?],
        [Sgd::new(0.5).momentum(0.9).weight_decay(0.1).build(model)?, Sgd::default().build(model)?],
        [Sgd::new(0.5).momentum(0.9).nesterov().build(model)?, Sgd::default().momentum(0.5).nesterov().build(model)?],
        [Adam::new(0.5).betas(0.5, 0.75).eps(0.125).build(model)?, Adam::default().build(model)?],
        [AdamW::new(0.5).weight_decay(0.25).build(model)?, AdamW::default().build(model)?],
    ])
}

#[test]
fn a_resumed_run_has_the_bits_of_an_unbroken_one() -> Result<()> {
    for before in [0, 3] {
        for [mut unbroken, mut resumed] in methods(&Classifier::new())? {
            let mut model = Classifier::new();
            model.train(&mut unbroken, before)?;
            let mut copy = model.clone();
            resumed.load_state(&unbroken.state())?;
            model.train(&mut unbroken, 4)?;
            copy.train(&mut resumed, 4)?;
            assert_eq!((&copy, resumed.state()), (&model, unbroken.state()));
            assert!(model.weight != Classifier::new().weight && model.unused == Classifier::new().unused);
        }
    }
    Ok(())
}

#[test]
fn a_state_that_does_not_fit_changes_nothing() -> Result<()> {
    let mut model = Classifier::new();
    let mut optimizer = Adam::default().build(&model)?;
    model.train(&mut optimizer, 1)?;
    let earlier = optimizer.state();
    model.train(&mut optimizer, 1)?;
    let now = optimizer.state();

    let number = |value| Some(DynTensor::full(&[], value).unwrap());
    for (name, tensor, kind, words) in [
        ("state.unused.step", None, ErrorKind::MissingTensor, "no \"state.unused.step\""),
        ("state.bias.exp_avg_sq", None, ErrorKind::MissingTensor, "no \"state.bias.exp_avg_sq\""),
        ("state.bias.exp_avg", number(0.0), ErrorKind::Shape, "has shape [] in the state, and must have [3]"),
        ("state.other.step", number(0.0), ErrorKind::Format, "\"state.other.step\""),
        ("steps", number(1.5), ErrorKind::Format, "a count of steps"),
        ("state.bias.step", number(-1.0), ErrorKind::Format, "a count of steps"),
        ("adam.beta1", number(1.0), ErrorKind::Argument, "beta1 is 1.0"),
    ] {
        let mut state = earlier.clone();
        state.remove(name);
        state.extend(tensor.map(|tensor| (name.to_string(), tensor)));
        assert_refused(optimizer.load_state(&state), kind, words);
    }
    assert_refused(optimizer.load_state(&AdamW::default().build(&model)?.state()), ErrorKind::Argument, "\"adamw\"");
    assert_eq!(optimizer.state(), now);
    Ok(())
}

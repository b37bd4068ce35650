//! Finds the length and the friction of a pendulum from its angles, by gradients through the simulation.
//!
//! `cargo run --release --features autodiff --example pendulum`

use shapebound::autodiff::{Adam, Tape, Var};
use shapebound::{Result, model, prelude::*};

const GRAVITY: f64 = 9.81;
const SECONDS_A_STEP: f64 = 0.02;
const STEPS: usize = 100;

struct Pendulum {
    length: Inline<f64, shape![]>,
    friction: Inline<f64, shape![]>,
}
model!(impl Model<f64> for Pendulum { length, friction });

impl Pendulum {
    fn new(length: f64, friction: f64) -> Self {
        Self { length: Inline::full(length), friction: Inline::full(friction) }
    }

    /// The angles over time, when it is let go from each of three.
    fn swing<'t>(&'t self, tape: &'t Tape) -> Var<'t, f64, shape![STEPS, 3]> {
        let (pull, friction) = (GRAVITY / tape.var(&self.length), tape.var(&self.friction));
        let (mut angle, mut speed) = (tape.constant(tensor![0.4, 1.2, 2.0]), tape.constant(tensor![0.0, 0.0, 0.0]));
        let angles: [_; STEPS] = std::array::from_fn(|_| {
            speed -= (angle.sin() * pull + speed * friction) * SECONDS_A_STEP;
            angle += speed * SECONDS_A_STEP;
            angle
        });
        angles.stack::<0>()
    }
}

fn main() -> Result<()> {
    // The measurements, as a protractor with marks 0.05 apart gives them.
    let measured = (Pendulum::new(0.8, 0.3).swing(&Tape::inference()).value() / 0.05).round() * 0.05;

    let mut pendulum = Pendulum::new(1.2, 0.0);
    let mut optimizer = Adam::new(0.02).build(&pendulum)?;
    for step in 0..=200 {
        let tape = Tape::new();
        let loss = pendulum.swing(&tape).mse_loss(&measured);
        if step % 40 == 0 {
            println!("step {step:3}  loss {:.5}", loss.item());
        }
        let grads = loss.backward();
        optimizer.step(&mut pendulum, &grads)?;
    }

    let (length, friction) = (pendulum.length.item(), pendulum.friction.item());
    println!("length {length:.3} (truly 0.8), friction {friction:.3} (truly 0.3)");
    assert!((length - 0.8).abs() < 0.01 && (friction - 0.3).abs() < 0.01);
    Ok(())
}

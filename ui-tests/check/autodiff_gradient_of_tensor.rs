use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let weight = tensor![1.0f32];
    let grads = tape.var(&weight).sum_all().backward();
    let _ = grads.of(&weight); // fix: let _ = grads.get(&weight);
}

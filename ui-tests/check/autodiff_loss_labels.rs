use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let logits = tape.var(Tensor::<f32, shape![8, 10]>::zeros());
    let labels = Tensor::<u8, shape![8, 1]>::zeros();
    let _ = logits.cross_entropy(&labels); // fix: let _ = logits.cross_entropy(labels.squeeze::<1>());
}

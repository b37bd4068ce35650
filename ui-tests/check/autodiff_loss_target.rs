use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let prediction = tape.var(Tensor::<f32, shape![8, 1]>::zeros());
    let target = Tensor::<f32, shape![8]>::zeros();
    let _ = prediction.mse_loss(&target); // fix: let _ = prediction.squeeze::<1>().mse_loss(&target);
}

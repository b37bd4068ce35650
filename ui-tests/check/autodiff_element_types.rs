use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let x = tape.var(Tensor::<f32, shape![2, 3]>::ones());
    let _ = x * 2.0f64; // fix: let _ = x * 2.0;
}

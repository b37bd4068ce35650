use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let x = tape.var(Tensor::<f32, shape![2, 3]>::ones());
    let _ = tape.scope(|| x.dims()); // fix: let _ = tape.scope(|| x).dims();
}

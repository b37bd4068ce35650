use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let x = tape.var(Tensor::<f32, shape![2, 3]>::ones());
    let y = {
        let factor = tensor![1.0, 2.0, 3.0];
        x * &factor // fix: x * factor
    };
    let _ = y.sum_all().backward();
}

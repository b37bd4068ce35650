use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let tape = Tape::new();
    let x = tape.var(Tensor::<f32, shape![2, 3]>::ones());
    let _ = x.matmul(x).relu().sum_all().backward(); // fix: let _ = x.matmul(x.t()).relu().sum_all().backward();
}

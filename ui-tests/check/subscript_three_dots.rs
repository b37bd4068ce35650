use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.at(ix![1...3]); // fix: let _ = a.at(ix![1..=3]);
}

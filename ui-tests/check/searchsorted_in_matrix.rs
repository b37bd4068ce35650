use shapebound::prelude::*;

fn main() {
    let sorted = Tensor::<f32, shape![2, 3]>::ones();
    let _ = sorted.searchsorted(tensor![1.0]); // fix: let _ = sorted.at(ix![0]).searchsorted(tensor![1.0]);
}

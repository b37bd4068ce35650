use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.at_disjoint(ix![0], (ix![1], ix![4])); // fix: let _ = a.at_disjoint(ix![0], (ix![1], ix![3]));
}

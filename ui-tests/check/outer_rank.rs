use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let v = Tensor::<f32, shape![4]>::ones();
    let _ = a.outer(&v); // fix: let _ = a.flatten().outer(&v);
}

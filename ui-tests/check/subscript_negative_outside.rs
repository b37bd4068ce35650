use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.at(ix![-5]).sum_all(); // fix: let _ = a.at(ix![-4]).sum_all();
}

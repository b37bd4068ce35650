use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let b = Tensor::<f32, shape![7, 3]>::ones();
    let _ = a.cat::<0>(&b); // fix: let _ = a.cat_as::<0, shape![5010, 3]>(&b);
}

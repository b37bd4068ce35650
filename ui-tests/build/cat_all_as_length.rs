use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = [&a, &a, &a].cat_all_as::<0, shape![10006, 3]>(); // fix: let _ = [&a, &a, &a].cat_all_as::<0, shape![15009, 3]>();
}

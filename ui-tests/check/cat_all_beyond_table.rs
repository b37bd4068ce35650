use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2049]>::ones();
    let _ = [&a, &a, &a].cat_all::<0>(); // fix: let _ = [&a, &a, &a].cat_all_as::<0, shape![6147]>();
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _: Tensor<f32, shape![4, 4]> = a.cat_as::<0, _>(&a); // fix: let _: Tensor<f32, shape![4, 3]> = a.cat_as::<0, _>(&a);
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.cat_as::<0, shape![10007, 3]>(&a); // fix: let _ = a.cat_as::<0, shape![10006, 3]>(&a);
}

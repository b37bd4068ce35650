use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4000]>::ones();
    let b = Tensor::<f32, shape![107]>::ones();
    let _ = a.cat::<0>(&b); // fix: let _ = a.cat_as::<0, shape![4107]>(&b);
}

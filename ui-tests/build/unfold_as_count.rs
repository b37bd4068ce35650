use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9]>::ones();
    let _ = x.unfold_as::<0, 3, 2, shape![3, 3]>(); // fix: let _ = x.unfold_as::<0, 3, 2, shape![4, 3]>();
}

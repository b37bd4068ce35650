use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![5, 7]>::ones();
    let _ = x.unfold_as::<0, 2, 1, shape![4, 2, 7]>(); // fix: let _ = x.unfold_as::<0, 2, 1, shape![4, 7, 2]>();
}

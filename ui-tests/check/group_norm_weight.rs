use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 3]>::ones();
    let (short, right) = (Tensor::<f32, shape![3]>::ones(), Tensor::<f32, shape![4]>::ones());
    let _ = x.group_norm::<2>(&short, &right, 1e-5); // fix: let _ = x.group_norm::<2>(&right, &right, 1e-5);
}

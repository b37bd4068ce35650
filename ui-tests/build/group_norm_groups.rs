use shapebound::prelude::*;

fn main() {
    let (x, weight) = (Tensor::<f32, shape![1, 4, 3]>::ones(), Tensor::<f32, shape![4]>::ones());
    let _ = x.group_norm::<3>(&weight, &weight, 1e-5); // fix: let _ = x.group_norm::<2>(&weight, &weight, 1e-5);
}

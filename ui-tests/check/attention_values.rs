use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let (k, v) = (Tensor::<f32, shape![2, 3, 7, 8]>::ones(), Tensor::<f32, shape![2, 7, 3, 8]>::ones());
    let _ = q.attention(&k, &v); // fix: let _ = q.attention(&k, v.permute::<0, 2, 1, 3>());
}

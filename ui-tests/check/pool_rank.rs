use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![4, 8, 8]>::ones();
    let _ = x.max_pool2d::<2, 2, 0>(); // fix: let _ = x.unsqueeze::<0>().max_pool2d::<2, 2, 0>();
}

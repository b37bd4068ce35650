use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let _ = x.avg_pool2d::<9, 1, 0>(); // fix: let _ = x.avg_pool2d::<8, 1, 0>();
}

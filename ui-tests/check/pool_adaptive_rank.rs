use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![4, 8, 8]>::ones();
    let _ = x.adaptive_avg_pool2d::<1, 1>(); // fix: let _ = x.unsqueeze::<0>().adaptive_avg_pool2d::<1, 1>();
}

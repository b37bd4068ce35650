use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![1, 2, 1, 2, 1, 2]>::ones();
    let _ = a.unsqueeze::<0>(); // fix: let _ = a.into_dyn().unsqueeze(0).unwrap();
}

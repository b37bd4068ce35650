use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    let _ = a.tril(0); // fix: let _ = a.unsqueeze::<0>().tril(0);
}

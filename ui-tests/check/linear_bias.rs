use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![64, 784]>::ones();
    let w = Tensor::<f32, shape![10, 784]>::ones();
    let bias = Tensor::<f32, shape![12]>::ones();
    let _ = x.linear(&w, &bias); // fix: let _ = x.linear(&w, bias.narrow::<0, 0, 10>());
}

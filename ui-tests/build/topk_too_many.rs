use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.topk::<-1, 4>(); // fix: let _ = a.topk::<-1, 3>();
}

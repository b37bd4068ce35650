use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 8]>::ones();
    let _ = x.fftn::<axes![1, -1]>(); // fix: let _ = x.fftn::<axes![0, -1]>();
}

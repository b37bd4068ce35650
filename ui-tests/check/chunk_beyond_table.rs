use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![10006]>::ones();
    let _ = a.chunk::<0, 2>(); // fix: let _ = a.chunk_as::<0, 2, shape![5003]>();
}

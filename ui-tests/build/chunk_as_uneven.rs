use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.chunk_as::<0, 2, shape![2501, 3]>(); // fix: let _ = a.chunk_as::<0, 1, shape![5003, 3]>();
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let ids = tensor![0].into_dyn();
    let _ = a.embedding(&ids).unwrap(); // fix: let _ = a.embedding(Tensor::<i32, shape![1]>::try_from(ids).unwrap()).unwrap();
}

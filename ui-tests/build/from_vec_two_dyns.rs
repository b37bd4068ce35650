use shapebound::prelude::*;

struct Batch;
struct Seq;

fn main() {
    let elements = vec![0u8; 6];
    let _ = Tensor::<u8, shape![dyn Batch, dyn Seq]>::from_vec(elements); // fix: let _ = Tensor::from_vec_in(elements, (Dyn::<Batch>::new(2), Dyn::<Seq>::new(3)));
}

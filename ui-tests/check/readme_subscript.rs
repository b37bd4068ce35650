use shapebound::prelude::*;
struct Batch;

fn main() {
    let images = Tensor::<f32, shape![dyn Batch, 28, 28]>::ones_with([32]);
    let edges = images.at(ix![.., 1..]) - images.at(ix![.., ..-2]); // fix: let edges = images.at(ix![.., 1..]) - images.at(ix![.., ..-1]);
    let patches = rearrange!(&edges, "b (h p) (w q) -> b (h w) (p q)", p = 9, q = 7);
    let _: Tensor<f32, shape![dyn Batch, 12, 12]> = patches.matmul(patches.t());
}

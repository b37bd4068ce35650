use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = (&a, tensor![1.0, 2.0]).meshgrid(); // fix: let _ = (a.flatten(), tensor![1.0, 2.0]).meshgrid();
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let v = tensor![1.0f32, 2.0];
    let _ = a.linear(a.t(), &v).permute::<1, 0>(); // fix: let _ = a.linear(&a, &v).permute::<1, 0>();
}

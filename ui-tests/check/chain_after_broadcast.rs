use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let v = tensor![1.0f32, 2.0];
    let _ = (&a + &v).permute::<1, 0>().to_vec(); // fix: let _ = (&a + v.new_axis::<1>()).permute::<1, 0>().to_vec();
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.narrow::<0, 1, 5>().permute::<1, 0>(); // fix: let _ = a.narrow::<0, 1, 1>().permute::<1, 0>();
}

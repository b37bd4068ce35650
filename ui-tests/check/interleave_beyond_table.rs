use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.repeat_interleave::<0, 2>(); // fix: let _ = a.repeat_interleave_as::<0, 2, shape![10006, 3]>();
}

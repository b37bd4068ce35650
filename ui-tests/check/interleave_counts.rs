use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.repeat_interleave_by::<0, ()>(tensor![1, 0, 2]); // fix: let _ = a.repeat_interleave_by::<1, ()>(tensor![1, 0, 2]);
}

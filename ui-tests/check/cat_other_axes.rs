use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5, 3, 2]>::ones();
    let b = Tensor::<f32, shape![4, 7, 2]>::ones();
    let _ = a.cat::<1>(&b); // fix: let _ = a.narrow::<0, 0, 4>().cat::<1>(&b);
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let at = tensor![[0], [1]].into_dyn();
    let _ = a.gather::<1>(&at).unwrap(); // fix: let _ = a.view().into_dyn().gather(1, &at).unwrap();
}

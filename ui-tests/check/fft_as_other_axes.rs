use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![4, 8]>::ones();
    let _ = x.rfftn_as::<axes![0, 1], shape![3, 5]>(); // fix: let _ = x.rfftn_as::<axes![0, 1], shape![4, 5]>();
}

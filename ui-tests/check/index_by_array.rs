use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.index_select::<0>(&[1usize, 0]).unwrap(); // fix: let _ = a.index_select::<0>(tensor![1, 0]).unwrap();
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.block_in([1, 1], (1, 2)).unwrap().to_vec(); // fix: let _ = a.block_in([1, 1], (Fixed::<1>, Fixed::<2>)).unwrap().to_vec();
}

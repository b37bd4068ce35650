use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "rows cols -> rows").sum_all(); // fix: let _ = reduce!(&x, "rows cols -> rows", sum).sum_all();
}

use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "s (h e) -> h s e" as shape![5, 8, 5], h = 5); // fix: let _ = rearrange!(&x, "s (h e) -> h s e" as shape![5, 8, 6], h = 5);
}

use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "s (h e) -> h s e", h = 5, e = 5); // fix: let _ = rearrange!(&x, "s (h e) -> h s e", h = 5, e = 6);
}

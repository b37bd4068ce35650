use shapebound::prelude::*;

struct Heads;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let heads: usize = 5;
    let _ = rearrange!(&x, "s (h e) -> h s e", h = dyn heads); // fix: let _ = rearrange!(&x, "s (h e) -> h s e", h = dyn Dyn::<Heads>::new(heads));
}

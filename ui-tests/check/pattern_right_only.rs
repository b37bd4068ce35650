use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "h w -> h w c"); // fix: let _ = rearrange!(&x, "h w -> h w c", c = 3);
}

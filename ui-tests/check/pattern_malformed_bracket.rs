use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "h w -> (w h"); // fix: let _ = rearrange!(&x, "h w -> (w h)");
}

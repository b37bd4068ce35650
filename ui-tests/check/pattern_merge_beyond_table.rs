use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![101, 103]>::ones();
    let _ = rearrange!(&x, "h w -> (w h)"); // fix: let _ = rearrange!(&x, "h w -> (w h)" as shape![10_403]);
}

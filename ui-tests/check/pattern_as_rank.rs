use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = rearrange!(&x, "h w -> (w h)" as shape![240, 1]); // fix: let _ = rearrange!(&x, "h w -> (w h)" as shape![240]);
}

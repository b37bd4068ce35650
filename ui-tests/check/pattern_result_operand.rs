use shapebound::prelude::*;

fn main() {
    let x = tensor![[1, 2]].into_dyn();
    let _ = rearrange!(x.t(), "a b -> b a"); // fix: let _ = rearrange!(x.t().unwrap(), "a b -> b a");
}

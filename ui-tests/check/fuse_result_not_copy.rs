use shapebound::prelude::*;

fn main() {
    let a = tensor![1, 2];
    let _ = fuse!(a => a.to_string()).to_tensor(); // fix: let _ = a.map(|a| a.to_string());
}

use shapebound::prelude::*;

fn main() {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = [1; 17];
    let _ = fuse!(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q => 0); // fix: let _ = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q];
}

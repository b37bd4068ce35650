use shapebound::{kinds::*, prelude::*};

struct Mine;
impl Keep<u8> for Mine { type Own<To: Shape> = Heap<u8>; type Both<L: Keep<u8>, To: Shape> = Heap<u8>; } // fix: impl Mine {}

fn main() {
    let _ = (Mine, Unit);
}

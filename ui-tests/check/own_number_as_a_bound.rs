use shapebound::*;

fn takes<T: CustomNumber>(_: T) {} // fix: fn takes<T: Number>(_: T) {}

fn main() {
    takes(1.0f32);
}

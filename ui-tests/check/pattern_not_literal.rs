use shapebound::prelude::*;

fn main() {
    let (a, pattern) = (tensor![1, 2].into_dyn(), String::from("i->"));
    let _ = einsum!(pattern, &a); // fix: let _ = DynTensor::einsum(&pattern, &[a.view()]);
}

use shapebound::prelude::*;

fn main() {
    let view;
    {
        let a = Tensor::<f32, shape![2, 3]>::ones();
        view = a.t(); // fix: view = a.t().to_tensor();
    }
    assert_eq!(view[[0, 0]], 1.0);
}

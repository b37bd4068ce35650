use shapebound::prelude::*;

fn main() {
    let view;
    {
        let d = DynTensor::<f32>::ones(&[2, 3]).unwrap();
        view = d.t().unwrap(); // fix: view = d.t().unwrap().to_tensor();
    }
    assert_eq!(view.dims(), [3, 2]);
}

use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let (a, at) = (a.into_dyn(), vec![1usize, 0]);
    let _ = a.take(&at).unwrap(); // fix: let _ = a.take(View::<_, shape![dyn ()]>::from_slice(&at).unwrap()).unwrap();
}

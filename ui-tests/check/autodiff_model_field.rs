use shapebound::{model, prelude::*};

pub struct Layer {
    pub weight: Tensor<f32, shape![3]>,
    pub dropout: f64,
}
model!(impl Model<f32> for Layer { weight, dropout }); // fix: model!(impl Model<f32> for Layer { weight, .. });

fn main() {}

use shapebound::{model, prelude::*};

pub struct Layer {
    pub weight: Tensor<f32, shape![3]>,
    pub bias: Tensor<f32, shape![3]>,
}
model!(impl Model<f32> for Layer { weight }); // fix: model!(impl Model<f32> for Layer { weight, bias });

fn main() {}

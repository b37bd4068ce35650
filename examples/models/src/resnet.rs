//! ResNet-18, for images of 224 by 224.

use shapebound::prelude::*;
use shapebound::{Result, math};

use crate::layers::{Batch, Linear, Weights};

pub const REPOSITORY: &str = "timm/resnet18.a1_in1k";

/// `C` channels of `N` by `N`.
pub type Maps<const C: usize, const N: usize> = Tensor<f32, shape![dyn Batch, C, N, N]>;

/// A convolution with a window of `K` by `K`, and the batch norm after it, folded into its weight and a bias.
struct Conv<const IN: usize, const OUT: usize, const K: usize, const STRIDE: usize, const PADDING: usize> {
    weight: Tensor<f32, shape![OUT, IN, K, K]>,
    bias: Tensor<f32, shape![OUT]>,
}

impl<const IN: usize, const OUT: usize, const K: usize, const STRIDE: usize, const PADDING: usize>
    Conv<IN, OUT, K, STRIDE, PADDING>
{
    fn load(conv: Weights, norm: Weights) -> Result<Self> {
        let stat = |name| norm.get::<Tensor<f32, shape![OUT]>>(name);
        let scale = stat("weight")? / (stat("running_var")? + 1e-5).sqrt();
        let weight = conv.get::<Tensor<f32, shape![OUT, IN, K, K]>>("weight")?;
        let weight = weight * scale.reshape_as::<shape![OUT, Unit, Unit, Unit]>();
        Ok(Self { weight, bias: stat("bias")? - stat("running_mean")? * scale })
    }

    fn forward<const N: usize, const M: usize>(&self, x: &Maps<IN, N>) -> Maps<OUT, M> {
        x.conv2d_as::<STRIDE, PADDING, 1, 1, shape![dyn Batch, OUT, M, M]>((&self.weight, &self.bias))
    }
}

fn activate<const C: usize, const N: usize>(mut y: Maps<C, N>) -> Maps<C, N> {
    fuse_mut!(mut y => *y = math::relu(*y));
    y
}

struct Block<const IN: usize, const OUT: usize, const STRIDE: usize>(
    Conv<IN, OUT, 3, STRIDE, 1>,
    Conv<OUT, OUT, 3, 1, 1>,
);

impl<const IN: usize, const OUT: usize, const STRIDE: usize> Block<IN, OUT, STRIDE> {
    fn load(w: Weights) -> Result<Self> {
        Ok(Self(Conv::load(w.at("conv1"), w.at("bn1"))?, Conv::load(w.at("conv2"), w.at("bn2"))?))
    }

    fn forward<const N: usize, const M: usize>(&self, x: &Maps<IN, N>, shortcut: &Maps<OUT, M>) -> Maps<OUT, M> {
        let mut y: Maps<OUT, M> = self.1.forward::<M, M>(&activate(self.0.forward::<N, M>(x)));
        fuse_mut!(mut y, shortcut => *y = math::relu(*y + shortcut));
        y
    }
}

/// Two blocks, of which the first halves the side.
struct Stage<const IN: usize, const OUT: usize>(Conv<IN, OUT, 1, 2, 0>, Block<IN, OUT, 2>, Block<OUT, OUT, 1>);

impl<const IN: usize, const OUT: usize> Stage<IN, OUT> {
    fn load(w: Weights) -> Result<Self> {
        let shortcut = Conv::load(w.at("0.downsample.0"), w.at("0.downsample.1"))?;
        Ok(Self(shortcut, Block::load(w.at(0))?, Block::load(w.at(1))?))
    }

    fn forward<const N: usize, const M: usize>(&self, x: &Maps<IN, N>) -> Maps<OUT, M> {
        let x = self.1.forward(x, &self.0.forward::<N, M>(x));
        self.2.forward(&x, &x)
    }
}

pub struct ResNet18 {
    stem: Conv<3, 64, 7, 2, 3>,
    blocks: [Block<64, 64, 1>; 2],
    stages: (Stage<64, 128>, Stage<128, 256>, Stage<256, 512>),
    head: Linear<512, 1000>,
}

impl ResNet18 {
    pub fn load(w: Weights) -> Result<Self> {
        Ok(Self {
            stem: Conv::load(w.at("conv1"), w.at("bn1"))?,
            blocks: [Block::load(w.at("layer1.0"))?, Block::load(w.at("layer1.1"))?],
            stages: (Stage::load(w.at("layer2"))?, Stage::load(w.at("layer3"))?, Stage::load(w.at("layer4"))?),
            head: Linear::load(w.at("fc"))?,
        })
    }

    pub fn forward(&self, images: &Maps<3, 224>) -> Tensor<f32, shape![dyn Batch, 1000]> {
        let x: Maps<64, 112> = self.stem.forward(images);
        // The relu does not change which element is the largest, so it waits for the smaller maps.
        let x: Maps<64, 56> = activate(x.max_pool2d::<3, 2, 1>());
        let x = self.blocks.iter().fold(x, |x, block| block.forward(&x, &x));
        let x: Maps<128, 28> = self.stages.0.forward(&x);
        let x: Maps<256, 14> = self.stages.1.forward(&x);
        let x: Maps<512, 7> = self.stages.2.forward(&x);
        x.mean_axes::<axes![2, 3]>().linear(&self.head.weight, &self.head.bias)
    }
}

//! Analyses the handwritten digits with every shape checked: their principal components by `svd`, and a classifier by
//! `lstsq`.
//!
//! Try dropping the `t()`, or fitting to the test labels: the program stops compiling.

use std::error::Error;

use shapebound::prelude::*;

const PIXELS: usize = 64;
const CLASSES: usize = 10;
const TRAIN: usize = 1500;
const TEST: usize = 297;
const COMPONENTS: usize = 30;

type Matrix<const ROWS: usize, const COLUMNS: usize> = Tensor<f64, shape![ROWS, COLUMNS]>;

/// The directions in which images differ the most.
struct Components {
    mean: Tensor<f64, shape![PIXELS]>,
    directions: Matrix<COMPONENTS, PIXELS>,
    /// The share of the variance along each direction, and along those that were left out.
    shares: Tensor<f64, shape![PIXELS]>,
}

impl Components {
    fn of(images: View<'_, f64, shape![TRAIN, PIXELS]>) -> shapebound::Result<Self> {
        let mean = images.mean::<0>();
        let (_, spread, directions) = (images - &mean).svd()?;
        let variances = &spread * &spread;
        let shares = &variances / variances.sum_all();
        Ok(Self { mean, directions: directions.narrow::<0, 0, COMPONENTS>().to_tensor(), shares })
    }

    fn scores<const N: usize>(&self, images: View<'_, f64, shape![N, PIXELS]>) -> Matrix<N, COMPONENTS> {
        (images - &self.mean).matmul(self.directions.t())
    }
}

/// The linear function of the features that comes nearest to 1 for an image's digit, and to 0 for the others.
struct Classifier<const FEATURES: usize> {
    weights: Matrix<FEATURES, CLASSES>,
    bias: Tensor<f64, shape![CLASSES]>,
}

impl<const FEATURES: usize> Classifier<FEATURES> {
    fn fit(
        features: View<'_, f64, shape![TRAIN, FEATURES]>,
        targets: &Matrix<TRAIN, CLASSES>,
    ) -> shapebound::Result<Self> {
        let mean = features.mean::<0>();
        let weights = (features - &mean).lstsq(targets)?;
        Ok(Self { bias: targets.mean::<0>() - mean.matmul(&weights), weights })
    }

    fn count_right(
        &self,
        features: View<'_, f64, shape![TEST, FEATURES]>,
        labels: View<'_, usize, shape![TEST]>,
    ) -> usize {
        (features.matmul(&self.weights) + &self.bias).argmax::<1>().equal(labels).cast::<usize>().sum_all()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = include_str!("data/digits.csv").lines().flat_map(|line| line.split(',')).map(str::parse);
    let table = Tensor::<u8, shape![TRAIN + TEST, PIXELS + 1]>::from_vec(numbers.collect::<Result<_, _>>()?)?;
    let (images, labels) = (table.at(ix![.., ..-1]).cast::<f64>(), table.at(ix![.., -1]).cast::<usize>());
    let (train, test) = (images.narrow::<0, 0, TRAIN>(), images.narrow::<0, TRAIN, TEST>());
    let (train_labels, test_labels) = (labels.narrow::<0, 0, TRAIN>(), labels.narrow::<0, TRAIN, TEST>());
    let classes = Tensor::<usize, shape![CLASSES]>::from_fn(|[class]| class);
    let targets = train_labels.at(ix![.., None]).equal(&classes).cast::<f64>();

    // Some pixels are always blank, so the normal equations would be singular.
    println!("the images have rank {} of {PIXELS}", train.matrix_rank()?.item());
    let components = Components::of(train)?;
    let explained = components.shares.cumsum::<0>();
    for count in [1, 2, 10, COMPONENTS] {
        println!("the first {count:2} components hold {:.1}% of the variance", 100.0 * explained[[count - 1]]);
    }

    let right = Classifier::fit(train, &targets)?.count_right(test, test_labels);
    println!("least squares on {PIXELS} pixels: {right}/{TEST}");
    let classifier = Classifier::fit(components.scores(train).view(), &targets)?;
    let right = classifier.count_right(components.scores(test).view(), test_labels);
    println!("least squares on {COMPONENTS} components: {right}/{TEST}");
    Ok(())
}

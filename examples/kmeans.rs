//! Clusters points with Lloyd's algorithm, and checks that it finds the blobs that they were drawn from.

use shapebound::prelude::*;

/// Names the number of points, which is known only at run time.
struct Points;

fn squared_distances<T: Float, N: Dim, K: Dim, D: Dim>(
    points: &Tensor<T, (N, D)>,
    centres: &Tensor<T, (K, D)>,
) -> Tensor<T, (N, K)> {
    fuse!(point = points.at(ix![.., None]), centres => (point - centres) * (point - centres)).sum::<-1>()
}

/// Moves the centres until no point changes cluster. Returns them, with each point's cluster.
fn kmeans<T: Float, N: Dim, const K: usize, const D: usize>(
    points: &Tensor<T, shape![type N, D]>,
    mut centres: Tensor<T, shape![K, D]>,
) -> (Tensor<T, shape![K, D]>, Tensor<usize, (N,)>) {
    let clusters = Tensor::<usize, shape![K]>::arange();
    let mut labels = squared_distances(points, &centres).argmin::<1>();
    for step in 1.. {
        let members = labels.at(ix![.., None]).equal(&clusters).cast::<T>(); // one-hot, [N, K]
        let counts = members.t().sum_keepdim::<1>();
        let totals = members.t().matmul(points);
        // An empty cluster stays where it is.
        fuse_mut!(mut centres, totals, counts => if counts > T::zero() { *centres = totals / counts });

        let distances = squared_distances(points, &centres);
        let nearest = distances.argmin::<1>();
        let moved = fuse!(nearest, labels => usize::from(nearest != labels)).sum_all();
        println!("step {step}: mean squared distance {:.4}, {moved} points moved", distances.min::<1>().mean_all());
        labels = nearest;
        if moved == 0 {
            break;
        }
    }
    (centres, labels)
}

fn main() -> shapebound::Result<()> {
    let blobs = tensor![[0.0, 0.0], [5.0, 1.0], [2.0, 6.0]];
    let count = 300;

    // Point i lies within 1 of blob i % 3, on a sunflower spiral.
    let truth = Tensor::<usize, shape![dyn Points]>::from_fn_with([count], |[i]| i % 3);
    let turn = Tensor::<f64, shape![dyn Points]>::arange_with([count]);
    let (radius, angle) = ((&turn / count as f64).sqrt(), &turn * 2.399963);
    let scatter = [&radius * angle.cos(), &radius * angle.sin()].stack::<1>();
    let points = blobs.index_select::<0>(&truth)? + scatter;

    let guess = tensor![[-1.0, 0.0], [0.5, 0.0], [0.0, 1.0]];
    let (centres, labels) = kmeans(&points, guess);
    println!("centres:\n{centres:.2}");

    assert_eq!(labels, truth);
    assert!((&centres - &blobs).abs().max_all() < 0.05);
    Ok(())
}

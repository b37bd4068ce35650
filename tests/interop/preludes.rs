//! A program may glob our prelude beside those of the other crates.

#![allow(unused_imports)]

use faer::prelude::*;
use nalgebra::*;
use ndarray::prelude::*;
use rand::prelude::*;
use rayon::prelude::*;
use shapebound::prelude::*;

fn fourth<T: RealOrComplex>(x: &Tensor<T, shape![2, 2]>) -> Tensor<T, shape![2, 2]> {
    x.pow(T::lit(4.0))
}

#[test]
fn our_names_and_theirs_stay_in_reach() {
    let a = tensor![[1.0, 2.0], [3.0, 4.0]];
    let mut b = fuse!(x = rearrange!(&a, "i j -> j i") => x + 1.0).to_tensor();
    fuse_mut!(mut b, a => *b -= a);
    assert_eq!(einsum!("ij,ij->i", &a, &b), a.vecdot::<1>(&b));
    assert_eq!(reduce!(fourth(&a), "i j -> j", max).at(ix![..1]), tensor![81.0]);
    assert_eq!((a.at(ix![0]), a.at(ix![1])).meshgrid()[0].norm::<0>().len(), 2);

    assert_eq!(array![1.0, 2.0].slice(s![1..]).dot(&array![2.0]), 4.0);
    assert_eq!(Vector2::new(3.0, 4.0).norm(), 5.0);
    assert_eq!(mat![[3.0, 4.0]].norm_l2(), 5.0);
    assert_eq!((1..4).into_par_iter().reduce(|| 0, |a, b| a + b), 6);
    assert!(SmallRng::seed_from_u64(1).random_range(0..3) < 3);
}

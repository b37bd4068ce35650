//! Patterns from real models.

use shapebound::prelude::*;
use shapebound::shape::{Per, Times};

use crate::{Batch, counting};

#[test]
fn a_video_is_cut_into_patches_through_eight_axes() {
    let video: Tensor<i32, shape![dyn Batch, 3, 4, 6, 8]> = counting((Dyn::new(2), Fixed, Fixed, Fixed, Fixed));
    let patches: Tensor<i32, shape![dyn Batch, 8, 72]> =
        rearrange!(&video, "b c (t r) (h p) (w q) -> b (t h w) (r p q c)", r = 2, p = 3, q = 4);
    let expected = Tensor::from_fn_with([2], |[b, patch, at]: [usize; 3]| {
        let ([t, h, w], [r, p, q, c]) =
            ([patch / 4, patch / 2 % 2, patch % 2], [at / 36, at / 12 % 3, at / 3 % 4, at % 3]);
        video[[b, c, 2 * t + r, 3 * h + p, 4 * w + q]]
    });
    let _: &Tensor<i32, shape![dyn Batch, 8, 72]> = &expected;
    assert_eq!(patches, expected);
    let back = rearrange!(patches, "b (t h w) (r p q c) -> b c (t r) (h p) (w q)", t = 2, h = 2, r = 2, p = 3, q = 4);
    assert_eq!(back, video);
}

#[test]
fn swin_folds_its_windows_into_the_batch_and_out_again() {
    let image: Tensor<i32, shape![dyn Batch, 14, 21, 4]> = counting((Dyn::new(3), Fixed, Fixed, Fixed));
    let windows: Tensor<i32, shape![dyn Times<Batch, 6>, 49, 4]> =
        rearrange!(&image, "b (h p) (w q) c -> (b h w) (p q) c", p = 7, q = 7);
    assert_eq!(windows.dims(), [18, 49, 4]);
    assert_eq!(windows[[6 + 3 + 2, 7 * 5 + 6, 1]], image[[1, 7 + 5, 14 + 6, 1]]);
    let scores: Tensor<i32, shape![dyn Times<Batch, 6>, 49, 49]> = einsum!("nqc,nkc->nqk", &windows, &windows);
    assert_eq!(scores, windows.matmul(windows.t()));
    let back: Tensor<i32, shape![dyn Batch, 14, 21, 4]> =
        rearrange!(&windows, "(b h w) (p q) c -> b (h p) (w q) c", h = 2, w = 3, p = 7);
    assert_eq!(back + &image, &image * 2);
}

#[test]
fn windows_that_are_cut_already_fold_with_no_copy() {
    let x: Tensor<i32, shape![dyn Batch, 2, 7, 7]> = counting((Dyn::new(5), Fixed, Fixed, Fixed));
    let folded: View<i32, shape![dyn Times<Batch, 2>, 49]> = rearrange!(&x, "b w p q -> (b w) (p q)");
    let back: View<i32, shape![dyn Batch, 2, 7, 7]> = rearrange!(folded, "(b w) (p q) -> b w p q", w = 2, p = 7);
    assert_eq!(back, x);
    assert!(std::ptr::eq(&back[[4, 1, 6, 6]], &x[[4, 1, 6, 6]]));
}

#[test]
fn an_image_of_any_size_gets_its_names_back() {
    struct Height;
    struct Width;
    let image: Tensor<i32, shape![dyn Height, dyn Width]> = counting((Dyn::new(4), Dyn::new(6)));
    let grid: Tensor<i32, shape![dyn Per<Height, 2>, dyn Per<Width, 2>, 4]> =
        rearrange!(&image, "(h p) (w q) -> h w (p q)", p = 2, q = 2);
    let (h, w, _) = grid.shape();
    let tokens = rearrange!(&grid, "h w c -> (h w) c");
    let back: Tensor<i32, shape![dyn Height, dyn Width]> =
        rearrange!(tokens, "(h w) (p q) -> (h p) (w q)", h = dyn h, w = dyn w, p = 2);
    assert_eq!(back, image);
}

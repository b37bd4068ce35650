//! The shape and the kind of each result.

use std::ptr;

use shapebound::Result;
use shapebound::prelude::*;
use shapebound::shape::{Per, Times};

use crate::{Batch, Seq, counting, fixed};

#[test]
fn a_letter_keeps_its_dimension() {
    let x: Tensor<i32, shape![dyn Batch, dyn Seq, 3]> = counting((Dyn::new(2), Dyn::new(4), Fixed));
    let w = fixed::<shape![5, 3]>();
    let y: Tensor<i32, shape![dyn Seq, 5, dyn Batch]> = einsum!("bsi,oi->sob", &x, &w);
    assert_eq!(y, x.matmul(w.t()).permute::<1, 2, 0>());
    let z: Tensor<i32, shape![dyn Batch, dyn Seq, 5]> = einsum!("...i, oi", &x, &w);
    assert_eq!(z, x.matmul(w.t()));
}

#[test]
fn the_axes_of_an_ellipsis_broadcast() {
    let (a, b) = (fixed::<shape![4, 1, 2, 3]>(), fixed::<shape![5, 3]>());
    let c: Tensor<i32, shape![2, 4, 5]> = einsum!("...ij,...j->i...", &a, &b);
    assert_eq!(c, a.matmul(b.t()).squeeze::<1>().transpose::<0, 1>());
}

#[test]
fn einsum_is_inline_only_if_every_operand_is() -> Result<()> {
    let a = inline![[1, 2], [3, 4]];
    let _: Inline<i32, shape![2, 2]> = einsum!("ij,jk", a, &a);
    let _: Tensor<i32, shape![2, 2]> = einsum!("ij,jk", a, a.view());
    let scaled: Inline<i32, shape![2]> = einsum!(",ii->i", 10, a);
    assert_eq!(scaled, inline![10, 40]);
    let power: Inline<i32, shape![2, 2]> = einsum!("ab,bc,cd,de,ef,fg,gh,hi", a, a, a, a, a, a, a, a);
    assert_eq!(power, (1..8).fold(a, |power, _| power.matmul(a)));
    let left: DynTensor<i32> = einsum!("ij,jk", a.view().into_dyn(), a)?;
    let right: DynTensor<i32> = einsum!("ij,jk", a, a.view().into_dyn())?;
    assert_eq!((left.to_vec(), right.to_vec()), (vec![7, 10, 15, 22], vec![7, 10, 15, 22]));
    Ok(())
}

#[test]
fn a_dynamic_operand_may_have_any_rank() -> Result<()> {
    let x = fixed::<shape![256]>().into_dyn();
    let x = rearrange!(&x, "(a b c d e f g h) -> a b c d e f g h", a = 2, b = 2, c = 2, d = 2, e = 2, f = 2, g = 2)?;
    assert_eq!(einsum!("abcdefgh,abcdefgh->h", &x, &x)?.dims(), [2]);
    assert_eq!(reduce!(&x, "a b c d e f g h -> h", max)?.to_vec(), [254, 255]);
    let group = 4;
    assert_eq!(reduce!(rearrange!(x, "... -> (...)")?, "(n k) -> k", min, k = dyn group)?.to_vec(), [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn what_strides_can_express_is_not_copied() {
    let mut x = fixed::<shape![2, 3, 4]>();
    let last: *const i32 = &x[[1, 2, 3]];
    let split: View<i32, shape![2, 2, Unit, 3, 2]> = rearrange!(&x, "a b (c d) -> d c () b a", c = 2);
    assert!(ptr::eq(&split[[1, 1, 0, 2, 1]], last));
    let merged: View<i32, shape![12, 2]> = rearrange!(&&x, "a b c -> (b c) a");
    assert!(ptr::eq(&merged[[11, 1]], last));
    let repeated: View<i32, shape![4, 5000, 3, 2]> = rearrange!(x.t(), "a c b -> c 5000 b a");
    assert!(ptr::eq(&repeated[[3, 4999, 2, 1]], last));
    let flat: View<i32, shape![2, 12]> = rearrange!(&mut x, "a ... -> a (...)");
    assert!(ptr::eq(&flat[[1, 11]], last));
    let moved: Tensor<i32, shape![4, 6]> = rearrange!(x, "a b (c d) -> (a b c d)", c = 2).into_reshape();
    assert!(ptr::eq(&moved[[3, 5]], last));
}

#[test]
fn the_rest_is_copied_into_the_kind_that_the_operand_gives() {
    let x = fixed::<shape![2, 3]>();
    let columns: Tensor<i32, shape![6]> = rearrange!(&x, "a b -> (b a)");
    let of_view: Tensor<i32, shape![6]> = rearrange!(x.t(), "b a -> (b a)");
    let owned: Tensor<i32, shape![3, 2]> = rearrange!(x.clone(), "a b -> b a");
    let inline: Inline<i32, shape![3, 2]> = rearrange!(x.to_inline(), "a b -> b a");
    assert_eq!([columns.to_vec(), of_view.to_vec(), owned.to_vec(), inline.to_vec()], [[0, 3, 1, 4, 2, 5]; 4]);
    let words = tensor![String::from("a"), String::from("b")];
    assert_eq!(rearrange!(&words, "n -> (n 2)").to_vec(), ["a", "a", "b", "b"]);
}

#[test]
fn a_temporary_operand_lives_to_the_end_of_the_statement() {
    let total = rearrange!(&fixed::<shape![2, 3]>(), "a b -> b a").sum_all();
    assert_eq!(total, 15);
}

#[test]
fn factors_of_a_name_cancel() {
    let x: Tensor<i32, shape![dyn Batch, 6]> = counting((Dyn::new(4), Fixed));
    let all: View<i32, shape![dyn Times<Batch, 6>]> = rearrange!(&x, "b k -> (b k)");
    let _: View<i32, shape![dyn Times<Batch, 2>, 3]> = rearrange!(all, "(n k) -> n k", k = 3);
    let _: View<i32, shape![dyn Per<Batch, 2>, 12]> = rearrange!(all, "(n k) -> n k", k = 12);
    let odd: Tensor<i32, shape![dyn Per<Times<Batch, 3>, 2>]> = reduce!(all, "(n 4) -> n", sum);
    let again: Tensor<i32, shape![dyn Times<Batch, 3>]> = rearrange!(&odd, "n -> (n 2)");
    assert_eq!(again.dims(), [12]);
}

#[test]
fn axes_that_subscripts_leave_unnamed_may_still_differ() {
    let (x, two, four) = (fixed::<shape![8, 8]>(), 2, 4);
    assert_eq!(reduce!(x.at(ix![..two, ..four]), "(h 2) (w 2) -> h w", sum).dims(), [1, 2]);
}

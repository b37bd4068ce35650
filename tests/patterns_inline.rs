//! Patterns on inline tensors, which need no feature.

use shapebound::prelude::*;

fn counting<S: FixedShape>() -> Inline<i32, S> {
    let mut x = Inline::zeros();
    x.iter_mut().zip(0..).for_each(|(element, count)| *element = count % 11 - 5);
    x
}

#[test]
fn few_terms_are_listed_and_many_are_planned() {
    fn check<const N: usize>() {
        let a = counting::<shape![N, N]>();
        assert_eq!(einsum!("ij,kj,kl->li", a, a, a), a.matmul(a.t()).matmul(a).t());
        assert_eq!(einsum!("ij,ji", a, a).item(), (a * a.t()).sum_all());
        assert_eq!(einsum!("ii,ij->j", a, a), a.diagonal().matmul(a));
    }
    check::<3>();
    check::<20>();
}

#[test]
fn eight_names_fit_in_the_middle() {
    let x = counting::<shape![16, 16]>();
    let shuffled =
        rearrange!(x, "(a b c d) (e f g h) -> (h d g c) (f b e a)", a = 2, b = 2, c = 2, e = 2, f = 2, g = 2);
    assert_eq!(shuffled[[0b0110, 0b1001]], x[[0b1001, 0b0110]]);
    assert_eq!(reduce!(x, "(h 8) (w 16) -> w h", sum), x.reshape::<shape![1, 2, 128]>().sum::<2>());
}

#[test]
#[cfg_attr(not(feature = "alloc"), should_panic(expected = "more than 8 names need the feature `alloc`"))]
fn more_names_need_an_allocator() {
    let total = reduce!(Inline::<u8, shape![512]>::ones(), "(a 2 2 2 2 2 2 2 2) -> a", max);
    assert_eq!(total, inline![1, 1]);
}

#[test]
#[cfg_attr(not(feature = "alloc"), should_panic(expected = "a product over 8 letters needs the feature `alloc`"))]
fn more_letters_need_an_allocator() {
    let x = Inline::<i32, shape![3, 3, 3, 3, 3]>::ones();
    assert_eq!(einsum!("abcde,defgh->abcfgh", x, x).sum_all(), 6561);
}

//! Patterns on inline tensors allocate nothing, and on others only their result.

use shapebound::prelude::*;

use crate::allocations;

#[test]
fn patterns_on_inline_tensors_allocate_nothing() {
    let (small, large) = (Inline::<f32, shape![3, 3]>::ones(), Inline::<f32, shape![64, 64]>::ones());
    let cube = Inline::<f32, shape![16, 16, 16]>::ones();
    assert_eq!(allocations(|| einsum!("ij,jk,lk->il", small, small, small)), 0);
    assert_eq!(allocations(|| einsum!("ab,bc,cd,de->ea", &large, &large, &large, &large)), 0);
    assert_eq!(allocations(|| einsum!("ij,ji", &large, &large)), 0);
    assert_eq!(allocations(|| einsum!("ijb,kjb->bki", &cube, &cube)), 0);
    assert_eq!(allocations(|| einsum!("iij->j", &cube)), 0);
    assert_eq!(allocations(|| rearrange!(&large, "(h p) (w q) -> (h w) (p q)", p = 4, q = 4)), 0);
    assert_eq!(allocations(|| rearrange!(small, "h w -> w 5 h")), 0);
    assert_eq!(allocations(|| reduce!(&large, "(h 2) (w 2) -> w h", mean)), 0);
}

#[test]
fn a_rearrangement_copies_once_at_most() {
    let x = Tensor::<f32, shape![2, 3, 4, 8, 8]>::ones();
    assert_eq!(allocations(|| rearrange!(&x, "b c t (h p) w -> b p t h w c", p = 2)), 0);
    assert_eq!(allocations(|| rearrange!(&x, "b c t h w -> (h w) (b c t)")), 0);
    assert_eq!(allocations(|| rearrange!(&x, "b c (t r) (h p) (w q) -> b (t h w) (r p q c)", r = 2, p = 2, q = 2)), 1);
    assert_eq!(allocations(|| reduce!(&x, "b c t (h 2) (w 2) -> (w h) c b", max)), 1);
    assert_eq!(allocations(|| rearrange!(x, "b c t h w -> (b c) (t h w)")), 0);
}

//! A fused expression allocates only its result.

use shapebound::prelude::*;

use super::allocations;

#[test]
fn views_of_any_strides_are_read_with_no_copy() {
    let (a, mut b) = (Tensor::<f32, shape![90, 90]>::ones(), Tensor::<f32, shape![90, 90]>::ones());
    let fused = fuse!(a, turned = a.t(), column = a.at(ix![..;-1, 0]) => a * turned + column);
    assert_eq!(allocations(|| fused.to_tensor()), 1);
    assert_eq!(allocations(|| fused.var::<0>()), 1);
    assert_eq!(allocations(|| fused.sum_all()), 0);
    assert_eq!(allocations(|| b.t_mut().assign(&fused)), 0);
    assert_eq!(allocations(|| fuse_mut!(mut b, a = a.t() => *b *= a)), 0);
}

#[test]
fn inline_operands_allocate_nothing_however_many() {
    let a = Inline::<u8, shape![128, 128]>::ones();
    let wide = fuse!(a, b = a, c = a, d = a => [a, b, c, d].map(f64::from).iter().sum::<f64>());
    assert_eq!(allocations(|| (wide.logsumexp::<0>(), wide.max_all(), fuse!(a => a + 1).to_inline())), 0);
}

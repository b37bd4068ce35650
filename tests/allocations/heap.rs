//! Small operations on heap tensors allocate their result and nothing else. They do not start rayon's pool either.

use shapebound::prelude::*;

use crate::allocations;

#[test]
fn an_operation_allocates_only_its_result() {
    let [a, b, c] = [(); 3].map(|()| Tensor::<f32, shape![100, 200]>::ones());
    let (row, column) = (Tensor::<f32, shape![200]>::ones(), Tensor::<f32, shape![100, 1]>::ones());
    assert_eq!(allocations(|| &a * &b + &c), 1);
    assert_eq!(allocations(|| &column + &row), 1);
    assert_eq!(allocations(|| (a.flip::<1>() - &row) / &column), 1);
    assert_eq!(allocations(|| a.t().argmax::<1>()), 1);
    assert_eq!(allocations(|| a.softmax::<0>()), 1);
    assert_eq!(allocations(|| a.t().var_all()), 0);
    assert_eq!(allocations(|| -(a * 2.0 + b)), 0);
}

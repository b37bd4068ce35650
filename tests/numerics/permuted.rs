//! A permuted view is reduced in the order of its memory, and positions still count in its own.

use shapebound::Result;
use shapebound::prelude::*;

#[test]
fn sums_and_positions_are_those_of_a_dense_copy() -> Result<()> {
    let x = DynTensor::from_fn(&[40, 37, 21], |at| ((at[0] * 131 + at[1] * 17 + at[2] * 7) % 1009) as i32)?;
    for order in [[0, 2, 1], [2, 1, 0], [1, 0, 2], [1, 2, 0], [2, 0, 1]] {
        let view = x.permute(&order)?;
        let dense = view.to_tensor();
        assert_eq!((view.sum_all(), view.argmax_all()?), (dense.iter().sum(), dense.argmax_all()?));
        for axes in [[0, 1], [0, 2], [1, 2]] {
            assert_eq!(view.sum_axes(&axes)?, dense.sum(axes[1])?.sum(axes[0])?);
        }
    }
    Ok(())
}

//! Generic code that names the plain bounds, and calls that lean on inference, where a signature has a trait of its own
//! for the sake of its errors.

#![cfg(feature = "alloc")]

use shapebound::kinds::Keep;
use shapebound::shape::{BroadcastInto, Gather, IndexList, NewAxis, Solve};
use shapebound::{Operand, Result, prelude::*};

type Matrix = Tensor<f32, shape![2, 2]>;

fn matrix() -> Matrix {
    tensor![[1.0, 2.0], [0.0, 4.0]]
}

#[test]
fn an_index_is_any_operand_of_integers() -> Result<()> {
    fn select<I: Integer, R: Operand<I, Shape: IndexList, Storage: Keep<f32>>>(at: R) -> Result<Vec<f32>> {
        Ok(matrix().index_select::<0>(at)?.to_vec())
    }
    fn gather<I: Integer, S: Shape>(at: &Tensor<I, S>) -> Result<Tensor<f32, S>>
    where
        shape![2, 2]: Gather<S, 1>,
    {
        matrix().gather::<1>(at)
    }
    fn spread<I: Integer, R: Operand<I>>(at: R) -> Result<Matrix>
    where
        shape![2, 2]: Gather<R::Shape, 1>,
        (): BroadcastInto<R::Shape>,
    {
        matrix().spread::<1>(at, 9.0)
    }
    fn embed<I: Integer, S: NewAxis<-1>>(ids: &Tensor<I, S>) -> Result<Tensor<f32, S::With<Fixed<2>>>> {
        matrix().embedding::<I, _>(ids)
    }
    fn take<I: Integer>(at: impl Operand<I>) -> Result<DynTensor<f32>> {
        matrix().into_dyn().take::<I>(at)
    }
    assert_eq!(select(tensor![1])?, [0.0, 4.0]);
    assert_eq!(gather(&tensor![[1], [0]])?, tensor![[2.0], [0.0]]);
    assert_eq!(spread(tensor![[1], [0]])?, tensor![[1.0, 9.0], [9.0, 4.0]]);
    assert_eq!(embed(&tensor![1u8])?, tensor![[0.0, 4.0]]);
    assert_eq!((take(3)?.to_vec(), matrix().take(3)?.item()), (vec![4.0], 4.0));
    Ok(())
}

#[test]
fn a_mask_is_any_shape_that_broadcasts() {
    fn hide<S: Shape, M: Shape + BroadcastInto<S>>(x: &Tensor<f32, S>, mask: &Tensor<bool, M>) -> Tensor<f32, S> {
        x.masked_fill(mask, 0.0)
    }
    fn positive<S: Shape>(x: &Tensor<f32, S>) -> Vec<f32> {
        x.masked_select::<()>(x.greater(0.0)).to_vec()
    }
    assert_eq!(positive(&hide(&matrix(), &tensor![true, false])), [2.0, 4.0]);
}

#[test]
fn a_block_is_any_shape_of_the_rank() -> Result<()> {
    fn corner<S: Shape, To: Shape<Index = S::Index>>(x: &Tensor<f32, S>, shape: To) -> Result<View<'_, f32, To>> {
        x.block_in::<To>(Default::default(), shape)
    }
    fn fixed<S: Shape, To: FixedShape<Index = S::Index>>(x: &Tensor<f32, S>) -> Result<View<'_, f32, To>> {
        x.block(Default::default())
    }
    assert_eq!(corner(&matrix(), (Unit, Fixed::<2>))?, tensor![[1.0, 2.0]]);
    assert_eq!(fixed::<_, shape![2, 1]>(&matrix())?, tensor![[1.0], [0.0]]);
    Ok(())
}

#[test]
fn block_in_leaves_a_block_that_is_too_large_to_run_time() {
    fn has_corner<const N: usize>() -> bool {
        Tensor::<f32, shape![N, N]>::zeros().block_in([0, 0], <shape![4, 4]>::SHAPE).is_ok()
    }
    assert_eq!((has_corner::<3>(), has_corner::<4>()), (false, true));
}

#[test]
fn an_operand_takes_its_shape_from_the_result() -> Result<()> {
    fn solve<R: Shape>(rhs: &Tensor<f32, R>) -> Result<Tensor<f32, R>>
    where
        shape![2, 2]: Solve<R>,
    {
        matrix().solve(rhs)
    }
    let m = matrix();
    let block: View<'_, f32, shape![1, 2]> = m.block_in([1, 0], Default::default())?;
    let named: View<'_, f32, shape![dyn (), 2]> = m.block_in([1, 0], (Dyn::new(1), Fixed))?;
    let gathered: Tensor<f32, shape![2, 1]> = m.gather::<1>(Tensor::<usize, _>::zeros())?;
    let solved: Tensor<f32, shape![2]> = m.solve(Tensor::<f32, _>::ones())?;
    assert_eq!((block.to_vec(), named.to_vec()), (vec![0.0, 4.0], vec![0.0, 4.0]));
    assert_eq!((gathered, &solved), (tensor![[1.0], [0.0]], &tensor![0.5, 0.25]));
    assert_eq!(solve(&tensor![1.0, 1.0])?, solved);
    Ok(())
}

#[test]
fn a_literal_position_is_a_usize() {
    let (v, d) = (tensor![5, 6], tensor![5, 6].into_dyn());
    let at = 1;
    assert_eq!((v[at], d[at], size_of_val(&at)), (6, 6, size_of::<usize>()));
}

//! `permute` on fixed shapes. A method cannot take a varying number of const parameters, so each rank has its own.
//!
//! They are written out, because an error about a method from a macro quotes the macro too.

use crate::error::OrPanic;
use crate::kinds::{Lent, Storage, StorageMut};
use crate::shape::{Dim, Permute, Shape};
use crate::{TensorBase, ViewMut, axes};

type Permuted<S, Order> = <S as Permute<Order>>::Out;
type Reordered<'a, T, S, Order, K> = Lent<'a, T, Permuted<S, Order>, S, K>;

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    #[inline(always)]
    fn permuted<Out: Shape>(&self, order: &[isize]) -> Lent<'_, T, Out, S, K> {
        let source = |at: &[usize], source: &mut [usize]| {
            at.iter().zip(order).for_each(|(&at, axis)| source[axis.rem_euclid(S::RANK as isize) as usize] = at);
        };
        self.picked("permute", |op, mut window| window.permute(op, order), source).or_panic()
    }
}

/// # Permuting axes
impl<T, A: Dim, K: Storage<T, (A,)>> TensorBase<T, (A,), K> {
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2]>::zeros();
    /// let _: View<'_, u8, shape![2]> = a.permute::<0>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize>(&self) -> Reordered<'_, T, (A,), axes![U], K>
    where
        (A,): Permute<axes![U]>,
    {
        self.permuted(&[U])
    }
}

impl<T, A: Dim, B: Dim, K: Storage<T, (A, B)>> TensorBase<T, (A, B), K> {
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3]>::zeros();
    /// let _: View<'_, u8, shape![3, 2]> = a.permute::<1, 0>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize, const V: isize>(&self) -> Reordered<'_, T, (A, B), axes![U, V], K>
    where
        (A, B): Permute<axes![U, V]>,
    {
        self.permuted(&[U, V])
    }
}

impl<T, A: Dim, B: Dim, C: Dim, K: Storage<T, (A, B, C)>> TensorBase<T, (A, B, C), K> {
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4]>::zeros();
    /// let _: View<'_, u8, shape![4, 2, 3]> = a.permute::<2, 0, 1>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize, const V: isize, const W: isize>(
        &self,
    ) -> Reordered<'_, T, (A, B, C), axes![U, V, W], K>
    where
        (A, B, C): Permute<axes![U, V, W]>,
    {
        self.permuted(&[U, V, W])
    }
}

impl<T, A: Dim, B: Dim, C: Dim, D: Dim, K: Storage<T, (A, B, C, D)>> TensorBase<T, (A, B, C, D), K> {
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4, 5]>::zeros();
    /// let _: View<'_, u8, shape![5, 2, 3, 4]> = a.permute::<3, 0, 1, 2>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize, const V: isize, const W: isize, const X: isize>(
        &self,
    ) -> Reordered<'_, T, (A, B, C, D), axes![U, V, W, X], K>
    where
        (A, B, C, D): Permute<axes![U, V, W, X]>,
    {
        self.permuted(&[U, V, W, X])
    }
}

impl<T, A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, K: Storage<T, (A, B, C, D, E)>> TensorBase<T, (A, B, C, D, E), K> {
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4, 5, 6]>::zeros();
    /// let _: View<'_, u8, shape![6, 2, 3, 4, 5]> = a.permute::<4, 0, 1, 2, 3>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize, const V: isize, const W: isize, const X: isize, const Y: isize>(
        &self,
    ) -> Reordered<'_, T, (A, B, C, D, E), axes![U, V, W, X, Y], K>
    where
        (A, B, C, D, E): Permute<axes![U, V, W, X, Y]>,
    {
        self.permuted(&[U, V, W, X, Y])
    }
}

impl<T, A: Dim, B: Dim, C: Dim, D: Dim, E: Dim, F: Dim, K: Storage<T, (A, B, C, D, E, F)>>
    TensorBase<T, (A, B, C, D, E, F), K>
{
    /// Reorders the axes: axis `i` of the result is the `i`th one named. It takes one number for each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = Tensor::<u8, shape![2, 3, 4, 5, 6, 7]>::zeros();
    /// let _: View<'_, u8, shape![7, 2, 3, 4, 5, 6]> = a.permute::<5, 0, 1, 2, 3, 4>();
    /// ```
    #[inline(always)]
    pub fn permute<const U: isize, const V: isize, const W: isize, const X: isize, const Y: isize, const Z: isize>(
        &self,
    ) -> Reordered<'_, T, (A, B, C, D, E, F), axes![U, V, W, X, Y, Z], K>
    where
        (A, B, C, D, E, F): Permute<axes![U, V, W, X, Y, Z]>,
    {
        self.permuted(&[U, V, W, X, Y, Z])
    }
}

macro_rules! mutable {
    ($($shape:ty: $($dim:ident $axis:ident),+;)+) => {$(
        impl<T, $($dim: Dim,)+ K: StorageMut<T, $shape>> TensorBase<T, $shape, K> {
            /// As `permute`, to write through.
            ///
            /// ```
            /// # use shapebound::prelude::*;
            /// let mut a = Tensor::<i32, shape![2, 2]>::zeros();
            /// a.permute_mut::<1, 0>()[[0, 1]] = 7;
            /// assert_eq!(a[[1, 0]], 7);
            /// ```
            pub fn permute_mut<$(const $axis: isize),+>(&mut self) -> ViewMut<'_, T, Permuted<$shape, axes![$($axis),+]>>
            where
                $shape: Permute<axes![$($axis),+]>,
            {
                self.changed_mut("permute_mut", |op, mut window| window.permute(op, &[$($axis),+])).or_panic()
            }
        }
    )+};
}

mutable! {
    (A,): A U;
    (A, B): A U, B V;
    (A, B, C): A U, B V, C W;
    (A, B, C, D): A U, B V, C W, D X;
    (A, B, C, D, E): A U, B V, C W, D X, E Y;
    (A, B, C, D, E, F): A U, B V, C W, D X, E Y, F Z;
}

//! Making tensors whose shape is a value.

use alloc::vec::Vec;

use super::{DynTensor, DynView, DynViewMut, Target};
use crate::element::{Element, cast};
use crate::error::{Rejected, Result};
use crate::exec::make;
use crate::layout::{per_axis, rules};
use crate::storage::{Strided, StridedMut};

/// # Making tensors
impl<T> DynTensor<T> {
    /// A tensor of zeros.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::zeros(&[2])?.to_vec(), [0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn zeros(dims: &[usize]) -> Result<Self>
    where
        T: Element,
    {
        Self::build(make::full("zeros", dims, cast(false)))
    }

    /// A tensor of ones.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::ones(&[2])?.to_vec(), [1, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn ones(dims: &[usize]) -> Result<Self>
    where
        T: Element,
    {
        Self::build(make::full("ones", dims, cast(true)))
    }

    /// A tensor of one value.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::full(&[2], "a")?.to_vec(), ["a", "a"]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn full(dims: &[usize], value: T) -> Result<Self>
    where
        T: Clone,
    {
        Self::build(make::full("full", dims, value))
    }

    /// Calls `f` with each index, in row-major order.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::from_fn(&[2, 2], |at| 10 * at[0] + at[1])?.to_vec(), [0, 1, 10, 11]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_fn(dims: &[usize], mut f: impl FnMut(&[usize]) -> T) -> Result<Self> {
        Self::build(make::from_fn(per_axis(dims), dims.iter().map(|_| 0).collect(), |index| f(index)))
    }

    /// Takes row-major elements, with no copy.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements. The error hands them back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::from_vec(vec![1, 2, 3, 4], &[2, 2])?[[1, 0]], 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_vec(elements: Vec<T>, dims: &[usize]) -> Result<Self, Rejected<Vec<T>>> {
        match rules::holds("from_vec", dims, elements.len()) {
            Ok(()) => Ok(Self::from_parts(elements, dims)),
            Err(error) => Err(Rejected::new(error, elements)),
        }
    }
}

impl<'a, T> DynView<'a, T> {
    /// Borrows row-major elements.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynView::from_slice(&[1, 2, 3, 4], &[2, 2])?[[1, 0]], 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice(elements: &'a [T], dims: &[usize]) -> Result<Self> {
        rules::holds("from_slice", dims, elements.len())?;
        Ok(Self::from_strided(Strided::from_slice(elements, dims)))
    }
}

impl<'a, T> DynViewMut<'a, T> {
    /// Borrows row-major elements mutably.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut data = [1, 2];
    /// DynViewMut::from_slice(&mut data, &[2, 1])?.fill(0);
    /// assert_eq!(data, [0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice(elements: &'a mut [T], dims: &[usize]) -> Result<Self> {
        rules::holds("from_slice", dims, elements.len())?;
        Ok(Self::from_strided_mut(StridedMut::from_slice(elements, dims)))
    }
}

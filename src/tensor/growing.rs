//! A tensor that grows along one axis.

use core::fmt::{self, Debug};
use core::marker::PhantomData;

use super::{Operand, View, ViewMut, shape_from};
use crate::element::Element;
use crate::error::{OrPanic, Result};
use crate::exec::grow;
use crate::shape::{Append, Axis, DynDim, FixedShape, Shape};
use crate::storage::fresh::Growable;

/// A tensor whose `Dyn` axis `AXIS` grows, as a `Vec` does: appending takes amortised time in what is appended, on any
/// axis. It keeps spare room inside, so it is read and written through strided views.
///
/// ```
/// # use shapebound::prelude::*;
/// struct Seq;
/// let mut keys = Growing::<f32, shape![2, dyn Seq], 1>::new();
/// keys.append(tensor![[1.0, 2.0], [4.0, 5.0]]);
/// keys.append(tensor![[3.0], [6.0]]);
/// assert_eq!(keys.view().sum::<1>(), tensor![6.0, 15.0]);
/// ```
pub struct Growing<T, S, const AXIS: isize> {
    buffer: Growable<T>,
    shape: PhantomData<S>,
}

impl<T: Element, S: Axis<AXIS>, const AXIS: isize> Growing<T, S, AXIS> {
    /// An empty tensor, where the type fixes every other length. It allocates nothing.
    ///
    /// # Panics
    /// If the lengths' product overflows.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// assert_eq!(log.capacity(), 0);
    /// ```
    #[track_caller]
    pub fn new() -> Self
    where
        S::Dim: DynDim,
        S::Without: FixedShape,
    {
        Self::new_in(S::Without::SHAPE)
    }

    /// An empty tensor, given the shape of the other axes.
    ///
    /// # Panics
    /// If the lengths' product overflows, or two axes of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Batch; struct Seq;
    /// let ids = Growing::<u32, shape![dyn Batch, dyn Seq], 1>::new_in((Dyn::new(4),));
    /// assert_eq!(ids.view().dims(), [4, 0]);
    /// ```
    #[track_caller]
    pub fn new_in(others: S::Without) -> Self
    where
        S::Dim: DynDim,
    {
        let buffer = grow::new("new", others.dims().as_ref(), S::INDEX).or_panic();
        shape_from::<S>("new", &buffer.dims_at(0)).or_panic();
        Self { buffer, shape: PhantomData }
    }

    /// Copies `part` to the end of the growing axis, where it may have any length.
    ///
    /// # Panics
    /// If two lengths of one `Dyn` name differ on another axis, or where [`reserve`](Self::reserve) fails. Nothing is
    /// changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// log.append(tensor![1, 2]);
    /// log.append(tensor![3]);
    /// assert_eq!(log.view().to_vec(), [1, 2, 3]);
    /// ```
    #[track_caller]
    #[doc(alias = "push", alias = "extend")]
    pub fn append<R: Operand<T>>(&mut self, part: R)
    where
        S: Append<R::Shape, AXIS>,
    {
        let part = part.strided();
        shape_from::<S>("append", &self.buffer.dims_at(self.len().saturating_add(part.dims()[S::INDEX]))).or_panic();
        grow::append("append", &mut self.buffer, &part).or_panic();
    }

    /// Makes room for at least `additional` more positions, so that appending them moves nothing. On Linux, large room takes
    /// memory only as it is filled, so a decoder's cache can reserve its whole context.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut keys = Growing::<f32, shape![12, dyn Seq, 64], 1>::new();
    /// keys.reserve(1024)?;
    /// assert_eq!((keys.len(), keys.capacity(), keys.is_empty()), (0, 1024, true));
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let before = self.capacity();
        grow::reserve("reserve", &mut self.buffer, additional)?;
        if self.capacity() > before {
            self.buffer.keep_room_free();
        }
        Ok(())
    }

    /// Keeps at most the first `len` positions, and all the capacity.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut ids = Growing::<u32, shape![dyn Seq], 0>::new();
    /// ids.append(tensor![7, 8, 9]);
    /// ids.truncate(2);
    /// assert_eq!(ids.view().to_vec(), [7, 8]);
    /// ```
    pub fn truncate(&mut self, len: usize) {
        self.buffer.truncate(len);
    }

    /// The length of the growing axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// log.append(tensor![1, 2]);
    /// assert_eq!(log.len(), 2);
    /// ```
    pub fn len(&self) -> usize {
        self.buffer.len()
    }

    /// Whether the growing axis has length zero.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// assert!(log.is_empty());
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length to which the axis can grow with nothing moved.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// log.reserve(8)?;
    /// assert!(log.capacity() >= 8);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Borrows the elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut log = Growing::<u8, shape![dyn Seq], 0>::new();
    /// log.append(tensor![1, 2]);
    /// assert_eq!(log.view().sum_all(), 3);
    /// ```
    pub fn view(&self) -> View<'_, T, S> {
        View::from_strided("view", &self.buffer.strided()).or_panic()
    }

    /// Borrows the elements mutably.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Seq;
    /// let mut ids = Growing::<u32, shape![dyn Seq], 0>::new();
    /// ids.append(tensor![7, 8]);
    /// ids.view_mut()[[1]] = 0;
    /// assert_eq!(ids.view().to_vec(), [7, 0]);
    /// ```
    pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
        ViewMut::from_strided_mut("view_mut", self.buffer.strided_mut()).or_panic()
    }
}

impl<T: Element, S: Axis<AXIS, Dim: DynDim, Without: FixedShape>, const AXIS: isize> Default for Growing<T, S, AXIS> {
    fn default() -> Self {
        Self::new()
    }
}

/// The clone has the same capacity.
impl<T: Element, S, const AXIS: isize> Clone for Growing<T, S, AXIS> {
    fn clone(&self) -> Self {
        Self { buffer: grow::copied("clone", &self.buffer, self.buffer.capacity()).or_panic(), shape: PhantomData }
    }
}

impl<T: Element, S: Axis<AXIS>, const AXIS: isize> Debug for Growing<T, S, AXIS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.view(), f)
    }
}

//! Iterates over the positions of one axis, in series or on rayon.

use crate::error::{OrPanic, Result};
use crate::layout::Relayout;
use crate::storage::{Strided, StridedMut};

const OP: &str = "axis_iter";

/// A borrow of elements that can be cut in two.
pub(crate) trait Divisible: Sized {
    fn relayout(&mut self) -> Relayout<'_>;
    fn divide(self, op: &'static str, axis: usize, at: usize) -> Result<(Self, Self)>;
}

impl<T> Divisible for Strided<'_, T> {
    #[inline]
    fn relayout(&mut self) -> Relayout<'_> {
        self.relayout()
    }

    #[inline]
    fn divide(self, op: &'static str, axis: usize, at: usize) -> Result<(Self, Self)> {
        let (len, mut front, mut back) = (self.dims()[axis], self.clone(), self);
        front.relayout().narrow(op, axis, 0, at)?;
        back.relayout().narrow(op, axis, at, len - at)?;
        Ok((front, back))
    }
}

impl<T> Divisible for StridedMut<'_, T> {
    #[inline]
    fn relayout(&mut self) -> Relayout<'_> {
        self.relayout()
    }

    #[inline]
    fn divide(self, op: &'static str, axis: usize, at: usize) -> Result<(Self, Self)> {
        self.split_at(op, axis, at)
    }
}

/// One borrow for each position of an axis, without that axis.
#[derive(Clone)]
pub(crate) struct Slices<B> {
    /// The positions that are still to come. It is `None` only while being divided.
    rest: Option<B>,
    axis: usize,
    len: usize,
}

impl<B: Divisible> Slices<B> {
    pub(crate) fn new(mut whole: B, axis: usize) -> Self {
        Self { len: whole.relayout().dims()[axis], rest: Some(whole), axis }
    }

    #[inline]
    fn divide(&mut self, at: usize) -> Option<(B, B)> {
        Some(self.rest.take()?.divide(OP, self.axis, at).or_panic())
    }

    /// Keeps `rest`, which has `len` positions, and gives one position of `taken`.
    #[inline]
    fn yield_from(&mut self, mut taken: B, at: usize, rest: B, len: usize) -> Option<B> {
        (self.rest, self.len) = (Some(rest), len);
        taken.relayout().index_axis(OP, self.axis, at).ok().map(|()| taken)
    }
}

impl<B: Divisible> Iterator for Slices<B> {
    type Item = B;

    #[inline]
    fn next(&mut self) -> Option<B> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<B> {
        let passed = n.saturating_add(1).min(self.len);
        let (front, back) = self.divide(passed)?;
        let len = self.len - passed;
        if n < passed {
            return self.yield_from(front, n, back, len);
        }
        (self.rest, self.len) = (Some(back), len);
        None
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<B: Divisible> DoubleEndedIterator for Slices<B> {
    #[inline]
    fn next_back(&mut self) -> Option<B> {
        let last = self.len.checked_sub(1)?;
        let (front, back) = self.divide(last)?;
        self.yield_from(back, 0, front, last)
    }
}

impl<B: Divisible> ExactSizeIterator for Slices<B> {}

#[cfg(feature = "rayon")]
pub(crate) use on_rayon::{IndexedParallelIterator, in_parallel};

#[cfg(feature = "rayon")]
mod on_rayon {
    pub(crate) use rayon::iter::IndexedParallelIterator;
    use rayon::iter::ParallelIterator;
    use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};

    use super::{Divisible, Slices};

    /// The slices as a parallel iterator, each turned into a view by `wrap`.
    pub(crate) fn in_parallel<B: Divisible + Send, V: Send>(
        slices: Slices<B>,
        wrap: fn(B) -> V,
    ) -> impl IndexedParallelIterator<Item = V> {
        Parallel(slices).map(wrap)
    }

    struct Parallel<B>(Slices<B>);

    impl<B: Divisible + Send> ParallelIterator for Parallel<B> {
        type Item = B;

        fn drive_unindexed<C: UnindexedConsumer<B>>(self, consumer: C) -> C::Result {
            bridge(self, consumer)
        }

        fn opt_len(&self) -> Option<usize> {
            Some(self.0.len)
        }
    }

    impl<B: Divisible + Send> IndexedParallelIterator for Parallel<B> {
        fn len(&self) -> usize {
            self.0.len
        }

        fn drive<C: Consumer<B>>(self, consumer: C) -> C::Result {
            bridge(self, consumer)
        }

        fn with_producer<Callback: ProducerCallback<B>>(self, callback: Callback) -> Callback::Output {
            callback.callback(self)
        }
    }

    impl<B: Divisible + Send> Producer for Parallel<B> {
        type Item = B;
        type IntoIter = Slices<B>;

        fn into_iter(self) -> Slices<B> {
            self.0
        }

        fn split_at(mut self, index: usize) -> (Self, Self) {
            let (front, back) = self.0.divide(index).expect("the rest is always put back");
            (Self(Slices::new(front, self.0.axis)), Self(Slices::new(back, self.0.axis)))
        }
    }
}

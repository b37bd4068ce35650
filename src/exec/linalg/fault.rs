//! Why one matrix has no result.

use crate::error::{Error, error};
use crate::layout::per_axis;
use crate::storage::NoMemory;

macro_rules! faults {
    ($($name:ident: $kind:ident, $text:literal;)+) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Fault {
            $($name,)+
            NoMemory(NoMemory),
        }

        impl Fault {
            /// These messages have no arguments, so that inline tensors fail without allocating.
            #[cold]
            pub(crate) fn in_op(self, op: &'static str) -> Error {
                match self {
                    $(Self::$name => error!($kind, op, $text),)+
                    Self::NoMemory(lack) => lack.in_op(op),
                }
            }

            /// The error for the matrix at a row-major `position` of a batch.
            #[cold]
            pub(super) fn in_batch(self, op: &'static str, batch: &[usize], mut position: usize) -> Error {
                let mut index = per_axis(batch);
                for at in index.iter_mut().rev() {
                    (*at, position) = (position % *at, position / *at);
                }
                match (self, &index[..]) {
                    $((Self::$name, index @ [_, ..]) => error!($kind, op, "at {index:?} of the batch, {}", $text),)+
                    _ => self.in_op(op),
                }
            }
        }
    };
}
faults! {
    Singular: Singular, "the matrix is singular, to the precision of its elements";
    Indefinite: NotPositiveDefinite, "the matrix is not positive definite";
    MatrixNotFinite: NotFinite, "the matrix holds NaN or infinity";
    RightSideNotFinite: NotFinite, "the right-hand side holds NaN or infinity";
    Overflow: NotFinite, "the result is too large for its element type";
    NoConvergence: NoConvergence, "the iteration did not converge";
    Empty: Empty, "this norm is a least value, and there is none to choose";
}

impl From<NoMemory> for Fault {
    fn from(lack: NoMemory) -> Self {
        Self::NoMemory(lack)
    }
}

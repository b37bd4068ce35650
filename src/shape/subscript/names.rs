//! The names of the run-time lengths that subscripts make.

/// The name of a length that a subscript works out at run time, as `i..j` does.
///
/// Any two such lengths may meet, and are compared then. Unlike other names, it may stand for two different lengths
/// within one shape.
///
/// ```
/// # use shapebound::prelude::*;
/// use shapebound::shape::subscript::Sliced;
/// let (a, i) = (Tensor::<f32, shape![4, 4]>::ones(), 1);
/// let corner: View<'_, f32, shape![dyn Sliced, dyn Sliced]> = a.at(ix![..i, i..]);
/// assert_eq!(corner.dims(), [1, 3]);
/// ```
#[repr(align(32768))]
pub struct Sliced(());

/// The name of a length that is one less than that of `Name`, whichever end was cut.
///
/// ```
/// # use shapebound::prelude::*;
/// use shapebound::shape::subscript::Less;
/// struct Time;
/// fn steps(x: View<'_, f32, shape![dyn Time]>) -> Tensor<f32, shape![dyn Less<Time>]> {
///     x.at(ix![1..]) - x.at(ix![..-1])
/// }
/// assert_eq!(steps(Tensor::ones_with([5]).view()).dims(), [4]);
/// ```
pub struct Less<Name>([Name; 0]);

/// The name of a length that is `BY` less than that of `Name`, where one entry cuts more than 16 positions.
///
/// ```
/// # use shapebound::prelude::*;
/// use shapebound::shape::subscript::LessBy;
/// struct Rows;
/// let a = Tensor::<f32, shape![dyn Rows]>::ones_with([1200]);
/// let tail: View<'_, f32, shape![dyn LessBy<Rows, 1000>]> = a.at(ix![1000..]);
/// assert_eq!(tail.dims(), [200]);
/// ```
pub struct LessBy<Name, const BY: usize>([Name; 0]);

/// Whether a name is [`Sliced`], however often it was trimmed since. A name has no trait to ask, so `Sliced` is marked
/// by its alignment, which `Less` and `LessBy` inherit. No value of a name is ever made.
pub(crate) const fn is_sliced<Name>() -> bool {
    align_of::<Name>() == align_of::<Sliced>()
}

/// The most positions that one entry can cut and still be named by [`Less`]. Deeper types are unreadable, and slow.
pub(super) const MOST_NESTED: usize = 16;

/// How many positions an entry cuts. `NESTED` is whether that is within [`MOST_NESTED`].
pub struct Depth<const BY: usize, const NESTED: bool>;

pub trait Rename {
    type Of<Name>;
}

impl<const BY: usize> Rename for Depth<BY, false> {
    type Of<Name> = LessBy<Name, BY>;
}

macro_rules! depths {
    ($name:ty;) => {};
    ($name:ty; $by:literal $($deeper:literal)*) => {
        impl Rename for Depth<$by, true> {
            type Of<Name> = $name;
        }
        depths!(Less<$name>; $($deeper)*);
    };
}
depths!(Less<Name>; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);

//! The settings of a convolution.

use crate::exec::window::{ConvSettings, Movement};
use crate::shape::{Fixed, Shape, at_build};

/// The settings of a dynamic tensor's convolution along `AXES` axes.
///
/// ```
/// # use shapebound::prelude::*;
/// let (image, weight) = (DynTensor::<f32>::ones(&[1, 4, 8, 8])?, DynTensor::ones(&[6, 2, 1, 3])?);
/// let options = ConvOptions::new().stride([2, 1]).padding([0, 2]).dilation([1, 2]).groups(2);
/// assert_eq!(image.conv2d(&weight, options)?.dims(), [1, 6, 4, 8]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ConvOptions<const AXES: usize>(pub(crate) ConvSettings<AXES>);

impl<const AXES: usize> ConvOptions<AXES> {
    /// Stride 1, no padding, dilation 1 and one group.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new())?.to_vec(), [3, 5, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self::uniform([1, 0, 1, 1])
    }

    /// Sets how far the window moves along each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().stride([2]))?.to_vec(), [3, 7]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn stride(mut self, stride: [usize; AXES]) -> Self {
        self.0.movement.stride = stride;
        self
    }

    /// Sets how many zeros stand at both ends of each axis. A transposed convolution cuts as many results from each end.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().padding([1]))?.to_vec(), [1, 3, 5, 7, 4]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn padding(mut self, padding: [usize; AXES]) -> Self {
        self.0.movement.padding = padding;
        self
    }

    /// Sets how many more results a transposed convolution has at the end of each axis: fewer than the stride, or than
    /// the dilation. Other convolutions take none.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let options = ConvOptions::new().stride([2]).output_padding([1]);
    /// assert_eq!(tensor![[[1, 2]]].into_dyn().conv_transpose1d(tensor![[[3]]], options)?.to_vec(), [3, 0, 6, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn output_padding(mut self, output_padding: [usize; AXES]) -> Self {
        self.0.output_padding = output_padding;
        self
    }

    /// Sets how far apart the window's elements are along each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1, 2, 3, 4]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[1, 1]]], ConvOptions::new().dilation([2]))?.to_vec(), [4, 6]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn dilation(mut self, dilation: [usize; AXES]) -> Self {
        self.0.movement.dilation = dilation;
        self
    }

    /// Sets into how many equal, separate parts the channels and the outputs are cut.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let signal = tensor![[[1], [2]]].into_dyn();
    /// assert_eq!(signal.conv1d(tensor![[[3]], [[4]]], ConvOptions::new().groups(2))?.to_vec(), [3, 8]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub const fn groups(mut self, groups: usize) -> Self {
        self.0.groups = groups;
        self
    }

    pub(crate) const fn uniform([stride, padding, dilation, groups]: [usize; 4]) -> Self {
        Self::per_axis([[stride; AXES], [padding; AXES], [dilation; AXES]], groups)
    }

    pub(crate) const fn per_axis([stride, padding, dilation]: [[usize; AXES]; 3], groups: usize) -> Self {
        Self(ConvSettings { movement: Movement { stride, padding, dilation }, output_padding: [0; AXES], groups })
    }
}

impl<const AXES: usize> Default for ConvOptions<AXES> {
    fn default() -> Self {
        Self::new()
    }
}

impl ConvOptions<2> {
    /// From settings that are spelt as shapes.
    pub(crate) const fn of_shapes<Stride: Shape, Padding: Shape, OutputPadding: Shape, Dilation: Shape>(
        groups: usize,
    ) -> Self {
        let movement = [at_build::pair(Stride::LENS), at_build::pair(Padding::LENS), at_build::pair(Dilation::LENS)];
        Self::per_axis(movement, groups).output_padding(at_build::pair(OutputPadding::LENS))
    }
}

/// The output padding of a convolution that is not transposed.
pub(crate) type NoPadding = Twice<0>;
/// A setting of one axis, and one that two axes share.
pub(crate) type Once<const N: usize> = (Fixed<N>,);
pub(crate) type Twice<const N: usize> = (Fixed<N>, Fixed<N>);

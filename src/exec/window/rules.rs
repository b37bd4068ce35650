//! The run-time rules of convolutions.

use core::fmt::Arguments;

use crate::error::{Result, error};
use crate::kernel::window::Slide;
use crate::layout::{PerAxis, per_axis};

/// How a window moves along each axis of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Movement<const AXES: usize> {
    pub(crate) stride: [usize; AXES],
    pub(crate) padding: [usize; AXES],
    pub(crate) dilation: [usize; AXES],
}

impl<const AXES: usize> Movement<AXES> {
    pub(crate) const fn side_by_side(window: [usize; AXES]) -> Self {
        Self { stride: window, padding: [0; AXES], dilation: [1; AXES] }
    }

    /// Puts a still axis before a single one. Gives nothing unless the window has taps, and fits the padded input.
    pub(super) fn slides(&self, input: &[usize], window: &[usize]) -> Option<[Slide; 2]> {
        let mut slides = [Slide::STILL; 2];
        for (axis, slide) in slides[2 - AXES..].iter_mut().enumerate() {
            let [stride, padding, dilation] = [self.stride[axis], self.padding[axis], self.dilation[axis]];
            let (input, taps) = (input[axis], window[axis]);
            let span = taps.checked_sub(1)?.checked_mul(dilation)?.checked_add(1)?;
            let output = (input + 2 * padding).checked_sub(span)? / stride + 1;
            *slide = Slide { input, output, taps, stride, padding, dilation };
        }
        Some(slides)
    }

    pub(super) fn check(&self, op: &'static str, input: &[usize]) -> Result<()> {
        let Self { stride, padding, dilation } = self;
        if input.len() != AXES + 2 {
            let positions = if AXES == 1 { "length" } else { "height, width" };
            return Err(error!(Shape, op, "the input must be [batch, channels, {positions}], not {input:?}"));
        }
        if stride.contains(&0) {
            return Err(error!(Argument, op, "the stride must be at least 1, not {stride:?}"));
        }
        if dilation.contains(&0) {
            return Err(error!(Argument, op, "the dilation must be at least 1, not {dilation:?}"));
        }
        if input[2..].iter().zip(padding).any(|(len, padding)| *padding > (isize::MAX as usize - len) / 2) {
            return Err(error!(
                Shape,
                op,
                "padding shape {input:?} by {padding:?} gives a length above {}",
                isize::MAX
            ));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConvSettings<const AXES: usize> {
    pub(crate) movement: Movement<AXES>,
    pub(crate) output_padding: [usize; AXES],
    pub(crate) groups: usize,
}

/// The checked lengths of a convolution. A transposed one is described by the convolution that goes the other way.
#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub(super) op: &'static str,
    pub(super) batch: usize,
    /// Those of all groups, as `outputs` are.
    pub(super) channels: usize,
    pub(super) outputs: usize,
    pub(super) groups: usize,
    /// How many of the slides are axes of the operands.
    axes: usize,
    pub(super) slides: [Slide; 2],
}

impl Geometry {
    pub(crate) fn of_convolution<const AXES: usize>(
        op: &'static str,
        [input, weight]: [&[usize]; 2],
        bias: Option<&[usize]>,
        ConvSettings { movement, output_padding, groups }: ConvSettings<AXES>,
    ) -> Result<Self> {
        movement.check(op, input)?;
        check_groups(op, groups)?;
        if output_padding != [0; AXES] {
            return Err(error!(Argument, op, "only a transposed convolution takes an output padding"));
        }
        let refuse = |rule: Arguments<'_>| Err(refusal(op, input, weight, rule));
        if weight.len() != input.len() {
            return refuse(format_args!("the weight must be [outputs, channels / groups, window..], of the same rank"));
        }
        if weight[1].checked_mul(groups) != Some(input[1]) {
            return refuse(format_args!("the input's channels (axis 1) must be {groups} times the weight's"));
        }
        if !weight[0].is_multiple_of(groups) {
            return refuse(format_args!("the weight's outputs (axis 0) must be a multiple of the {groups} groups"));
        }
        let Some(slides) = movement.slides(&input[2..], &weight[2..]) else {
            let Movement { padding, dilation, .. } = movement;
            return refuse(format_args!(
                "at dilation {dilation:?}, the window is empty or exceeds the input padded by {padding:?}"
            ));
        };
        check_bias(op, bias, weight[0])?;
        Ok(Self { op, batch: input[0], channels: input[1], outputs: weight[0], groups, axes: AXES, slides })
    }

    pub(crate) fn of_transposed<const AXES: usize>(
        op: &'static str,
        [input, weight]: [&[usize]; 2],
        bias: Option<&[usize]>,
        ConvSettings { movement, output_padding, groups }: ConvSettings<AXES>,
    ) -> Result<Self> {
        movement.check(op, input)?;
        check_groups(op, groups)?;
        let Movement { stride, padding, dilation } = movement;
        if (0..AXES).any(|axis| output_padding[axis] >= stride[axis].max(dilation[axis])) {
            return Err(error!(
                Argument,
                op,
                "the output padding {output_padding:?} must be less than the stride {stride:?} or the dilation {dilation:?}"
            ));
        }
        let refuse = |rule: Arguments<'_>| Err(refusal(op, input, weight, rule));
        if weight.len() != input.len() || weight[0] != input[1] {
            return refuse(format_args!("the weight must be [channels, outputs / groups, window..], of the same rank"));
        }
        if !input[1].is_multiple_of(groups) {
            return refuse(format_args!("the input's channels (axis 1) must be a multiple of the {groups} groups"));
        }
        if input[2..].contains(&0) || weight[2..].contains(&0) {
            return refuse(format_args!("the input has no positions, or the window is empty"));
        }
        let too_long = || refuse(format_args!("the result would have a length above {}", isize::MAX));
        let Some(channels) = weight[1].checked_mul(groups) else { return too_long() };
        let mut slides = [Slide::STILL; 2];
        for (axis, slide) in slides[2 - AXES..].iter_mut().enumerate() {
            let (output, taps) = (input[2 + axis], weight[2 + axis]);
            let reach = |count: usize, step: usize| (count - 1) as u128 * step as u128;
            let padded = reach(output, stride[axis]) + reach(taps, dilation[axis]) + output_padding[axis] as u128 + 1;
            let Ok(padded) = isize::try_from(padded) else { return too_long() };
            let Some(input @ 1..) = padded.unsigned_abs().checked_sub(2 * padding[axis]) else {
                return refuse(format_args!("the padding {padding:?} leaves nothing of the result"));
            };
            *slide =
                Slide { input, output, taps, stride: stride[axis], padding: padding[axis], dilation: dilation[axis] };
        }
        check_bias(op, bias, channels)?;
        Ok(Self { op, batch: input[0], channels, outputs: input[1], groups, axes: AXES, slides })
    }

    /// The lengths `front`, and then one for each axis of positions.
    pub(super) fn dims(&self, front: [usize; 2], len: fn(&Slide) -> usize) -> PerAxis<usize> {
        let mut dims = per_axis(&front);
        dims.extend(self.slides[2 - self.axes..].iter().map(len));
        dims
    }
}

#[cold]
fn refusal(op: &'static str, input: &[usize], weight: &[usize], rule: Arguments<'_>) -> crate::Error {
    error!(Shape, op, "cannot convolve shape {input:?} with a weight of shape {weight:?}: {rule}")
}

fn check_groups(op: &'static str, groups: usize) -> Result<()> {
    if groups == 0 { Err(error!(Argument, op, "there must be at least 1 group")) } else { Ok(()) }
}

fn check_bias(op: &'static str, bias: Option<&[usize]>, outputs: usize) -> Result<()> {
    match bias.filter(|bias| *bias != [outputs]) {
        Some(bias) => {
            Err(error!(Shape, op, "the bias must be [{outputs}], with one element for each output, not {bias:?}"))
        }
        None => Ok(()),
    }
}

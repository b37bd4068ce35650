//! The checks of convolutions and pooling.

use super::{ConstText, KnownLengths, expect_len};

/// How many places a window takes along an axis: `Err` if it does not fit, and `Ok(None)` if only run time can tell.
const fn steps(len: Option<usize>, window: Option<usize>, by: [usize; 3]) -> Result<Option<usize>, ()> {
    let [stride, padding, dilation] = by;
    let (Some(len), Some(window)) = (len, window) else { return Ok(None) };
    if window == 0 {
        return Err(());
    }
    match len.saturating_add(padding.saturating_mul(2)).checked_sub(dilation.saturating_mul(window - 1)) {
        None | Some(0) => Err(()),
        Some(room) => Ok(Some((room - 1) / stride + 1)),
    }
}

/// For `conv1d_as` and `conv2d_as`, beside the bound `Conv1dAs` or `Conv2dAs`. `settings` is stride, padding, dilation
/// and groups.
#[track_caller]
pub(crate) const fn conv(input: KnownLengths, weight: KnownLengths, settings: [usize; 4], out: KnownLengths) {
    let [stride, padding, dilation, groups] = settings;
    conv_lengths(input, weight, [[stride; 2], [padding; 2], [dilation; 2]], groups, out)
}

/// As [`conv`], with settings that are spelt as shapes.
#[track_caller]
pub(crate) const fn conv_per_axis(
    input: KnownLengths,
    weight: KnownLengths,
    settings: [KnownLengths; 3],
    groups: usize,
    out: KnownLengths,
) {
    conv_lengths(input, weight, [pair(settings[0]), pair(settings[1]), pair(settings[2])], groups, out)
}

/// For the `_as` forms of transposed convolution, beside the bound `ConvTransposeAs`.
#[track_caller]
pub(crate) const fn conv_transpose(input: KnownLengths, weight: KnownLengths, settings: [usize; 5], out: KnownLengths) {
    let [stride, padding, output_padding, dilation, groups] = settings;
    transposed_lengths(input, weight, [[stride; 2], [padding; 2], [output_padding; 2], [dilation; 2]], groups, out)
}

/// As [`conv_transpose`], with settings that are spelt as shapes.
#[track_caller]
pub(crate) const fn conv_transpose_per_axis(
    input: KnownLengths,
    weight: KnownLengths,
    settings: [KnownLengths; 4],
    groups: usize,
    out: KnownLengths,
) {
    let settings = [pair(settings[0]), pair(settings[1]), pair(settings[2]), pair(settings[3])];
    transposed_lengths(input, weight, settings, groups, out)
}

/// The numbers of a setting that is spelt as a shape.
#[track_caller]
pub(crate) const fn pair(setting: KnownLengths) -> [usize; 2] {
    match *setting {
        [Some(down), Some(across)] => [down, across],
        _ => ConstText::new("cannot convolve with the setting ")
            .shape(setting)
            .str(": it must be two fixed numbers")
            .fail(),
    }
}

/// Starts a convolution's message, or ends it if one of these numbers is zero.
#[track_caller]
const fn conv_refusal(input: KnownLengths, weight: KnownLengths, steps: [[usize; 2]; 2], groups: usize) -> ConstText {
    let refusal = ConstText::new("cannot convolve ").shape(input).str(" with ").shape(weight).str(": ");
    if matches!(steps, [[0, _] | [_, 0], _] | [_, [0, _] | [_, 0]]) || groups == 0 {
        refusal.str("stride, dilation and groups must each be at least 1").fail()
    }
    refusal
}

#[track_caller]
const fn conv_lengths(
    input: KnownLengths,
    weight: KnownLengths,
    [stride, padding, dilation]: [[usize; 2]; 3],
    groups: usize,
    out: KnownLengths,
) {
    let refusal = conv_refusal(input, weight, [stride, dilation], groups);
    if matches!((input[1], weight[1]), (Some(all), Some(each)) if all != each.saturating_mul(groups)) {
        refusal.str("the input's channels (axis 1) must be ").num(groups).str(" times the weight's").fail()
    }
    if matches!(weight[0], Some(outputs) if outputs % groups != 0) {
        refusal.str("the weight's outputs (axis 0) must be a multiple of the ").num(groups).str(" groups").fail()
    }
    let mut axis = 2;
    while axis < input.len() {
        let Ok(len) = steps(input[axis], weight[axis], [stride[axis - 2], padding[axis - 2], dilation[axis - 2]])
        else {
            refusal.str("the window is empty, or larger than the padded input").fail()
        };
        expect_len(ConstText::new("convolving ").shape(input).str(" with ").shape(weight), out, axis, len);
        axis += 1;
    }
}

#[track_caller]
const fn transposed_lengths(
    input: KnownLengths,
    weight: KnownLengths,
    [stride, padding, output_padding, dilation]: [[usize; 2]; 4],
    groups: usize,
    out: KnownLengths,
) {
    let refusal = conv_refusal(input, weight, [stride, dilation], groups);
    if matches!(input[1], Some(channels) if channels % groups != 0) {
        refusal.str("the input's channels (axis 1) must be a multiple of the ").num(groups).str(" groups").fail()
    }
    let mut axis = 1;
    while axis < input.len() {
        let len = match (axis.checked_sub(2), input[axis], weight[axis]) {
            (None, _, Some(each)) => Some(each.saturating_mul(groups)),
            (Some(at), ..) if output_padding[at] >= stride[at] && output_padding[at] >= dilation[at] => {
                refusal.str("the output padding must be less than the stride or the dilation").fail()
            }
            (Some(_), Some(0), _) | (Some(_), _, Some(0)) => refusal.str("the input or the window is empty").fail(),
            (Some(at), Some(len), Some(window)) => {
                let reach = stride[at].saturating_mul(len - 1).saturating_add(dilation[at].saturating_mul(window - 1));
                match reach.saturating_add(output_padding[at]).checked_sub(padding[at].saturating_mul(2)) {
                    Some(last) => Some(last.saturating_add(1)),
                    None => refusal.str("the padding leaves nothing of the result").fail(),
                }
            }
            _ => None,
        };
        let start = ConstText::new("the transposed convolution of ").shape(input).str(" with ").shape(weight);
        expect_len(start, out, axis, len);
        axis += 1;
    }
}

/// For the `_as` forms of pooling, beside the bound `Pool2dAs`. `settings` is window, stride and padding.
#[track_caller]
pub(crate) const fn pool(input: KnownLengths, settings: [usize; 3], out: KnownLengths) {
    let [window, stride, padding] = settings;
    let refusal = ConstText::new("cannot pool ").shape(input).str(" with a window of ").num(window).str(": ");
    if window == 0 || stride == 0 || padding > window / 2 {
        refusal.str("window and stride must be at least 1, and the padding at most half the window").fail()
    }
    let mut axis = 2;
    while axis < input.len() {
        if matches!(input[axis], Some(0)) {
            refusal.str("the input is empty").fail()
        }
        let Ok(len) = steps(input[axis], Some(window), [stride, padding, 1]) else {
            refusal.str("the window is larger than the padded input").fail()
        };
        expect_len(ConstText::new("pooling ").shape(input).str(" with a window of ").num(window), out, axis, len);
        axis += 1;
    }
}

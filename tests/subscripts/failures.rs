//! What a bad subscript says at run time, and where.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use shapebound::prelude::*;

use crate::counting;

struct Rows;

thread_local! {
    static PLACE: Cell<Option<(bool, u32)>> = const { Cell::new(None) };
}

/// The text of a panic, which must be reported at this line of this file.
fn panic_text<R>(line: u32, work: impl FnOnce() -> R) -> String {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PLACE.set(info.location().map(|place| (place.file() == file!(), place.line())));
            usual(info);
        }));
    });
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    assert_eq!(PLACE.get(), Some((true, line)));
    *payload.downcast().unwrap()
}

macro_rules! panics {
    ($work:expr) => {
        panic_text(line!(), || _ = $work)
    };
}

#[test]
fn a_panic_has_the_entry_the_axis_and_the_length_at_the_callers_line() {
    let (mut a, i) = (counting((Dyn::<Rows>::new(3), Fixed::<4>)), 4);
    let texts = [
        panics!(a.at(ix![0, i])),
        panics!(a.at_mut(ix![-i])),
        panics!(a.at_dyn(ix![2..5])),
        panics!(a.at_dyn_mut(ix![2..-2])),
        panics!(a.at(ix![..., None, 1..=i;2])),
        panics!(a.at(ix![.., i..1;-1])),
        panics!(a.at(ix![..;i - 4])),
        panics!(a.at(ix![.. => Rows, .. => Rows])),
        panics!(a.at_disjoint(ix![0], (ix![1], ix![i]))),
        panics!(a.at_disjoint(ix![1..], ix![.., -1])),
        panics!(a.copy_within(ix![i - 1], ix![0])),
        panics!(a.copy_within(ix![..i - 3], ix![i - 3..])),
    ];
    let expected = [
        "at: position 4 is outside axis 1, of length 4, in shape [3, 4]",
        "at_mut: position -4 is outside axis 0, of length 3, in shape [3, 4]",
        "at_dyn: range 2..5 is outside axis 0, of length 3, in shape [3, 4]",
        "at_dyn_mut: range 2..-2 ends before it starts on axis 0, of length 3, in shape [3, 4]",
        "at: range 1..=4;2 is outside axis 1, of length 4, in shape [3, 4]",
        "at: range 4..1;-1 ends before it starts on axis 1, of length 4, in shape [3, 4]: \
         write the lower bound first, even with a negative step",
        "at: range ..;0 has a step of 0 on axis 0, of length 3, in shape [3, 4]",
        "at: the subscript [.., ..] of shape [3, 4] gives two lengths to one `Dyn` name",
        "at_disjoint: position 4 is outside axis 0, of length 3, in shape [3, 4]",
        "at_disjoint: the subscripts [1..] and [.., -1] overlap in shape [3, 4]: \
         copy the part to read first, with `to_tensor`",
        "copy_within: position 3 is outside axis 0, of length 3, in shape [3, 4]",
        "copy_within: cannot broadcast shape [2, 4] with [1, 4]: lengths with one `Dyn` name must be equal",
    ];
    assert_eq!(texts, expected);
    assert_eq!(a, counting(a.shape()));
}

#[test]
fn extreme_numbers_do_not_wrap() {
    let (a, wrapped) = (counting((Fixed::<3>,)), 0usize.wrapping_sub(1));
    let text = format!("at: position {wrapped} is outside axis 0, of length 3, in shape [3]");
    assert_eq!(a.try_at(ix![wrapped]).unwrap_err().to_string(), text);
    assert!(a.try_at(ix![..=wrapped]).is_err() && a.try_at(ix![..=u128::MAX]).is_err());
    assert!(a.try_at(ix![i128::MIN]).is_err() && a.try_at(ix![isize::MIN..]).is_err());
    assert_eq!(a.at(ix![..;u128::MAX]).to_vec(), [0]);
    assert_eq!(a.at(ix![..;isize::MIN]).to_vec(), [2]);
    assert_eq!(a.at(ix![..;i128::MIN]).to_vec(), [2]);
}

#[test]
fn a_dynamic_tensor_checks_its_rank() {
    let d = DynTensor::from_vec(vec![1, 2], &[1, 1, 1, 1, 1, 1, 1, 1, 2]).unwrap();
    assert_eq!(d.at(ix![0, 0, 0, 0, None, 0, 0, 0, 0, ..;-1, None]).unwrap(), tensor![[[2], [1]]].into_dyn());
    let error = tensor![1, 2].into_dyn().at(ix![0, ..., 0]).unwrap_err();
    assert_eq!(error.to_string(), "at: the subscript [0, ..., 0] takes more axes than shape [2] has");
}

#[test]
fn the_overlap_test_is_exact_for_every_pair_of_ranges() {
    const LEN: usize = 13;
    let mut a = counting((Fixed::<LEN>,)).into_dyn();
    let ranges = (0..LEN).flat_map(|start| [start, (start + 5).min(LEN), LEN].map(|end| (start, end)));
    let stepped: Vec<_> =
        ranges.flat_map(|(start, end)| [-4, -1, 1, 2, 3, 4, 5, 6].map(|step| (start, end, step))).collect();
    let bits = |&(start, end, step)| a.at(ix![start..end;step]).unwrap().iter().map(|at| 1 << at).sum();
    let sets: Vec<u16> = stepped.iter().map(bits).collect();
    for (&(start, end, step), written) in stepped.iter().zip(&sets) {
        for (&(from, to, by), read) in stepped.iter().zip(&sets) {
            let (first, second) = (ix![start..end;step], ix![from..to;by]);
            assert_eq!(a.at_disjoint(first, second).is_ok(), written & read == 0, "{first:?} {second:?}");
        }
    }
}

//! Subscripts and masks against NumPy, on fixed and dynamic tensors in every layout. `make_subscript_cases.py` writes
//! the cases, and describes them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;
use shapebound::prelude::*;
use shapebound::{Less, Result, Sliced};

use crate::array::Array;
use crate::placement::{Placed, Placement};

struct A;
struct B;
struct C;
struct D;
struct Hits;

fn counting(shape: &[usize]) -> Vec<i32> {
    (0..shape.iter().product::<usize>() as i32).collect()
}

/// A tensor of counts in each layout.
fn placed(shape: &[usize]) -> [Placed<i32>; 4] {
    let layouts = [Placement::contiguous, Placement::permuted, Placement::stepped, Placement::reversed];
    layouts.map(|layout| Placed::new(&Array::of(shape, &counting(shape)), &layout(shape.len())))
}

struct Literal {
    text: &'static str,
    shape: &'static [usize],
    dims: &'static [usize],
    elements: &'static [i32],
    /// The subscript on fixed lengths, on `Dyn` lengths, and on a dynamic view.
    forms: [fn(DynView<'_, i32>) -> DynView<'_, i32>; 3],
}

macro_rules! case {
    (@typed $entries:tt $shape:tt $out:tt) => {
        |view| {
            let part: View<'_, i32, shape!$out> = View::<i32, shape!$shape>::try_from(view).unwrap().at(ix!$entries);
            part.into_dyn()
        }
    };
    ($entries:tt: $shape:tt => $fixed:tt, $named:tt => $named_out:tt, $dims:tt $elements:tt) => {
        Literal {
            text: stringify!($entries),
            shape: &$shape,
            dims: &$dims,
            elements: &$elements,
            forms: [
                case!(@typed $entries $shape $fixed),
                case!(@typed $entries $named $named_out),
                |view| view.at(ix!$entries).unwrap(),
            ],
        }
    };
}

#[test]
fn literal_subscripts_have_their_types_and_numpys_elements() {
    for Literal { text, shape, dims, elements, forms } in include!("subscript_literals.rs") {
        for tensor in placed(shape) {
            for part in forms.map(|form| form(tensor.view())) {
                assert_eq!((part.dims(), &part.to_vec()[..]), (dims, elements), "{text} of {shape:?}");
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Entry {
    At(i64),
    Range(i64, i64, i64),
}
use Entry::{At, Range};

fn numbers(list: &Value) -> Vec<i64> {
    list.as_array().unwrap().iter().map(|number| number.as_i64().unwrap()).collect()
}

fn lengths(list: &Value) -> Vec<usize> {
    numbers(list).into_iter().map(|len| len as usize).collect()
}

fn entries(list: &Value) -> Vec<Entry> {
    let range = |parts: Vec<i64>| Range(parts[0], parts[1], parts[2]);
    list.as_array().unwrap().iter().map(|entry| entry.as_i64().map_or_else(|| range(numbers(entry)), At)).collect()
}

fn tensor_of(encoded: &Value) -> DynTensor<i32> {
    let elements = numbers(&encoded["data"]).into_iter().map(|number| number as i32).collect();
    DynTensor::from_vec(elements, &lengths(&encoded["shape"])).unwrap()
}

/// What a form gave: a tensor, or the text of its error or panic.
type Outcome = std::result::Result<DynTensor<i32>, String>;

/// Runs a form that changes the tensor, in each layout. `Placed` checks that nothing around the tensor changes.
fn changed(shape: &[usize], form: &dyn Fn(DynViewMut<'_, i32>) -> Result<()>) -> [Outcome; 4] {
    placed(shape).map(|tensor| match catch_unwind(AssertUnwindSafe(|| tensor.update(form))) {
        Ok(Ok(after)) => Ok(DynTensor::from_vec(after.elements(), shape).unwrap()),
        Ok(Err(error)) => Err(format!("{error:?}")),
        Err(panic) => Err(*panic.downcast().unwrap()),
    })
}

fn read(shape: &[usize], form: &dyn Fn(DynView<'_, i32>) -> Result<DynTensor<i32>>) -> [Outcome; 4] {
    placed(shape).map(|tensor| form(tensor.view()).map_err(|error| format!("{error:?}")))
}

/// A dynamic view with these names for its axes.
macro_rules! typed {
    ($kind:ident $view:expr; $($name:ident)*) => { $kind::<_, shape![$(dyn $name),*]>::try_from($view).unwrap() };
}

fn at(shape: &[usize], subscript: &[Entry], out: Option<&DynTensor<i32>>) -> Vec<Outcome> {
    macro_rules! forms {
        ($($pattern:pat => $entries:tt, $($name:ident)+;)+) => {
            match *subscript {
                $($pattern => {
                    let subscript = ix!$entries;
                    check_writes(shape, out, &|mut view| view.at_mut(subscript).map(|mut part| part.fill(-1)));
                    check_writes(shape, out, &|view| {
                        typed!(ViewMut view; $($name)+).try_at_mut(subscript).map(|mut part| part.fill(-1))
                    });
                    let fixed = |view: DynView<'_, i32>| {
                        Ok(typed!(View view; $($name)+).try_at(subscript)?.into_dyn().to_tensor())
                    };
                    [read(shape, &|view| Ok(view.at(subscript)?.to_tensor())), read(shape, &fixed)].concat()
                })+
                _ => panic!("a rank above 3"),
            }
        };
    }
    forms! {
        [At(i)] => [i], A;
        [Range(a, b, s)] => [a..b;s], A;
        [At(i), At(j)] => [i, j], A B;
        [At(i), Range(c, d, t)] => [i, c..d;t], A B;
        [Range(a, b, s), At(j)] => [a..b;s, j], A B;
        [Range(a, b, s), Range(c, d, t)] => [a..b;s, c..d;t], A B;
        [At(i), At(j), At(k)] => [i, j, k], A B C;
        [At(i), At(j), Range(e, f, u)] => [i, j, e..f;u], A B C;
        [At(i), Range(c, d, t), At(k)] => [i, c..d;t, k], A B C;
        [At(i), Range(c, d, t), Range(e, f, u)] => [i, c..d;t, e..f;u], A B C;
        [Range(a, b, s), At(j), At(k)] => [a..b;s, j, k], A B C;
        [Range(a, b, s), At(j), Range(e, f, u)] => [a..b;s, j, e..f;u], A B C;
        [Range(a, b, s), Range(c, d, t), At(k)] => [a..b;s, c..d;t, k], A B C;
        [Range(a, b, s), Range(c, d, t), Range(e, f, u)] => [a..b;s, c..d;t, e..f;u], A B C;
    }
}

/// Checks that filling a part with -1 changes just the elements that NumPy's part has, or fails where it has none.
fn check_writes(shape: &[usize], part: Option<&DynTensor<i32>>, fill: &dyn Fn(DynViewMut<'_, i32>) -> Result<()>) {
    let expected = part.map(|part| {
        let mut elements = counting(shape);
        part.iter().for_each(|&position| elements[position as usize] = -1);
        elements
    });
    for outcome in changed(shape, fill) {
        assert_eq!(outcome.ok().map(|after| after.to_vec()), expected);
    }
}

fn pair(op: &str, shape: &[usize], first: &[Entry], second: &[Entry]) -> Vec<Outcome> {
    macro_rules! forms {
        ($($name:ident $a:ident $b:ident $s:ident $c:ident $d:ident $t:ident),+) => {{
            let (&[$(Range($a, $b, $s)),+], &[$(Range($c, $d, $t)),+]) = (first, second) else { panic!("not ranges") };
            let (first, second) = (ix![$($a..$b;$s),+], ix![$($c..$d;$t),+]);
            let dynamic = changed(shape, &|mut view| match op {
                "copy_within" => view.copy_within(first, second),
                _ => view.at_disjoint(first, second).map(|(mut write, read)| write.fill(-1 - read.sum_all())),
            });
            let fixed = changed(shape, &|view| {
                let mut view = typed!(ViewMut view; $($name)+);
                if op == "copy_within" {
                    view.copy_within(first, second);
                } else {
                    let (mut write, read) = view.at_disjoint(first, second);
                    write.fill(-1 - read.sum_all());
                }
                Ok(())
            });
            [dynamic, fixed].concat()
        }};
    }
    match shape.len() {
        1 => forms!(A a b s c d t),
        2 => forms!(A a b s c d t, B e f u g h v),
        _ => forms!(A a b s c d t, B e f u g h v, C i j w k l x),
    }
}

fn masked_write(op: &str, shape: &[usize], mask: &DynTensor<bool>, value: &DynTensor<i32>) -> Vec<Outcome> {
    macro_rules! fixed {
        ($view:ident: $($masked:ident)+, $($rest:ident)*) => {{
            let (mut view, mask) = (typed!(ViewMut $view; $($masked)+ $($rest)*), typed!(View mask.view(); $($masked)+));
            match (op, value.rank()) {
                ("assign_selected", _) => return view.assign_selected(mask, typed!(View value.view(); Hits $($rest)*)),
                (_, 0) => view.assign_where(mask, value.sum_all()),
                (_, rank) if rank < shape.len() => view.assign_where(mask, typed!(View value.view(); $($rest)*)),
                _ => view.assign_where(mask, typed!(View value.view(); $($masked)+ $($rest)*)),
            }
        }};
    }
    let dynamic = changed(shape, &|mut view| match op {
        "assign_selected" => view.assign_selected(mask, value),
        _ => view.assign_where(mask, value),
    });
    let fixed = changed(shape, &|view| {
        match (shape.len(), mask.rank()) {
            (1, _) => fixed!(view: A,),
            (2, 1) => fixed!(view: A, B),
            (2, _) => fixed!(view: A B,),
            (_, 1) => fixed!(view: A, B C),
            (_, 2) => fixed!(view: A B, C),
            _ => fixed!(view: A B C,),
        }
        Ok(())
    });
    [dynamic, fixed].concat()
}

fn filter_rows(shape: &[usize], mask: &DynTensor<bool>) -> Vec<Outcome> {
    let flags = typed!(View mask.view(); A);
    let fixed = read(shape, &|view| {
        Ok(match shape.len() {
            1 => typed!(View view; A).filter_rows::<Hits>(flags).into_dyn(),
            2 => typed!(View view; A B).filter_rows::<Hits>(flags).into_dyn(),
            _ => typed!(View view; A B C).filter_rows::<Hits>(flags).into_dyn(),
        })
    });
    [read(shape, &|view| view.filter_rows(mask)), fixed].concat()
}

fn diagonal_mut(shape: &[usize]) -> Vec<Outcome> {
    let values = Tensor::<i32, shape![dyn A]>::from_fn_with([shape[0]], |[at]| -1 - at as i32);
    let fixed = changed(shape, &|view| {
        typed!(ViewMut view; A A).diagonal_mut().assign(&values);
        Ok(())
    });
    [changed(shape, &|mut view| view.diagonal_mut()?.assign(&values)), fixed].concat()
}

#[test]
fn run_time_subscripts_and_masks_give_numpys_results() {
    for line in include_str!("subscript_cases.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (shape, out) = (&lengths(&case["shape"]), case.get("out").map(tensor_of));
        let mask = || tensor_of(&case["mask"]).cast::<bool>();
        let outcomes = match case["op"].as_str().unwrap() {
            "at" => at(shape, &entries(&case["first"]), out.as_ref()),
            op @ ("at_disjoint" | "copy_within") => {
                pair(op, shape, &entries(&case["first"]), &entries(&case["second"]))
            }
            op @ ("assign_where" | "assign_selected") => masked_write(op, shape, &mask(), &tensor_of(&case["value"])),
            "filter_rows" => filter_rows(shape, &mask()),
            "diagonal_mut" => diagonal_mut(shape),
            op => panic!("unknown operation {op}"),
        };
        for outcome in &outcomes {
            match (outcome, &out) {
                (Ok(got), Some(want)) => assert_eq!(got, want, "{line}"),
                // The dynamic form comes first, and its error names the cause. A panic has the same text.
                (Err(text), None) => {
                    let dynamic = outcomes[0].as_ref().unwrap_err();
                    assert!(dynamic.starts_with(text), "{text}: {line}");
                    assert!(dynamic.ends_with(&format!("({})", case["error"].as_str().unwrap())), "{dynamic}: {line}");
                }
                _ => panic!("got {outcome:?}: {line}"),
            }
        }
    }
}

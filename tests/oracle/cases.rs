//! Runs files of cases.

use std::path::{Path, PathBuf};
use std::{env, fs};

use num_complex::Complex;
use serde_json::{Value, json};
use shapebound::{DType, ErrorKind};

use crate::array::{Array, Num, Tolerance, dtype_named, rounded};
use crate::dispatch::{Call, Form};
use crate::placement::Placement;
use crate::table::{self, ROWS, Row};

pub fn number(value: &Value) -> Num {
    match value {
        Value::Bool(x) => Num::Int((*x).into()),
        Value::Number(x) => x.as_i128().map_or_else(|| Num::real(x.as_f64().unwrap()), Num::Int),
        Value::String(text) => Num::real(text.parse().unwrap()),
        Value::Array(parts) => Num::Inexact(Complex::new(number(&parts[0]).f64(), number(&parts[1]).f64())),
        _ => panic!("{value} is not a number"),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

fn head(tensor: &Value) -> (DType, Vec<usize>) {
    (dtype_named(tensor["dtype"].as_str().unwrap()), serde_json::from_value(tensor["shape"].clone()).unwrap())
}

fn pairs(dtype: DType, pairs: &Value) -> Vec<(usize, Num)> {
    list(pairs).iter().map(|pair| (pair[0].as_u64().unwrap() as usize, rounded(dtype, number(&pair[1])))).collect()
}

fn array(tensor: &Value) -> Array {
    let (dtype, shape) = head(tensor);
    if let Some(cycle) = tensor.get("cycle") {
        return Array {
            set: pairs(dtype, &tensor["set"]),
            ..Array::new(dtype, &shape, list(cycle).iter().map(number))
        };
    }
    let array = Array::new(dtype, &shape, list(&tensor["data"]).iter().map(number));
    assert_eq!(array.data.len(), array.len(), "the data do not fill the shape");
    array
}

fn cause(name: &str) -> ErrorKind {
    match name {
        "shape" => ErrorKind::Shape,
        "axis" => ErrorKind::Axis,
        "index" => ErrorKind::Index,
        "empty" => ErrorKind::Empty,
        "divide_by_zero" => ErrorKind::DivideByZero,
        "argument" => ErrorKind::Argument,
        _ => panic!("unknown cause {name}"),
    }
}

fn check(case: &Value, call: &Call) -> Result<(), String> {
    let got = match (call.run()?, case["error"].as_str()) {
        (Err(error), Some(name)) if error.kind() == cause(name) => return Ok(()),
        (Err(error), name) => return Err(format!("got the error {error:?}, want {}", name.unwrap_or("none"))),
        (Ok(_), Some(name)) => return Err(format!("got no error, want {name}")),
        (Ok(got), None) => got,
    };
    let wanted = list(&case["out"]);
    if got.len() != wanted.len() {
        return Err(format!("got {} results, want {}", got.len(), wanted.len()));
    }
    let tolerance =
        Tolerance { relative: case["tol"].as_f64().unwrap_or(0.0), floor: case["floor"].as_f64().unwrap_or(1.0) };
    got.iter().zip(wanted).try_for_each(|(got, want)| match (want.get("at"), head(want)) {
        (Some(at), (dtype, shape)) => got.check((dtype, &shape), pairs(dtype, at), tolerance),
        (None, _) => got.check_against(&array(want), tolerance),
    })
}

/// Runs a case in each layout, up to its first failure.
fn run(case: &Value) -> Result<(), String> {
    let layouts = [
        ("contiguous", Placement::contiguous as fn(usize) -> Placement),
        ("permuted", Placement::permuted),
        ("stepped", Placement::stepped),
        ("reversed", Placement::reversed),
    ];
    let in_each_layout = || {
        layouts.into_iter().try_for_each(|(name, place)| {
            let inputs: Vec<Array> = list(&case["in"]).iter().map(array).collect();
            let placements = inputs.iter().map(|input| place(input.shape.len())).collect();
            let (op, args) = (case["op"].as_str().unwrap().into(), case["args"].clone());
            let call = Call { op, args, inputs, placements, form: Form::Borrowed };
            check(case, &call).map_err(|why| format!("{name}: {why}"))
        })
    };
    std::panic::catch_unwind(in_each_layout).unwrap_or_else(|_| Err("cannot read the case: see above".into()))
}

fn own_files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle");
    ["cases.jsonl", "more_cases.jsonl", "function_cases.jsonl"].map(|name| folder.join(name)).into()
}

fn read(file: &Path) -> Vec<Value> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect()
}

#[test]
fn every_row_of_the_table_has_a_case() {
    let cases: Vec<Value> = own_files().iter().flat_map(|file| read(file)).collect();
    let has_case = |row: &Row| {
        let calls = cases.iter().filter(|case| table::method(case["op"].as_str().unwrap()) == row.name);
        let mut with_values = calls.filter(|case| case.get("out").is_some() && array(&case["in"][0]).len() > 0);
        with_values.any(|case| row.forms.iter().any(|form| form.0 == head(&case["in"][0]).0))
    };
    let missing: Vec<_> = ROWS.iter().filter(|row| !has_case(row)).map(|row| row.name).collect();
    assert!(missing.is_empty(), "add cases to make_function_cases.py for {missing:?}");
}

#[test]
fn every_case_passes() {
    let files = env::var_os("SHAPEBOUND_CASES").map_or_else(own_files, |file| vec![file.into()]);
    let mut failures = Vec::new();
    for file in files {
        let cases = read(&file);
        assert!(!cases.is_empty(), "{} has no cases", file.display());
        let before = failures.len();
        failures.extend(cases.iter().filter_map(|case| run(case).err().map(|why| format!("{}: {why}", case["id"]))));
        println!("{}: {} of {} cases pass", file.display(), cases.len() + before - failures.len(), cases.len());
    }
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn the_runner_fails_what_is_wrong_or_unknown() {
    let tensor = |dtype: &str, data: Value| json!({"dtype": dtype, "shape": [2], "data": data});
    let good = json!({"op": "neg", "args": {}, "in": [tensor("f32", json!([1, "inf"]))], "tol": 1e-3,
        "out": [tensor("f32", json!([-1.0005, "-inf"]))]});
    assert_eq!(run(&good), Ok(()));
    for (key, bad) in [
        ("op", json!("frobnicate")),
        ("op", json!("shl")),
        ("in", json!([tensor("f8", json!([1, 2]))])),
        ("out", json!([tensor("f32", json!([-1.002, "-inf"]))])),
        ("out", json!([tensor("f32", json!([-1, "inf"]))])),
        ("out", json!([tensor("f64", json!([-1, "-inf"]))])),
        ("out", json!([])),
        ("error", json!("shape")),
    ] {
        let mut case = good.clone();
        case[key] = bad;
        assert!(run(&case).is_err(), "{case}");
    }
    let refusal = |cause| json!({"op": "flip", "args": {"axis": 1}, "in": good["in"], "error": cause});
    assert_eq!((run(&refusal("axis")).is_ok(), run(&refusal("shape")).is_ok()), (true, false));
}

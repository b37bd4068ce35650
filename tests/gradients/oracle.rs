//! Each gradient against PyTorch's, with its choices at kinks and ties.

use shapebound::{Result, autodiff::Tape, prelude::*};

use crate::by_name::{apply, weighted_sum};
use crate::support::{Case, Draws, cases};

/// The result, and the gradients of the operands in `tracked`. For the others it gives PyTorch's.
fn run(case: &Case, operands: &[DynView<'_, f64>], tracked: usize) -> Result<Vec<DynTensor<f64>>> {
    let (tape, is_tracked) = (Tape::new(), |at: usize| tracked >> at & 1 == 1);
    let put = |(at, operand)| if is_tracked(at) { tape.var(operand) } else { tape.constant(operand) };
    let vars: Vec<_> = operands.iter().enumerate().map(put).collect();
    let y = apply(&case.op, &case.arguments, &vars)?;
    let (result, grads) = (y.to_tensor(), weighted_sum(y).backward()?);
    let theirs = |at: usize| case.results.as_ref().map_or(result.clone(), |results| results[at + 1].clone());
    let gradients = (0..vars.len()).map(|at| if is_tracked(at) { grads.of(vars[at]) } else { theirs(at) });
    Ok([result.clone()].into_iter().chain(gradients).collect())
}

#[test]
fn every_subset_of_the_operands_has_pytorchs_gradients_in_any_layout() {
    let mut draws = Draws::new(1);
    for case in cases(include_str!("cases.jsonl")) {
        for tracked in 0..1 << case.operands.len() {
            let scattered: Vec<_> = case.operands.iter().map(|operand| draws.scatter(operand)).collect();
            let views: Vec<_> = scattered.iter().map(|operand| operand.view()).collect();
            case.check(run(&case, &views, tracked), 1e-11);
        }
    }
}

#[test]
fn each_function_in_the_tables_has_a_case() {
    let tables = [include_str!("../../src/ops/table/unary.rs"), include_str!("../../src/ops/table/binary.rs")];
    let rows = tables.iter().flat_map(|table| table.lines()).filter(|line| line.contains("-> T ="));
    let (names, cases) =
        (Vec::from_iter(rows.map(|row| row.split(['(', ' ']).nth(5).unwrap())), include_str!("cases.jsonl"));
    assert!(names.contains(&"gelu") && names.contains(&"pow"));
    names.iter().for_each(|name| assert!(cases.contains(&format!("[\"{name}\",")), "{name} has no case"));
}

//! What fails at run time, and the limits.

use shapebound::prelude::*;
use shapebound::{ErrorKind, Result};

use crate::{Batch, counting};

fn ones(dims: &[usize]) -> DynTensor<i32> {
    DynTensor::ones(dims).unwrap()
}

fn einsum(pattern: &str, shapes: &[&[usize]]) -> Result<DynTensor<i32>> {
    let operands: Vec<_> = shapes.iter().map(|dims| ones(dims)).collect();
    DynTensor::einsum(pattern, &operands.iter().map(DynTensor::view).collect::<Vec<_>>())
}

#[track_caller]
fn refused(result: Result<DynTensor<i32>>, kind: ErrorKind, ending: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().ends_with(ending), "{error:?}");
}

#[test]
fn a_bad_formula_is_quoted_with_the_place() {
    for (pattern, ending) in [
        ("ij,jk->il", r#"einsum: pattern "ij,jk->il", at `l` in column 9: no input has this letter"#),
        ("ij,jk->ii", "at `i` in column 9: the output has this letter twice"),
        ("ij,j2", "at `2` in column 5: expected a letter, `...`, `,` or `->`"),
        ("ij,\njé", r#""ij,\njé", at `é` in column 6: expected a letter, `...`, `,` or `->`"#),
        ("ij,..k", "at `.` in column 4: expected a letter, `...`, `,` or `->`"),
        ("...i...,j", "at `...` in column 5: one shape has room for only one `...`"),
        ("ij,jk->i,k", "at `,` in column 9: a pattern has only one output"),
        ("ij,jk,kl->il", "at `ij,jk,kl` in column 1: the pattern is for 3 operands, not 2"),
    ] {
        refused(einsum(pattern, &[&[2, 3], &[3, 4]]), ErrorKind::Argument, ending);
    }
}

#[test]
fn operands_that_do_not_fit_a_formula_are_shown() {
    for (pattern, ending) in [
        ("ij,ki", "at `i` in column 5: the length here is 4, but it was 2 before; the operand has shape [3, 4]"),
        ("ii,jk", "at `i` in column 2: the length here is 3, but it was 2 before; the operand has shape [2, 3]"),
        ("ij, jkl", "at `jkl` in column 5: this names 3 axes, not 2; the operand has shape [3, 4]"),
        ("ij,", "at its end: this names 0 axes, not 2; the operand has shape [3, 4]"),
        ("...j,...k", "at `...` in column 6: the length here is 3, but it was 2 before; the operand has shape [3, 4]"),
        ("...j,jk->k", "this stands for 1 axes, so the output needs `...` too; the operand has shape [2, 3]"),
    ] {
        refused(einsum(pattern, &[&[2, 3], &[3, 4]]), ErrorKind::Shape, ending);
    }
}

#[test]
fn a_bad_recipe_is_quoted_with_the_place() {
    let x = ones(&[2, 6]);
    for (pattern, ending) in [
        ("a b", r#"rearrange: pattern "a b", at its end: expected `->`, and the axes of the result"#),
        ("a b -> b a -> a b", "at `->` in column 12: a pattern has only one arrow"),
        ("a b -> (b a", "at `(` in column 8: this bracket is not closed"),
        ("a b -> b a)", "at `)` in column 11: this closes no bracket"),
        ("a b -> ((b a))", "at `(` in column 9: brackets do not nest"),
        ("a, b -> b a", "at `,` in column 2: expected a name, a number, a bracket, `...` or `->`"),
        ("a b -> a b 0", "at `0` in column 12: expected a name, or a length of at least 1"),
        ("row row -> row", "at `row` in column 5: this comes twice on one side"),
        ("a b -> a", "at `b` in column 3: this is on the left only: put it on the right too, or use `reduce`"),
        ("a b -> a b c", "at `c` in column 12: this is on the right only: to repeat along it, give its length"),
        ("a (b 2) -> a b 2", "at `2` in column 6: a number has no place on the right: name it, or use `reduce`"),
        ("a b -> a b ...", "at `...` in column 12: this is on the right only"),
        ("a (...) -> a ...", "at `...` in column 4: one axis cannot be split into an unknown number of axes"),
        ("a (b c) -> a b c", "at `(b c)` in column 3: give the lengths of all but one of these names"),
    ] {
        refused(x.rearrange(pattern, &[]), ErrorKind::Argument, ending);
    }
    let with = |lengths| x.rearrange("a b -> b a", lengths);
    refused(with(&[("c", 2)]), ErrorKind::Argument, "at the length `c`: the pattern has no such name");
    refused(with(&[("a", 2), ("a", 2)]), ErrorKind::Argument, "at the length `a`: it is given twice");
    refused(x.reduce_sum("a b -> a 2", &[]), ErrorKind::Argument, "a reduction adds no axis but `1`");
}

#[test]
fn an_operand_that_does_not_fit_a_recipe_is_shown() {
    let (x, shown) = (ones(&[2, 6]), "; the operand has shape [2, 6]");
    for (pattern, c, words) in [
        ("a (b c) -> a b c", 4, "at `(b c)` in column 3: cannot divide the length 6 by 4"),
        ("a (b c) -> a b c", 0, "cannot divide the length 6 by 0"),
        ("a c -> c a", 5, "at `c` in column 3: the length here is 6, not 5"),
        ("1 c -> c", 6, "at `1` in column 1: the length here is 2, not 1"),
        ("a b c -> c b a", 1, "at `a b c` in column 1: this names 3 axes, not 2"),
    ] {
        refused(x.rearrange(pattern, &[("c", c)]), ErrorKind::Shape, &format!("{words}{shown}"));
    }
    refused(ones(&[2, 0]).reduce_max("a b -> a", &[]), ErrorKind::Empty, "drops an axis with no element to choose");
}

#[test]
fn the_limits_are_reached_and_then_refused() {
    let padded = |len: usize| String::from("i->i") + &" ".repeat(len - 4);
    assert!(einsum(&padded(512), &[&[2]]).is_ok());
    refused(einsum(&padded(513), &[&[2]]), ErrorKind::Limit, "it has 513 bytes, above the limit of 512");
    assert!(ones(&[2]).rearrange(&padded(512), &[]).is_ok());
    assert!(ones(&[2]).rearrange(&padded(1 << 24), &[]).unwrap_err().to_string().len() < 200);

    let many = |count| einsum(&vec!["i"; count].join(","), &vec![&[3][..]; count]);
    assert_eq!(many(32).unwrap().to_vec(), [3]);
    refused(many(33), ErrorKind::Limit, "the limit is 32 operands");
    assert!(einsum("...", &[&[1; 12]]).is_ok());
    assert_eq!(einsum("...", &[&[1; 13]]).unwrap_err().kind(), ErrorKind::Limit);

    let repeated = |count| ones(&[]).rearrange(&format!("-> ({})", "2 ".repeat(count)), &[]);
    assert_eq!(repeated(10).unwrap().dims(), [1024]);
    assert_eq!(repeated(64).unwrap_err().kind(), ErrorKind::Shape);
    refused(repeated(65), ErrorKind::Limit, "the limit is 64 names and numbers");
}

#[test]
fn huge_lengths_are_errors() {
    for len in [usize::MAX, usize::MAX / 2, usize::MAX / 16] {
        assert!(ones(&[2]).rearrange("a -> (a c)", &[("c", len)]).is_err());
        assert!(ones(&[2]).rearrange("(a c) -> a c", &[("c", len)]).is_err());
    }
    let one = ones(&[]);
    let long = one.broadcast_to(&[1 << (usize::BITS / 2)]).unwrap();
    assert!(einsum!("i,j", &long, &long).is_err());
}

#[test]
#[should_panic(expected = "at `b` in column 3: the length here is 1, but it was 3 before")]
fn a_named_length_never_stretches() {
    let [three, one] = [3, 1].map(|len| counting((Dyn::<Batch>::new(len),)));
    let _ = einsum!("b,b", three, one);
}

#[test]
#[should_panic(expected = "cannot divide the length 7 by 2")]
fn a_named_length_is_split_at_run_time() {
    let _ = reduce!(counting((Dyn::<Batch>::new(7),)), "(b 2) -> b", sum);
}

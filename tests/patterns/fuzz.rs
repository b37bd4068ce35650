//! Random patterns, sound and broken. Each gives a quick error that quotes it, or the result of a naive reference.
//!
//! `SHAPEBOUND_TRIALS` multiplies the number of patterns, and `SHAPEBOUND_SEED` picks others.

use std::collections::BTreeMap;

use shapebound::prelude::*;
use shapebound::{Error, ErrorKind};

struct Random(u64);

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

impl Random {
    fn new() -> Self {
        Self(setting("SHAPEBOUND_SEED", 1))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<X: Copy>(&mut self, choices: &[X]) -> X {
        choices[self.below(choices.len())]
    }

    fn tensor(&mut self, dims: &[usize]) -> DynTensor<i32> {
        let values = (0..dims.iter().product()).map(|_| self.below(7) as i32 - 3).collect();
        DynTensor::from_vec(values, dims).unwrap()
    }

    /// A sound pattern, with up to three pieces put in, taken out or replaced.
    fn mutant(&mut self, sound: &str) -> String {
        const PIECES: [&str; 24] = [
            "a",
            "b",
            "k",
            "Z",
            " ",
            " ",
            ",",
            "(",
            ")",
            "()",
            "...",
            ".",
            "->",
            "-",
            ">",
            "1",
            "2",
            "0",
            "_",
            "é",
            "…",
            "\0",
            "\"",
            "99999999999999999999",
        ];
        let mut pieces: Vec<String> = sound.chars().map(String::from).collect();
        for _ in 0..self.below(4) {
            let (at, piece) = (self.below(pieces.len()), self.pick(&PIECES));
            match self.below(20) {
                0 => pieces[at] = piece.repeat(self.below(300)),
                1..7 => pieces[at] = piece.into(),
                7..13 => pieces[at].clear(),
                _ => pieces.insert(at, piece.into()),
            }
        }
        pieces.concat()
    }
}

fn trials(each: u64) -> u64 {
    each * setting("SHAPEBOUND_TRIALS", 32)
}

fn assert_quotes(error: &Error, pattern: &str) {
    let text = error.to_string();
    let is_about_size = matches!(error.kind(), ErrorKind::Limit | ErrorKind::OutOfMemory) || text.contains("multiply");
    assert!(is_about_size || text.contains(&format!("pattern \"{}\", at ", pattern.escape_debug())), "{text}");
    assert!(!text.contains('\n'), "{text}");
}

/// Calls `visit` with each position of these lengths.
fn positions(dims: &[usize], mut visit: impl FnMut(&[usize])) {
    let mut at = vec![0; dims.len()];
    for mut rest in 0..dims.iter().product() {
        for (at, len) in at.iter_mut().zip(dims).rev() {
            (*at, rest) = (rest % len, rest / len);
        }
        visit(&at);
    }
}

#[test]
fn a_mangled_formula_is_refused_or_computed() {
    let (mut random, mut outcomes) = (Random::new(), [0; 2]);
    let operands = [random.tensor(&[2, 2, 2]), random.tensor(&[2, 2])];
    for _ in 0..trials(300) {
        let sound = random.pick(&["abk,kb->ak", "...k, ...k -> ...", "aab,bk", "a...,k...->k...a"]);
        let pattern = random.mutant(sound);
        let result = DynTensor::einsum(&pattern, &operands.each_ref().map(DynTensor::view));
        outcomes[usize::from(result.is_ok())] += 1;
        match result {
            Ok(result) => assert!(result.dims().iter().all(|&len| len == 2), "{pattern}"),
            Err(error) => assert_quotes(&error, &pattern),
        }
    }
    assert!(outcomes.iter().all(|&count| count > trials(30)), "{outcomes:?}");
}

#[test]
fn a_mangled_recipe_is_refused_or_keeps_the_elements() {
    let (mut random, mut outcomes) = (Random::new(), [0; 2]);
    let x = DynTensor::from_vec((0..24).collect(), &[2, 3, 4]).unwrap();
    for _ in 0..trials(300) {
        let sound =
            random.pick(&["a b (c k) -> (k a) b c", "k ... -> (... k)", "... (k c) -> c 1 ... k", "a b c->c k(b a)"]);
        let (pattern, lengths) = (random.mutant(sound), [("k", random.pick(&[2, 2, 2, 2, 1, 0, usize::MAX]))]);
        // A repeat could ask for any amount of memory, which a reduction never does.
        let is_small = !pattern.contains("222") && !pattern.contains("111") && !pattern.contains("000");
        let reduces = !is_small || random.below(2) == 0;
        let result = if reduces { x.reduce_sum(&pattern, &lengths) } else { x.rearrange(&pattern, &lengths) };
        outcomes[usize::from(result.is_ok())] += 1;
        match result {
            Ok(result) if reduces => assert_eq!(result.sum_all(), 276, "{pattern}"),
            Ok(result) => assert_eq!(result.sum_all() as usize * 24, 276 * result.to_vec().len(), "{pattern}"),
            Err(error) if lengths[0].1 == usize::MAX => assert!(error.to_string().contains("pattern"), "{error}"),
            Err(error) => assert_quotes(&error, &pattern),
        }
    }
    assert!(outcomes.iter().all(|&count| count > trials(15)), "{outcomes:?}");
}

/// Lengths are large enough for the plans to differ, and the operands lie in any order.
#[test]
fn a_random_einsum_agrees_with_nested_loops() {
    let mut random = Random::new();
    for _ in 0..trials(20) {
        let letters = &['a', 'b', 'c', 'd', 'e', 'f'][..2 + random.below(5)];
        let mut lens: BTreeMap<char, usize> =
            letters.iter().map(|&letter| (letter, random.pick(&[1, 2, 3, 4, 4, 7, 20, 33]))).collect();
        while lens.values().product::<usize>() > 6000 {
            *lens.get_mut(&random.pick(letters)).unwrap() = 2;
        }
        let count = random.pick(&[1, 2, 2, 2, 2, 2, 3, 3, 4, 6, 11]);
        let terms: Vec<Vec<char>> =
            (0..count).map(|_| (0..random.below(5)).map(|_| random.pick(letters)).collect()).collect();
        lens.retain(|letter, _| terms.iter().any(|term| term.contains(letter)));
        let mut output = Vec::new();
        for &letter in lens.keys() {
            if random.below(3) > 0 {
                output.insert(random.below(output.len() + 1), letter);
            }
        }
        let dims = |term: &[char]| term.iter().map(|letter| lens[letter]).collect::<Vec<_>>();
        if terms.iter().any(|term| dims(term).iter().product::<usize>() > 20_000) {
            continue;
        }
        let stored: Vec<_> = terms.iter().map(|term| random.tensor(&dims(term))).collect();
        let (mut operands, mut terms) = (Vec::new(), terms);
        for (tensor, term) in stored.iter().zip(&mut terms) {
            let mut view = tensor.view();
            if !term.is_empty() && random.below(2) == 0 {
                let (a, b) = (random.below(term.len()), random.below(term.len()));
                term.swap(a, b);
                view = view.transpose(a as isize, b as isize).unwrap();
                view = if random.below(3) == 0 { view.flip(a as isize).unwrap() } else { view };
            }
            operands.push(view);
        }
        let text = |term: &Vec<char>| term.iter().collect::<String>();
        let pattern = format!("{}->{}", terms.iter().map(text).collect::<Vec<_>>().join(","), text(&output));

        let places = |term: &Vec<char>| term.iter().map(|a| lens.keys().position(|b| a == b).unwrap()).collect();
        let (inputs, result): (Vec<Vec<usize>>, Vec<usize>) = (terms.iter().map(places).collect(), places(&output));
        let (all, values): (Vec<_>, Vec<_>) =
            (lens.values().copied().collect(), operands.iter().map(|x| x.to_vec()).collect());
        let mut expected = vec![0i32; dims(&output).iter().product()];
        positions(&all, |at| {
            let flat = |places: &[usize]| places.iter().fold(0, |flat, &place| flat * all[place] + at[place]);
            let term = inputs.iter().zip(&values).fold(1i32, |product, (own, x)| product.wrapping_mul(x[flat(own)]));
            expected[flat(&result)] = expected[flat(&result)].wrapping_add(term);
        });
        let got = DynTensor::einsum(&pattern, &operands).unwrap();
        assert!(got.dims() == dims(&output) && got.to_vec() == expected, "{pattern} with {lens:?}");
    }
}

//! A sort that keeps the order that its words already have: it finds long runs, sorts what lies between them, and merges.

use super::Sorter;
use crate::element::Integer;
use crate::storage::{with_buffer, write_into};

/// How far a word of a run may lie from its place.
const REACH: usize = 16;
/// Words that are [`REACH`] apart, and must be in order before a run is looked for. Random words seldom are.
const SAMPLES: usize = 5;
/// Merging more runs takes longer than a sort that ignores them.
const MOST_RUNS: usize = 32;
const SHORTEST_RUN: usize = SAMPLES * REACH;

pub(super) fn sort<W: Integer>(words: &mut [W], sorter: Sorter<W>) {
    if words.len() < 2 * SHORTEST_RUN {
        return sorter(words, usize::MAX);
    }
    let shortest = words.len().div_ceil(MOST_RUNS).max(SHORTEST_RUN);
    // Part `i` is `bounds[i]..bounds[i + 1]`. Each is sorted, and all but the last have at least `shortest` words.
    let (mut bounds, mut parts, mut at) = ([0; MOST_RUNS + 2], 0, 0);
    while words.len() - at >= shortest {
        let run = sort_run(&mut words[at..]);
        if run >= shortest {
            if bounds[parts] < at {
                sorter(&mut words[bounds[parts]..at], usize::MAX);
                (bounds[parts + 1], parts) = (at, parts + 1);
            }
            (bounds[parts + 1], parts) = (at + run, parts + 1);
        }
        at += run.max(shortest);
    }
    sorter(&mut words[bounds[parts]..], usize::MAX);
    bounds[parts + 1] = words.len();
    merge_parts(words, &bounds[..parts + 2], sorter);
}

/// Sorts the words at the front for as long as they nearly rise or nearly fall, and counts them.
fn sort_run<W: Integer>(words: &mut [W]) -> usize {
    let rises: usize = (1..SAMPLES).map(|at| usize::from(words[(at - 1) * REACH] < words[at * REACH])).sum();
    if rises == SAMPLES - 1 {
        insert_nearby(words, |a, b| a < b)
    } else if rises == 0 {
        let len = insert_nearby(words, |a, b| a > b);
        words[..len].reverse();
        len
    } else {
        0
    }
}

/// An insertion sort, up to the first word whose place is out of reach.
#[inline(always)]
fn insert_nearby<W: Copy>(words: &mut [W], precedes: impl Fn(W, W) -> bool) -> usize {
    for end in 1..words.len() {
        let (word, mut at) = (words[end], end);
        if !precedes(word, words[end - 1]) {
            continue;
        }
        if end > REACH && precedes(word, words[end - REACH - 1]) {
            return end;
        }
        while at > 0 && precedes(word, words[at - 1]) {
            words[at] = words[at - 1];
            at -= 1;
        }
        words[at] = word;
    }
    words.len()
}

fn merge_parts<W: Integer>(words: &mut [W], bounds: &[usize], sorter: Sorter<W>) {
    let &[start, _, .., end] = bounds else { return };
    let middle = bounds.len() / 2;
    merge_parts(words, &bounds[..=middle], sorter);
    merge_parts(words, &bounds[middle..], sorter);
    merge(&mut words[start..end], bounds[middle] - start, sorter);
}

/// The words before `middle` are sorted, and so are the rest.
fn merge<W: Integer>(words: &mut [W], middle: usize, sorter: Sorter<W>) {
    let ([.., last], [first, ..]) = words.split_at(middle) else { return };
    let start = words[..middle].partition_point(|word| word <= first);
    let end = middle + words[middle..].partition_point(|word| word < last);
    let (words, middle) = (&mut words[start..end], middle - start);
    let merged = with_buffer(words.len() - middle, |room| {
        let (later, mut earlier) = (write_into(room, |room| room.copy_from(&words[middle..])), middle);
        for (rank, &word) in later.iter().enumerate().rev() {
            while earlier > 0 && words[earlier - 1] > word {
                words[earlier + rank] = words[earlier - 1];
                earlier -= 1;
            }
            words[earlier + rank] = word;
        }
        Ok(())
    });
    // That sort needs no memory.
    if merged.is_err() {
        sorter(words, usize::MAX);
    }
}

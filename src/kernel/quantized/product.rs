//! Products of rounded inputs and quantised weights, with one row of weights in each lane of a vector.
//!
//! A block's 32 products add up exactly, as integers. Each result is then the `f32` sum of its scaled blocks, in their order.
//! So it has the same bits whichever rows and columns are computed with it.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use super::Inputs;
use crate::element::blocks::{BLOCK, Format, SCALE_BYTES};
use crate::kernel::simd::cache::prefetch_run;
use crate::kernel::simd::pairs::{Floats, Lines, Pairs, with_pairs};
use crate::kernel::simd::vector::Vectors;
use crate::storage::{BlankPlane, Plane, Scratch, Written, write_into};

const PAIRS: usize = BLOCK / 2;
/// The vectors of a panel.
const WIDE: usize = 2;
/// The rows that pass over each panel. Their totals stay in the first-level cache.
const BAND: usize = 128;
/// The least distance at which weights are prefetched.
const AHEAD_BYTES: usize = 4096;

/// `out = x * weights.t()`. `inputs` is `x` as [`round_inputs`](super::round_inputs) writes it. The rows of all three
/// must be dense.
#[inline(never)]
pub(crate) fn multiply<'a, Q: Format>(
    inputs: Plane<'_, Inputs>,
    weights: Plane<'_, u8>,
    out: BlankPlane<'a, f32>,
) -> Written<'a> {
    assert!(inputs.cols() == out.rows() && weights.dims() == [out.cols(), inputs.rows() * Q::BYTES]);
    match inputs.cols() {
        1 if inputs.is_dense() => with_pairs!(isa => one_row::<Q, _>(isa, inputs, weights, out)),
        _ => with_pairs!(isa => many_rows::<Q, _>(isa, inputs, weights, out)),
    }
}

/// The weights go from memory through the registers, and are stored nowhere. The lanes' rows lie far apart, so that each
/// lane reads one long stream, which the processor fetches faster than any prefetching instruction could.
#[inline(never)]
fn one_row<'a, Q: Format, I: Pairs>(
    isa: I,
    inputs: Plane<'_, Inputs>,
    weights: Plane<'_, u8>,
    out: BlankPlane<'a, f32>,
) -> Written<'a> {
    let Ok(out) = out.into_run() else { unreachable!("one dense row") };
    let ((out, written), inputs) = (out.lend(|out| out.fill(0.0)), inputs.as_slice());
    let mut apart = out.len().div_ceil(I::LANES);
    // Streams that are whole kibibytes apart would evict each other from the first-level cache.
    apart += usize::from(apart > 8 && (apart * weights.cols()).is_multiple_of(1024));
    isa.enter_pairs(
        #[inline(always)]
        move || {
            for first in 0..apart {
                let (lines, mut total) = (Lines::new(weights, first, apart), isa.isa().splat(0.0));
                for (block, inputs) in inputs.iter().enumerate() {
                    let mut sums = [isa.sums(0); 4];
                    let scales = unpack::<Q, I, false>(
                        isa,
                        &lines,
                        block,
                        #[inline(always)]
                        |group, turn, words| {
                            sums[turn] = isa.add_line_products(sums[turn], words, &inputs.pairs[group])
                        },
                    );
                    let sums = isa.folded(sums, inputs.start::<Q>());
                    total = add_block(isa, total, sums, scales, inputs);
                }
                let mut room = Scratch::<f32, 64>::new();
                let totals = write_into(
                    room.uninit(I::LANES),
                    #[inline(always)]
                    |lanes| isa.isa().write_short(lanes, total),
                );
                for lane in 0..I::LANES {
                    if let Some(out) = out.get_mut(first + lane * apart) {
                        *out = totals[lane];
                    }
                }
            }
        },
    );
    written
}

/// One block of some rows of weights, as 16-bit integers.
struct Panel<I: Pairs> {
    words: [[I::Words; WIDE]; PAIRS],
    scales: [Floats<I>; WIDE],
}

/// Each block of the weights is unpacked once for a band of rows. A panel's rows are neighbours, so that its results are too.
#[inline(never)]
fn many_rows<'a, Q: Format, I: Pairs>(
    isa: I,
    inputs: Plane<'_, Inputs>,
    weights: Plane<'_, u8>,
    out: BlankPlane<'a, f32>,
) -> Written<'a> {
    let mut room = Scratch::<[Floats<I>; WIDE], { BAND * WIDE * 64 }>::new();
    let band = out.rows().div_ceil(out.rows().div_ceil(BAND)).next_multiple_of(I::STRIP_ROWS).min(BAND);
    let start = Ahead::new(weights, WIDE * I::LANES);
    let mut ahead = start;
    out.by_tiles([band, WIDE * I::LANES], |[row, col], out| {
        isa.enter_pairs(
            #[inline(always)]
            || {
                let zeros = [isa.isa().splat(0.0); WIDE];
                let totals = room.filled(out.rows(), zeros);
                let lines: [_; WIDE] = [Lines::new(weights, col, 1), Lines::new(weights, col + I::LANES, 1)];
                let mut panel = Panel::<I> { words: [[isa.zeros(); WIDE]; PAIRS], scales: zeros };
                if col == 0 {
                    ahead = start;
                }
                for block in 0..inputs.rows() {
                    for vector in 0..WIDE {
                        ahead.advance(I::LANES * Q::BYTES);
                        panel.scales[vector] = unpack::<Q, I, true>(
                            isa,
                            &lines[vector],
                            block,
                            #[inline(always)]
                            |group, pair, words| panel.words[4 * group + pair][vector] = words,
                        );
                    }
                    // Were the panel's origin in view, the compiler would keep it in registers, and spill the sums.
                    let (panel, inputs) = (core::hint::black_box(&panel), &inputs.row(block)[row..][..totals.len()]);
                    let rest = match const { I::STRIP_ROWS } {
                        8 => strips::<Q, I, 4>(isa, panel, strips::<Q, I, 8>(isa, panel, (inputs, totals))),
                        6 => strips::<Q, I, 2>(isa, panel, strips::<Q, I, 6>(isa, panel, (inputs, totals))),
                        _ => strips::<Q, I, 4>(isa, panel, (inputs, totals)),
                    };
                    strips::<Q, I, 1>(isa, panel, rest);
                }
                out.by_rows(
                    #[inline(always)]
                    |row, out| {
                        out.chunks(
                            I::LANES,
                            #[inline(always)]
                            |vector, out| isa.isa().write_short(out, totals[row][vector]),
                        )
                    },
                )
            },
        )
    })
}

/// One block of some rows of the inputs, and those rows' totals.
type Rows<'r, I> = (&'r [Inputs], &'r mut [[Floats<I>; WIDE]]);

/// Runs as many strips of `R` rows over the panel as there are, and gives the rows that are left.
#[cfg_attr(not(unoptimised), inline(always))]
fn strips<'r, Q: Format, I: Pairs, const R: usize>(isa: I, panel: &Panel<I>, rows: Rows<'r, I>) -> Rows<'r, I> {
    let ((inputs, other_inputs), (totals, other_totals)) = (rows.0.as_chunks::<R>(), rows.1.as_chunks_mut::<R>());
    for (inputs, totals) in inputs.iter().zip(totals) {
        let mut sums = [[isa.sums(0); WIDE]; R];
        for row in 0..R {
            sums[row] = [isa.sums(inputs[row].start::<Q>()); WIDE];
        }
        for pair in 0..PAIRS {
            let words = panel.words[pair];
            for row in 0..R {
                let factors = inputs[row].pairs.as_flattened()[pair];
                for vector in 0..WIDE {
                    sums[row][vector] = isa.add_products(sums[row][vector], words[vector], &factors);
                }
            }
        }
        for row in 0..R {
            for vector in 0..WIDE {
                let total = &mut totals[row][vector];
                *total = add_block(isa, *total, sums[row][vector], panel.scales[vector], &inputs[row]);
            }
        }
    }
    (other_inputs, other_totals)
}

/// Hands over a block of each line, and gives the scales. With each vector of weights come the group of inputs that it
/// meets, and which of the four vectors of words it is from.
#[inline(always)]
fn unpack<Q: Format, I: Pairs, const TRANSPOSED: bool>(
    isa: I,
    lines: &Lines<'_>,
    block: usize,
    mut take: impl FnMut(usize, usize, I::Words),
) -> Floats<I> {
    let start = block * Q::BYTES;
    for half in 0..Q::BITS / 4 {
        let words = isa.read_words(lines, start + SCALE_BYTES + 16 * half);
        let words = if TRANSPOSED { isa.transposed(words) } else { words };
        for vector in 0..4 {
            if const { Q::BITS == 8 } {
                let bytes = isa.bytes(words[vector]);
                for byte in 0..2 {
                    take(2 * half + byte, vector, bytes[byte]);
                }
            } else {
                let nibbles = isa.nibbles(words[vector]);
                for nibble in 0..4 {
                    take(2 * (nibble % 2) + nibble / 2, vector, nibbles[nibble]);
                }
            }
        }
    }
    isa.read_scales(lines, start)
}

/// The weights' scale comes first, since an `f16` can neither overflow nor underflow with a sum.
#[inline(always)]
fn add_block<I: Pairs>(isa: I, total: Floats<I>, sums: I::Sums, scales: Floats<I>, inputs: &Inputs) -> Floats<I> {
    let floats = isa.isa();
    let weighted = floats.mul_add(isa.to_floats(sums), scales, floats.splat(-0.0));
    floats.mul_add(weighted, floats.splat(inputs.scale), total)
}

/// Prefetches the weights in the order of memory, since no processor foresees lanes that read short rows side by side.
#[derive(Clone, Copy)]
struct Ahead(*const u8);

impl Ahead {
    /// For a kernel that reads so many rows at a time.
    #[inline(always)]
    fn new(weights: Plane<'_, u8>, rows: usize) -> Self {
        let (start, distance) = (weights.address(0, 0), weights.cols().saturating_mul(rows).max(AHEAD_BYTES));
        prefetch_run(start, distance.min(weights.rows() * weights.cols()).min(2 * AHEAD_BYTES));
        Self(start.wrapping_add(distance))
    }

    #[inline(always)]
    fn advance(&mut self, bytes: usize) {
        prefetch_run(self.0, bytes);
        self.0 = self.0.wrapping_add(bytes);
    }
}

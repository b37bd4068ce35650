//! The workloads. All are `f32`, and every time includes allocating the result.

mod elementwise;
mod movement;
mod products;
mod reductions;

use crate::row::Row;

/// Takes the row while its inputs are alive.
pub type Sink<'s> = &'s mut dyn FnMut(Row<'_>);

pub struct Workload {
    pub name: &'static str,
    /// The lead over the fastest Rust peer that we aim for on one thread. 0.9 is a tie.
    pub target: f64,
    pub build: fn(Sink<'_>),
}

const fn row(name: &'static str, target: f64, build: fn(Sink<'_>)) -> Workload {
    Workload { name, target, build }
}

pub fn all() -> impl Iterator<Item = &'static Workload> {
    MAIN.iter().chain(&ASIDES)
}

const MAIN: [Workload; 36] = [
    row("add_16", 0.9, elementwise::add_inline),
    row("add_1024", 1.2, elementwise::add::<1024>),
    row("add_65536", 0.9, elementwise::add::<65536>),
    row("add_4M", 0.9, elementwise::add::<{ 1 << 22 }>),
    row("bcast_row", 0.9, elementwise::add_row::<1024, 1024>),
    row("bcast_outer", 5.0, elementwise::add_outer),
    row("bcast_1Mx3", 4.0, elementwise::add_row::<{ 1 << 20 }, 3>),
    row("chain_4M", 0.9, elementwise::chain::<true>),
    row("exp_1M", 8.0, elementwise::exp),
    row("gelu_erf_1M", 18.0, elementwise::gelu_erf),
    row("gelu_tanh_1M", 35.0, elementwise::gelu_tanh),
    row("sum_all", 1.0, reductions::sum_all),
    row("sum_ax0", 1.3, reductions::sum_down),
    row("sum_ax1", 1.1, reductions::sum_across),
    row("argmax_all", 3.3, reductions::argmax_all),
    row("argmax_ax0", 25.0, reductions::argmax_down),
    row("argmax_ax1", 2.6, reductions::argmax_across::<2048, 2048>),
    row("argmax_64x50257", 5.0, reductions::argmax_across::<64, 50257>),
    row("argmax_262144x10", 2.0, reductions::argmax_across::<262144, 10>),
    row("softmax", 8.0, reductions::softmax),
    row("layernorm", 1.9, reductions::layer_norm),
    row("transpose", 6.0, movement::transpose),
    row("permute", 1.0, movement::permute),
    row("cat", 4.5, movement::cat),
    row("index_select", 1.4, movement::index_select),
    row("mm_4", 0.9, products::inline_4),
    row("mm_8", 3.5, products::inline::<8>),
    row("mm_16", 2.0, products::inline::<16>),
    row("mm_32", 1.3, products::plain::<32, 32, 32>),
    row("mm_64", 0.9, products::plain::<64, 64, 64>),
    row("mm_256", 0.9, products::plain::<256, 256, 256>),
    row("mm_1024", 0.9, products::plain::<1024, 1024, 1024>),
    row("mm_1x768x3072", 1.1, products::plain::<1, 768, 3072>),
    row("mm_128x384x1536", 0.9, products::plain::<128, 384, 1536>),
    row("mm_128x384x1536T", 0.9, products::transposed),
    row("bmm_12x128x32x128", 0.9, products::batched),
];

/// Harder comparisons for four of the rows, which run only when named: `aside`.
const ASIDES: [Workload; 4] = [
    row("aside_chain_operators", 0.9, elementwise::chain::<false>),
    row("aside_argmax_by_rows", 0.9, reductions::argmax_down_by_rows),
    row("aside_cat_beside_copy", 0.9, movement::cat_beside_a_copy),
    row("aside_add_fresh_pages", 0.9, elementwise::add::<{ 1 << 24 }>),
];

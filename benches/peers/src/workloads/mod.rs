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
    pub build: fn(Sink<'_>),
}

const fn row(name: &'static str, build: fn(Sink<'_>)) -> Workload {
    Workload { name, build }
}

pub fn all() -> impl Iterator<Item = &'static Workload> {
    MAIN.iter().chain(&ASIDES)
}

const MAIN: [Workload; 37] = [
    row("add_16", elementwise::add_inline),
    row("add_1024", elementwise::add::<1024>),
    row("add_65536", elementwise::add::<65536>),
    row("add_4M", elementwise::add::<{ 1 << 22 }>),
    row("bcast_row", elementwise::add_row::<1024, 1024>),
    row("bcast_outer", elementwise::add_outer),
    row("bcast_1Mx3", elementwise::add_row::<{ 1 << 20 }, 3>),
    row("chain_4M", elementwise::chain),
    row("chain_4M_fused", elementwise::chain_fused),
    row("exp_1M", elementwise::exp),
    row("gelu_erf_1M", elementwise::gelu_erf),
    row("gelu_tanh_1M", elementwise::gelu_tanh),
    row("sum_all", reductions::sum_all),
    row("sum_ax0", reductions::sum_down),
    row("sum_ax1", reductions::sum_across),
    row("argmax_all", reductions::argmax_all),
    row("argmax_ax0", reductions::argmax_down),
    row("argmax_ax1", reductions::argmax_across::<2048, 2048>),
    row("argmax_64x50257", reductions::argmax_across::<64, 50257>),
    row("argmax_262144x10", reductions::argmax_across::<262144, 10>),
    row("softmax", reductions::softmax),
    row("layernorm", reductions::layer_norm),
    row("transpose", movement::transpose),
    row("permute", movement::permute),
    row("cat", movement::cat),
    row("index_select", movement::index_select),
    row("mm_4", products::inline_4),
    row("mm_8", products::inline::<8>),
    row("mm_16", products::inline::<16>),
    row("mm_32", products::plain::<32, 32, 32>),
    row("mm_64", products::plain::<64, 64, 64>),
    row("mm_256", products::plain::<256, 256, 256>),
    row("mm_1024", products::plain::<1024, 1024, 1024>),
    row("mm_1x768x3072", products::plain::<1, 768, 3072>),
    row("mm_128x384x1536", products::plain::<128, 384, 1536>),
    row("mm_128x384x1536T", products::transposed),
    row("bmm_12x128x32x128", products::batched),
];

/// Harder comparisons for three of the rows, which run only when named: `aside`.
const ASIDES: [Workload; 3] = [
    row("aside_argmax_by_rows", reductions::argmax_down_by_rows),
    row("aside_cat_beside_copy", movement::cat_beside_a_copy),
    row("aside_add_fresh_pages", elementwise::add::<{ 1 << 24 }>),
];

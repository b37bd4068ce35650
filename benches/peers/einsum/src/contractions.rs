//! The contractions, each with the ways in which someone who knows the library would write it by hand.

use shapebound::prelude::*;

use crate::{Form, noise, serve};

/// `keep` turns each operand into the kind that the contraction takes.
macro_rules! contraction {
    ($name:literal, $pattern:literal, $($x:ident: $dims:tt),+; $keep:ident; $($by_hand:expr),+ $(,)?) => {{
        let mut seeds = 1..;
        $(let $x = noise::<shape!$dims>(seeds.next().unwrap()).$keep();)+
        let (shapes, operands): (&[&[usize]], _) = (&[$(&$dims),+], ($(&$x,)+));
        contraction!(@serve $name, $pattern, shapes, operands, ($($x,)+), einsum!($pattern, $($x),+), $($by_hand),+);
    }};
    ($name:literal, $pattern:literal, $($x:ident: $dims:tt),+; $($by_hand:expr),+ $(,)?) => {
        contraction!($name, $pattern, $($x: $dims),+; to_tensor; $($by_hand),+)
    };
    (@serve $name:literal, $pattern:literal, $shapes:ident, $operands:ident, $names:pat, $ours:expr, $($by_hand:expr),+) => {
        serve($name, $pattern, $shapes, Form::new($operands, |$names| $ours), &mut [$(Form::new($operands, |$names| $by_hand)),+])
    };
}

pub fn serve_all() {
    attention();
    forms_and_chains();
    batches_and_traces();
    networks();
    // Python's overhead would swamp the mean here, so compare.py leaves out what is aside.
    contraction!("aside: inline 3x3", "ij,jk,lk->il", r: [3, 3], c: [3, 3], s: [3, 3]; to_inline;
        r.matmul(c).matmul(s.t()));
    contraction!("aside: product of 16", "ij,jk->ik", a: [16, 16], b: [16, 16]; a.matmul(b));
}

fn attention() {
    contraction!("attention scores", "bhqe,bhke->bhqk", q: [4, 8, 128, 64], k: [4, 8, 128, 64];
        q.matmul(k.t()));
    contraction!("scores, heads inside", "bqhe,bkhe->bhqk", q: [4, 128, 8, 64], k: [4, 128, 8, 64];
        q.transpose::<1, 2>().matmul(k.permute::<0, 2, 3, 1>()),
        q.transpose::<1, 2>().to_tensor().matmul(k.permute::<0, 2, 3, 1>().to_tensor()));
    contraction!("attention values", "bhqk,bkhe->bqhe", p: [4, 8, 128, 128], v: [4, 128, 8, 64];
        p.matmul(v.transpose::<1, 2>()).transpose::<1, 2>().to_tensor());
    contraction!("projection to heads", "bsd,dhe->bhse", x: [4, 128, 256], w: [256, 8, 32];
        x.new_axis::<1>().matmul(w.transpose::<0, 1>()),
        x.matmul(w.flatten_from::<1>()).reshape_as::<shape![4, 128, 8, 32]>().transpose::<1, 2>().to_tensor());
}

fn forms_and_chains() {
    contraction!("bilinear layer", "bi,oij,bj->bo", x: [256, 48], w: [32, 48, 48], y: [256, 48];
        y.matmul(w.reshape::<shape![1536, 48]>().t()).reshape_as::<shape![256, 32, 48]>()
            .matmul(x.new_axis::<2>()).into_reshape::<shape![256, 32]>(),
        (x.new_axis::<2>() * y.new_axis::<1>()).flatten_from::<1>().matmul(w.flatten_from::<1>().t()));
    contraction!("quadratic forms", "bi,ij,bj->b", x: [4096, 64], m: [64, 64], y: [4096, 64];
        (x.matmul(m) * y).sum::<1>(),
        fuse!(x = x.matmul(m), y => x * y).sum::<1>());
    contraction!("chain of four", "ab,bc,cd,de->ae", a: [300, 200], b: [200, 20], c: [20, 400], d: [400, 100];
        a.matmul(b).matmul(c.matmul(d)));
    contraction!("outer product", "i,j->ij", a: [512], b: [512]; a.outer(b));
}

fn batches_and_traces() {
    contraction!("batch of 3x3", "bij,bjk->bik", a: [10_000, 3, 3], b: [10_000, 3, 3]; a.matmul(b));
    contraction!("batch of 4x4, transposed", "bji,bj->bi", a: [10_000, 4, 4], x: [10_000, 4];
        x.new_axis::<1>().matmul(a).into_reshape_as::<shape![10_000, 4]>(),
        (a * x.new_axis::<2>()).sum::<1>());
    contraction!("dots of rows", "bi,bi->b", a: [4096, 64], b: [4096, 64];
        (a * b).sum::<1>(),
        fuse!(a, b => a * b).sum::<1>(),
        a.new_axis::<1>().matmul(b.new_axis::<2>()).into_reshape::<shape![4096]>());
    contraction!("batch of traces", "bii->b", a: [2000, 8, 8]; a.flatten_from::<1>().at(ix![.., ..;9]).sum::<1>());
    contraction!("trace of a product", "ij,ji", a: [512, 512], b: [512, 512];
        fuse!(a, b = b.t() => a * b).sum::<1>().sum::<0>(),
        a.reshape::<shape![262_144]>().matmul(b.t().reshape::<shape![262_144]>()));
}

fn networks() {
    contraction!("overlap of two states", "ab,asc,bsd->cd", e: [96, 96], m: [96, 4, 96], n: [96, 4, 96];
        m.reshape::<shape![384, 96]>().t().matmul(e.matmul(n.flatten_from::<1>()).reshape::<shape![384, 96]>()));
    contraction!("step of DMRG", "awb,bsd,wstv,cvd->atc", l: [32, 5, 32], p: [32, 4, 32], w: [5, 4, 4, 5], r: [32, 5, 32];
        w.reshape::<shape![20, 20]>().t()
            .matmul(l.reshape::<shape![160, 32]>().matmul(p.flatten_from::<1>()).reshape_as::<shape![32, 20, 32]>())
            .reshape_as::<shape![128, 160]>().matmul(r.flatten_from::<1>().t()).into_reshape::<shape![32, 4, 32]>());
    contraction!("step of a CP fit", "ijk,jr,kr->ir", x: [64, 64, 64], b: [64, 16], c: [64, 16];
        (x.matmul(c) * b).sum::<1>(),
        x.flatten_from::<1>().matmul((b.new_axis::<1>() * c).reshape::<shape![4096, 16]>()));
    contraction!("four-index transform", "pi,qj,ijkl,rk,sl->pqrs", a: [24, 24], b: [24, 24], x: [24, 24, 24, 24], c: [24, 24], d: [24, 24];
        a.matmul(b.matmul(c.matmul(x.matmul(d.t())).flatten_from::<2>()).reshape_as::<shape![24, 13_824]>())
            .into_reshape_as::<shape![24, 24, 24, 24]>());
}

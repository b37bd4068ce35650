//! The time of a forward function on a tape for inference, as a multiple of its time on plain tensors.

use std::hint::black_box;
use std::time::{Duration, Instant};

use shapebound::autodiff::{Tape, Var};
use shapebound::prelude::*;

struct Rows;
type Batch<const WIDTH: usize> = shape![dyn Rows, WIDTH];

fn varied<S: Shape>(shape: S) -> Tensor<f32, S> {
    let mut all = Tensor::zeros_in(shape);
    all.iter_mut().zip(0u64..).for_each(|(x, at)| *x = (at * 7919 % 101) as f32 / 1000.0 - 0.05);
    all
}

struct Dense<const IN: usize, const OUT: usize>(Tensor<f32, shape![OUT, IN]>, Tensor<f32, shape![OUT]>);

impl<const IN: usize, const OUT: usize> Dense<IN, OUT> {
    fn new() -> Self {
        Self(varied(FixedShape::SHAPE), varied(FixedShape::SHAPE))
    }

    fn plain(&self, x: &Tensor<f32, Batch<IN>>) -> Tensor<f32, Batch<OUT>> {
        x.linear(&self.0, &self.1)
    }

    fn taped<'t>(&'t self, x: Var<'t, f32, Batch<IN>>) -> Var<'t, f32, Batch<OUT>> {
        x.linear(x.tape().var(&self.0), x.tape().var(&self.1))
    }
}

fn mlp<const IN: usize, const HIDDEN: usize>(rows: usize) {
    let (first, second, last) =
        (Dense::<IN, HIDDEN>::new(), Dense::<HIDDEN, HIDDEN>::new(), Dense::<HIDDEN, 10>::new());
    let x = varied((Dyn::new(rows), Fixed));
    let plain = || {
        let hidden = first.plain(&x).relu();
        let hidden = second.plain(&hidden).relu();
        last.plain(&hidden)
    };
    compare(&format!("MLP {IN}-{HIDDEN}-{HIDDEN}-10, batch {rows}"), &plain, &|tape| {
        last.taped(second.taped(first.taped(tape.constant(&x)).relu()).relu()).to_tensor()
    });
}

struct Block {
    norm: [Tensor<f32, shape![384]>; 2],
    attention: [Dense<384, 384>; 4],
    up: Dense<384, 1536>,
    down: Dense<1536, 384>,
}

impl Block {
    fn new() -> Self {
        let (norm, attention) = ([Tensor::ones(), Tensor::zeros()], [(); 4].map(|()| Dense::new()));
        Self { norm, attention, up: Dense::new(), down: Dense::new() }
    }

    fn plain(&self, x: Tensor<f32, Batch<384>>) -> Tensor<f32, Batch<384>> {
        let [weight, bias] = &self.norm;
        let x = {
            let normal = x.layer_norm(weight, bias, 1e-5);
            let parts = [0, 1, 2].map(|at| self.attention[at].plain(&normal));
            let [q, k, v] = parts.each_ref().map(|part| rearrange!(part, "s (h e) -> h s e", h = 6));
            x + self.attention[3].plain(&rearrange!(q.attention(&k, &v), "h s e -> s (h e)"))
        };
        let hidden = self.up.plain(&x.layer_norm(weight, bias, 1e-5)).gelu();
        x + self.down.plain(&hidden)
    }

    fn taped<'t>(&'t self, x: Var<'t, f32, Batch<384>>) -> Var<'t, f32, Batch<384>> {
        let [weight, bias] = self.norm.each_ref().map(|each| x.tape().var(each));
        let normal = x.layer_norm(weight, bias, 1e-5);
        let [q, k, v] = [0, 1, 2].map(|at| rearrange!(self.attention[at].taped(normal), "s (h e) -> h s e", h = 6));
        let x = x + self.attention[3].taped(rearrange!(q.attention(k, v), "h s e -> s (h e)"));
        x + self.down.taped(self.up.taped(x.layer_norm(weight, bias, 1e-5)).gelu())
    }
}

fn transformer(depth: usize, tokens: usize, has_scopes: bool) {
    let (blocks, x) = (Vec::from_iter((0..depth).map(|_| Block::new())), varied((Dyn::new(tokens), Fixed)));
    let name =
        format!("{depth} blocks of width 384, {tokens} tokens{}", if has_scopes { ", a scope each" } else { "" });
    compare(&name, &|| blocks.iter().fold(x.clone(), |x, block| block.plain(x)), &|tape| {
        let step = |x, block| if has_scopes { tape.scope(|| Block::taped(block, x)) } else { Block::taped(block, x) };
        blocks.iter().fold(tape.constant(&x), step).to_tensor()
    });
}

/// Prints the median ratio of turns that alternate. Each turn first runs once untimed, to leave the allocator in its own state.
fn compare<S: Shape>(name: &str, plain: &dyn Fn() -> Tensor<f32, S>, taped: &dyn Fn(&Tape) -> Tensor<f32, S>) {
    let taped = || taped(&Tape::inference());
    assert!(plain() == taped());
    let time = |forward: &dyn Fn() -> Tensor<f32, S>| {
        drop(forward());
        let (start, mut calls) = (Instant::now(), 0.0);
        while start.elapsed() < Duration::from_millis(10) {
            drop(black_box(forward()));
            calls += 1.0;
        }
        start.elapsed().as_secs_f64() / calls
    };
    let mut turns: Vec<_> = (0..9).map(|_| (time(plain), time(&taped))).map(|(a, b)| (b / a, a)).collect();
    turns.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, seconds) = turns[turns.len() / 2];
    println!("{name:50} {ratio:.3} times {:.1} us", seconds * 1e6);
}

fn main() {
    mlp::<64, 32>(1);
    mlp::<64, 32>(64);
    [1, 64, 1024].into_iter().for_each(mlp::<784, 512>);
    transformer(1, 128, false);
    transformer(1, 512, false);
    transformer(12, 128, false);
    transformer(12, 128, true);
}

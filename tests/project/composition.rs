//! Subscripts, patterns, fusion, narrow weights, attention and gradients take each other's results, on every storage.

use shapebound::autodiff::Tape;
use shapebound::io::safetensors;
use shapebound::{Q4, Quantized, QuantizedView, Result, Rotary, RotaryPairs, prelude::*};

use crate::support::assert_close;

type Input = shape![4, 32];
type Weights = shape![12, 32];

/// Integers from -8 to 7. Each row starts with -8, so `Q4` holds them exactly, and so does `f32` their products.
fn integers<const ROWS: usize>() -> Tensor<f32, shape![ROWS, 32]> {
    Tensor::from_fn(|[row, col]| (col * (row + col + 2) % 17 % 16) as f32 - 8.0)
}

/// Runs a block with the input in each fixed storage, and with quantised weights that are owned or mapped.
macro_rules! on_each_storage {
    (|$x:ident, $weight:ident| $body:block) => {
        let (owned, quantized): (_, Quantized<Q4, Weights>) = (integers::<4>(), integers::<12>().quantize());
        let file = safetensors::map_bytes(safetensors::save_bytes(&[("x", &owned), ("weight", &quantized)])?)?;
        let mapped: (View<'_, f32, Input>, QuantizedView<'_, Q4, Weights>) =
            (file.view("x")?, file.view_quantized("weight")?);
        let (turned, mut flipped) = (owned.t().to_tensor(), owned.flip::<0>().to_tensor());
        on_each_storage!(@each $x $weight $body
            (&owned, &quantized) (&turned.t(), &mapped.1) (&flipped.at_mut(ix![..;-1]), &quantized)
            (&owned.to_inline(), &mapped.1) (&mapped.0, &mapped.1));
    };
    (@each $x:ident $weight:ident $body:block $($operands:tt)+) => {$({
        let ($x, $weight) = $operands;
        $body
    })+};
}

/// The projection, by the oldest means.
fn product() -> Tensor<f32, shape![4, 12]> {
    integers::<4>().matmul(integers::<12>().t())
}

#[test]
fn subscripts_patterns_and_fusion_take_a_projection() -> Result<()> {
    let (product, input) = (product(), integers::<4>());
    let corner = product.narrow::<0, 1, 3>().narrow::<1, 0, 6>().flip::<1>();
    let squares = product.square().into_reshape::<shape![4, 3, 4]>().sum::<2>().t().to_tensor();
    let halves = input.reshape::<shape![4, 2, 16]>().transpose::<0, 1>();
    on_each_storage!(|x, weight| {
        assert_eq!(x.at(ix![1..]).project(weight).at(ix![.., ..6;-1]), corner);
        let y = x.project(weight);
        assert_eq!(fuse!(y = rearrange!(&y, "s (h e) -> h s e", h = 3) => y * y).sum::<-1>(), squares);
        assert_eq!(fuse!(x = rearrange!(x, "s (h e) -> h s e", h = 2) => x + 1.0).to_tensor(), halves + 1.0);
        assert_eq!(einsum!("so,si->oi", &y, x), product.t().matmul(&input));
    });

    let (x, weight) = (input.into_dyn(), integers::<12>().into_dyn().quantize::<Q4>()?);
    assert_eq!(x.at(ix![1..])?.project(&weight)?.at(ix![.., ..6;-1])?, corner.into_dyn());
    let y = rearrange!(x.project(&weight)?, "s (h e) -> h s e", h = 3)?;
    assert_eq!(fuse!(y => y * y).sum(-1)?, squares.into_dyn());
    Ok(())
}

#[test]
fn attention_takes_subscripts_patterns_and_a_cache() -> Result<()> {
    struct Seen;
    let table = Rotary::new(Fixed::<8>, RotaryPairs::Halves, 100.0, 4)?;
    let heads = integers::<4>().reshape::<shape![4, 4, 8]>().transpose::<0, 1>().to_tensor();
    let (keys, values) = (heads.narrow::<0, 0, 2>(), heads.narrow::<0, 2, 2>().repeat_interleave::<0, 2>());
    let scores = heads.rotary(&table, 0)?.matmul(keys.repeat_interleave::<0, 2>().t()) / 8f32.sqrt();
    let future = Tensor::<f32, shape![4, 4]>::ones().triu(1).greater(0.0);
    let wanted = scores.masked_fill(&future, f32::NEG_INFINITY).softmax::<-1>().matmul(&values);
    let wanted = wanted.narrow::<1, 2, 2>().into_dyn().cast();
    let check = |got: DynView<'_, f32>| assert_close(&got.cast(), &wanted, 1e-4, "attention");

    on_each_storage!(|x, _weight| {
        let heads = rearrange!(x, "s (h e) -> h s e", h = 4);
        let mut cache = Growing::<f32, shape![2, dyn Seen, 8], 1>::new();
        cache.append(heads.at(ix![..2]));
        let queries = heads.at(ix![.., 2..]).rotary(&table, 2)?;
        check(queries.causal_attention(heads.at(ix![..2]), heads.at(ix![2..])).view().into_dyn());
        check(
            queries
                .causal_attention(cache.view(), heads.view().at(ix![2..]).fit::<shape![2, dyn Seen, 8]>())
                .view()
                .into_dyn(),
        );
    });

    let x = integers::<4>().into_dyn();
    let heads = rearrange!(&x, "s (h e) -> h s e", h = 4)?;
    let queries = heads.at(ix![.., 2..])?.rotary(&table, 2)?;
    check(queries.causal_attention(heads.at(ix![..2])?, heads.at(ix![2..])?)?.view());
    Ok(())
}

#[test]
fn gradients_pass_through_subscripts_patterns_and_projections() -> Result<()> {
    // Only the last three rows and the middle four outputs count.
    let counted = integers::<12>().narrow::<0, 4, 4>().sum::<0>();
    let wanted = tensor![[0.0], [1.0], [1.0], [1.0]] * counted;
    on_each_storage!(|x, weight| {
        let tape = Tape::new();
        let x = tape.var(x);
        let heads = rearrange!(x.at(ix![1..]).project(weight), "s (h e) -> h s e", h = 3);
        assert_eq!(reduce!(heads.at(ix![1]), "s e -> ", sum).backward().of(x), wanted);
    });

    let (tape, weight) = (Tape::new(), integers::<12>().quantize::<Q4>());
    let x = tape.var(integers::<4>().into_dyn());
    let heads = rearrange!(x.at(ix![1..])?.project(&weight)?, "s (h e) -> h s e", h = 3)?;
    assert_eq!(einsum!("se->", heads.at(ix![1])?)?.backward()?.of(x), wanted.into_dyn());
    Ok(())
}

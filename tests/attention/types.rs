//! Shapes, storages and refusals.

use shapebound::{ErrorKind, prelude::*};

use super::support::Draws;

struct Batch;
struct Seq;
struct Seen;

fn drawn<S: Shape>(stream: u64, shape: S) -> Tensor<f32, S> {
    Draws::new(stream).tensor(shape.dims().as_ref()).try_into().unwrap()
}

fn generic<T: Float, B: Dim, Q: Dim, K: Dim, const H: usize, const G: usize, const E: usize>(
    q: View<'_, T, shape![type B, H, type Q, E]>,
    k: View<'_, T, shape![type B, G, type K, E]>,
    padding: View<'_, bool, shape![type B, type K]>,
) -> [Tensor<T, shape![type B, H, type Q, E]>; 4] {
    let padding = padding.new_axis::<1>().new_axis::<1>();
    [
        q.attention(k, k),
        q.causal_attention(k, k),
        q.masked_attention(k, k, padding, None),
        q.masked_attention(k, k, padding.cast::<T>().ln(), (E as f64).sqrt().recip()),
    ]
}

#[test]
fn generic_code_needs_no_bound() {
    let q = drawn(1, (Dyn::<Batch>::new(2), Fixed::<6>, Unit, Fixed::<4>));
    let k = drawn(2, (Dyn::<Batch>::new(2), Fixed::<2>, Dyn::<Seen>::new(5), Fixed::<4>));
    let wanted = q.view().into_dyn().attention(&k, &k).unwrap();
    for got in generic(q.view(), k.view(), Tensor::full_with([2, 5], true).view()) {
        assert_eq!(got.into_dyn(), wanted);
    }
}

#[test]
fn decoding_from_a_cache_gives_the_rows_of_one_pass() {
    let (q, kv) = (drawn(3, (Fixed::<12>, Fixed::<48>)), drawn(4, (Fixed::<12>, Fixed::<32>)));
    let q = rearrange!(&q, "s (h e) -> h s e", h = 6);
    let [k, v] = rearrange!(&kv, "s (n g e) -> n g s e", n = 2, g = 2).unbind::<0>();
    let whole: Tensor<f32, shape![6, 12, 8]> = q.causal_attention(k, v);

    let [mut keys, mut values] = [(); 2].map(|()| Growing::<f32, shape![2, dyn Seen, 8], 1>::new());
    for piece in [0..5, 5..6, 6..7, 7..12] {
        keys.append(k.slice::<1, Seq>(piece.clone()).unwrap());
        values.append(v.slice::<1, Seq>(piece.clone()).unwrap());
        let step = q.slice::<1, Seq>(piece.clone()).unwrap().causal_attention(keys.view(), values.view());
        assert!((step - whole.slice::<1, Seq>(piece).unwrap()).abs().max_all() < 1e-5);
    }
}

#[test]
fn batches_broadcast_and_inline_operands_give_an_inline() {
    let (q, k) = (drawn(5, <shape![Unit, 4, 9, 3]>::SHAPE), drawn(6, <shape![2, 2, 20, 3]>::SHAPE));
    let inline: Inline<f32, shape![2, 4, 9, 3]> = q.to_inline().causal_attention(k.to_inline(), k.to_inline());
    let heap: Tensor<f32, shape![2, 4, 9, 3]> = q.to_inline().causal_attention(k.to_inline(), &k);
    assert!((inline - heap).abs().max_all() < 1e-5);
}

#[test]
#[should_panic = "cannot attend to keys of shape [2, 1, 1]: lengths with one `Dyn` name must be equal"]
fn a_batch_in_the_place_of_heads_is_not_grouped() {
    let [q, k] = [4, 2].map(|batch| Tensor::<f32, shape![dyn Batch, 1, 1]>::ones_with([batch]));
    let _ = q.attention(&k, &k);
}

#[test]
#[should_panic = "cannot broadcast shape [1] with [3, 3]: lengths with one `Dyn` name must be equal"]
fn a_named_length_of_a_mask_does_not_stretch() {
    let x = Tensor::<f32, shape![dyn Seq, 2]>::ones_with([3]);
    let _ = x.masked_attention(&x, &x, Tensor::<bool, shape![dyn Seq]>::full_with([1], true), None);
}

#[test]
fn refusals_name_their_cause() {
    let one = tensor![1.0f32].into_dyn();
    let refusal = |q: &[usize], k: &[usize]| {
        let [q, k] = [q, k].map(|dims| one.broadcast_to(dims).unwrap());
        q.attention(&k, &k).unwrap_err()
    };
    assert_eq!(
        refusal(&[9, 1, 4], &[2, 5, 4]).to_string(),
        "attention: queries of shape [9, 1, 4] cannot attend to keys of shape [2, 5, 4]: 2 heads of keys do not divide 9 heads of queries"
    );
    assert_eq!(refusal(&[2, 1, 4], &[0, 5, 4]).kind(), ErrorKind::Shape);
    assert_eq!(refusal(&[1, 1, 1, 4], &[1, 5, 4]).kind(), ErrorKind::Shape);
    let half = 1 << (usize::BITS / 2);
    assert_eq!(refusal(&[half, 1, 1, 1, 1], &[1, half, 1, 1, 1]).kind(), ErrorKind::Shape);
    let wide = one.broadcast_to(&[1, usize::MAX / 4]).unwrap();
    assert_eq!(wide.attention(&wide, tensor![[1.0]]).unwrap_err().kind(), ErrorKind::OutOfMemory);
}

#[test]
fn large_and_small_problems_fit_a_small_stack() {
    let attend = || {
        for [queries, keys, width] in [[30, 40, 32], [1, 800, 900], [50, 300, 8]] {
            let [q, k] = [queries, keys].map(|len| DynTensor::<f64>::ones(&[len, width]).unwrap());
            let spoiled = DynTensor::full(&[keys, 1], f64::NAN).unwrap();
            assert!(q.causal_attention(&k, &spoiled).unwrap().iter().all(|x| x.is_nan()));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(attend).unwrap().join().unwrap();
}

//! The fixed forms have the tensors' types and values, and generic code needs no where-clause.

use shapebound::autodiff::{DynVar, Tape, Var};
use shapebound::{Result, prelude::*};

struct Batch;
struct Part;

fn varied<S: FixedShape>() -> Tensor<f64, S> {
    let mut all = Tensor::zeros();
    all.iter_mut().zip(1..).for_each(|(x, at)| *x = f64::from(at * at % 11) / 4.0 - 1.0);
    all
}

#[track_caller]
fn same<S: Shape>(var: Var<'_, f64, S>, plain: View<'_, f64, S>) {
    assert!(var.value() == plain && !var.is_constant(), "{var} for {plain}");
}

/// Evaluates each expression on a variable and on its tensor. The results must have one shape type.
macro_rules! alike {
    ($tensor:expr, |$x:ident| $($body:expr;)+) => {
        let (tape, tensor) = (Tape::new(), $tensor);
        $({
            let $x = tape.var(&tensor);
            let var = $body;
            let $x = &tensor;
            same(var, $body.view());
        })+
    };
}

#[test]
fn views_have_the_tensors_types_and_values() -> Result<()> {
    alike! { varied::<shape![2, 4, 4]>(), |x|
        x.t();
        x.transpose::<0, 2>().flip::<1>();
        x.moveaxis::<0, -1>().permute::<1, 2, 0>();
        x.reshape::<shape![8, 4]>();
        x.t().reshape_as::<shape![dyn Part, 2]>();
        x.reshape_in((Dyn::<Part>::new(16), Fixed::<2>));
        x.t().flatten();
        x.flatten_from::<1>().unsqueeze::<0>().squeeze::<0>();
        x.t().into_reshape::<shape![32]>().into_unsqueeze::<0>().into_new_axis::<0>().into_squeeze::<1>();
        x.new_axis::<1>().broadcast_to::<shape![2, 3, 4, 4]>();
        x.fit::<shape![dyn Batch, 4, 4]>().try_fit::<shape![2, 4, 4]>()?;
        x.at(ix![1, 1..-1, None, ..;-1]);
        x.try_at(ix![0])?.diagonal();
        x.at_dyn(ix![.., 1..]);
        x.narrow::<1, 1, 2>().narrow_as::<2, 1, shape![2, 2, 3]>();
        x.narrow_in::<1, _>(1, Fixed::<2>)?.index_axis::<0>(1)?;
        x.slice::<1, Part>(1..)?.slice_step::<2, Batch>(.., -2)?;
        x.block::<shape![1, 2, 3]>([1, 1, 1])?.block_in([0, 1, 0], (Unit, Unit, Fixed::<2>))?;
        x.diagonal_at::<Part>(1);
        x.split::<1, shape![1, 3]>().1.split_as::<2, shape![2, 2]>().1;
        x.chunk::<2, 2>()[1].chunk_as::<1, 2, shape![2, 2, 2]>()[1];
        x.unbind::<1>()[2];
        rearrange!(x, "b (h p) w -> (w b) h p", p = 2);
        rearrange!(x.t(), "b h w -> b h w c" as shape![2, 4, 4, 3], c = 3);
    }
    Ok(())
}

#[test]
fn operations_have_the_tensors_types_and_values() -> Result<()> {
    let (row, matrix, ids) = (varied::<shape![3]>(), varied::<shape![3, 3]>(), tensor![[1, 0], [1, 1]]);
    alike! { varied::<shape![2, 3]>(), |x|
        (2.0 * x - &row) / 4.0 + row.view() * -x;
        row.clone() - x.try_mul(x)? + (Scalar(1.0) + x);
        x.clamp(0.0, 1.0).tanh().maximum(&row).pow(2.0).scale_shift(&row, x);
        x.matmul(&matrix).linear(x, tensor![1.0, 2.0]);
        x.at(ix![0]).outer(&row).cross(&row);
        x.sum::<0>() + x.max_keepdim::<1>() + x.var_corrected::<0>(1.0) + x.mean_all() + x.try_min::<0>()?;
        x.mean_axes_keepdim::<axes![0, 1]>() + x.sum_axes::<axes![1]>();
        x.softmax::<1>().log_softmax::<0>().cumsum::<1>().layer_norm(&row, &row, 0.1).rms_norm(&row, 0.1);
        x.cat::<0>(&matrix).cat_as::<0, shape![7, 3]>(x);
        (&matrix, x, x).cat_all::<0>();
        [x, x].stack::<1>();
        [x, x][..].stack_slice::<0, Part>()?;
        x.pad::<1, 1, 2>(0.5).repeat::<shape![2, 1]>().roll::<1>(1).diff::<0>().repeat_interleave::<0, 2>();
        x.embedding(&ids)?;
        x.gather::<1>(&ids)?.index_select::<0>(tensor![1, 1, 0])?.take(&ids)?;
        x.greater(&row).select(x, 0.0).masked_fill(x.less(0.0), 2.0).tril(1).triu(0);
        row.greater(0.0).select(&row, x);
        x.t().matmul(x).try_add(&matrix)?.solve(&row)?;
        einsum!("ij,bj,i->bi", &matrix, x, row.view());
        einsum!("bj,cj->bc" as shape![2, 2], x, x);
        reduce!(x, "b k -> k", max);
        reduce!(x, "b k -> b" as shape![2], mean);
    }
    Ok(())
}

struct Layer<T, const IN: usize, const OUT: usize> {
    weight: Tensor<T, shape![OUT, IN]>,
    bias: Tensor<T, shape![OUT]>,
}

impl<T: Float, const IN: usize, const OUT: usize> Layer<T, IN, OUT> {
    fn forward<'t, B: Dim>(&'t self, x: Var<'t, T, shape![type B, IN]>) -> Var<'t, T, shape![type B, OUT]> {
        let tape = x.tape();
        let y = x.linear(tape.var(&self.weight), tape.var(&self.bias));
        let gram = einsum!("bi,bj->ij", y, y);
        let centred = &self.bias + y - y.mean_keepdim::<1>() + y.matmul(gram.t()) * T::lit(0.0);
        y.greater(T::zero()).select(centred, Scalar(T::one()) * centred)
    }
}

fn halved<T: Float, S: Shape>(x: Var<'_, T, S>, owned: Tensor<T, S>) -> Var<'_, T, ()> {
    ((x - owned).square() * T::lit(0.5)).sum_all()
}

#[test]
fn a_generic_model_learns_while_its_tape_is_in_scope() {
    let tape = Tape::new();
    let mut layer = Layer::<f64, 3, 2> { weight: varied(), bias: Tensor::zeros() };
    let x: Tensor<f64, shape![dyn Batch, 3]> = varied::<shape![4, 3]>().into_fit();
    let target = varied::<shape![4, 2]>().into_fit::<shape![dyn Batch, 2]>();
    let mut losses = Vec::new();
    for _ in 0..3 {
        let loss = halved(layer.forward(tape.constant(&x)), target.clone());
        losses.push(loss.item());
        let grads = loss.backward();
        layer.weight -= grads.get(&layer.weight).unwrap() * 0.05;
    }
    assert!(losses[0] > losses[1] && losses[1] > losses[2], "{losses:?}");
}

#[test]
fn the_macros_and_operators_take_dynamic_variables() -> Result<()> {
    let (tape, plain) = (Tape::new(), varied::<shape![2, 2]>().into_dyn());
    let x: DynVar<'_, f64> = tape.var(&plain);
    let mut y = &plain * einsum!("ij,jk->ik", &plain, x)? + 1.0 / rearrange!(&x, "a b -> b a")?.exp();
    y -= reduce!(x, "a b -> b", sum)?;
    assert_eq!(y.value(), &plain * plain.matmul(&plain)? + 1.0 / plain.t()?.exp() - plain.sum(0)?);
    let gradient: DynTensor<f64> = y.sum_all().backward()?.of(x);
    assert_eq!(gradient.dims(), [2, 2]);
    assert_eq!(einsum!("ijk->i", x).unwrap_err(), einsum!("ijk->i", &plain).unwrap_err());
    Ok(())
}

#[test]
fn any_reference_lends_its_tensor_or_variable() -> Result<()> {
    fn lent<'t, S: Shape>(tape: &'t Tape, weight: &'t Tensor<f64, S>) -> Var<'t, f64, S> {
        let again = &weight;
        tape.var(again) * again
    }
    let (mut fixed, mut dynamic) = (tensor![1.0, 2.0], tensor![3.0, 4.0].into_dyn());
    let tape = Tape::new();
    assert_eq!(lent(&tape, &fixed).sum_all().backward().get(&fixed).unwrap(), fixed);

    let exclusive = (&mut fixed, &mut dynamic);
    let (x, y) = (tape.var(&exclusive.0), tape.var(&exclusive.1));
    let grads = y.dot(x)?.backward()?;
    assert_eq!([x].iter().map(|x| grads.of(x)).collect::<Vec<_>>(), [tensor![3.0, 4.0]]);
    assert_eq!([y].iter().map(|y| grads.of(y).to_vec()).collect::<Vec<_>>(), [[1.0, 2.0]]);
    assert_eq!(tape.constant(exclusive.1).dot(exclusive.0)?.item()?, 11.0);
    Ok(())
}

#[test]
fn the_wanted_type_names_the_result_of_a_pattern() {
    fn merged<'t, const H: usize, const D: usize>(x: Var<'t, f64, shape![H, 3, 2]>) -> Var<'t, f64, shape![3, D]> {
        rearrange!(x, "h s e -> s (h e)" as _)
    }
    fn pooled<'t, const H: usize, const D: usize>(x: Var<'t, f64, shape![H, 3, 2]>) -> Var<'t, f64, shape![D]> {
        reduce!(x, "h s e -> (h e)" as _, sum)
    }
    fn sums<'t, S: Shape, To: Shape>(x: Var<'t, f64, S>) -> Var<'t, f64, To> {
        einsum!("...i->..." as _, x)
    }
    let (tape, x) = (Tape::new(), varied::<shape![4, 3, 2]>());
    same(sums(tape.var(&x)), x.sum::<2>().view());
    same(merged::<4, 8>(tape.var(&x)), rearrange!(&x, "h s e -> s (h e)").view());
    same(pooled::<4, 8>(tape.var(&x)), reduce!(&x, "h s e -> (h e)", sum).view());
}

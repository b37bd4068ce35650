//! Views, reshapes and joins: the fixed form has the expected type and the dynamic form's values, on every kind of
//! storage.

#![cfg(feature = "std")]

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use shapebound::prelude::*;
use shapebound::{ErrorKind, Result};

struct Part;
struct Batch;
struct Seq;

fn element([i, j, k]: [usize; 3]) -> i32 {
    (100 * i + 10 * j + k) as i32
}

/// Checks `$fixed` against `$dynamic`, where `$a` is `[2, 3, 4]` in each kind of storage.
macro_rules! agree {
    (|$a:ident| $($fixed:expr => $shape:ty, $dynamic:expr;)+) => {{
        let tensor = Tensor::<i32, shape![2, 3, 4]>::from_fn(element);
        let scrambled = Tensor::<i32, shape![4, 2, 3]>::from_fn(|[k, i, j]| element([i, 2 - j, k]));
        let mut copy = tensor.clone();
        let expected = {
            let $a = tensor.clone().into_dyn();
            [$($dynamic.to_tensor()),+]
        };
        macro_rules! with {
            ($kind:expr) => {{
                let ($a, mut expected) = ($kind, expected.iter());
                $(
                    let result: Tensor<i32, $shape> = $fixed.to_tensor();
                    assert_eq!(result.into_dyn(), *expected.next().unwrap(), stringify!($fixed));
                )+
            }};
        }
        with!(tensor.clone());
        with!(scrambled.permute::<1, 2, 0>().flip::<1>());
        with!(copy.view_mut());
        with!(tensor.to_inline());
    }};
}

#[test]
fn views_agree() -> Result<()> {
    agree! { |a|
        a.permute::<2, 0, -2>() => shape![4, 2, 3], a.permute(&[2, 0, -2])?;
        a.t() => shape![2, 4, 3], a.t()?;
        a.transpose::<-1, 0>() => shape![4, 3, 2], a.transpose(-1, 0)?;
        a.flip::<1>() => shape![2, 3, 4], a.flip(1)?;
        a.unsqueeze::<-2>() => shape![2, 3, 1, 4], a.unsqueeze(-2)?;
        a.new_axis::<0>() => shape![Unit, 2, 3, 4], a.unsqueeze(0)?;
        a.narrow::<1, 2, 1>().squeeze::<1>() => shape![2, 4], a.narrow(1, 2, 1)?.squeeze(1)?;
        a.narrow_as::<2, 1, shape![2, 3, 2]>() => shape![2, 3, 2], a.narrow(2, 1, 2)?;
        a.narrow::<0, 2, 0>() => shape![0, 3, 4], a.narrow(0, 2, 0)?;
        a.narrow_in::<-1, _>(1, Fixed::<3>)? => shape![2, 3, 3], a.narrow(-1, 1, 3)?;
        a.slice::<1, Part>(1..)? => shape![2, dyn Part, 4], a.slice(1, 1..)?;
        a.slice_step::<2, Part>(..=2, -2)? => shape![2, 3, dyn Part], a.slice_step(2, ..=2, -2)?;
        a.index_axis::<1>(2)? => shape![2, 4], a.index_axis(1, 2)?;
        a.broadcast_to::<shape![2, 2, 3, 4]>() => shape![2, 2, 3, 4], a.broadcast_to(&[2, 2, 3, 4])?;
        a.fit::<shape![2, 3, 4]>() => shape![2, 3, 4], a;
        a.try_fit::<shape![2, 3, 4]>()? => shape![2, 3, 4], a;
    }
    Ok(())
}

#[test]
fn pieces_agree() -> Result<()> {
    agree! { |a|
        a.split::<2, shape![1, 0, 3]>().2 => shape![2, 3, 3], a.split(2, &[1, 0, 3])?[2];
        a.split_as::<1, shape![2, 1]>().0 => shape![2, 2, 4], a.split(1, &[2, 1])?[0];
        a.chunk::<-1, 2>()[1] => shape![2, 3, 2], a.chunk(-1, 2)?[1];
        a.chunk_as::<1, 3, shape![2, 1, 4]>()[2] => shape![2, 1, 4], a.chunk(1, 3)?[2];
        a.unbind::<2>()[3] => shape![2, 3], a.unbind(2)?[3];
        a.axis_iter::<1>().nth(1).unwrap() => shape![2, 4], a.axis_iter(1)?.nth(1).unwrap();
    }
    Ok(())
}

#[test]
fn reshapes_agree() -> Result<()> {
    agree! { |a|
        a.reshape::<shape![4, 6]>() => shape![4, 6], a.reshape(&[4, 6])?;
        a.reshape_as::<shape![1, 24]>() => shape![1, 24], a.reshape(&[1, 24])?;
        a.reshape_in((Fixed::<8>, Fixed::<3>)) => shape![8, 3], a.clone().into_reshape(&[8, 3])?;
        a.flatten() => shape![24], a.flatten();
        a.flatten_from::<1>() => shape![2, 12], a.flatten_from(1)?;
        a.t().into_reshape::<shape![8, 3]>() => shape![8, 3], a.t()?.reshape(&[8, 3])?;
        a.to_tensor().into_reshape_as::<shape![dyn Part, 2]>() => shape![dyn Part, 2], a.reshape(&[12, 2])?;
        a.reshape_view::<shape![2, 3, 2, 2]>()? => shape![2, 3, 2, 2], a.reshape_view(&[2, 3, 2, 2])?;
        a.t().into_unsqueeze::<1>() => shape![2, 1, 4, 3], a.t()?.unsqueeze(1)?;
        a.t().into_new_axis::<3>().into_squeeze::<3>() => shape![2, 4, 3], a.t()?;
    }
    Ok(())
}

#[test]
fn joins_agree() -> Result<()> {
    agree! { |a|
        a.cat::<1>(a.flip::<0>()) => shape![2, 6, 4], a.cat(1, a.flip(0)?)?;
        a.cat_as::<-1, shape![2, 3, 5]>(a.narrow::<2, 3, 1>()) => shape![2, 3, 5], a.cat(-1, a.narrow(2, 3, 1)?)?;
        (&a, a.narrow::<0, 1, 0>(), a.flip::<2>()).cat_all::<0>() => shape![4, 3, 4], a.cat(0, a.flip(2)?)?;
        [&a; 3].cat_all::<2>() => shape![2, 3, 12], DynTensor::cat_all(2, &[&a; 3])?;
        [&a; 2].cat_all_as::<0, shape![4, 3, 4]>() => shape![4, 3, 4], a.cat(0, &a)?;
        (&a, a.flip::<1>()).stack::<2>() => shape![2, 3, 2, 4], DynTensor::stack(2, &[a.view(), a.flip(1)?])?;
        [&a; 3].stack::<-1>() => shape![2, 3, 4, 3], DynTensor::stack(-1, &[&a; 3])?;
        [&a; 3].stack_slice::<1, Part>()? => shape![2, dyn Part, 3, 4], DynTensor::stack(1, &[&a; 3])?;
        [&a; 2].cat_slice::<1, Part>()? => shape![2, dyn Part, 4], a.cat(1, &a)?;
        a.repeat::<shape![2, 1, 3]>() => shape![4, 3, 12], a.repeat(&[2, 1, 3])?;
        a.repeat_as::<shape![1, 2, 1], shape![2, 6, 4]>() => shape![2, 6, 4], a.cat(1, &a)?;
        a.pad::<1, 2, 1>(-1) => shape![2, 6, 4], a.pad(1, 2, 1, -1)?;
        a.pad_as::<0, 0, 1, shape![3, 3, 4]>(-1) => shape![3, 3, 4], a.pad(0, 0, 1, -1)?;
    }
    Ok(())
}

#[test]
fn results_have_the_stated_kind() {
    let (tensor, inline) = (tensor![[1, 2], [3, 4]], inline![[1, 2], [3, 4]]);
    let _: [View<'_, i32, _>; 2] = [tensor.t(), tensor.reshape::<shape![2, 2]>()];
    let _: [Tensor<i32, _>; 2] = [tensor.view().reshape::<shape![4]>(), tensor.t().into_reshape()];
    let _: [Inline<i32, _>; 2] = [inline.t(), inline.reshape::<shape![2, 2]>()];
    let _: [Tensor<i32, _>; 2] = [inline.cat::<0>(&tensor), (inline, inline.view()).cat_all::<0>()];
    let _: [Inline<i32, _>; 2] = [inline.cat::<0>(inline), inline.repeat::<shape![2, 1]>()];
    let address = tensor.as_slice().unwrap().as_ptr();
    assert_eq!(tensor.into_reshape::<shape![4]>().as_slice().unwrap().as_ptr(), address);
}

#[test]
fn an_inline_too_large_to_unroll_gives_the_same_values() {
    let tensor = Tensor::<i32, shape![5, 6, 7]>::from_fn(element);
    let inline = tensor.to_inline();
    assert_eq!(inline.permute::<2, 0, 1>(), tensor.permute::<2, 0, 1>());
    assert_eq!(inline.narrow::<1, 1, 4>(), tensor.narrow::<1, 1, 4>());
    assert_eq!(inline.cat::<1>(inline), tensor.cat::<1>(&tensor));
}

#[test]
fn large_joins_are_right_wherever_threads_cut_them() {
    let part =
        |id: usize, rows, len| DynTensor::from_fn(&[rows, len], |at| (id + 7 * at[0] + 1000 * at[1]) as u32).unwrap();
    for (rows, lens) in
        [(1, vec![70_001, 0, 90_003]), (301, vec![333, 1, 0, 517]), (5003, vec![3, 1]), (97, vec![131; 11])]
    {
        let parts: Vec<_> = lens.iter().enumerate().map(|(id, &len)| part(id, rows, len)).collect();
        let row = |row| parts.iter().flat_map(move |part| part.index_axis(0, row).unwrap().to_vec());
        assert!(DynTensor::cat_all(1, &parts).unwrap().iter().copied().eq((0..rows).flat_map(row)), "{lens:?}");
    }
}

#[test]
fn repeat_takes_more_axes_than_a_layout_holds_in_place() {
    let a = Tensor::<usize, shape![2, 2, 2, 2, 3]>::from_fn(|at| at.iter().fold(0, |n, at| 3 * n + at));
    let expected =
        Tensor::<_, shape![4, 4, 4, 4, 6]>::from_fn(|[i, j, k, l, m]| a[[i % 2, j % 2, k % 2, l % 2, m % 3]]);
    assert_eq!(a.repeat::<shape![2, 2, 2, 2, 2]>(), expected);
}

#[test]
fn mutable_views_write_where_shared_ones_read() -> Result<()> {
    macro_rules! same_elements {
        (|$a:ident| $($shared:expr, $mutable:expr, $dynamic:expr;)+) => {$({
            let $a = Tensor::<i32, shape![2, 3, 4]>::from_fn(element);
            let (seen, mut dynamic) = ($shared.to_vec(), $a.clone().into_dyn());
            let expected = $a.map(|v| seen.iter().position(|&seen| seen == v).map_or(v, |at| -1 - at as i32));
            let mut $a = $a;
            $mutable.iter_mut().zip(1..).for_each(|(v, n)| *v = -n);
            assert_eq!($a, expected, stringify!($mutable));
            let $a = &mut dynamic;
            $dynamic.iter_mut().zip(1..).for_each(|(v, n)| *v = -n);
            assert_eq!(dynamic, expected.into_dyn(), stringify!($dynamic));
        })+};
    }
    same_elements! { |a|
        a.permute::<2, 0, 1>(), a.permute_mut::<2, 0, 1>(), a.permute_mut(&[2, 0, 1])?;
        a.t(), a.t_mut(), a.t_mut()?;
        a.transpose::<0, 2>(), a.transpose_mut::<0, 2>(), a.transpose_mut(0, 2)?;
        a.block::<shape![1, 2, 2]>([1, 0, 1])?, a.block_mut::<shape![1, 2, 2]>([1, 0, 1])?, a.block_mut(&[1, 0, 1], &[1, 2, 2])?;
        a.flip::<1>(), a.flip_mut::<1>(), a.flip_mut(1)?;
        a.narrow::<2, 1, 2>(), a.narrow_mut::<2, 1, 2>(), a.narrow_mut(2, 1, 2)?;
        a.slice::<1, Part>(1..)?, a.slice_mut::<1, Part>(1..)?, a.slice_mut(1, 1..)?;
        a.slice::<1, Part>(1..)?, a.narrow_in_mut::<1, _>(1, Fixed::<2>)?, a.split_at_mut(1, 1)?.1;
        a.slice::<2, Part>(..3)?, a.split_at_mut::<2, Part, Seq>(3)?.0, a.split_at_mut(2, 3)?.0;
        a.slice_step::<2, Part>(.., -3)?, a.slice_step_mut::<2, Part>(.., -3)?, a.slice_step_mut(2, .., -3)?;
        a.index_axis::<1>(1)?, a.index_axis_mut::<1>(1)?, a.index_axis_mut(1, 1)?;
        a.index_axis::<2>(3)?, a.axis_iter_mut::<2>().next_back().unwrap(), a.axis_iter_mut(2)?.nth(3).unwrap();
        a.flatten(), a.reshape_view_mut::<shape![6, 4]>()?, a.reshape_view_mut(&[24])?;
    }
    Ok(())
}

#[test]
fn a_block_is_a_narrowing_of_each_axis() -> Result<()> {
    let a = Tensor::<i32, shape![2, 3, 4]>::from_fn(element);
    let expected = a.narrow::<0, 1, 1>().narrow::<1, 1, 2>().narrow::<2, 2, 2>();
    assert_eq!(a.block::<shape![1, 2, 2]>([1, 1, 2])?, expected);
    assert_eq!(a.to_inline().block::<shape![1, 2, 2]>([1, 1, 2])?, expected);
    assert_eq!(a.view().into_dyn().block(&[1, 1, 2], &[1, 2, 2])?, expected.into_dyn());
    for start in [[2, 0, 0], [0, 2, 0], [0, 0, usize::MAX]] {
        assert_eq!(a.block::<shape![1, 2, 2]>(start).unwrap_err().kind(), ErrorKind::Index);
    }
    Ok(())
}

#[test]
fn slices_along_an_axis_outlive_a_temporary_view() -> Result<()> {
    let a = tensor![[1, 2], [3, 4]];
    let d = a.clone().into_dyn();
    let (fixed, dynamic): (Vec<_>, Vec<_>) = (a.t().axis_iter::<0>().collect(), d.t()?.axis_iter(0)?.collect());
    assert_eq!((fixed[1][1], dynamic[1][0]), (4, 2));
    Ok(())
}

#[test]
fn a_refused_view_gives_an_error_that_can_be_boxed() {
    fn first(d: &mut DynTensor<i32>) -> Result<i32, Box<dyn std::error::Error + Send + Sync>> {
        ViewMut::<_, shape![2]>::try_from(d.view_mut())?[0] += 1;
        Ok(View::<_, shape![2]>::try_from(d.view())?[0])
    }
    assert_eq!(first(&mut tensor![5, 6].into_dyn()).unwrap(), 6);
    assert_eq!(first(&mut tensor![5].into_dyn()).unwrap_err().to_string(), "try_from: expected shape [2], found [1]");
}

#[test]
fn axis_iterators_run_from_both_ends() {
    let a = Tensor::<usize, shape![2, 5]>::from_fn(|[_, j]| j);
    let mut columns = a.axis_iter::<1>().map(|column| column[[1]]);
    assert_eq!((columns.next_back(), columns.nth(1), columns.len()), (Some(4), Some(1), 2));
    assert_eq!((columns.nth(2), columns.next(), columns.next_back(), columns.len()), (None, None, None, 0));
    let mut a = a.clone().into_dyn();
    let mut columns = a.axis_iter_mut(1).unwrap().map(|column| column[[1]]);
    assert_eq!((columns.next_back(), columns.len(), columns.next(), columns.len()), (Some(4), 4, Some(0), 3));
    drop(columns);
    let mut columns = a.axis_iter(1).unwrap();
    assert!(columns.nth(3).is_some() && columns.nth(1).is_none() && columns.next_back().is_none());
    assert_eq!(Tensor::<u8, shape![3, 0]>::zeros().axis_iter_mut::<0>().count(), 3);
}

#[test]
#[cfg(feature = "rayon")]
fn parallel_axis_iterators_keep_their_order() {
    use rayon::prelude::*;
    let mut a = Tensor::<usize, shape![3, 1001]>::zeros();
    a.par_axis_iter_mut::<1>().enumerate().for_each(|(j, mut column)| column.fill(j));
    assert_eq!(a, Tensor::<_, shape![3, 1001]>::from_fn(|[_, j]| j));
    assert!(a.par_axis_iter::<1>().rev().map(|column| column[[2]]).eq((0..1001).into_par_iter().rev()));
}

#[test]
fn reshape_as_carries_lengths_by_name() {
    let a = Tensor::<u8, shape![dyn Batch, dyn Seq, 6]>::zeros_with([2, 5]);
    assert_eq!(a.reshape_as::<shape![dyn Seq, 3, dyn Batch, 2]>().dims(), [5, 3, 2, 2]);
    assert_eq!(a.reshape_as::<shape![dyn Part, 6]>().dims(), [10, 6]);
    assert_eq!(a.reshape_as::<shape![dyn Batch, dyn Part]>().dims(), [2, 30]);
    let empty = Tensor::<u8, shape![dyn Batch, dyn Seq, 6]>::zeros_with([0, 5]);
    assert_eq!(empty.reshape_as::<shape![dyn Batch, dyn Part]>().dims(), [0, 30]);
    let square = Tensor::<u8, shape![dyn Seq, dyn Seq]>::zeros_with([3, 3]);
    assert_eq!(square.reshape_as::<shape![dyn Seq, dyn Part]>().dims(), [3, 3]);
}

fn panic_text<R>(body: impl FnOnce() -> R) -> String {
    *catch_unwind(AssertUnwindSafe(body)).err().expect("a panic").downcast().unwrap()
}

#[test]
fn run_time_lengths_that_break_a_rule_panic_with_the_shapes() {
    let of = |len| Tensor::<u8, shape![dyn Batch, 3]>::zeros_with([len]);
    assert_eq!(
        panic_text(|| of(2).cat::<1>(of(5))),
        "cat: cannot join shape [2, 3] with [5, 3] along axis 1: all other axes must be equal"
    );
    assert!(panic_text(|| [of(2), of(5)].stack::<0>()).contains("[2, 3] with [5, 3]"));
    assert!(panic_text(|| of(1).broadcast_to_in(of(5).shape()).len()).contains("one `Dyn` name"));
    assert!(panic_text(|| of(5).into_reshape_as::<shape![dyn Part, 2, 3]>()).contains("no single new length"));
    assert!(panic_text(|| of(2).into_reshape_as::<shape![dyn Part, dyn Seq]>()).contains("use `reshape_in`"));
    assert!(panic_text(|| of(2).into_fit::<shape![dyn Seq, dyn Seq]>()).contains("one `Dyn` name"));
}

#[test]
fn bad_arguments_are_errors() {
    let d = DynTensor::<u8>::zeros(&[5, 3]).unwrap();
    let huge = d.broadcast_to(&[1 << (usize::BITS - 5), 5, 3]).unwrap();
    #[allow(clippy::reversed_empty_ranges)]
    let errors = [
        (d.slice(0, 2..6).err(), ErrorKind::Index),
        (d.slice(0, 3..2).err(), ErrorKind::Index),
        (d.slice(0, ..=usize::MAX).err(), ErrorKind::Index),
        (d.slice_step(0, .., 0).err(), ErrorKind::Argument),
        (d.index_axis(1, 3).err(), ErrorKind::Index),
        (d.split(0, &[usize::MAX, 6]).err(), ErrorKind::Shape),
        (d.t().unwrap().reshape_view(&[15]).err(), ErrorKind::Shape),
        (d.pad(0, usize::MAX, 1, 0).err(), ErrorKind::Shape),
        (d.repeat(&[usize::MAX, 1]).err(), ErrorKind::Shape),
        (huge.cat(0, &huge).err(), ErrorKind::Shape),
        (huge.unbind(0).err(), ErrorKind::OutOfMemory),
        (DynTensor::<u8>::stack(0, &[&d; 0]).err(), ErrorKind::Empty),
        (inline![1, 2].index_axis::<0>(2).err(), ErrorKind::Index),
    ];
    for (case, (error, kind)) in errors.into_iter().enumerate() {
        assert_eq!(error.map(|error| error.kind()), Some(kind), "case {case}");
    }
    assert_eq!(d.slice_step(0, .., isize::MIN).unwrap().dims(), [1, 3]);
}

#[test]
fn any_clonable_element_joins_like_a_number() {
    let numbers = Tensor::<i32, shape![2, 3, 4]>::from_fn(element);
    let words = numbers.map(|n| n.to_string());
    assert_eq!(words.cat::<1>(words.flip::<2>()), numbers.cat::<1>(numbers.flip::<2>()).map(|n| n.to_string()));
    assert_eq!([words.t(); 2].stack::<3>(), [numbers.t(); 2].stack::<3>().map(|n| n.to_string()));
    assert_eq!(words.pad::<2, 1, 0>("7".into()), numbers.pad::<2, 1, 0>(7).map(|n| n.to_string()));
    assert_eq!(words.repeat::<shape![1, 2, 2]>(), numbers.repeat::<shape![1, 2, 2]>().map(|n| n.to_string()));
}

#[test]
fn a_clone_that_panics_leaks_nothing() {
    struct Fuse(Rc<Cell<u32>>);
    impl Clone for Fuse {
        fn clone(&self) -> Self {
            self.0.set(self.0.get().checked_sub(1).expect("the fuse holds"));
            Self(self.0.clone())
        }
    }
    let fuse = Rc::new(Cell::new(7));
    let a = Tensor::<_, shape![2, 3]>::from_fn(|[_, _]| Fuse(fuse.clone()));
    assert!(catch_unwind(AssertUnwindSafe(|| a.cat::<1>(&a))).is_err());
    assert_eq!(Rc::strong_count(&fuse), 1 + 6);
}

//! A struct of tensors, as a list of named parameters.

use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
#[cfg(feature = "safetensors")]
use std::path::Path;
use std::string::{String, ToString};
use std::vec;
use std::vec::Vec;

#[cfg(any(feature = "npz", feature = "safetensors"))]
use super::files;
use crate::kinds::StorageMut;
use crate::{DynTensor, DynView, DynViewMut, Shape, TensorBase};
#[cfg(any(feature = "npz", feature = "safetensors"))]
use crate::{Element, Result, io::ReaderBase};

/// Tensors of `T` that are trained, saved and loaded together. [`model!`](crate::model!) implements it for a struct.
///
/// A `Tensor`, an `Inline` and a `DynTensor` are models, and so is an array, `Vec`, tuple, `Option` or `Box` of models.
/// Names are dotted, as in PyTorch.
///
/// ```
/// # use shapebound::{autodiff::Model, prelude::*};
/// struct Stack {
///     layers: Vec<Tensor<f32, shape![4, 4]>>,
///     bias: Option<Tensor<f32, shape![4]>>,
/// }
/// shapebound::model!(impl Model<f32> for Stack { layers, bias });
///
/// let stack = Stack { layers: vec![Tensor::ones(); 2], bias: None };
/// assert!(stack.parameters().iter().map(|(name, _)| name).eq(["layers.0", "layers.1"]));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a model of `{T}` tensors",
    label = "expected tensors of `{T}`, or a struct of them",
    note = "declare a struct with `shapebound::model!(impl Model<f32> for Name {{ field, field }})`; end the list with `..` to leave out the fields that are neither trained nor saved"
)]
pub trait Model<T> {
    /// Each tensor with its name. A lone tensor's name is empty.
    ///
    /// ```
    /// # use shapebound::{autodiff::Model, prelude::*};
    /// let model = (tensor![[1.0, 2.0]], tensor![3.0]);
    /// assert_eq!(model.parameters().iter().map(|(_, tensor)| tensor.len()).sum::<usize>(), 3);
    /// ```
    #[doc(alias = "named_parameters", alias = "state_dict")]
    fn parameters(&self) -> Vec<(String, DynView<'_, T>)>;

    /// The same list, to write to.
    ///
    /// ```
    /// # use shapebound::{autodiff::Model, prelude::*};
    /// let mut model = (tensor![[1.0, 2.0]], tensor![3.0]);
    /// model.parameters_mut().into_iter().for_each(|(_, mut tensor)| tensor.fill(0.0));
    /// assert_eq!(model.1, tensor![0.0]);
    /// ```
    fn parameters_mut(&mut self) -> Vec<(String, DynViewMut<'_, T>)>;

    /// Writes the parameters to a safetensors file.
    ///
    /// # Errors
    /// As for [`safetensors::save`](crate::io::safetensors::save).
    ///
    /// ```
    /// # use shapebound::{autodiff::Model, io::safetensors, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.safetensors");
    /// [tensor![1.0f32], tensor![2.0]].save(&path)?;
    /// assert_eq!(safetensors::open(&path)?.load::<DynTensor<f32>>("1")?.to_vec(), [2.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "safetensors")]
    fn save(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Sized,
        T: Element,
    {
        files::save_parameters(path.as_ref(), &self.parameters())
    }

    /// Replaces the parameters by those of a safetensors file, which are cast to `T`.
    ///
    /// # Errors
    /// If the file cannot be read, or its names and shapes are not exactly the model's. Nothing is changed then.
    ///
    /// ```
    /// # use shapebound::{autodiff::Model, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.safetensors");
    /// [tensor![1.0f32], tensor![2.0]].save(&path)?;
    /// let mut model = [tensor![0.0f32], tensor![0.0]];
    /// model.load(&path)?;
    /// assert_eq!(model[1], tensor![2.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "safetensors")]
    #[doc(alias = "load_state_dict")]
    fn load(&mut self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Sized,
        T: Element,
    {
        files::load_exactly(path.as_ref(), self.parameters_mut())
    }

    /// As `load`, from any open file, where the model's names follow `prefix` and a dot, or stand alone if `prefix` is
    /// empty. The file may hold other tensors too.
    ///
    /// # Errors
    /// If a parameter is missing, has another shape, or cannot be read. Nothing is changed then.
    ///
    /// ```
    /// # #[cfg(feature = "safetensors")] {
    /// # use shapebound::{autodiff::Model, io::safetensors, prelude::*};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.safetensors");
    /// safetensors::save(&path, &[("body.0", &tensor![1.0f32]), ("head", &tensor![2.0f32])])?;
    /// let mut body = [tensor![0.0f32]];
    /// body.load_from(&safetensors::open(&path)?, "body")?;
    /// assert_eq!(body[0], tensor![1.0]);
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(any(feature = "npz", feature = "safetensors"))]
    fn load_from(&mut self, file: &ReaderBase<'_>, prefix: &str) -> Result<()>
    where
        T: Element,
    {
        files::load_parameters("load_from", file, nested(prefix, self.parameters_mut()).collect())
    }
}

/// Implements [`Model`](crate::autodiff::Model) for a struct with named fields, from the list of those.
///
/// The list must be whole, so that no field is forgotten, or end in `..`. `field as "name"` gives a field another name.
///
/// ```
/// # use shapebound::{autodiff::Model, model, prelude::*};
/// struct Linear<T, const IN: usize, const OUT: usize> {
///     weight: Tensor<T, shape![OUT, IN]>,
///     bias: Tensor<T, shape![OUT]>,
/// }
/// model!(impl<T, const IN: usize, const OUT: usize> Model<T> for Linear<T, IN, OUT> { weight, bias });
///
/// struct Classifier {
///     head: Linear<f32, 64, 10>,
///     dropout: f64,
/// }
/// model!(impl Model<f32> for Classifier { head as "fc", .. });
///
/// let classifier = Classifier { head: Linear { weight: Tensor::zeros(), bias: Tensor::zeros() }, dropout: 0.1 };
/// assert_eq!(classifier.parameters()[1].0, "fc.bias");
/// ```
#[macro_export]
macro_rules! model {
    (impl $($tokens:tt)+) => { $crate::__model! { [] $($tokens)+ } };
    ($($tokens:tt)*) => { $crate::__model! { [] } };
}

/// Moves tokens into the brackets until only the generic parameters are there. A field stays the user's own token, so that
/// an error points at it, and the last may be `..`.
#[doc(hidden)]
#[macro_export]
macro_rules! __model {
    ([$($generics:tt)*] Model<$element:ty> for $model:ty { $($field:tt $(as $name:literal)?),+ $(,)? }) => {
        impl $($generics)* $crate::autodiff::Model<$element> for $model {
            fn parameters(&self) -> $crate::__private::Named<$crate::DynView<'_, $element>> {
                $crate::__model!(@whole $($field)+);
                let mut all = $crate::__private::Named::new();
                $($crate::__model!(@add all $field [$($name)?] {
                    let Self { $field, .. } = self;
                    $crate::autodiff::Model::<$element>::parameters($field)
                });)+
                all
            }

            fn parameters_mut(&mut self) -> $crate::__private::Named<$crate::DynViewMut<'_, $element>> {
                #[allow(unused_imports)]
                use $crate::__private::NoModel as _;
                let mut all = $crate::__private::Named::new();
                $($crate::__model!(@add all $field [$($name)?] $crate::__private::Field::<$element, _>::new(&mut self.$field).list());)+
                all
            }
        }
    };
    // Of a field that is not listed, a literal gives the name. A pattern would only advise `..`, which loses the field.
    (@whole $($field:ident)+) => { let _ = || Self { $($field: $crate::__private::any()),+ }; };
    (@whole $($ignored:tt)+) => {};
    (@add $all:ident .. $($ignored:tt)*) => {};
    (@add $all:ident $field:tt [$($name:literal)?] $parameters:expr) => {
        $all.extend($crate::__private::nested([$($name,)? ::core::stringify!($field)][0], $parameters))
    };
    ([$($generics:tt)*] $next:tt $($rest:tt)*) => { $crate::__model! { [$($generics)* $next] $($rest)* } };
    ([$($tokens:tt)*]) => {
        ::core::compile_error! { "expected `impl Model<f32> for Name { field, field }`, with any generic parameters after `impl`" }
    };
}

/// A field in `parameters_mut`. If it is no model, `parameters` has said so, and [`NoModel`] keeps that the only error.
pub struct Field<'a, T, M: ?Sized>(&'a mut M, PhantomData<T>);

impl<'a, T, M: ?Sized> Field<'a, T, M> {
    /// Of any type.
    pub fn new(field: &'a mut M) -> Self {
        Self(field, PhantomData)
    }
}

impl<'a, T, M: Model<T> + ?Sized> Field<'a, T, M> {
    /// Its parameters. Where this applies, the compiler prefers it to the trait's method.
    pub fn list(self) -> Named<DynViewMut<'a, T>> {
        self.0.parameters_mut()
    }
}

/// What a [`Field`] that is no model falls back on.
pub trait NoModel: Sized {
    /// Never runs.
    fn list<V>(self) -> Named<V> {
        unreachable!("`parameters` does not compile for this field")
    }
}

impl<T, M: ?Sized> NoModel for Field<'_, T, M> {}

/// Stands for a field in a literal that never runs.
pub fn any<X>() -> X {
    unreachable!("the literal is only checked")
}

/// Views with their names.
pub type Named<V> = Vec<(String, V)>;

/// The parameters of a part, under the names that they have in the whole.
pub fn nested<V>(part: &str, parameters: Named<V>) -> impl Iterator<Item = (String, V)> + use<V> {
    let part = String::from(part.trim_start_matches("r#"));
    parameters.into_iter().map(move |(name, view)| (dotted(&part, &name), view))
}

/// Joins two names, of which either may be empty.
pub(super) fn dotted(outer: &str, inner: &str) -> String {
    [outer, if outer.is_empty() || inner.is_empty() { "" } else { "." }, inner].concat()
}

fn numbered<V>(parts: impl IntoIterator<Item = Named<V>>) -> Named<V> {
    parts.into_iter().enumerate().flat_map(|(number, part)| nested(&number.to_string(), part)).collect()
}

/// Each row gives both lists.
macro_rules! models {
    ($([$($generics:tt)*] $model:ty: |$this:ident| $shared:expr, $exclusive:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Model<T> for $model {
            fn parameters(&self) -> Named<DynView<'_, T>> {
                let $this = self;
                $shared
            }

            fn parameters_mut(&mut self) -> Named<DynViewMut<'_, T>> {
                let $this = self;
                $exclusive
            }
        }
    )+};
}
models! {
    [S: Shape, K: StorageMut<T, S>] TensorBase<T, S, K>:
        |tensor| vec![(String::new(), tensor.view().into_dyn())], vec![(String::new(), tensor.view_mut().into_dyn())];
    [] DynTensor<T>: |tensor| vec![(String::new(), tensor.view())], vec![(String::new(), tensor.view_mut())];
    [M: Model<T>] [M]: |parts| numbered(parts.iter().map(M::parameters)), numbered(parts.iter_mut().map(M::parameters_mut));
    [M: Model<T>, const N: usize] [M; N]: |parts| parts[..].parameters(), parts[..].parameters_mut();
    [M: Model<T>] Vec<M>: |parts| parts[..].parameters(), parts[..].parameters_mut();
    [M: Model<T>] Option<M>:
        |part| part.as_ref().map_or_else(Vec::new, M::parameters), part.as_mut().map_or_else(Vec::new, M::parameters_mut);
    [M: Model<T> + ?Sized] Box<M>: |part| M::parameters(part), M::parameters_mut(part);
    [M: Model<T> + ?Sized] &mut M: |part| M::parameters(part), M::parameters_mut(part);
}

macro_rules! tuples {
    ($($($part:ident $at:tt)+;)+) => {
        models! {$(
            [$($part: Model<T>),+] ($($part,)+):
                |parts| numbered([$(parts.$at.parameters()),+]), numbered([$(parts.$at.parameters_mut()),+]);
        )+}
    };
}
tuples! {
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
}

/// How an error speaks of a parameter.
pub(super) fn spoken(name: &str) -> String {
    if name.is_empty() { "the parameter".into() } else { format!("parameter {name:?}") }
}

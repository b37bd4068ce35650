//! The methods of optimisation and their settings.

use super::Optimizer;
use crate::autodiff::Model;
use crate::element::Float;
use crate::error::{Result, error};
use crate::exec::training::Descent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Sgd,
    Nesterov,
    Adam,
    AdamW,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settings {
    pub(super) method: Method,
    pub(super) learning_rate: f64,
    pub(super) weight_decay: f64,
    /// SGD's momentum, and Adam's first beta.
    pub(super) momentum: f64,
    pub(super) beta2: f64,
    pub(super) eps: f64,
}

impl Settings {
    const fn new(method: Method, learning_rate: f64, momentum: f64, weight_decay: f64) -> Self {
        Self { method, learning_rate, weight_decay, momentum, beta2: 0.999, eps: 1e-8 }
    }

    fn is_adam(&self) -> bool {
        matches!(self.method, Method::Adam | Method::AdamW)
    }

    /// The method's name in a saved state.
    pub(super) fn method_name(&self) -> &'static str {
        match self.method {
            Method::Sgd => "sgd",
            Method::Nesterov => "nesterov",
            Method::Adam => "adam",
            Method::AdamW => "adamw",
        }
    }

    /// The numbers that the method uses, by their names in a saved state.
    pub(super) fn numbers(&mut self) -> impl Iterator<Item = (&'static str, &mut f64)> {
        let (momentum, count) = if self.is_adam() { ("beta1", 5) } else { ("momentum", 3) };
        let all = [
            ("learning_rate", &mut self.learning_rate),
            ("weight_decay", &mut self.weight_decay),
            (momentum, &mut self.momentum),
            ("beta2", &mut self.beta2),
            ("eps", &mut self.eps),
        ];
        all.into_iter().take(count)
    }

    /// The tensors that the method keeps for each parameter, by PyTorch's names.
    pub(super) fn moments(&self) -> &'static [&'static str] {
        match (self.is_adam(), self.momentum > 0.0) {
            (true, _) => &["exp_avg", "exp_avg_sq"],
            (false, true) => &["momentum_buffer"],
            (false, false) => &[],
        }
    }

    /// The numbers for a parameter that has had so many gradients, with this one.
    pub(super) fn descent<T: Float>(&self, steps: u64) -> Descent<T> {
        let &Self { method, learning_rate, weight_decay, momentum, beta2, eps } = self;
        let filled = |beta| if self.is_adam() { 1.0 - libm::pow(beta, steps as f64) } else { 1.0 };
        let (decay, shrinkage) = if method == Method::AdamW { (0.0, weight_decay) } else { (weight_decay, 0.0) };
        Descent {
            rate: T::lit(learning_rate / filled(momentum)),
            decay: T::lit(decay),
            kept: T::lit(1.0 - learning_rate * shrinkage),
            looks_ahead: method == Method::Nesterov,
            betas: [momentum, beta2].map(|beta| (T::lit(beta), T::lit(1.0 - beta))),
            correction: T::lit(1.0 / filled(beta2).sqrt()),
            eps: T::lit(eps),
        }
    }

    pub(super) fn checked<T: Float>(mut self, op: &'static str) -> Result<Self> {
        for (name, &mut value) in self.numbers() {
            if name.starts_with("beta") && !(0.0..1.0).contains(&value) {
                return Err(error!(Argument, op, "{name} is {value:?}, and must be at least 0 and below 1"));
            } else if value < 0.0 || !T::lit(value).is_finite() {
                return Err(error!(Argument, op, "{name} is {value:?}, and must be a finite {}, 0 or more", T::DTYPE));
            }
        }
        if self.method == Method::Nesterov && self.momentum == 0.0 {
            return Err(error!(Argument, op, "Nesterov's method needs a momentum above 0"));
        }
        Ok(self)
    }
}

/// A setter's example.
macro_rules! example {
    ($name:ident $calls:literal) => {
        concat!(
            "\n\n```\n# use shapebound::{autodiff::*, prelude::*};\nlet optimizer = ",
            stringify!($name),
            "::new(0.01)",
            $calls,
            ".build(&tensor![1.0])?;\n# Ok::<(), shapebound::Error>(())\n```"
        )
    };
}

/// What the three have in common. A row ends with the default momentum and weight decay.
macro_rules! methods {
    ($($(#[$doc:meta])+ $name:ident $momentum:literal $decay:literal;)+) => {$(
        $(#[$doc])+
        #[doc = example!($name "")]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[must_use = "settings do nothing until `build` makes an optimiser of them"]
        pub struct $name(Settings);

        /// PyTorch's settings, with a learning rate of 0.001.
        impl Default for $name {
            fn default() -> Self {
                Self::new(1e-3)
            }
        }

        impl $name {
            /// PyTorch's settings, with this learning rate.
            #[doc = example!($name "")]
            pub const fn new(learning_rate: f64) -> Self {
                Self(Settings::new(Method::$name, learning_rate, $momentum, $decay))
            }

            #[doc = concat!("Sets the weight decay, which is ", $decay, " by default.")]
            #[doc = example!($name ".weight_decay(0.1)")]
            pub const fn weight_decay(mut self, weight_decay: f64) -> Self {
                self.0.weight_decay = weight_decay;
                self
            }

            /// An optimiser for the parameters of `model`.
            ///
            /// # Errors
            /// If a setting is negative, not finite or outside its stated range, two parameters have one name, or `T` is
            /// neither `f32` nor `f64`.
            #[doc = example!($name "")]
            pub fn build<T: Float>(self, model: &(impl Model<T> + ?Sized)) -> Result<Optimizer<T>> {
                Optimizer::new(stringify!($name), self.0, model.parameters())
            }
        }
    )+};
}
methods! {
    /// The settings of stochastic gradient descent, as `torch.optim.SGD` computes it.
    Sgd 0.0 0.0;
    /// The settings of Adam, as `torch.optim.Adam` computes it. Its weight decay is added to the gradient.
    Adam 0.9 0.0;
    /// The settings of AdamW, as `torch.optim.AdamW` computes it. Its weight decay shrinks the parameter itself.
    AdamW 0.9 0.01;
}

impl Sgd {
    /// Sets the momentum, which is 0 by default.
    #[doc = example!(Sgd ".momentum(0.9)")]
    pub const fn momentum(mut self, momentum: f64) -> Self {
        self.0.momentum = momentum;
        self
    }

    /// Chooses Nesterov's form of momentum, which must then be above 0.
    #[doc = example!(Sgd ".momentum(0.9).nesterov()")]
    pub const fn nesterov(mut self) -> Self {
        self.0.method = Method::Nesterov;
        self
    }
}

macro_rules! adams {
    ($($name:ident)+) => {$(
        impl $name {
            /// Sets how much of the mean gradient and of its mean square a step keeps: 0.9 and 0.999 by default, and
            /// always below 1.
            #[doc = example!($name ".betas(0.9, 0.95)")]
            pub const fn betas(mut self, beta1: f64, beta2: f64) -> Self {
                (self.0.momentum, self.0.beta2) = (beta1, beta2);
                self
            }

            /// Sets what is added to the divisor, which is 1e-8 by default.
            #[doc = example!($name ".eps(1e-6)")]
            pub const fn eps(mut self, eps: f64) -> Self {
                self.0.eps = eps;
                self
            }
        }
    )+};
}
adams!(Adam AdamW);

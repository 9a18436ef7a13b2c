//! One φ, compiled or interpreted, behind an interface that takes a block of points at a time.

use crate::simd::{BLOCK, Block, block, vectorized};
use nnfunc_core::growth::Shape;
use nnfunc_core::program::Program;
use std::sync::Arc;

/// The shape of φ, which decides how its noise is undone and which weights it needs.
#[derive(Clone, Debug)]
pub enum Form {
    /// a + b ln u + c ln v.
    Logs,
    /// A sum of terms c uᵃ vᵇ, with these (a, b).
    Powers(Vec<[f64; 2]>),
    /// Anything else.
    General,
}

impl Form {
    /// Whether φ is a sum or a product of a function of u and a function of v, in the way of logarithms and powers.
    pub(crate) fn separates(&self) -> bool {
        match self {
            Self::Logs => true,
            Self::Powers(powers) => powers.len() == 1,
            Self::General => false,
        }
    }
}

/// Takes ln of the density of the term's own sample, and ln of the other density.
pub(crate) trait Kernel: Send + Sync {
    /// Σ weight · scaled derivative.
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block;

    /// φ, and its derivatives with respect to the two logarithms.
    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3];
}

/// A φ to be averaged over one sample.
#[derive(Clone)]
pub struct Term<'a> {
    pub(crate) sample: usize,
    pub(crate) arguments: usize,
    pub(crate) beta: usize,
    /// The number of derivatives that [`Kernel::combine`] takes weights for.
    pub(crate) used: usize,
    pub(crate) form: Form,
    pub(crate) shape: Shape,
    pub(crate) kernel: Arc<dyn Kernel + 'a>,
}

impl<'a> Term<'a> {
    /// A term from straight-line code, of whose `N` derivatives the first `USED` are needed.
    pub fn compiled<const ARGUMENTS: usize, const USED: usize, const N: usize>(
        sample: usize,
        beta: usize,
        form: Form,
        shape: Shape,
        derivatives: impl Fn(f64, f64) -> [f64; N] + Send + Sync + 'a,
    ) -> Self {
        let kernel = Arc::new(Compiled::<_, ARGUMENTS, USED>(derivatives));
        Self {
            sample,
            arguments: ARGUMENTS,
            beta,
            used: USED,
            form,
            shape,
            kernel,
        }
    }

    /// The exponents, if φ is a single power.
    pub(crate) fn single_power(&self) -> Option<[f64; 2]> {
        if let Form::Powers(powers) = &self.form {
            powers.first().copied().filter(|_| powers.len() == 1)
        } else {
            None
        }
    }

    /// φ, and its first and second derivatives by ln of the own density, where the other density is 1.
    pub(crate) fn along_own(&self, own: &Block) -> [Block; 3] {
        let other = [0.0; BLOCK];
        let [phi, slope, _] = self.kernel.slopes(own, &other);
        let bend = match (&self.form, self.single_power()) {
            (Form::Logs, _) => [0.0; BLOCK],
            (_, Some([power, _])) => block!(|i| power * slope[i]),
            _ => {
                // (u ∂/∂u)² = u ∂/∂u + u² ∂²/∂u².
                let is_used = |order| f64::from(matches!(order, (1 | 2, 0)));
                let weights: Vec<f64> = nnfunc_core::orders(self.beta, self.arguments)
                    .map(is_used)
                    .collect();
                self.kernel.combine(own, &other, &weights)
            }
        };
        [phi, slope, bend]
    }
}

struct Compiled<F, const ARGUMENTS: usize, const USED: usize>(F);

impl<
    F: Fn(f64, f64) -> [f64; N] + Send + Sync,
    const ARGUMENTS: usize,
    const USED: usize,
    const N: usize,
> Kernel for Compiled<F, ARGUMENTS, USED>
{
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let weights: [f64; USED] = std::array::from_fn(|index| weights[index]);
        vectorized(
            #[inline(always)]
            || {
                block!(|i| {
                    let derivatives = (self.0)(own[i], other[i]);
                    let mut sum = 0.0;
                    let mut index = 0;
                    while index < USED {
                        sum += weights[index] * derivatives[index];
                        index += 1;
                    }
                    sum
                })
            },
        )
    }

    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3] {
        let mut slopes = [[0.0; BLOCK]; 3];
        vectorized(
            #[inline(always)]
            || {
                for i in 0..BLOCK {
                    let derivatives = (self.0)(own[i], other[i]);
                    (slopes[0][i], slopes[1][i]) = (derivatives[0], derivatives[1]);
                    slopes[2][i] = if ARGUMENTS > 1 { derivatives[2] } else { 0.0 };
                }
            },
        );
        slopes
    }
}

/// Programs for the derivatives that are used, and for those of first order alone.
#[derive(Clone, Debug)]
pub(crate) struct Interpreted {
    pub(crate) used: Program,
    pub(crate) first_order: Program,
}

/// Runs a program, and hands each output to `take` with its position.
#[inline(always)]
fn interpret(program: &Program, inputs: [&Block; 2], mut take: impl FnMut(usize, &Block)) {
    thread_local!(static REGISTERS: std::cell::Cell<Vec<Block>> = const { std::cell::Cell::new(Vec::new()) });
    let mut registers = REGISTERS.take();
    registers.resize(registers.len().max(program.steps.len()), [0.0; BLOCK]);
    vectorized(
        #[inline(always)]
        || {
            program.run(inputs, &[], &mut registers);
            for (position, &output) in program.outputs.iter().enumerate() {
                take(position, &registers[output]);
            }
        },
    );
    REGISTERS.set(registers);
}

impl Kernel for &Interpreted {
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let mut sum = [0.0; BLOCK];
        interpret(
            &self.used,
            [own, other],
            #[inline(always)]
            |position, derivative| sum = block!(|i| sum[i] + weights[position] * derivative[i]),
        );
        sum
    }

    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3] {
        let mut slopes = [[0.0; BLOCK]; 3];
        interpret(&self.first_order, [own, other], |position, derivative| {
            slopes[position] = *derivative
        });
        slopes
    }
}

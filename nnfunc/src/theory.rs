//! x
#[derive(Clone, Debug)]
pub enum Growth { Proved { kappa: [f64; 2], open: bool, tame: bool }, Refuted(crate::ExpressionError), Unknown }

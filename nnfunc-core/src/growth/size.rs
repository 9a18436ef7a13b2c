//! Orders of magnitude on a cone of the (ln u, ln v) plane.

use num_rational::{BigRational, Rational64};
use num_traits::{Signed, ToPrimitive, Zero};

pub(super) type Q = BigRational;

/// A direction in the (ln u, ln v) plane.
pub(super) type Ray = [Q; 2];

/// The axes and diagonals, in order around the origin.
pub(super) const COMPASS: [[i8; 2]; 8] = [
    [1, 0],
    [1, 1],
    [0, 1],
    [-1, 1],
    [-1, 0],
    [-1, -1],
    [0, -1],
    [1, -1],
];

pub(super) fn whole(value: impl Into<i64>) -> Q {
    Q::from_integer(value.into().into())
}

/// The fraction that a float stands for: 1/3 for 0.333…, and its exact value if no simple one rounds to it.
pub(super) fn rational(value: f64) -> Q {
    let simple =
        Rational64::approximate_float(value).filter(|fraction| fraction.to_f64() == Some(value));
    match simple {
        Some(fraction) => Q::new_raw((*fraction.numer()).into(), (*fraction.denom()).into()),
        None => Q::from_float(value).unwrap_or_default(),
    }
}

/// exp(rate · s) · (1 + s)^logs at distance s along a ray. Ordered by growth.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    /// Below every power.
    Vanishing,
    Power {
        rate: Q,
        logs: Q,
    },
}

impl Order {
    pub(super) fn rate(rate: Q) -> Self {
        Self::Power {
            rate,
            logs: Q::zero(),
        }
    }

    pub(super) fn logs(logs: i8) -> Self {
        Self::Power {
            rate: Q::zero(),
            logs: whole(logs),
        }
    }

    pub(super) fn grows_as_a_power(&self) -> bool {
        matches!(self, Self::Power { rate, .. } if rate.is_positive())
    }
}

/// The product of one [`Order`] for each edge of the cone, up to a constant factor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size(pub(super) Vec<Order>);

impl Size {
    pub(super) fn zip_with(&self, other: &Self, combine: impl Fn(&Order, &Order) -> Order) -> Self {
        Self(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(a, b)| combine(a, b))
                .collect(),
        )
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        self.zip_with(other, |a, b| match (a, b) {
            (
                Order::Power { rate, logs },
                Order::Power {
                    rate: more,
                    logs: extra,
                },
            ) => Order::Power {
                rate: rate + more,
                logs: logs + extra,
            },
            _ => Order::Vanishing,
        })
    }

    /// A negative exponent is for sizes of quantities that have a lower bound, which never vanish.
    pub(super) fn pow(&self, exponent: &Q) -> Self {
        let raise = |order: &Order| match order {
            Order::Power { rate, logs } => Order::Power {
                rate: rate * exponent,
                logs: logs * exponent,
            },
            Order::Vanishing => Order::Vanishing,
        };
        Self(self.0.iter().map(raise).collect())
    }

    pub(super) fn at_least(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a >= b)
    }

    /// Where the two rates cross, as the share of the way from the cone's first edge to its second.
    pub(super) fn crossing(&self, other: &Self) -> Option<Q> {
        let gap = |edge: usize| match (self.0.get(edge)?, &other.0[edge]) {
            (Order::Power { rate: a, .. }, Order::Power { rate: b, .. }) => Some(a - b),
            _ => None,
        };
        let (first, second) = (gap(0)?, gap(1)?);
        (&first * &second)
            .is_negative()
            .then(|| &first / (&first - second))
    }
}

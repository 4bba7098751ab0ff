use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Within these two bounds, ten million calls at the highest price still add up exactly.
const MAX_AMOUNT: u64 = 1_000_000_000_000;
const MAX_DECIMALS: u32 = 9;

/// An exact decimal that is never negative. In JSON it is text, so that nobody rounds it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct Amount(Decimal);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("it is not a decimal number from zero up")]
pub struct NotAnAmount;

impl Amount {
    pub const ZERO: Self = Self(Decimal::ZERO);
    /// The smallest amount above zero that can be written.
    pub const SMALLEST: Self = Self(Decimal::from_parts(1, 0, 0, false, MAX_DECIMALS));

    /// A price or a limit as a person writes it. One that could be held only by rounding is refused.
    pub fn written(text: &str) -> Option<Self> {
        let amount: Self = text.parse().ok()?;
        (amount.0 <= MAX_AMOUNT.into() && amount.0.scale() <= MAX_DECIMALS).then_some(amount)
    }

    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn is_one(self) -> bool {
        self.0 == Decimal::ONE
    }

    pub fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    pub fn half(self) -> Self {
        self.for_tokens(500_000)
    }

    /// The cost of `tokens` at this price for a million.
    pub fn for_tokens(self, tokens: u64) -> Self {
        Self(self.times(tokens).0 / Decimal::from(1_000_000))
    }

    /// How many tokens this pays for, at a `price` for each million.
    pub fn tokens_at(self, price: Self) -> u64 {
        let tokens = self.times(1_000_000).0.checked_div(price.0);
        tokens.and_then(|it| it.floor().try_into().ok()).unwrap_or(u64::MAX)
    }

    /// Subtracts `other`, and stops at zero.
    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0).max(Decimal::ZERO))
    }
}

impl FromStr for Amount {
    type Err = NotAnAmount;

    fn from_str(text: &str) -> Result<Self, NotAnAmount> {
        let text = text.trim();
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        // The library would round digits before an exponent, and takes `_` alone for zero.
        let plain = Decimal::from_str_exact(digits).map_err(|_| NotAnAmount)?.normalize();
        let number = Decimal::from_scientific(&format!("{plain}e{exponent}"));
        let is_valid = |number: &Decimal| {
            !number.is_sign_negative() && digits.contains(|it: char| it.is_ascii_digit())
        };
        number.ok().filter(is_valid).map(|number| Self(number.normalize())).ok_or(NotAnAmount)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.normalize().fmt(f)
    }
}

impl From<Amount> for String {
    fn from(amount: Amount) -> Self {
        amount.to_string()
    }
}

impl TryFrom<String> for Amount {
    type Error = NotAnAmount;

    fn try_from(text: String) -> Result<Self, NotAnAmount> {
        text.parse()
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

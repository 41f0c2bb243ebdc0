//! Terraform's numbers: binary floats with a mantissa of 512 bits.
//!
//! A value holds the shortest decimal that names its float, so reading it back loses nothing.
//! Decimal arithmetic would print other last digits for `1 / 3`.

use std::num::NonZeroU64;

use bigdecimal::num_bigint::{BigInt, BigUint, Sign};
use bigdecimal::{BigDecimal, Pow, RoundingMode, Zero};

const PRECISION: i64 = 512;

/// `mantissa * 2^exponent`, where the mantissa is zero or has exactly [`PRECISION`] bits.
#[derive(Clone)]
pub(super) struct Float {
    mantissa: BigInt,
    exponent: i64,
}

impl Float {
    /// The nearest float. The caller has bounded the decimal's exponent.
    pub(super) fn from_decimal(decimal: &BigDecimal) -> Self {
        let (digits, scale) = decimal.as_bigint_and_exponent();
        let power = Pow::pow(BigInt::from(10), scale.unsigned_abs());
        if scale > 0 {
            Self::nearest(&digits, &power, 0)
        } else {
            Self::whole(&(digits * power), 0)
        }
    }

    pub(super) fn add(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |float: &Self| &float.mantissa << (float.exponent - exponent);
        Self::whole(&(aligned(self) + aligned(other)), exponent)
    }

    pub(super) fn subtract(&self, other: &Self) -> Self {
        self.add(&Self { mantissa: -&other.mantissa, exponent: other.exponent })
    }

    pub(super) fn multiply(&self, other: &Self) -> Self {
        Self::whole(&(&self.mantissa * &other.mantissa), self.exponent + other.exponent)
    }

    /// `None` for a division by zero.
    pub(super) fn divide(&self, other: &Self) -> Option<Self> {
        if other.mantissa.is_zero() {
            return None;
        }
        Some(Self::nearest(&self.mantissa, &other.mantissa, self.exponent - other.exponent))
    }

    /// The whole part, rounded toward zero.
    pub(super) fn truncated(&self) -> Self {
        if self.exponent >= 0 {
            return self.clone();
        }
        let magnitude = self.mantissa.magnitude() >> self.exponent.unsigned_abs();
        Self::whole(&BigInt::from_biguint(self.mantissa.sign(), magnitude), 0)
    }

    /// Every digit of the float.
    pub(super) fn exact(&self) -> BigDecimal {
        decimal(self.mantissa.clone(), self.exponent)
    }

    /// The decimal with the fewest digits that is nearer to this float than to its neighbours.
    pub(super) fn shortest(&self) -> BigDecimal {
        self.shortest_at(PRECISION)
    }

    /// The text that Terraform gives a 64-bit float, which at a power of two is not Rust's.
    pub(super) fn shortest_of_double(double: f64) -> Option<BigDecimal> {
        Some(
            Self::from_decimal(&BigDecimal::try_from(double).ok()?)
                .shortest_at(f64::MANTISSA_DIGITS.into()),
        )
    }

    fn shortest_at(&self, precision: i64) -> BigDecimal {
        // 155 digits tell any two floats apart.
        const ENOUGH_DIGITS: u64 = 157;
        if self.mantissa.is_zero() {
            return BigDecimal::zero();
        }
        let unused_bits = PRECISION - precision;
        let (exact, half_step) =
            (self.exact(), decimal(BigInt::from(1), self.exponent + unused_bits - 1));
        let wins_ties = !self.mantissa.magnitude().bit(unused_bits.unsigned_abs());
        let rounded = |digits: u64| {
            exact.with_precision_round(
                NonZeroU64::MIN.saturating_add(digits - 1),
                RoundingMode::HalfEven,
            )
        };
        let (mut fewest, mut most) = (1, ENOUGH_DIGITS);
        while fewest < most {
            let digits = u64::midpoint(fewest, most);
            let error = (rounded(digits) - &exact).abs();
            if error < half_step || (wins_ties && error == half_step) {
                most = digits;
            } else {
                fewest = digits + 1;
            }
        }
        rounded(most).normalized()
    }

    fn whole(mantissa: &BigInt, exponent: i64) -> Self {
        Self::nearest(mantissa, &BigInt::from(1), exponent)
    }

    /// The float nearest to `numerator / denominator * 2^exponent`. A tie goes to the even one.
    fn nearest(numerator: &BigInt, denominator: &BigInt, exponent: i64) -> Self {
        if numerator.is_zero() {
            return Self { mantissa: BigInt::zero(), exponent: 0 };
        }
        let bits = |number: &BigUint| number.bits().cast_signed();
        let (top, bottom) = (numerator.magnitude(), denominator.magnitude());
        let shift = (PRECISION + 2 + bits(bottom) - bits(top)).max(0);
        let scaled = top << shift;
        let (quotient, is_exact) = (&scaled / bottom, (&scaled % bottom).is_zero());
        let mut excess = bits(&quotient) - PRECISION;
        let mut kept = &quotient >> excess;
        let (dropped, half) = (quotient - (&kept << excess), BigUint::from(1_u8) << (excess - 1));
        if dropped > half || (dropped == half && (!is_exact || kept.bit(0))) {
            kept += 1_u8;
        }
        if bits(&kept) > PRECISION {
            kept >>= 1;
            excess += 1;
        }
        let sign = if numerator.sign() == denominator.sign() { Sign::Plus } else { Sign::Minus };
        Self { mantissa: BigInt::from_biguint(sign, kept), exponent: exponent - shift + excess }
    }
}

fn decimal(mantissa: BigInt, exponent: i64) -> BigDecimal {
    if exponent >= 0 {
        BigDecimal::new(mantissa << exponent, 0)
    } else {
        BigDecimal::new(mantissa * Pow::pow(BigInt::from(5), exponent.unsigned_abs()), -exponent)
    }
}

//! Numbers as people read them.

/// How a power of ten is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Notation {
    /// As on the command line: `1.6e-6`.
    Typed,
    /// As in print: `1.6×10⁻⁶`.
    Typeset,
}

impl Notation {
    /// At most `digits` significant digits, with a power of ten if very small or large.
    pub fn number(self, value: f64, digits: usize) -> String {
        let rounded = round(value, digits);
        if needs_power(rounded) {
            self.scientific(rounded, digits)
        } else if self == Self::Typeset && rounded >= 1000.0 && rounded.fract() == 0.0 {
            count(rounded as u64)
        } else {
            self.signed((rounded + 0.0).to_string())
        }
    }

    /// At most `digits` significant digits, and a power of ten unless it would be 10⁰ or 10¹.
    pub fn scientific(self, value: f64, digits: usize) -> String {
        let typed = format!("{:e}", round(value, digits));
        match (self, typed.split_once('e')) {
            (_, Some((_, "0" | "1"))) => self.signed(round(value, digits).to_string()),
            (Self::Typeset, Some((mantissa, exponent))) => {
                let exponent: String = exponent.chars().map(superscript).collect();
                self.signed(match mantissa {
                    "1" | "-1" => format!("{mantissa}0{exponent}"),
                    _ => format!("{mantissa}×10{exponent}"),
                })
            }
            _ => typed,
        }
    }

    /// A share of one as a percentage. Only the whole is written `100%`.
    pub fn percent(self, share: f64) -> String {
        self.percent_to(3, share)
    }

    /// The same with this many significant digits.
    pub fn percent_to(self, least_digits: usize, share: f64) -> String {
        let percent = 100.0 * share;
        let digits =
            (least_digits..17).find(|&digits| share >= 1.0 || round(percent, digits) < 100.0);
        match round(percent, digits.unwrap_or(17)) {
            // A power of ten before a percent sign is easily misread, so it is a last resort.
            tiny if tiny > 0.0 && tiny < 1e-6 => {
                format!("{}%", self.scientific(tiny, least_digits))
            }
            rounded => format!("{rounded}%"),
        }
    }

    /// A rate with its SI prefix: `443 G`.
    pub fn prefixed(self, value: f64) -> String {
        let rounded = round(value, 3);
        [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
            .into_iter()
            .find(|(size, _)| rounded >= *size)
            .map_or(self.number(value, 3), |(size, prefix)| {
                format!("{} {prefix}", self.number(rounded / size, 3))
            })
    }

    fn signed(self, text: String) -> String {
        if self == Self::Typeset {
            text.replace('-', "−")
        } else {
            text
        }
    }
}

/// Whether a number would have too many zeros to take in without a power of ten.
pub fn needs_power(value: f64) -> bool {
    value != 0.0 && !(1e-3..1e5).contains(&value.abs())
}

fn superscript(character: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character
        .to_digit(10)
        .map_or('⁻', |digit| DIGITS[digit as usize])
}

/// The nearest number with this many significant decimal digits.
pub fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.saturating_sub(1))
        .parse()
        .unwrap_or(value)
}

/// The roundest number near `value` on the way to `limit`. One of two digits is round enough as it is.
pub fn round_towards(value: f64, limit: f64) -> f64 {
    // A value from a range misses its power of ten by the last few bits.
    let value = round(value, 7);
    if round(value, 2) == value {
        return value;
    }
    let step = if limit > value { f64::ceil } else { f64::floor };
    let with_digits = |digits: usize| {
        let unit = 10_f64.powi((value.abs().log10().floor() + 1.0 - digits as f64) as i32);
        round(step(round(value / unit, 9)) * unit, digits)
    };
    let way = value.min(limit)..=value.max(limit);
    (1..7)
        .map(with_digits)
        .find(|near| way.contains(near))
        .unwrap_or(value)
}

/// Three significant digits, as on the command line.
pub fn short(value: f64) -> String {
    Notation::Typed.number(value, 3)
}

/// Seven significant digits, for values that must be told apart.
pub fn precise(value: f64) -> String {
    Notation::Typed.number(value, 7)
}

/// A whole number with its thousands apart: `65,536`.
pub fn count(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A count and its regular noun: `1 row`, `2 rows`.
pub fn counted(value: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        count(value),
        if value == 1 { "" } else { "s" }
    )
}

/// A time in the unit that suits it: `12.3 µs`.
pub fn duration(milliseconds: f64) -> String {
    let (size, unit) = [(1e3, "s"), (1.0, "ms"), (1e-3, "µs"), (1e-6, "ns")]
        .into_iter()
        .find(|(size, _)| milliseconds == 0.0 || round(milliseconds, 3) >= *size)
        .unwrap_or((1e-9, "ps"));
    format!("{} {unit}", short(milliseconds / size))
}

/// Nine digits tell any two f32 values apart.
pub fn digits(value: impl Into<f64>) -> String {
    Notation::Typed.number(value.into(), 9)
}

#[cfg(test)]
mod tests {
    use super::Notation::{Typed, Typeset};
    use super::*;

    #[test]
    fn powers_of_ten_are_typed_or_typeset() {
        for (value, typed, typeset) in [
            (1e-7, "1e-7", "10⁻⁷"),
            (f64::from(1e-7_f32), "1e-7", "10⁻⁷"),
            (1.6e-6, "1.6e-6", "1.6×10⁻⁶"),
            (-1e30, "-1e30", "−10³⁰"),
            (0.031_62, "0.0316", "0.0316"),
            (99_999.0, "1e5", "10⁵"),
            (-0.0, "0", "0"),
        ] {
            assert_eq!(
                [Typed.number(value, 3), Typeset.number(value, 3)],
                [typed, typeset]
            );
        }
    }

    #[test]
    fn a_number_is_rounded_only_towards_its_limit_and_never_past_it() {
        for (value, limit, round) in [
            (0.00858, 1.0, 0.009),
            (0.00858, 0.0, 0.008),
            (81_920.0, 20.0, 80_000.0),
            (0.0999, 1.0, 0.1),
            (9.999_999_999_999_9e-8, 1.0, 1e-7),
            (2500.0, 1.0, 2500.0),
            (31.62, 35.0, 32.0),
            (-316.2, 0.0, -300.0),
            (0.0, 1.0, 0.0),
        ] {
            assert_eq!(round_towards(value, limit), round, "{value}");
        }
    }

    #[test]
    fn nearly_all_is_not_all() {
        let written = [7.63e-6, 0.0022, 0.9999, 0.999_999, 1.0].map(|share| Typed.percent(share));
        assert_eq!(
            written,
            ["0.000763%", "0.22%", "99.99%", "99.9999%", "100%"]
        );
    }

    #[test]
    fn units_follow_the_rounded_value() {
        assert_eq!(
            [443.2e9, 999.9e9].map(|rate| Typed.prefixed(rate)),
            ["443 G", "1 T"]
        );
        assert_eq!(
            [0.999_9, 0.0123, 9e-10].map(duration),
            ["1 ms", "12.3 µs", "0.9 ps"]
        );
        assert_eq!(
            [999, 1000, 2_073_600].map(count),
            ["999", "1,000", "2,073,600"]
        );
    }
}

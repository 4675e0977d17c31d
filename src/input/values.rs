//! Numbers as users type them for an axis: `1e-7`, `2^-20`, `64k`, and ranges of them.

use std::path::Path;

use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::{MAX_IMAGE_SIDE, MAX_PIXELS, MAX_ROWS};
use crate::base::numbers::round;

/// A finite number. One that is too small even for f64 does not pass for zero.
pub fn number(text: &str) -> Result<f64> {
    let plain = text.trim().replace('_', "").replace('−', "-");
    let (digits, unit) = match plain.char_indices().last() {
        Some((at, 'k' | 'K')) => (&plain[..at], 1 << 10),
        Some((at, 'M')) => (&plain[..at], 1 << 20),
        Some((at, 'G')) => (&plain[..at], 1 << 30),
        _ => (plain.as_str(), 1),
    };
    if matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return Err(invalid!(
            "`{text}` has a leading zero; a comma separates values, so write decimals with a point"
        ));
    }
    let value = match digits.strip_prefix("2^") {
        Some(exponent) => exponent
            .parse()
            .ok()
            .map(|exponent| libm::scalbn(1.0, exponent)),
        None => digits.trim_end().parse::<f64>().ok(),
    };
    let is_written_as_zero = digits
        .split(['e', 'E'])
        .next()
        .is_some_and(|head| !head.contains(|c| ('1'..='9').contains(&c)));
    match value.map(|value| value * f64::from(unit)) {
        Some(0.0) if !is_written_as_zero => Err(invalid!(
            "`{text}` is too small to hold; write 0 or a larger number"
        )),
        // Adding zero makes −0 plain 0.
        Some(value) if value.is_finite() => Ok(value + 0.0),
        _ => Err(invalid!(
            "`{text}` is not a finite number; write it as 0.5, 1e-7, 2^-20, 64k or 2M"
        )),
    }
}

/// One number, or the points of a log-spaced range `FROM..TO:POINTS`.
pub fn numbers(text: &str) -> Result<Vec<f64>> {
    let Some((from, rest)) = text.split_once("..") else {
        return Ok(vec![number(text)?]);
    };
    let (to, points) = rest
        .split_once(':')
        .ok_or_else(|| invalid!("`{text}` lacks its number of points, as in `{text}:13`"))?;
    let from = number(from)?;
    let to = number(to)?;
    let points = points
        .trim()
        .parse()
        .ok()
        .filter(|points| (2..=MAX_ROWS).contains(points));
    let points = points
        .ok_or_else(|| invalid!("`{text}` must end in a number of points from 2 to {MAX_ROWS}"))?;
    if from == 0.0 || to == 0.0 || (from < 0.0) != (to < 0.0) {
        return Err(invalid!(
            "the log range `{text}` cannot touch or cross 0; list 0 beside it, as in `0,1e-9..1e-5:5`"
        ));
    }
    let [first, last] = [from, to].map(|end| libm::log2(end.abs()));
    let point = |index: usize| match first + (last - first) * index as f64 / (points - 1) as f64 {
        _ if index == 0 => from,
        _ if index == points - 1 => to,
        // Powers of two and of ten come out exactly.
        log if (log - log.round()).abs() < 1e-9 => libm::exp2(log.round()).copysign(from),
        log => round(libm::exp2(log), 10).copysign(from),
    };
    Ok((0..points).map(point).collect())
}

/// Whole numbers from 1 to `most`. The inner points of a range are rounded.
pub fn counts(text: &str, most: u64) -> Result<Vec<u64>> {
    let is_range = text.contains("..");
    let whole = |value: f64| match value.round() {
        rounded if rounded != value && !is_range => Err(invalid!("`{text}` is not a whole number")),
        rounded if rounded < 1.0 => Err(invalid!("`{text}` is too few; the least is 1")),
        rounded if rounded > most as f64 => Err(invalid!("`{text}` is over the limit of {most}")),
        rounded => Ok(rounded as u64),
    };
    numbers(text)?.into_iter().map(whole).collect()
}

/// Numbers that each pass `check`, which says what is wrong with one that does not.
pub fn checked(text: &str, check: fn(f64) -> Option<&'static str>) -> Result<Vec<f64>> {
    let values = numbers(text)?;
    match values.iter().find_map(|&value| check(value)) {
        Some(problem) => Err(invalid!("`{text}` {problem}")),
        None => Ok(values),
    }
}

pub fn positive(value: f64) -> Option<&'static str> {
    (value <= 0.0).then_some("must be above 0; 1 changes nothing, and 0.001 shrinks")
}

pub fn threshold(value: f64) -> Option<&'static str> {
    let negative = "is negative; it is compared with abs(det), so use 0 or more";
    (value < 0.0).then_some(negative).or(outside_f32(value))
}

pub fn length(value: f64) -> Option<&'static str> {
    let negative = "is negative; it is a length, so use 0 or more";
    (value < 0.0).then_some(negative).or(outside_f32(value))
}

fn outside_f32(value: f64) -> Option<&'static str> {
    match value as f32 {
        0.0 if value != 0.0 => Some("rounds to zero in f32; write 0, or 1e-38 or more"),
        f32::INFINITY => Some("is beyond f32; the largest is 3.4e38"),
        _ => None,
    }
}

/// The pixels of an image or a chart: `WIDTHxHEIGHT`.
pub fn size(text: &str) -> Result<[u32; 2]> {
    let side = |side: &str| side.trim().parse::<u64>().ok().filter(|&pixels| pixels > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| side(width).zip(side(height)));
    let (width, height) =
        sides.ok_or_else(|| invalid!("`{text}` is not a size such as 800x600"))?;
    check_pixels(width, height).map(|()| [width as u32, height as u32])
}

pub fn check_pixels(width: u64, height: u64) -> Result<()> {
    if width.max(height) > MAX_IMAGE_SIDE.into() || width * height > MAX_PIXELS {
        return Err(invalid!(
            "{width}x{height} is too large; the limits are {MAX_IMAGE_SIDE} pixels a side and {MAX_PIXELS} in all"
        ));
    }
    Ok(())
}

/// Any whole number from 0, exactly.
pub fn whole_number(text: &str) -> Result<u64> {
    text.parse()
        .map_err(|_| invalid!("`{text}` is not a whole number from 0"))
}

/// The items of a comma-separated list, unless all of it names a file in `folder`.
pub fn split<'a>(list: &'a str, folder: &Path) -> Vec<&'a str> {
    if folder.join(list).is_file() {
        vec![list]
    } else {
        list.split(',').collect()
    }
}

/// The values of all these items, without repeats. There is at least one.
pub fn gather<T: PartialEq>(
    items: &[&str],
    parse: impl Fn(&str) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    for item in items.iter().map(|item| item.trim()) {
        if item.is_empty() {
            return Err(invalid!("a value is empty; is there a comma too many?"));
        }
        for value in parse(item)? {
            // Only a range is long, and its repeats are neighbours.
            if !values.iter().rev().take(1000).any(|known| *known == value) {
                values.push(value);
            }
        }
        if values.len() > MAX_ROWS {
            return Err(invalid!(
                "there are more values than the limit of {MAX_ROWS} rows"
            ));
        }
    }
    if values.is_empty() {
        Err(invalid!("it needs at least one value"))
    } else {
        Ok(values)
    }
}

/// For an item that is a single value.
pub fn one<T>(parsed: Result<T>) -> Result<Vec<T>> {
    parsed.map(|value| vec![value])
}

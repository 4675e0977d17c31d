//! Quantiles of errors in constant memory.

/// A bin is a run of f32 values that share their exponent and first five fraction bits.
const DROPPED_BITS: u32 = 23 - 5;

/// Counts values that are finite and not negative. Quantiles are within 2%; the maximum is exact.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Histogram {
    counts: Vec<u64>,
    largest: f32,
}

pub fn add_each(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut()
        .zip(more)
        .for_each(|(sum, more)| *sum += more);
}

impl Histogram {
    pub fn add(&mut self, value: f32) {
        let bin = (value.to_bits() >> DROPPED_BITS) as usize;
        if bin >= self.counts.len() {
            self.counts.resize(bin + 1, 0);
        }
        self.counts[bin] += 1;
        self.largest = self.largest.max(value);
    }

    pub fn merge(&mut self, other: &Self) {
        self.counts
            .resize(self.counts.len().max(other.counts.len()), 0);
        add_each(&mut self.counts, &other.counts);
        self.largest = self.largest.max(other.largest);
    }

    /// The value that `share` of all values do not exceed.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rank = (share * self.counts.iter().sum::<u64>() as f64).ceil() as u64;
        let mut seen = 0;
        let bin = self.counts.iter().position(|count| {
            seen += count;
            seen >= rank
        })?;
        let middle = f32::from_bits((2 * bin as u32 + 1) << (DROPPED_BITS - 1));
        Some(if bin == 0 {
            0.0
        } else {
            middle.min(self.largest).into()
        })
    }

    pub fn largest(&self) -> Option<f64> {
        (!self.counts.is_empty()).then_some(self.largest.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_close_and_absent_without_values() {
        let mut histogram = Histogram::default();
        assert_eq!((histogram.quantile(0.5), histogram.largest()), (None, None));
        (0..=1000).for_each(|value| histogram.add(value as f32));
        for (share, expected) in [(0.5, 500.0), (0.99, 990.0)] {
            assert!((histogram.quantile(share).unwrap() / expected - 1.0).abs() < 0.02);
        }
        assert_eq!(
            (histogram.quantile(1e-4), histogram.largest()),
            (Some(0.0), Some(1000.0))
        );
    }
}

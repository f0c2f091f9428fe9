//! Weights as whole units, so that sums of them are exact and depend on no order.

/// Whole numbers up to this are exact in an `f64`, with a bit to spare.
const MAX_TOTAL: f64 = (1_u64 << 52) as f64;

/// Positive weights as whole units, or `None` if all are equal; the size of a unit; and whether
/// they had to be rounded. Short decimals are kept exactly, and so are multiples of them.
pub(super) fn whole_units(weights: &[f64]) -> (Option<Vec<u64>>, f64, bool) {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let smallest = weights.iter().copied().fold(largest, f64::min);
    // An upper bound on the total, in largest weights, that no order of rows changes.
    let total = weights.iter().map(|w| (w / largest * 1024.0).ceil()).sum::<f64>() / 1024.0;
    let finest = MAX_TOTAL / total.max(1.0);
    let decimal = (0..=6)
        .map(|places| (1.0, 10_f64.powi(places)))
        .find(|&(_, scale)| weights.iter().all(|w| (w * scale).round() / scale == *w));
    let multiple = || Some((smallest, denominator(weights.iter().map(|w| w / smallest))?));
    let fits = |&(base, parts): &(f64, f64)| largest / base * parts <= finest;
    let exact = decimal.filter(fits).or_else(|| multiple().filter(fits));
    let (base, parts) = exact.unwrap_or((largest, finest.floor()));
    let to_units = |weight: &f64| ((weight / base * parts).round() as u64).max(1);
    let mut units: Vec<u64> = weights.iter().map(to_units).collect();
    let common = units.iter().fold(0, |common, &units| num_integer::gcd(common, units)).max(1);
    units.iter_mut().for_each(|units| *units /= common);
    let unit = base * common as f64 / parts;
    (units.iter().any(|&units| units > 1).then_some(units), unit, exact.is_none())
}

/// The evidence in one unit. A few units to a row are taken for repeats of it; any other weights
/// give Kish's effective number of rows.
pub(super) fn rows_per_unit(units: &[u64]) -> f64 {
    const MAX_REPEATS: u64 = 5;
    if units.iter().all(|&units| units <= MAX_REPEATS) {
        return 1.0;
    }
    let squares: u128 = units.iter().map(|&units| u128::from(units).pow(2)).sum();
    units.iter().sum::<u64>() as f64 / squares as f64
}

/// The least whole number that makes all `ratios` whole, but for rounding, if it is small.
fn denominator(mut ratios: impl Iterator<Item = f64>) -> Option<f64> {
    const MAX_DENOMINATOR: u64 = 1_000_000;
    const ROUNDING: f64 = 8.0 * f64::EPSILON;
    // The denominators of a continued fraction are the best there are.
    let own = |ratio: f64| {
        let (mut rest, mut before, mut found) = (ratio, 0.0, 1.0);
        while (ratio * found - (ratio * found).round()).abs() > ROUNDING * ratio * found {
            rest = rest.fract().recip();
            (before, found) = (found, rest.floor() * found + before);
        }
        found
    };
    let common = ratios.try_fold(1, |common, ratio| {
        let own = Some(own(ratio)).filter(|&own| own <= MAX_DENOMINATOR as f64)?;
        Some(num_integer::lcm(common, own as u64)).filter(|&all| all <= MAX_DENOMINATOR)
    });
    common.map(|common| common as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_become_the_smallest_whole_units() {
        assert_eq!(whole_units(&[0.5, 1.5, 1.0]), (Some(vec![1, 3, 2]), 0.5, false));
        assert_eq!(whole_units(&[2.0, 2.0]), (None, 2.0, false));
        for scale in [1e-300, 1e-9, 1.0 / 3.0, 1e9, 1e90] {
            let (units, ..) = whole_units(&[12.34, 0.77, 5.0].map(|weight| weight * scale));
            assert_eq!(units, Some(vec![1234, 77, 500]), "{scale}");
        }
        let (units, unit, rounded) = whole_units(&[2_f64.sqrt(), 1.0]);
        assert!(rounded && (units.unwrap()[1] as f64 * unit - 1.0).abs() < 1e-14);
    }
}

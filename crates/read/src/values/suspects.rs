//! Values that look like codes for a blank, as -999 does, or 7 and 9 after the answers 1 to 5.

/// The most codes at one end of a column.
const MOST: usize = 8;

/// The values that lie far from all the others and are shaped like codes, in order.
pub fn suspected_codes(values: &[f64]) -> Vec<f64> {
    let mut codes = [-1.0, 1.0].map(|sign| at_one_end(values, sign)).concat();
    codes.sort_by(f64::total_cmp);
    codes
}

/// Peels codes off the end that `sign` points to, as far as the last wide gap.
fn at_one_end(values: &[f64], sign: f64) -> Vec<f64> {
    let outermost = |below: f64| {
        let outer = |most, size: f64| if size > most && size < below { size } else { most };
        values.iter().map(|value| sign * value).fold(f64::NEG_INFINITY, outer)
    };
    let (mut sizes, mut next, mut found) = (Vec::new(), outermost(f64::INFINITY), 0);
    while sizes.len() < MOST && is_shaped(next, sign) {
        let size = next;
        sizes.push(size);
        next = outermost(size);
        if next.is_finite() && is_apart(&sizes, next, sign) {
            found = sizes.len();
        }
    }
    let codes: Vec<f64> = sizes[..found].iter().map(|size| sign * size).collect();
    // Nothing is measured as -999, so once is enough.
    let is_certain = codes.iter().any(|&code| code <= -999.0 && are_nines(-code));
    let repeats = || values.iter().filter(|value| codes.contains(value)).nth(2 * found).is_some();
    if found > 0 && (is_certain || repeats()) { codes } else { Vec::new() }
}

fn are_nines(size: f64) -> bool {
    size.to_string().bytes().all(|digit| digit == b'9')
}

/// 777 and 9998; below zero also -7 and -200.
fn is_shaped(size: f64, sign: f64) -> bool {
    if size.fract() != 0.0 || !(1.0..1e9).contains(&size) {
        return false;
    }
    let digits = size.to_string().into_bytes();
    let repeated = digits.iter().all(|&digit| digit == digits[0] && digit >= b'5');
    let nines = digits.len() > 1
        && matches!(digits.split_last(), Some((b'4'.., rest)) if rest.iter().all(|&digit| digit == b'9'));
    (repeated && size >= 7.0) || nines || (sign < 0.0 && (size < 10.0 || size % 100.0 == 0.0))
}

/// Whether the codes of these `sizes` stand clear of `next`, the outermost of the other values.
fn is_apart(sizes: &[f64], next: f64, sign: f64) -> bool {
    let inner = sizes[sizes.len() - 1];
    let has_usual = sizes.iter().any(|&size| size.to_string().starts_with(['8', '9']));
    match (sign < 0.0, inner < 10.0) {
        (true, true) => next <= 0.0 && inner - next >= 4.0 && (has_usual || inner == 1.0),
        (true, false) => next <= inner / 10.0,
        (false, true) => sizes.contains(&9.0) && [1.0, 2.0, 3.0, 4.0, 5.0].contains(&next),
        (false, false) => has_usual && next <= inner / 3.0,
    }
}

//! Where a numeric column is cut: at class-balanced quantiles, moved to round numbers.

use thumbrule_table::Numbers;

use crate::objective::Mass;
use crate::space::Training;

/// Up to `count` ascending cuts for `values`, which are `column` on the sample's rows.
pub(crate) fn learn(
    column: &Numbers,
    values: &[f64],
    training: &Training,
    count: usize,
) -> Vec<f64> {
    let (distinct, mut masses) = class_balanced_masses(values, training);
    // Gap `g` lies just above distinct value `g`.
    let cut = |first: usize, ideal: usize, last: usize| {
        let range = distinct[first]..distinct[last + 1];
        roundest(column, (distinct[ideal], distinct[ideal + 1]), |cut| range.contains(&cut))
    };
    let gaps = distinct.len().saturating_sub(1);
    if gaps <= count {
        return (0..gaps).map(|gap| cut(gap, gap, gap)).collect();
    }
    let bin = bin_mass(&masses, count + 1);
    let mut below = 0.0;
    for mass in &mut masses {
        below += mass.min(bin);
        *mass = below;
    }
    let below_gap = &masses[..gaps];
    let gap_at = |mass: f64| below_gap.partition_point(|&below| below < mass);
    let mut cuts: Vec<f64> = (1..=count)
        .map(|index| {
            let target = index as f64 * bin;
            let above = gap_at(target).min(gaps - 1);
            let under_is_nearer =
                above > 0 && target - below_gap[above - 1] < below_gap[above] - target;
            let ideal = above - usize::from(under_is_nearer);
            let last = gap_at(target + bin / 4.0).saturating_sub(1);
            cut(gap_at(target - bin / 4.0).min(ideal), ideal, last.max(ideal))
        })
        .collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// The distinct values in order, each with its share of the events plus its share of the others.
fn class_balanced_masses(values: &[f64], training: &Training) -> (Vec<f64>, Vec<f64>) {
    let per_event = 1.0 / training.total.events.max(1) as f64;
    let per_other = 1.0 / training.total.others.max(1) as f64;
    let share =
        |mass: Mass| mass.events as i64 as f64 * per_event + mass.others as i64 as f64 * per_other;
    distinct(values.iter().copied().zip(0..), training, share)
}

/// The distinct known values in order, and what `of` makes of the rows of each. The `values` come
/// with their places.
fn distinct<T>(
    values: impl Iterator<Item = (f64, usize)>,
    training: &Training,
    mut of: impl FnMut(Mass) -> T,
) -> (Vec<f64>, Vec<T>) {
    // Integers that sort as the numbers do sort faster. This flip is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
    let mut sorted = Vec::with_capacity(values.size_hint().0);
    // Adding 0 turns -0 into 0.
    let known = values.filter(|(value, _)| !value.is_nan());
    sorted.extend(known.map(|(value, place)| (flip((value + 0.0).to_bits() as i64), place)));
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let mut found = (Vec::with_capacity(sorted.len()), Vec::with_capacity(sorted.len()));
    found.extend(sorted.chunk_by(|a, b| a.0 == b.0).map(|equal| {
        let mass = equal.iter().map(|&(_, place)| training.mass_of(place)).sum();
        (f64::from_bits(flip(equal[0].0) as u64), of(mass))
    }));
    found
}

/// The mass of one of `bins` bins, when a value heavier than that counts for one bin only.
fn bin_mass(masses: &[f64], bins: usize) -> f64 {
    let mut bin = f64::INFINITY;
    loop {
        let spikes = masses.iter().filter(|&&mass| mass > bin).count();
        let rest: f64 = masses.iter().filter(|&&mass| mass <= bin).sum();
        let next = rest / bins.saturating_sub(spikes).max(1) as f64;
        if next >= bin {
            return bin;
        }
        bin = next;
    }
}

/// The shortest decimal that `serves` as the column stores it, nearest the middle of `gap`.
pub(crate) fn roundest(column: &Numbers, gap: (f64, f64), serves: impl Fn(f64) -> bool) -> f64 {
    let fits = |cut: &f64| cut.is_finite() && serves(column.stored(*cut));
    if fits(&0.0) {
        return 0.0;
    }
    let ideal = match gap {
        (f64::NEG_INFINITY, above) => (above - above.abs() - 1.0).max(f64::MIN),
        (under, f64::INFINITY) => under,
        (under, above) => under.midpoint(above),
    };
    let coarsest = ideal.abs().log10().max(-320.0) as i32 + 1;
    let candidates = (coarsest - 17..=coarsest).rev().flat_map(|exponent| {
        let steps = ideal / times_power_of_ten(1.0, exponent);
        let (under, above) = (steps.floor(), steps.floor() + 1.0);
        let nearest_first = if steps - under <= 0.5 { [under, above] } else { [above, under] };
        nearest_first.map(|steps| times_power_of_ten(steps, exponent))
    });
    { candidates }.find(fits).unwrap_or_else(|| column.written(gap.0.max(f64::MIN)))
}

/// The number written `{digits}e{exponent}`. Powers of ten are exact up to 10²².
fn times_power_of_ten(digits: f64, exponent: i32) -> f64 {
    match exponent {
        0..=22 => digits * 10_f64.powi(exponent),
        -22..0 => digits / 10_f64.powi(-exponent),
        _ => format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN),
    }
}

/// Some rows in the order of a column's values. Gap `g` lies just above value `g`.
pub(crate) struct Ladder {
    values: Vec<f64>,
    /// The weight up to each value.
    below: Vec<Mass>,
    pub all: Mass,
}

impl Ladder {
    /// The `cells` come with their places.
    pub fn new(cells: impl Iterator<Item = (f64, usize)>, training: &Training) -> Self {
        let mut all = Mass::default();
        let (values, below) = distinct(cells, training, |mass| {
            all = all + mass;
            all
        });
        Self { values, below, all }
    }

    /// The ends of each gap, and the weight under it.
    pub fn gaps(&self) -> impl Iterator<Item = ((f64, f64), Mass)> {
        self.values.windows(2).map(|ends| (ends[0], ends[1])).zip(self.below.iter().copied())
    }

    /// The weight of the values up to `cut`.
    pub fn up_to(&self, cut: f64) -> Mass {
        let values = self.values.partition_point(|&value| value <= cut);
        self.below[..values].last().copied().unwrap_or_default()
    }
}

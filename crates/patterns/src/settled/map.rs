//! Rows in two dimensions, as the means of a few neighbours, so that no one row shows.

use thumbrule_table::Table;

use super::FEWEST_ROWS;
use super::axes::principal;
use super::matrix::dot;
use super::standard::Standard;
use crate::PatternError;
use crate::select::order::{sample, stream};

/// A longer table is drawn from a sample of about this many rows.
const SAMPLE_ROWS: usize = 2000;

/// For each of `sets`, places on the first two principal axes of the table. Each is the mean of
/// five to nine of its rows. There are none unless the table has two dimensions.
pub fn map(table: &Table, sets: &[&[u32]], seed: u64) -> Result<Vec<Vec<[f32; 2]>>, PatternError> {
    let (mut random, all) = (stream(seed, 0), sets.iter().map(|rows| rows.len()).sum::<usize>());
    let part = |rows: &&[u32]| {
        sample(rows, (rows.len() * SAMPLE_ROWS / all.max(1)).max(FEWEST_ROWS), &mut random)
    };
    let sets = Vec::from_iter(sets.iter().map(part));
    let rows = sets.concat();
    let (standard, _) = Standard::learn(table, &rows);
    if standard.width() < 2 {
        return Ok(Vec::new());
    }
    let points = standard.limited(standard.encode(table, &rows)?);
    let mut axes = principal(&points, &vec![1.0; standard.width()], 2, &mut random);
    for axis in &mut axes {
        let length = dot(axis, axis).sqrt().max(f32::MIN_POSITIVE);
        axis.iter_mut().for_each(|weight| *weight /= length);
    }
    let scores = points.combinations(&axes);
    let mut places = scores[0].iter().zip(&scores[1]).map(|(&x, &y)| [x, y]);
    Ok(sets.iter().map(|own| means(&mut Vec::from_iter(places.by_ref().take(own.len())))).collect())
}

/// Halves `places` across their longer side, for as long as both halves have enough.
fn means(places: &mut [[f32; 2]]) -> Vec<[f32; 2]> {
    let count = places.len();
    let mean = [0, 1].map(|side| places.iter().map(|of| of[side]).sum::<f32>() / count as f32);
    if count < 2 * FEWEST_ROWS {
        return Vec::from_iter((count >= FEWEST_ROWS).then_some(mean));
    }
    let spread = |side: usize| places.iter().map(|of| (of[side] - mean[side]).abs()).sum::<f32>();
    let side = usize::from(spread(1) > spread(0));
    places.sort_by(|a, b| a[side].total_cmp(&b[side]));
    let (low, high) = places.split_at_mut(count / 2);
    [means(low), means(high)].concat()
}

#[cfg(test)]
mod tests {
    use thumbrule_table::Column;

    use super::*;

    #[test]
    fn sets_that_differ_lie_apart_and_no_dot_is_of_a_few_rows() {
        let column = |name, step: u32| {
            Column::number(
                name,
                Vec::from_iter((0..84).map(|row| f64::from(row / 40 * 50 + row * step % 7))),
            )
        };
        let table = Table::new(vec![column("a", 1), column("b", 3)]).unwrap();
        let rows = Vec::from_iter(0..84);
        let dots = map(&table, &Vec::from_iter(rows.chunks(40)), 0).unwrap();
        assert_eq!(Vec::from_iter(dots.iter().map(Vec::len)), [8, 8, 0]);
        assert!(
            dots[0].iter().all(|own| dots[1].iter().all(|other| (own[0] - other[0]).abs() > 1.0))
        );
    }
}

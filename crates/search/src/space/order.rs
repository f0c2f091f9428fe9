//! The order of labels that have one.

use thumbrule_table::Categories;

/// More labels than this are not ranks, whatever they look like.
const MAX_RANKS: usize = 100;
/// A number after other words, as in `site 3`, is only a name.
const RANK_WORDS: [&str; 3] = ["stage", "grade", "level"];
const ROMAN: [&str; 10] = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"];
const SCALES: [&[&str]; 2] = [
    &["very low", "low", "medium", "moderate", "intermediate", "high", "very high"],
    &["none", "mild", "moderate", "severe"],
];

/// Those of the `seen` codes that have a rank, lowest first. Empty unless most of them have.
pub(super) fn order_of(labels: &Categories, seen: &[usize]) -> Vec<usize> {
    if seen.len() > MAX_RANKS {
        return Vec::new();
    }
    if let Some(given) = labels.order() {
        return given
            .iter()
            .map(|&code| code as usize)
            .filter(|code| seen.contains(code))
            .collect();
    }
    let by = |rank: &dyn Fn(&str) -> Option<f64>| {
        let text = |code: usize| labels.levels()[code].trim().to_lowercase().replace('_', " ");
        let mut ranked: Vec<(f64, usize)> =
            seen.iter().filter_map(|&code| Some((rank(&text(code))?, code))).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_order = ranked.len() >= 3 && 4 * ranked.len() >= 3 * seen.len();
        is_order.then(|| ranked.into_iter().map(|(_, code)| code).collect::<Vec<_>>())
    };
    let on_scale =
        |scale: &[&str]| by(&|text| Some(scale.iter().position(|&word| word == text)? as f64));
    // Bare numbers that were declared a category are codes.
    let are_codes =
        4 * seen.iter().filter(|&&code| labels.levels()[code].parse::<f64>().is_ok()).count()
            >= 3 * seen.len();
    let by_number = || by(&rank).filter(|_| !are_codes);
    SCALES.into_iter().find_map(on_scale).or_else(by_number).unwrap_or_default()
}

/// The rank in `1 low`, `[10-20)`, `<5`, `65+`, `stage 2` or `stage iiia`.
fn rank(text: &str) -> Option<f64> {
    let text = RANK_WORDS.iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
    let (signs, rest) = text.split_at(text.find(|c: char| c.is_alphanumeric() || c == '-')?);
    let digits = rest.char_indices().find(|&(at, c)| !(c.is_ascii_digit() || c == '.' || at == 0));
    let roman =
        || ROMAN.iter().position(|&numeral| numeral == rest.trim_end_matches(['a', 'b', 'c']));
    let number = rest[..digits.map_or(rest.len(), |(at, _)| at)].parse::<f64>().ok();
    let number = number.or_else(|| Some(roman()? as f64 + 1.0))?;
    // `<5` comes before `5-9`, and `>9` after `9`.
    Some(match (signs.contains(['<', '≤']), signs.contains('>')) {
        (true, _) => number.next_down(),
        (_, true) => number.next_up(),
        _ => number,
    })
}

//! Tells from two labels which is the event.

use super::conform::find_label;

/// Pairs of labels whose second is the event.
pub(super) const NO_AND_YES: [[&str; 2]; 8] = [
    ["0", "1"],
    ["-1", "1"],
    ["no", "yes"],
    ["n", "y"],
    ["false", "true"],
    ["f", "t"],
    ["negative", "positive"],
    ["neg", "pos"],
];

/// Labels that plainly mean that all is well, so that the other one is the event.
#[rustfmt::skip]
const WELL: [&str; 20] = [
    "alive", "living", "survived", "survivor", "healthy", "well", "normal", "control", "controls",
    "ctrl", "good", "benign", "absent", "none", "ok", "paid", "fullypaid", "repaid",
    "legitimate", "censored",
];
/// What turns a label into its opposite, before it or after.
const NEGATIONS: [&str; 6] = ["not", "non", "no", "un", "without", "free"];

/// The event of two labels, where it is the yes of a pair, or the other starts with 0 beside its 1,
/// means well or negates it.
pub(super) fn evident_event(labels: &[String]) -> Option<usize> {
    type Sign<'a> = &'a dyn Fn(&str, &str) -> bool;
    let plain = |label: &str| label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let code = |label: &str| {
        label.trim().split(|c: char| !c.is_ascii_digit() && c != '.').next().map(str::to_owned)
    };
    let signs: [Sign; 3] = [
        &|event, other| code(event).as_deref() == Some("1") && code(other).as_deref() == Some("0"),
        &|event, other| {
            WELL.contains(&plain(other).as_str()) && !WELL.contains(&plain(event).as_str())
        },
        &|event, other| {
            let (event, other) = (plain(event), plain(other));
            let rest = other.strip_suffix(&event).or(other.strip_prefix(&event));
            rest.is_some_and(|rest| NEGATIONS.contains(&rest))
        },
    ];
    let yes =
        NO_AND_YES.iter().find_map(|[no, yes]| find_label(labels, no).and(find_label(labels, yes)));
    yes.or_else(|| {
        signs.iter().find_map(|sign| (0..2).find(|&event| sign(&labels[event], &labels[1 - event])))
    })
}

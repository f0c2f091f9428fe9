/// "1 row" or "2 rows", for any crate's messages.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text in quotes, cut short if long.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// The first few of `items` in quotes, and how many more there are.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<_> = items.iter().take(SHOWN).map(|item| quoted(item.as_ref())).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

//! Fuzzy matching of addresses. Whether one matches is a cheap test; the costly score is only for
//! choosing the best match and for highlighting the rows on screen.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

/// Whether the word's bytes occur in the text in order, in either case.
pub fn is_match(text: &str, word: &str) -> bool {
    // Addresses are too short for a vectorised search of each byte to pay.
    let mut rest = text.bytes();
    word.bytes().all(|wanted| {
        let (lower, upper) = (wanted.to_ascii_lowercase(), wanted.to_ascii_uppercase());
        rest.any(|byte| byte == lower || byte == upper)
    })
}

/// The score, and the positions of the matched characters.
pub fn score(text: &str, word: &str) -> Option<(i64, Vec<usize>)> {
    thread_local!(static MATCHER: SkimMatcherV2 = SkimMatcherV2::default().ignore_case().element_limit(100_000));
    let (score, positions) = MATCHER.with(|matcher| matcher.fuzzy_indices(text, word))?;
    Some(match text.rfind(word) {
        Some(at) => {
            (score + 1000, (text[..at].chars().count()..).take(word.chars().count()).collect())
        }
        None => (score, positions),
    })
}

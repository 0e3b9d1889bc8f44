//! Which resource types hold data. The list is `assets/stateful-types.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Whether destroying an object of this type loses data for good.
pub fn is_stateful(resource_type: &str) -> bool {
    static TYPES: LazyLock<(FxHashSet<&str>, Vec<&str>)> = LazyLock::new(|| {
        let lines = include_str!("../../assets/stateful-types.txt").lines().map(str::trim);
        let (globs, names): (Vec<_>, Vec<_>) = lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .partition(|line| line.contains('*'));
        (names.into_iter().collect(), globs)
    });
    TYPES.0.contains(resource_type) || TYPES.1.iter().any(|glob| matches_glob(glob, resource_type))
}

/// Whether the whole text fits a pattern in which `*` stands for any run of characters.
pub fn matches_glob(glob: &str, text: &str) -> bool {
    let Some((first, rest)) = glob.split_once('*') else { return glob == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}

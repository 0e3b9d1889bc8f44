//! Spreading independent work over the cores.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this many items, starting a thread costs more than it saves.
const FEWEST_ITEMS: usize = 512;
const MOST_THREADS: usize = 8;
/// Items differ in cost, and a core may be busy with something else, so work goes out in pieces.
const PIECES_PER_THREAD: usize = 16;

/// `work` on each item, with the results in order.
pub fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    });
    if items.len() < FEWEST_ITEMS || *THREADS == 1 {
        return items.iter().map(work).collect();
    }
    let (length, next) = (items.len().div_ceil(*THREADS * PIECES_PER_THREAD), AtomicUsize::new(0));
    let take_pieces = || {
        let pieces = std::iter::from_fn(|| {
            let at = next.fetch_add(1, Ordering::Relaxed);
            Some((at, items.chunks(length).nth(at)?.iter().map(&work).collect::<Vec<_>>()))
        });
        pieces.collect::<Vec<_>>()
    };
    let mut pieces = std::thread::scope(|scope| {
        let others: Vec<_> = (1..*THREADS).map(|_| scope.spawn(take_pieces)).collect();
        let mut pieces = take_pieces();
        for other in others {
            pieces.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        pieces
    });
    pieces.sort_unstable_by_key(|(at, _)| *at);
    let mut results = Vec::with_capacity(items.len());
    pieces.into_iter().for_each(|(_, piece)| results.extend(piece));
    results
}

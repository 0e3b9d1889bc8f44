//! Spreading independent work over the cores.

/// Below this many items for each thread, starting one costs more than it saves.
const SMALLEST_SHARE: usize = 256;
const MOST_THREADS: usize = 8;

/// `work` on each item, with the results in order.
pub fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 * SMALLEST_SHARE {
        return items.iter().map(work).collect();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let mut shares = items.chunks(items.len().div_ceil(threads).max(SMALLEST_SHARE));
    let first = shares.next().unwrap_or_default();
    std::thread::scope(|scope| {
        let others: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>()))
            .collect();
        let mut results: Vec<_> = first.iter().map(&work).collect();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}

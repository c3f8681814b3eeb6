//! Works on a stream with every core, and hands the results over in order.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use anyhow::Result;

/// Room for the shell parser, which recurses.
pub const STACK_BYTES: usize = 16 << 20;
/// With more, the one consumer is the bottleneck and the rest only cost memory.
const MOST_THREADS: usize = 8;

struct Turn<C> {
    next: usize,
    consume: C,
    result: Result<()>,
}

/// Calls `consume` on the `work` of each item, in the items' order, until an item or `consume` fails.
/// Each thread holds one item at a time, so memory does not grow with the stream.
pub fn in_order<T: Send, U>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> U + Sync,
    consume: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let mut items = items.peekable();
    let first = items.next();
    let helpers = match items.peek() {
        Some(_) => thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) - 1,
        None => 0,
    };
    let items = Mutex::new(first.into_iter().chain(items).enumerate());
    let turn = Mutex::new(Turn { next: 0, consume, result: Ok(()) });
    let turn_passed = Condvar::new();
    let run = || {
        while let Some((number, item)) = { items.lock().unwrap_or_else(PoisonError::into_inner).next() } {
            // A panic must not leave the other threads waiting for this turn.
            let done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| item.map(&work)));
            let waiting = turn.lock().unwrap_or_else(PoisonError::into_inner);
            let is_early = |turn: &mut Turn<_>| turn.next < number && turn.result.is_ok();
            let mut turn = turn_passed.wait_while(waiting, is_early).unwrap_or_else(PoisonError::into_inner);
            if turn.result.is_ok() {
                turn.result =
                    done.unwrap_or_else(|_| Err(anyhow::anyhow!("internal error"))).and_then(&mut turn.consume);
            }
            turn.next += 1;
            turn_passed.notify_all();
            if turn.result.is_err() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..helpers {
            // Without a helper the work is only slower.
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).ok();
        }
        run();
    });
    turn.into_inner().unwrap_or_else(PoisonError::into_inner).result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_stop_at_a_failure() {
        let mut seen = Vec::new();
        let items = (0..2000).map(|number| if number == 1500 { Err(anyhow::anyhow!("cut")) } else { Ok(number) });
        let result = in_order(
            items,
            |number| number * 2,
            |doubled| {
                seen.push(doubled);
                Ok(())
            },
        );
        assert_eq!(result.unwrap_err().to_string(), "cut");
        assert_eq!(seen, (0..1500).map(|number| number * 2).collect::<Vec<_>>());
    }
}

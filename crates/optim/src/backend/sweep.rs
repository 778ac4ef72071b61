//! The schedule that blocked, right-looking factorisations share.
//!
//! A fork and a join for each panel would take about as long as the panel's work, and would move
//! the blocks from cache to cache. Here each worker keeps its own blocks and never meets a barrier:
//! one factors the next panel while the others are still applying the last.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, RwLock};

/// The fewest floating-point operations worth waking a thread for.
const GRAIN: usize = 3_000_000;

/// Factors each block in turn and applies the result to every later block, at about `cost`
/// operations each. Returns false, and stops, as soon as `factor` gives `None`.
///
/// Each block meets the same operations in the same order on any number of threads. The closures
/// must not use rayon: while waiting there, a thread could start a worker that waits for it.
pub(super) fn sweep<Block: Send + Sync, Panel: Send + Sync>(
    blocks: &mut [Block],
    cost: usize,
    factor: impl Fn(&mut Block) -> Option<Panel> + Sync,
    apply: impl Fn(&Block, &Panel, &mut Block) + Sync,
) -> bool {
    let count = blocks.len();
    let useful = (count * count / 2 * cost / GRAIN).min(count / 2);
    let workers = useful.clamp(1, rayon::current_num_threads());
    let slot = |(index, block)| Slot {
        pending: Mutex::new(Some(block)),
        applied: AtomicUsize::new(0),
        finished: RwLock::new(None),
        readers: AtomicUsize::new(count - 1 - index),
    };
    let sweep = &Sweep {
        slots: blocks.iter_mut().enumerate().map(slot).collect(),
        factored: AtomicUsize::new(0),
        stopped: AtomicBool::new(false),
        factor,
        apply,
    };
    if workers == 1 {
        sweep.work(0, 1);
    } else {
        rayon::scope(|scope| {
            for worker in 1..workers {
                scope.spawn(move |_| sweep.work(worker, workers));
            }
            sweep.work(0, workers);
        });
    }
    sweep.factored.load(Acquire) == count
}

/// One block and its progress, on cache lines of its own.
#[repr(align(128))]
struct Slot<'a, Block, Panel> {
    /// The block, until it is factored.
    pending: Mutex<Option<&'a mut Block>>,
    /// How many earlier panels it has received.
    applied: AtomicUsize,
    /// The factored block, until every later one has received it.
    finished: RwLock<Option<(&'a Block, Panel)>>,
    /// How many later blocks have yet to receive it.
    readers: AtomicUsize,
}

struct Sweep<'a, Block, Panel, Factor, Apply> {
    slots: Vec<Slot<'a, Block, Panel>>,
    factored: AtomicUsize,
    stopped: AtomicBool,
    factor: Factor,
    apply: Apply,
}

impl<Block, Panel, Factor, Apply> Sweep<'_, Block, Panel, Factor, Apply>
where
    Factor: Fn(&mut Block) -> Option<Panel>,
    Apply: Fn(&Block, &Panel, &mut Block),
{
    /// Works on every `workers`th block, and on the others when idle, so that the sweep ends even
    /// if the pool is too busy to start the other workers.
    fn work(&self, worker: usize, workers: usize) {
        let _stop = StopOnDrop(&self.stopped);
        let count = self.slots.len();
        while !self.stopped.load(Acquire) {
            let next = self.factored.load(Acquire);
            if next == count {
                return;
            }
            let mut busy = false;
            for index in (next..count).filter(|index| index % workers == worker) {
                busy |= self.advance(index, index == next);
            }
            if !busy && !(next..count).any(|index| self.advance(index, index == next)) {
                std::thread::yield_now();
            }
        }
    }

    /// Gives a block the panels it lacks, and factors it if it is `next`. False if there was
    /// nothing to do, or another worker has the block.
    fn advance(&self, index: usize, next: bool) -> bool {
        let slot = &self.slots[index];
        if !next && slot.applied.load(Acquire) >= self.factored.load(Acquire) {
            return false;
        }
        let Ok(mut pending) = slot.pending.try_lock() else {
            return false;
        };
        let Some(block) = pending.take() else {
            return false;
        };
        let available = self.factored.load(Acquire);
        for source in &self.slots[slot.applied.swap(available, AcqRel)..available] {
            if let Some((done, panel)) = &*source.finished.read().expect(UNPOISONED) {
                (self.apply)(done, panel, block);
            }
            if source.readers.fetch_sub(1, AcqRel) == 1 {
                *source.finished.write().expect(UNPOISONED) = None;
            }
        }
        if !next {
            *pending = Some(block);
        } else if let Some(panel) = (self.factor)(block) {
            *slot.finished.write().expect(UNPOISONED) = Some((block, panel));
            self.factored.store(index + 1, Release);
        } else {
            self.stopped.store(true, Release);
        }
        true
    }
}

const UNPOISONED: &str = "writers only assign";

/// Releases the other workers when one leaves, even by a panic.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Release);
    }
}

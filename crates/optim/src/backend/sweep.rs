//! The schedule that blocked, right-looking factorisations share.

use rayon::prelude::*;

/// The fewest floating-point operations worth handing to another thread.
const GRAIN: usize = 400_000;

/// Factors each block in turn and applies the result to every later block, at about `cost`
/// operations each. Returns false, and stops, as soon as `factor` gives `None`.
///
/// The next block is updated and factored while other threads update the rest, so they do not wait
/// for it. Each block meets the same operations in the same order on any number of threads.
pub(super) fn sweep<Block: Send + Sync, Panel: Send + Sync>(
    blocks: &mut [Block],
    cost: usize,
    factor: impl Fn(&mut Block) -> Option<Panel> + Sync,
    apply: impl Fn(&Block, &Panel, &mut Block) + Sync,
) -> bool {
    let share = GRAIN.div_ceil(cost.max(1));
    let parallel = |blocks: usize| blocks >= share && rayon::current_num_threads() > 1;
    let worth_sharing = parallel(blocks.len());
    let mut run = || {
        let mut panel = blocks.first_mut().map(&factor);
        let mut remaining = &mut *blocks;
        while let (Some(Some(current)), [done, next, rest @ ..]) = (&panel, &mut *remaining) {
            let update = |block: &mut Block| apply(done, current, block);
            let mut advance = || {
                update(next);
                factor(next)
            };
            panel = Some(if parallel(rest.len()) {
                let others = rest.par_iter_mut().with_min_len(share).with_max_len(share);
                rayon::join(advance, || others.for_each(update)).0
            } else {
                rest.iter_mut().for_each(update);
                advance()
            });
            remaining = &mut remaining[1..];
        }
        !matches!(panel, Some(None))
    };
    // Entering the pool once spares a caller outside it two wake-ups per block.
    if worth_sharing {
        rayon::scope(|_| run())
    } else {
        run()
    }
}

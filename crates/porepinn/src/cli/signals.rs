//! Ctrl-C and the other signals that ask a command to stop.

use std::sync::Once;
use std::time::{Duration, Instant};

use super::terminal::say;
use crate::interrupt::REQUESTED;

/// Signals this close together are one request: `timeout` signals its child, and then its whole group.
const ECHO: Duration = Duration::from_millis(500);

fn interrupt() {
    let first = REQUESTED.get_or_init(|| {
        say("stopping; press Ctrl-C again to stop without saving");
        Instant::now()
    });
    if first.elapsed() > ECHO {
        std::process::exit(130);
    }
}

/// From now on a signal is a request to stop, and no longer ends the process.
pub(super) fn listen() {
    static ONCE: Once = Once::new();
    ONCE.call_once(install);
}

#[cfg(unix)]
fn install() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // A signal that is ignored, as under `nohup`, or that an embedding program handles, stays so.
    let has_default_action = |&signal: &i32| {
        // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only writes to it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
        }
    };
    if let Ok(mut signals) =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(has_default_action))
    {
        std::thread::spawn(move || signals.forever().for_each(|_| interrupt()));
    }
}

#[cfg(not(unix))]
fn install() {
    // A program that embeds this one may have its own handler, which then stays.
    let _ = ctrlc::try_set_handler(interrupt);
}

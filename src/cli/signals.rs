//! Ctrl-C and SIGTERM ask work to stop after the matches being played. A second Ctrl-C ends the process at once.
//!
//! A second SIGTERM changes nothing, as `timeout` sends two. SIGHUP is left alone, so that `nohup` can ignore it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use signal_hook::{consts, flag};

use super::terminal;
use crate::CancelToken;

/// How long a command may take to stop before it says what it is waiting for.
const NOTICE_DELAY: Duration = Duration::from_millis(100);

/// Starts to turn signals into cancellation. Until this is called they end the process, as there is no work to keep.
pub(super) fn listen(cancel: &CancelToken) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Registering fails only for signals that cannot be caught, which these are not.
        let asked_before = Arc::new(AtomicBool::new(false));
        let _ = flag::register_conditional_shutdown(consts::SIGINT, 128 + consts::SIGINT, asked_before.clone());
        for signal in [consts::SIGINT, consts::SIGTERM] {
            let _ = flag::register(signal, asked_before.clone());
            let _ = flag::register_usize(signal, cancel.0.clone(), signal as usize);
        }
        let cancel = cancel.clone();
        let _ = thread::Builder::new().spawn(move || explain_waiting(&cancel));
        // A file-size limit then fails the write, as a full disk does, instead of killing the process.
        #[cfg(unix)]
        let _ = flag::register(consts::SIGXFSZ, Arc::default());
    });
}

/// Polls for cancellation, and then says why the command has not ended yet. A signal handler cannot print.
fn explain_waiting(cancel: &CancelToken) {
    while cancel.0.load(Relaxed) == 0 {
        thread::sleep(NOTICE_DELAY);
    }
    thread::sleep(NOTICE_DELAY);
    terminal::say("Stopping: waiting for the matches being played to end. Ctrl-C again stops at once, and loses them.");
}

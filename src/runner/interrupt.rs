//! Ctrl-C and SIGTERM ask work to stop at the next match. A second one ends the process at once.
//!
//! SIGHUP is left alone, so that `nohup` can ignore it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::{consts, flag};

use crate::error::{Error, Result};

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Starts to catch signals. Until there is work to keep, they end the process as usual.
pub(crate) fn listen() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let asked_before = Arc::new(AtomicBool::new(false));
        // Registering fails only for signals that cannot be caught, which these are not.
        for signal in [consts::SIGINT, consts::SIGTERM] {
            let _ = flag::register_conditional_shutdown(signal, 128 + signal, asked_before.clone());
            let _ = flag::register(signal, asked_before.clone());
            let _ = flag::register_usize(signal, SIGNAL.clone(), signal as usize);
        }
        // A file-size limit then fails the write, as a full disk does, instead of killing the process.
        #[cfg(unix)]
        let _ = flag::register(consts::SIGXFSZ, Arc::default());
    });
}

/// An error once a signal has come.
#[inline]
pub(crate) fn check() -> Result<()> {
    match SIGNAL.load(Relaxed) {
        0 => Ok(()),
        signal => Err(Error::Interrupted(signal as u8)),
    }
}

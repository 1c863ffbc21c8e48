//! Identifies the running executable. Its hash covers the rules of every game that is built into it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use crate::error::{Error, Result};

static IDENTITY: LazyLock<io::Result<String>> = LazyLock::new(|| {
    // On Linux this is the running executable, even once a new build has replaced its file.
    let running = Path::new("/proc/self/exe");
    let file = if running.exists() { File::open(running) } else { std::env::current_exe().and_then(File::open) };
    Ok(format!("{}+{:016x}", env!("CARGO_PKG_VERSION"), crate::files::hash(file?)?))
});

/// The version of the tool, and a hash of the executable.
pub(crate) fn identity() -> Result<&'static str> {
    IDENTITY
        .as_deref()
        .map_err(|cause| Error::Failed(format!("cannot read this executable to identify its build: {cause}")))
}

//! A child process that takes its own children with it when it ends, and never outlives us.
//!
//! Each system has its own `ProcessTree`, with the same three methods: `spawn`, `status` and `kill`. Dropping one
//! kills it. Both keep the terminal's Ctrl-C from the program, where it would look like a crash.

use std::process::{ChildStderr, ChildStdin, ChildStdout};

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(super) use self::unix::{ProcessTree, Watchdog};
#[cfg(windows)]
pub(super) use self::windows::{ProcessTree, Watchdog};

pub(super) struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}

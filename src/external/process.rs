//! A child process that never outlives us, and on Unix takes its own children with it.
//!
//! It runs in a process group that a small shell leads. The shell waits on a pipe from us, and kills the
//! group when that closes, which the system sees to however we end, `kill -9` included. The group also
//! keeps the terminal's Ctrl-C from the program, where it would look like a crash.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub(super) struct Process {
    child: Child,
    guard: Option<Child>,
}

impl Process {
    pub fn spawn(words: &[OsString]) -> io::Result<(Self, ChildStdin, ChildStdout, ChildStderr)> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut guard = guard(&mut command)?;
        let mut child = command.spawn().inspect_err(|_| dismiss(&mut guard))?;
        if let Some(pipe) = guard.as_mut().and_then(|guard| guard.stdin.as_mut()) {
            let _ = writeln!(pipe, "{}", child.id());
        }
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        Ok((Self { child, guard }, stdin, stdout, stderr))
    }

    /// How it ended, if it does within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_micros(500));
                }
                status => return status.ok().flatten(),
            }
        }
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        dismiss(&mut self.guard);
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Starts the shell, and has `command` join its group.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    // A program such as `timeout` moves to a group of its own, which has the number of its process.
    const SCRIPT: &str = r#"trap '' HUP INT TERM; read pid && read end; kill -s KILL -- ${pid:+-$pid} 0"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let shell = shell.process_group(0).spawn().map_err(|cause| io::Error::other(format!("/bin/sh: {cause}")))?;
    command.process_group(shell.id().cast_signed());
    Ok(Some(shell))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

/// Has the shell kill its group. Waiting for a child first closes its stdin.
fn dismiss(guard: &mut Option<Child>) {
    let _ = guard.take().map(|mut shell| shell.wait());
}

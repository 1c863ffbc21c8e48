//! On Unix the child leads a process group, which its own children join.
//!
//! A small shell, the watchdog, waits on a pipe from us and kills the group when the pipe closes. The system closes it
//! however we end, `kill -9` included.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process_group};

use super::Pipes;
use crate::lock;

pub(in crate::external) struct ProcessTree {
    child: Child,
    /// None once the tree has been killed.
    watchdog: Option<Watchdog>,
}

impl ProcessTree {
    /// Starts `command`. A watchdog looks after one tree at a time, and may be used for any number in turn.
    pub fn spawn(command: Command, watchdog: &Watchdog) -> io::Result<(Self, Pipes)> {
        let mut child = watchdog.spawn(command)?;
        let pipes = Pipes { stdin: child.stdin.take(), stdout: child.stdout.take(), stderr: child.stderr.take() };
        Ok((Self { child, watchdog: Some(watchdog.clone()) }, pipes))
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub fn kill(&mut self) {
        if let Some(watchdog) = self.watchdog.take() {
            watchdog.kill_children_of(&self.child);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

/// Each line is the group to kill if our end of the pipe closes, or is empty while there is none.
const SCRIPT: &str =
    r#"trap '' HUP INT TERM; while read line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group""#;

/// Its shell starts with the first process that it looks after.
#[derive(Clone, Default)]
pub(in crate::external) struct Watchdog(Arc<Mutex<Option<Shell>>>);

struct Shell(Child);

impl Watchdog {
    fn spawn(&self, mut command: Command) -> io::Result<Child> {
        let mut shell = lock(&self.0);
        let shell = match &mut *shell {
            Some(shell) => shell,
            none => none.insert(Shell::start()?),
        };
        command.process_group(0).spawn().inspect(|child| shell.tell(&format!("{}\n", child.id())))
    }

    fn kill_children_of(&self, child: &Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        lock(&self.0).iter_mut().for_each(|shell| shell.tell("\n"));
    }
}

impl Shell {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.process_group(0).spawn().map(Self).map_err(|cause| io::Error::other(format!("/bin/sh: {cause}")))
    }

    fn tell(&mut self, line: &str) {
        let _ = self.0.stdin.as_mut().map(|pipe| pipe.write_all(line.as_bytes()));
    }
}

impl Drop for Shell {
    /// Waiting for a child first closes its stdin.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

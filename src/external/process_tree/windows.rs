//! On Windows the child runs in a job object, which its own children join.
//!
//! The system kills a job's processes when its last handle closes, and it closes our handles however we end.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};

use super::Pipes;

/// The process creation flag that stops the console's Ctrl-C from reaching a child.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub(in crate::external) struct ProcessTree {
    job: Box<dyn ChildWrapper>,
}

/// Empty, because the job object does the work of the watchdog that Unix needs.
#[derive(Clone, Default)]
pub(in crate::external) struct Watchdog {}

impl ProcessTree {
    pub fn spawn(command: Command, _: &Watchdog) -> io::Result<(Self, Pipes)> {
        let mut command = CommandWrap::from(command);
        // `status` relies on the job being the outermost wrapper.
        let mut job = command.wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP)).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let pipes = Pipes { stdin: job.stdin().take(), stdout: job.stdout().take(), stderr: job.stderr().take() };
        Ok((Self { job }, pipes))
    }

    /// How the first process ended, if it has. The job itself ends only when all its processes have.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.job.inner_mut().try_wait().ok().flatten()
    }

    /// Waits until every process has ended, so that none still holds a file in the scratch folder.
    pub fn kill(&mut self) {
        let _ = self.job.kill();
    }
}

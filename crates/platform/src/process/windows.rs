use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use hermes_protocol::LogError;
use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;
use tokio::time::timeout;

use crate::process::{Pipes, require_pipes};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// A child and everything that it starts. The job kills them when its last handle closes.
pub struct Group {
    job: Box<dyn ChildWrapper>,
}

impl Group {
    pub fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let mut job = CommandWrap::from(command)
            .wrap(CreationFlags(CREATE_NO_WINDOW))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        let pipes = require_pipes(job.stdin().take(), job.stdout().take(), job.stderr().take())?;
        Ok((Self { job }, pipes))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        // The job's own wait would last until the child's descendants have left too.
        self.job.inner_mut().wait().await
    }

    pub async fn end(&mut self, grace: Duration) {
        self.job.start_kill().log_error("end a job");
        let _ = timeout(grace, self.job.wait()).await;
    }
}

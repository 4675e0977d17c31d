//! A program with all the processes that it starts. They end together when the group is dropped, or
//! when this process ends in any way. The system keeps their list, so no stranger can be on it.

use std::io::Result;
use std::path::Path;
use std::process::{ChildStderr, Command, ExitStatus};

#[cfg(unix)]
pub use self::unix::ProcessGroup;
#[cfg(windows)]
pub use self::windows::WindowsJob as ProcessGroup;

#[cfg(unix)]
mod unix {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::*;

    /// Waits until its input closes, which is when we are gone, and then removes the run's folder
    /// and kills its own group. Signals that the program sends to the group leave it alone.
    const WATCH: &str = r#"trap '' HUP INT QUIT TERM; read line; rm -rf -- "$1"; kill -s KILL 0"#;

    /// The first member of a group. Until it is waited for, no other group can have its number.
    struct Watcher(Child);

    impl Drop for Watcher {
        fn drop(&mut self) {
            kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
            self.0.wait().ok();
        }
    }

    pub struct ProcessGroup {
        program: Child,
        _watcher: Watcher,
    }

    impl ProcessGroup {
        pub fn start(mut command: Command, folder: &Path) -> Result<Self> {
            let watcher = Command::new("/bin/sh")
                .args(["-c", WATCH, "raygauge-watcher"])
                .arg(folder)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()
                .map(Watcher)?;
            let number = Pid::from_child(&watcher.0).as_raw_nonzero().get();
            Ok(Self {
                program: command.process_group(number).spawn()?,
                _watcher: watcher,
            })
        }

        pub fn errors(&mut self) -> Option<ChildStderr> {
            self.program.stderr.take()
        }

        /// How the program itself ended, if it has.
        pub fn program_status(&mut self) -> Result<Option<ExitStatus>> {
            self.program.try_wait()
        }
    }

    impl Drop for ProcessGroup {
        fn drop(&mut self) {
            // The program itself may have left the group.
            self.program.kill().ok();
            self.program.wait().ok();
        }
    }
}

#[cfg(windows)]
mod windows {
    use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

    use super::*;

    pub struct WindowsJob(Box<dyn ChildWrapper>);

    impl WindowsJob {
        pub fn start(command: Command, _folder: &Path) -> Result<Self> {
            let mut command = CommandWrap::from(command);
            command.wrap(JobObject).wrap(KillOnDrop).spawn().map(Self)
        }

        pub fn errors(&mut self) -> Option<ChildStderr> {
            self.0.stderr().take()
        }

        /// How the program itself ended, if it has. The two wrappers would wait for the whole job.
        pub fn program_status(&mut self) -> Result<Option<ExitStatus>> {
            self.0.inner_mut().inner_mut().try_wait()
        }
    }
}

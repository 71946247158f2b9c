//! A process and all that it starts. They end with this process, however that ends.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;

use super::lock;

/// `None` once it has been killed.
pub(super) struct Group(Mutex<Option<Handle>>);

impl Group {
    /// The process does not get the terminal's Ctrl-C, so a command can stop in good order.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        spawn(command).map(|(handle, child)| (Self(Some(handle).into()), child))
    }

    pub fn kill(&self) {
        lock(&self.0).take();
    }
}

/// The leader of a process group: a shell that kills the group when its input is closed. The system
/// closes that even after `kill -9`, when no code of ours runs.
#[cfg(unix)]
struct Handle(Child);

#[cfg(unix)]
impl Drop for Handle {
    fn drop(&mut self) {
        // This closes its input first.
        self.0.wait().ok();
    }
}

#[cfg(unix)]
fn spawn(command: &mut Command) -> io::Result<(Handle, Child)> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let mut leader = Command::new("/bin/sh");
    leader.args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]).process_group(0);
    leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let leader = Handle(leader.spawn()?);
    let child = command.process_group(leader.0.id() as i32).spawn()?;
    Ok((leader, child))
}

/// Whether [`Group::kill`] may be what ended a process.
#[cfg(unix)]
pub(super) fn is_killed(status: ExitStatus) -> bool {
    const SIGKILL: i32 = 9;
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGKILL)
}

#[cfg(windows)]
pub(super) fn is_killed(_: ExitStatus) -> bool {
    true
}

#[cfg(windows)]
type Handle = win32job::Job;

#[cfg(windows)]
fn spawn(command: &mut Command) -> io::Result<(Handle, Child)> {
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    let mut limits = win32job::ExtendedLimitInfo::new();
    let job = Handle::create_with_limit_info(limits.limit_kill_on_job_close())?;
    let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    job.assign_process(child.as_raw_handle() as isize)?;
    Ok((job, child))
}

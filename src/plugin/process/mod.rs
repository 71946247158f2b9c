//! Plug-ins in other languages: a program that answers over its standard input and output, behind
//! the same traits as any other. `docs/protocol.md` has the messages.
//!
//! The traits' methods return no error. So a call that fails unwinds, as a Rust plug-in's panic
//! does, up to [`Program::catch`].

mod child;
mod claims;
mod detector;
mod group;
mod offer;
mod pathfinder;
mod stderr;
mod wire;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::child::Child;
use self::group::Group;
use self::offer::{Offer, Offered};
use self::wire::{Malformed, Reply, Request};
use crate::model::{AgentRules, Features, InputError, PlugInFault, TickError, self_timed};

/// How a program is started.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    /// As the user typed it.
    pub command: String,
    /// How long it may take to greet.
    pub timeout: Duration,
    /// Whether its standard error is passed on. If not, an error quotes the end of it.
    pub echoes: bool,
}

/// A program and its processes. A process serves one instance of a plug-in at a time, and then the
/// next, since a campaign has thousands. Only one call is under way at once.
pub(crate) struct Program {
    launch: Launch,
    offers: Vec<Offer>,
    idle: Mutex<Vec<Child>>,
    call: Mutex<Call>,
}

#[derive(Default)]
enum Call {
    #[default]
    None,
    Waiting(Arc<Group>),
    /// It was killed after this long.
    Hung(Duration),
}

impl Program {
    /// Starts it, and gives the plug-ins that it offers.
    pub(super) fn start(launch: Launch) -> Result<Offered, InputError> {
        let (child, offers) = Child::start(&launch)?;
        let program = Self { launch, offers, idle: vec![child].into(), call: Mutex::default() };
        Ok(Offered::by(&Arc::new(program)))
    }

    /// Runs `work`, and returns the error of any program's call that fails in it.
    pub fn catch<R>(work: impl FnOnce() -> Result<R, TickError>) -> Result<R, TickError> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            Err(*payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    pub fn command(&self) -> &str {
        &self.launch.command
    }

    /// Whether an answer is awaited. While a process starts or ends, none is.
    pub fn is_in_call(&self) -> bool {
        !matches!(*lock(&self.call), Call::None)
    }

    /// Kills the process that has not answered in `limit`, so that its call fails. Returns false if
    /// that has been tried already.
    pub fn stop_hung(&self, limit: Duration) -> bool {
        let mut call = lock(&self.call);
        let Call::Waiting(group) = &*call else { return matches!(*call, Call::None) };
        group.kill();
        *call = Call::Hung(limit);
        true
    }

    /// Has every idle process exit, which is when a sanitizer reports a leak.
    pub fn finish(&self) -> Result<(), PlugInFault> {
        let idle = std::mem::take(&mut *lock(&self.idle));
        idle.into_iter().try_for_each(Child::finish)
    }

    fn take_child(&self, offer: usize) -> Result<Child, InputError> {
        let mut idle = lock(&self.idle);
        if let Some(at) = idle.iter().position(|it| it.offer.is_none_or(|own| own == offer)) {
            return Ok(idle.swap_remove(at));
        }
        let (child, offers) = Child::start(&self.launch)?;
        let changed = || child.error("offers other plug-ins than when it was first started");
        if offers == self.offers { Ok(child) } else { Err(changed()) }
    }
}

/// One of a program's plug-ins, and the process that it has borrowed since its first call.
struct Connection {
    program: Arc<Program>,
    offer: usize,
    child: Option<Child>,
    request: Request,
}

impl Connection {
    fn new(program: &Arc<Program>, offer: usize) -> Self {
        Self { program: Arc::clone(program), offer, child: None, request: Request::default() }
    }

    fn offer(&self) -> &Offer {
        &self.program.offers[self.offer]
    }

    fn child(&mut self) -> &mut Child {
        let take = || self_timed(|| (self.program.take_child(self.offer), Duration::ZERO));
        self.child.get_or_insert_with(|| take().unwrap_or_else(|error| fail(error.into())))
    }

    /// Has the process drop its instance, and make a new one.
    fn make(&mut self, features: Features, rules: &[AgentRules]) {
        let offer = self.offer;
        self.child().begin(offer);
        self.tell(b"MAKE", |request| {
            request.put([offer as u32, features.bits()]);
            request.list(rules.iter().map(|it| {
                let [low, high] = bytemuck::cast(it.needs.bits());
                [low, high, it.search_radius.to_bits(), it.priority as u32, it.preempts.into()]
            }));
        });
    }

    /// A call whose reply has nothing but its time.
    fn tell(&mut self, tag: &[u8; 4], write: impl FnOnce(&mut Request)) {
        self.ask(tag, write, |_| Ok(()));
    }

    /// In the phase's time, the program's own figure takes the place of all of this.
    fn ask(
        &mut self,
        tag: &[u8; 4],
        write: impl FnOnce(&mut Request),
        read: impl FnOnce(&mut Reply<'_>) -> Result<(), Malformed>,
    ) {
        self_timed(|| {
            self.child();
            // Taken, so that a process that has failed is killed and not used again.
            let mut child = self.child.take().expect("it has just been borrowed");
            let request = self.request.encode(tag, write);
            *lock(&self.program.call) = Call::Waiting(child.group());
            let exchanged = child.exchange(request);
            if let Call::Hung(limit) = std::mem::take(&mut *lock(&self.program.call)) {
                fail(TickError::PlugIn(child.hung(limit)));
            }
            let spent = child.decode(tag, exchanged, read).unwrap_or_else(|error| fail(error));
            self.child = Some(child);
            ((), spent)
        });
    }

    /// Lets another instance have the process.
    fn give_back(&mut self) {
        lock(&self.program.idle).extend(self.child.take());
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.give_back();
    }
}

fn fail(error: TickError) -> ! {
    resume_unwind(Box::new(error))
}

/// Ignores poisoning: a failed call leaves nothing half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Works out which systems may run side by side, and runs them.

use super::claim::{Claim, Lender};
use super::system::{Call, SendBorrows, SendCall};
use super::{LocalSystem, Resources, System, World, WorldError};
use crate::parallel;
use crate::type_name;
use smallvec::SmallVec;
use std::time::{Duration, Instant};
use std::{any::TypeId, fmt};

/// A stage goes to the threads only if that would have saved this much last time: about twice
/// what it takes to wake them.
const WORTH_THREADS: Duration = Duration::from_micros(60);

/// Systems to run each tick. Their parameter types are their claims, and those whose claims do not
/// clash share a stage and may run side by side. The result always equals running them in the order
/// written, provided that they share nothing but resources.
///
/// ```
/// use sward::{Schedule, World};
///
/// struct Wind(f32);
/// struct Kite(f32);
/// struct Boat(f32);
///
/// fn blow(wind: &mut Wind) { wind.0 += 1.0 }
/// fn fly(kite: &mut Kite, wind: &Wind) { kite.0 += wind.0 }
/// fn sail(boat: &mut Boat, wind: &Wind) { boat.0 += wind.0 }
///
/// let mut world = World::with_resources((Wind(0.0), Kite(0.0), Boat(0.0)));
/// let mut schedule = Schedule::new().with(blow).with(fly).with(sail);
/// schedule.run(&mut world)?;
///
/// assert_eq!(world.get::<Boat>().unwrap().0, 1.0);
/// assert_eq!(schedule.to_string(), "\
/// stage 1
///   blow
/// stage 2
///   fly: waits for blow, which writes Wind
///   sail: waits for blow, which writes Wind
/// ");
/// # Ok::<(), sward::WorldError>(())
/// ```
///
/// Threads come from rayon's pool. A stage that was quick last time stays on the calling thread, as does
/// everything without the feature `rayon` or on the web.
#[doc(alias = "systems")]
#[derive(Default)]
pub struct Schedule {
    /// In the order written.
    systems: Vec<Entry>,
    stages: usize,
    /// The kind of world that the claims were last found to fit.
    checked: Option<TypeId>,
}

/// One system, and its place in the schedule.
struct Entry {
    name: String,
    claims: Vec<Claim>,
    stage: usize,
    /// The earlier system that keeps this one out of an earlier stage, and its claim that clashes. There
    /// is no claim if the only clash is that both are local.
    waits_for: Option<(usize, Option<Claim>)>,
    /// How long the last run took.
    time: Option<Duration>,
    runner: Runner,
}

/// How a system is called. For one that can run anywhere, `pack` borrows its resources on the calling
/// thread, and `call` uses them on any thread.
enum Runner {
    Anywhere {
        pack: for<'a> fn(&mut Lender<'a>) -> SendBorrows<'a>,
        call: Box<dyn FnMut(SendBorrows) + Send>,
    },
    Local(Box<dyn FnMut(&mut Lender)>),
}

impl Schedule {
    /// No systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system after those so far.
    #[must_use]
    pub fn with<P, F: System<P>>(self, mut system: F) -> Self {
        let call = Box::new(move |borrows: SendBorrows| system.call_packed(borrows));
        self.push::<P, F>(Runner::Anywhere { pack: <F as SendCall<P>>::pack, call })
    }

    /// Adds a system that runs on the thread that calls [`run`](Self::run), such as one that plays sound.
    /// Local systems keep their order among themselves.
    #[must_use]
    pub fn with_local<P, F: LocalSystem<P>>(self, mut system: F) -> Self {
        self.push::<P, F>(Runner::Local(Box::new(move |lender| system.call(lender))))
    }

    /// Names the system added last. A function has its own name, but a closure has only a number.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        if let Some(last) = self.systems.last_mut() {
            last.name = name.into();
        }
        self
    }

    /// Puts a system in the stage after the last one that has a system which clashes with it.
    fn push<P, F: Call<P>>(mut self, runner: Runner) -> Self {
        let claims = F::claims().to_vec();
        let clashes = self.systems.iter().enumerate().filter_map(|(index, earlier)| {
            let clashes = |theirs: &&Claim| {
                claims.iter().any(|own| own.kind == theirs.kind && (own.writes || theirs.writes))
            };
            let claim = earlier.claims.iter().find(clashes).copied();
            let both_local =
                matches!((&earlier.runner, &runner), (Runner::Local(_), Runner::Local(_)));
            (claim.is_some() || both_local).then_some((index, claim))
        });
        let waits_for = clashes.max_by_key(|&(index, _)| self.systems[index].stage);
        let stage = waits_for.map_or(0, |(index, _)| self.systems[index].stage + 1);
        let name = match type_name::of::<F>() {
            name if name.contains("{{closure}}") => format!("closure {}", self.systems.len() + 1),
            name => name,
        };
        self.systems.push(Entry { name, claims, stage, waits_for, time: None, runner });
        self.stages = self.stages.max(stage + 1);
        self.checked = None;
        self
    }

    /// Runs every system once. Beyond the systems themselves, it costs O(stages × (systems + resources)).
    ///
    /// # Errors
    /// If a system claims a type that the world lacks, or one type twice. Nothing has then run.
    ///
    /// # Panics
    /// If a system does, once those running beside it have finished.
    pub fn run<R: Resources>(&mut self, world: &mut World<R>) -> Result<(), WorldError> {
        if self.checked != Some(TypeId::of::<R>()) {
            self.systems
                .iter()
                .try_for_each(|system| Claim::check::<R>(&system.claims, &system.name))?;
            self.checked = Some(TypeId::of::<R>());
        }
        for stage in 0..self.stages {
            self.run_stage(stage, &mut Lender::new(&mut world.resources, &mut world.written));
        }
        Ok(())
    }

    fn run_stage(&mut self, stage: usize, lender: &mut Lender) {
        let threaded = self.is_worth_threads(stage);
        let mut jobs = SmallVec::<[_; 16]>::new();
        for Entry { runner, time, .. } in
            self.systems.iter_mut().filter(|system| system.stage == stage)
        {
            match runner {
                Runner::Local(call) => timed(time, || call(lender)),
                Runner::Anywhere { pack, call } => {
                    if threaded {
                        jobs.push((call, pack(lender), time));
                    } else {
                        timed(time, || call(pack(lender)));
                    }
                }
            }
        }
        parallel::for_each(&mut jobs, &|(call, borrows, time)| {
            timed(time, || call(std::mem::take(borrows)))
        });
    }

    /// Whether threads would have saved enough on the last run. They save at most the time of all the
    /// systems but the longest. A system that has never run counts as slow. The choice changes no result.
    fn is_worth_threads(&self, stage: usize) -> bool {
        let movable = |system: &&Entry| {
            system.stage == stage && matches!(system.runner, Runner::Anywhere { .. })
        };
        let times =
            self.systems.iter().filter(movable).map(|system| system.time.unwrap_or(WORTH_THREADS));
        let (sum, longest) = times
            .fold((Duration::ZERO, Duration::ZERO), |(sum, longest), time| {
                (sum + time, longest.max(time))
            });
        sum - longest >= WORTH_THREADS && parallel::threads_for(2, 1) > 1
    }

    /// The name of each system and how long it last took, in the order written. On the web, which has no
    /// such clock, the times are zero.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.systems.iter().map(|system| (system.name.as_str(), system.time.unwrap_or_default()))
    }
}

#[inline]
fn timed(time: &mut Option<Duration>, run: impl FnOnce()) {
    let start = (!cfg!(target_family = "wasm")).then(Instant::now);
    run();
    *time = start.map(|start| start.elapsed());
}

/// The stages, and why each system waits.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stage in 0..self.stages {
            writeln!(f, "stage {}", stage + 1)?;
            for system in self.systems.iter().filter(|system| system.stage == stage) {
                write!(f, "  {}", system.name)?;
                if let Runner::Local(_) = system.runner {
                    f.write_str(" (local)")?;
                }
                if let Some((index, claim)) = system.waits_for {
                    write!(f, ": waits for {}, which ", self.systems[index].name)?;
                    match claim {
                        Some(Claim { name, writes: true, .. }) => {
                            write!(f, "writes {}", type_name::short(name))?
                        }
                        Some(Claim { name, .. }) => write!(f, "reads {}", type_name::short(name))?,
                        None => f.write_str("is local too")?,
                    }
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

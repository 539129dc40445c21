//! Checks that contestants agree, then times them in alternating rounds.
//!
//! Times on a shared machine drift, so each ratio is the median of the ratios within a round.
#![allow(dead_code, reason = "each benchmark uses a part")]

mod chart;
mod report;

use crate::support::cli::{self, Result};
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];
const ROUNDS: usize = 15;
const TURN_SECONDS: f64 = 0.008;
/// Shorter iterations are timed several at once, or reading the clock would count.
const SAMPLE_SECONDS: f64 = 2e-6;
const USAGE: &str = "\
  [SCENE]...   which scenes (all)
  --rows N     one size, from 100 to 10,000,000 (1,000 to 1,000,000)
  --only NAME  just this contestant, as for a profile
  --json       one line per result, instead of the table
  --svg FILE   also write a chart of time against rows
  --check      only check that the contestants agree, at 2,000 rows";

trait Runs {
    fn run(&mut self, iterations: usize);
    fn digest(&mut self) -> u64;

    /// The seconds per iteration.
    fn sample(&mut self, iterations: usize, clock: fn() -> f64) -> f64 {
        let start = clock();
        self.run(iterations);
        (clock() - start) / iterations as f64
    }

    /// The seconds per iteration, for each sample of one turn.
    fn turn(&mut self, clock: fn() -> f64) -> Vec<f64> {
        let mut sample = |iterations| self.sample(iterations, clock);
        // These two also bring its data back into the cache.
        let together = (SAMPLE_SECONDS / sample(1).min(sample(1)).max(1e-8)).ceil() as usize;
        let mut samples = Vec::new();
        let mut spent = 0.0;
        while spent < TURN_SECONDS {
            samples.push(sample(together));
            spent += samples[samples.len() - 1].max(1e-9) * together as f64;
        }
        samples
    }
}

impl<S, R: FnMut(&mut S), D: FnMut(&mut S) -> u64> Runs for (S, R, D) {
    fn run(&mut self, iterations: usize) {
        (0..iterations).for_each(|_| self.1(black_box(&mut self.0)));
    }

    fn digest(&mut self) -> u64 {
        self.2(&mut self.0)
    }
}

pub struct Contestant {
    name: String,
    runs: Box<dyn Runs>,
    /// In place of the scene's.
    tolerance: Option<f64>,
}

impl Contestant {
    /// For one that does more than the scene's job, so that its measure differs by up to this share.
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }
}

/// `step` is one iteration. `digest` sums up the state, and must be the same for all contestants.
pub fn contestant<S: 'static>(
    name: impl Into<String>,
    state: S,
    step: impl FnMut(&mut S) + 'static,
    digest: impl FnMut(&mut S) -> u64 + 'static,
) -> Contestant {
    Contestant { name: name.into(), runs: Box::new((state, step, digest)), tolerance: None }
}

/// As [`contestant`], with a pool of its own. Whole turns run inside it, so that entering is not timed.
pub fn threaded<S: Send + 'static>(
    name: &str,
    threads: usize,
    state: S,
    step: fn(&mut S),
    digest: fn(&mut S) -> u64,
) -> Contestant {
    struct Pooled<R>(rayon::ThreadPool, R);

    impl<R: Runs + Send> Runs for Pooled<R> {
        fn run(&mut self, iterations: usize) {
            self.0.install(|| self.1.run(iterations));
        }

        fn digest(&mut self) -> u64 {
            self.1.digest()
        }

        fn turn(&mut self, clock: fn() -> f64) -> Vec<f64> {
            self.0.install(|| self.1.turn(clock))
        }
    }

    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the threads start");
    Contestant {
        name: name.into(),
        runs: Box::new(Pooled(pool, (state, step, digest))),
        tolerance: None,
    }
}

pub struct Scene {
    name: &'static str,
    job: &'static str,
    /// How many iterations the contestants run before they are compared.
    checked_after: usize,
    /// The first is sward, which the others are measured against.
    contestants: fn(usize) -> Vec<Contestant>,
    /// If set, digests are a [`measure`] with this name, and agree when they differ by no more than this share.
    measure: Option<(&'static str, f64)>,
    sizes: &'static [usize],
    /// If set, it is not run in rounds but played through once, for this many iterations.
    frames: Option<usize>,
    needs_window: bool,
}

impl Scene {
    /// For contestants that cannot agree to the bit. The measure is printed beside each time.
    pub const fn measured_by(self, name: &'static str, tolerance: f64) -> Self {
        Self { measure: Some((name, tolerance)), ..self }
    }

    /// For a scene whose slowest iterations are the point.
    pub const fn played_for(self, frames: usize) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// For a scene that draws. With no window it fails, and the others still run.
    pub const fn in_a_window(self) -> Self {
        Self { needs_window: true, ..self }
    }

    /// Sets the sizes that it runs at unless told otherwise.
    pub const fn at_sizes(self, sizes: &'static [usize]) -> Self {
        Self { sizes, ..self }
    }
}

/// The digest of a scene that is [`measured_by`](Scene::measured_by) a number.
pub fn measure(value: f64) -> u64 {
    value.to_bits()
}

pub const fn scene(
    name: &'static str,
    job: &'static str,
    checked_after: usize,
    contestants: fn(usize) -> Vec<Contestant>,
) -> Scene {
    Scene {
        name,
        job,
        checked_after,
        contestants,
        measure: None,
        sizes: &SIZES,
        frames: None,
        needs_window: false,
    }
}

pub struct Outcome {
    scene: &'static str,
    rows: usize,
    contestant: String,
    median_ns: f64,
    worst_ns: f64,
    /// Its time over the first contestant's.
    ratio: f64,
    measure: Option<f64>,
    /// The 99.9th percentile of a scene that is played through.
    p999_ns: Option<f64>,
}

#[derive(Default)]
pub struct Options {
    scenes: Vec<String>,
    rows: Option<usize>,
    only: Option<String>,
    json: bool,
    svg: Option<PathBuf>,
    check: bool,
}

impl Options {
    pub fn parse(scenes: &[Scene]) -> Result<Self> {
        use lexopt::Arg::{Long, Short, Value};
        let mut options = Self::default();
        let mut parser = lexopt::Parser::from_env();
        let list = scenes
            .iter()
            .map(|scene| format!("  {:<12} {}\n", scene.name, scene.job))
            .collect::<String>();
        while let Some(argument) = parser.next()? {
            match argument {
                // Cargo passes this to every benchmark.
                Long("bench") => {}
                Long("json") => options.json = true,
                Long("check") => options.check = true,
                Long("rows") => {
                    options.rows = Some(cli::number(&mut parser, "--rows", 100..=10_000_000)?)
                }
                Long("only") => options.only = Some(parser.value()?.to_string_lossy().into()),
                Long("svg") => options.svg = Some(parser.value()?.into()),
                Long("help") | Short('h') => cli::help(&format!("{USAGE}\n\nScenes:\n{list}")),
                Value(name) if scenes.iter().any(|scene| name == scene.name) => {
                    options.scenes.push(name.to_string_lossy().into())
                }
                other => return cli::unexpected(other),
            }
        }
        // An unoptimised build, as under `cargo test`, has no times worth having.
        options.check |= cfg!(debug_assertions);
        Ok(options)
    }

    fn sizes(&self, scene: &Scene) -> Vec<usize> {
        match self.rows {
            Some(rows) => vec![rows],
            None if self.check => vec![2_000],
            None => scene.sizes.to_vec(),
        }
    }
}

/// `clock` gives seconds. A scene that fails is reported, and makes the result an error once the others have run.
pub fn run(scenes: &[Scene], options: &Options, clock: fn() -> f64, has_window: bool) -> Result {
    cli::use_threads(1)?;
    let chosen: Vec<_> = scenes
        .iter()
        .filter(|scene| {
            options.scenes.is_empty() || options.scenes.iter().any(|name| name == scene.name)
        })
        .collect();
    let (mut outcomes, mut failed) = (Vec::new(), Vec::new());
    for (index, scene) in chosen.iter().enumerate() {
        let first = outcomes.len();
        eprint!("[{}/{}] {}:", index + 1, chosen.len(), scene.name);
        let run_all = || {
            options
                .sizes(scene)
                .into_iter()
                .try_for_each(|rows| run_at(scene, rows, options, clock, &mut outcomes))
        };
        let result = match scene.needs_window && !has_window {
            true => Err("it needs a display, which `xvfb-run` can give it".into()),
            false => catch_unwind(AssertUnwindSafe(run_all))
                .unwrap_or_else(|_| Err("it panicked".into())),
        };
        if let Err(error) = result {
            eprintln!(" failed: {error}");
            failed.push(scene.name);
            continue;
        }
        eprintln!("{}", if options.check { " agree" } else { "" });
        match (options.check, options.json) {
            (true, _) => {}
            (_, true) => outcomes[first..].iter().for_each(report::json),
            _ => report::table(scene, &outcomes[first..]),
        }
    }
    if let Some(path) = &options.svg {
        std::fs::write(path, chart::svg(&outcomes))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("these scenes failed: {}", failed.join(", ")).into())
    }
}

fn run_at(
    scene: &Scene,
    rows: usize,
    options: &Options,
    clock: fn() -> f64,
    outcomes: &mut Vec<Outcome>,
) -> Result {
    eprint!(" {rows}");
    let mut contestants = (scene.contestants)(rows);
    contestants
        .retain(|contestant| options.only.as_ref().is_none_or(|only| *only == contestant.name));
    if contestants.is_empty() {
        return Err("it has no contestant of that name".into());
    }
    let digests = check(scene, rows, &mut contestants)?;
    if !options.check {
        outcomes.extend(time(scene, rows, &mut contestants, &digests, clock));
    }
    Ok(())
}

fn check(scene: &Scene, rows: usize, contestants: &mut [Contestant]) -> Result<Vec<u64>> {
    let mut digests = Vec::new();
    for Contestant { name, runs, tolerance } in contestants {
        let before = runs.digest();
        runs.run(scene.checked_after);
        let digest = runs.digest();
        if digest == before && digests.is_empty() {
            return Err(format!(
                "{} changes nothing at {rows} rows, so there is nothing to compare",
                scene.name
            )
            .into());
        }
        digests.push(digest);
        let agrees = scene.measure.map_or(digest == digests[0], |(_, usual)| {
            (f64::from_bits(digest) / f64::from_bits(digests[0]) - 1.0).abs()
                <= tolerance.unwrap_or(usual)
        });
        if !agrees {
            return Err(
                format!("{name} disagrees with sward in {} at {rows} rows", scene.name).into()
            );
        }
    }
    Ok(digests)
}

fn time(
    scene: &Scene,
    rows: usize,
    contestants: &mut [Contestant],
    digests: &[u64],
    clock: fn() -> f64,
) -> Vec<Outcome> {
    let mut rounds = vec![Vec::new(); contestants.len()];
    let mut worst = vec![0.0_f64; contestants.len()];
    let mut percentiles = vec![None; contestants.len()];
    for _ in 0..if scene.frames.is_some() { 1 } else { ROUNDS } {
        for (index, Contestant { runs, .. }) in contestants.iter_mut().enumerate() {
            let mut samples = match scene.frames {
                Some(frames) => (0..frames).map(|_| runs.sample(1, clock)).collect(),
                None => runs.turn(clock),
            };
            samples.sort_by(f64::total_cmp);
            percentiles[index] =
                scene.frames.map(|frames| samples[frames - 1 - frames / 1000] * 1e9);
            worst[index] = samples.iter().copied().fold(worst[index], f64::max);
            rounds[index].push(median(samples));
        }
    }
    let outcome = |(index, contestant): (usize, &Contestant)| Outcome {
        scene: scene.name,
        rows,
        contestant: contestant.name.clone(),
        median_ns: median(rounds[index].clone()) * 1e9,
        worst_ns: worst[index] * 1e9,
        p999_ns: percentiles[index],
        measure: scene.measure.map(|_| f64::from_bits(digests[index])),
        ratio: median(
            rounds[index].iter().zip(&rounds[0]).map(|(own, first)| own / first).collect(),
        ),
    };
    contestants.iter().enumerate().map(outcome).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A digest that does not depend on the order.
pub fn unordered(values: impl IntoIterator<Item = u64>) -> u64 {
    values
        .into_iter()
        .fold(0, |sum, value| sum.wrapping_add(crate::support::dice::Dice(value).bits()))
}

/// The bits of a vector, for a digest.
pub fn bits(value: sward::Vec2) -> u64 {
    u64::from(value.x.to_bits()) << 32 | u64::from(value.y.to_bits())
}

//! Saving on another thread.

use super::envelope;
use super::error::SaveError;
use super::saving::Save;
use super::schema::Schema;
use crate::work::span;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::{fmt, io, thread};

/// The copy is brought up to date after this many frames. A frame can have 8 ticks, and copies that have been apart for over 128 are
/// copied whole.
const FRAMES_PER_COPY: u32 = 8;

/// Saves a game while it plays on. It needs the feature `serde`, and threads, which the web lacks.
///
/// It keeps a copy of the game, which [`update`](Self::update) brings up to date every few frames at the cost of the rows that have
/// changed, as a rollback's snapshot is. Another thread encodes and writes that copy. Whatever happens meanwhile, the file holds either
/// the old save or the new.
///
/// ```
/// use sward::{Autosave, Save, prelude::*};
/// # table! { struct Crop {} enum Growth { Seed } }
/// # let path = std::env::temp_dir().join(format!("sward-autosave-{}", std::process::id()));
/// let mut crops = Field::<Crop>::new(16.0);
/// let mut autosave = Autosave::new(&mut crops, &path);
/// for frame in 0..1000 {
///     crops.spawn(Growth::Seed, [0.0, 0.0], Crop {});
///     crops.step(1.0 / 60.0);
///     if frame % 600 == 0 {
///         autosave.request();
///     }
///     if let Some(Err(error)) = autosave.update(&mut crops) {
///         eprintln!("the game was not saved: {error}");
///     }
/// }
/// autosave.finish(&mut crops)?;
/// crops.load(&path)?;
/// assert_eq!(crops.len(), 1000);
/// # std::fs::remove_file(&path).unwrap();
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// The game can be a [`World`](crate::World), or a struct that derives `Clone`, which takes a second whole copy in its first frames.
/// All that is not a table, a field or a parcel is cloned whole each time, so keep a large value that seldom changes in an `Arc`.
/// Dropping it waits for a save that is under way.
pub struct Autosave<G> {
    /// `None` while the other thread has it.
    copy: Option<G>,
    path: PathBuf,
    schema: Arc<Schema>,
    frames: u32,
    is_requested: bool,
    job: Option<Job<G>>,
}

struct Job<G> {
    /// The copy comes back once it has been encoded, so that a slow disk does not let it fall far behind.
    returned: mpsc::Receiver<G>,
    thread: thread::JoinHandle<Result<(), SaveError>>,
}

impl<G: Save + Clone + Send + 'static> Autosave<G> {
    /// Has the game's tables and fields [track their changes](crate::Field::track_changes), and copies it whole. So call it while
    /// loading. It writes nothing yet.
    pub fn new(game: &mut G, path: impl Into<PathBuf>) -> Self {
        game.track_parts();
        Self {
            copy: Some(game.clone()),
            path: path.into(),
            schema: Arc::default(),
            frames: 0,
            is_requested: false,
            job: None,
        }
    }

    /// Saves through this schema.
    #[must_use]
    pub fn with_schema(mut self, schema: Schema) -> Self {
        self.schema = Arc::new(schema);
        self
    }

    /// Has the next [`update`](Self::update) start a save. If one is under way, it is the first update after that has ended.
    pub fn request(&mut self) {
        self.is_requested = true;
    }

    /// Whether a save has been requested, and its result has yet to be given.
    pub fn is_saving(&self) -> bool {
        self.is_requested || self.job.is_some()
    }

    /// Call it in every frame, after the last `step`. It gives the result of each save once, when that has ended, with the errors of
    /// [`Save::save`]. It never waits.
    #[must_use = "it may say that a save has failed"]
    pub fn update(&mut self, game: &mut G) -> Option<Result<(), SaveError>> {
        span!("autosave");
        self.frames += 1;
        let is_over = self.job.as_ref().is_some_and(|job| job.thread.is_finished());
        self.copy = self.copy.take().or_else(|| self.job.as_ref()?.returned.try_recv().ok());
        if is_over {
            return self.wait();
        }
        if self.is_requested && self.job.is_none() {
            return self.start(game).err().map(Err);
        }
        if self.frames >= FRAMES_PER_COPY && self.copy.is_some() {
            self.copy = Some(self.take_copy_of(game));
        }
        None
    }

    /// Saves the game as it is now, and waits for that: for when the player quits.
    ///
    /// # Errors
    /// As [`Save::save`].
    pub fn finish(&mut self, game: &mut G) -> Result<(), SaveError> {
        // Whatever became of an earlier save, this one takes its place.
        _ = self.wait();
        self.is_requested = false;
        self.schema.save(game, &self.path)
    }

    fn take_copy_of(&mut self, game: &mut G) -> G {
        // A map that has come since the last time has to track its changes too.
        game.track_parts();
        self.frames = 0;
        let Some(mut copy) = self.copy.take() else { return game.clone() };
        copy.clone_from(game);
        copy
    }

    fn start(&mut self, game: &mut G) -> Result<(), SaveError> {
        self.is_requested = false;
        let (copy, schema, path) =
            (self.take_copy_of(game), self.schema.clone(), self.path.clone());
        let (back, returned) = mpsc::channel();
        let save = move || {
            let bytes = schema.to_bytes(&copy);
            _ = back.send(copy);
            envelope::write(&path, &bytes?)
        };
        let thread = thread::Builder::new().name("sward autosave".into()).spawn(save);
        self.job = Some(Job { returned, thread: thread.map_err(|cause| self.failed(cause))? });
        Ok(())
    }

    /// The result of the save that is under way, once it has ended.
    fn wait(&mut self) -> Option<Result<(), SaveError>> {
        let Job { returned, thread } = self.job.take()?;
        let result = thread
            .join()
            .unwrap_or_else(|_| Err(self.failed(io::Error::other("saving it panicked"))));
        self.copy = self.copy.take().or(returned.try_recv().ok());
        Some(result)
    }

    fn failed(&self, cause: io::Error) -> SaveError {
        SaveError::Io { path: self.path.clone(), cause }
    }
}

impl<G> Drop for Autosave<G> {
    fn drop(&mut self) {
        _ = self.job.take().map(|job| job.thread.join());
    }
}

impl<G> fmt::Debug for Autosave<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Autosave")
            .field("path", &self.path)
            .field("is_writing", &self.job.is_some())
            .finish_non_exhaustive()
    }
}

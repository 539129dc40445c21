//! TexturePacker's `animations`: lists of frame names, which may be spread over several packs.

use crate::sheet::contents::Tag;
use crate::sheet::draft::Draft;
use crate::sheet::error::{Result, refuse};
use crate::sheet::syntax::{json, node::Node};
use crate::sheet::{limits, names};
use crate::sprite::Direction;
use std::collections::{HashMap, HashSet};

/// The animations of the packs that have been read so far.
#[derive(Default)]
pub(super) struct Animations {
    /// Each animation's name and the names of its frames, in file order.
    lists: Vec<(String, Vec<String>)>,
    /// The index in `lists` of each animation that an earlier pack has listed.
    places: HashMap<String, usize>,
    listed_frames: usize,
}

impl Animations {
    pub fn add(&mut self, root: &Node) -> Result<()> {
        // Other tools write a list under this key, in forms of their own.
        let animations = root.raw("animations").filter(|value| value.get().starts_with('{'));
        for (name, frames) in animations.map_or(Ok(Vec::new()), |all| json::members(all.get()))? {
            if !frames.get().starts_with('[') {
                refuse!(Invalid, "the animation \"{name}\" is not a list");
            }
            let frames = json::members(frames.get())?;
            self.listed_frames += frames.len();
            limits::check_items("animations", self.lists.len())?;
            if self.listed_frames > limits::MAX_TAGGED_FRAMES {
                refuse!(
                    TooLarge,
                    "its animations have more than the limit of {} frames",
                    limits::MAX_TAGGED_FRAMES
                );
            }
            let frames =
                frames.iter().map(|frame| Ok(json::scalar(frame.1)?.unwrap_or_default().into()));
            let frames = frames.collect::<Result<_>>()?;
            match self.places.remove(&*name) {
                Some(place) => merge(&mut self.lists[place].1, frames),
                None => self.lists.push((name.to_string(), frames)),
            }
        }
        self.places =
            self.lists.iter().enumerate().map(|(place, (name, _))| (name.clone(), place)).collect();
        Ok(())
    }

    /// Adds a tag for each animation, now that the frames of every pack are in the draft.
    pub fn finish(self, draft: &mut Draft) -> Result<()> {
        let names = if self.lists.is_empty() { Vec::new() } else { draft.about.names.clone() };
        let exact = || names.iter().map(String::as_str).zip(0..names.len()).rev();
        // Later entries of the map win. So an exact name beats one without its extension, and among
        // frames of the same name the first wins.
        let by_name: HashMap<_, _> =
            exact().map(|(name, at)| (names::without_extension(name), at)).chain(exact()).collect();
        for (name, frames) in self.lists.into_iter().filter(|(_, frames)| !frames.is_empty()) {
            let find = |frame: &String| match by_name
                .get(frame.as_str())
                .or_else(|| by_name.get(names::without_extension(frame)))
            {
                Some(&index) => Ok(index),
                None => refuse!(
                    Invalid,
                    "the animation \"{name}\" has the unknown frame \"{frame}\", which is in no pack that was found"
                ),
            };
            let frames = frames.iter().map(find).collect::<Result<_>>()?;
            draft.add_tag(Tag {
                name,
                alias: None,
                frames,
                direction: Direction::Forward,
                repeat: 0,
            })?;
        }
        Ok(())
    }
}

/// Joins two packs' lists for one animation. Some versions of TexturePacker list the whole animation in
/// every pack. Others list only the pack's own frames, which are then put in the order of their numbers.
fn merge(frames: &mut Vec<String>, more: Vec<String>) {
    let known: HashSet<_> = frames.iter().collect();
    let new: Vec<_> = more.into_iter().filter(|frame| !known.contains(frame)).collect();
    if !new.is_empty() {
        frames.extend(new);
        crate::sheet::sort::by_key(frames, |frame| {
            [
                names::numbered(frame, names::MAX_DIGITS).map_or(-1, |(_, number)| number as i64),
                0,
                0,
            ]
        });
    }
}

//! TexturePacker's `animations`: lists of frame names, which may be spread over several packs.

use super::value::Json;
use crate::sheet::draft::{Draft, Tag};
use crate::sheet::error::{Result, refuse};
use crate::sheet::{limits, names};
use crate::sprite::Direction;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Animations {
    /// Each one's name and frames, in file order.
    lists: Vec<(String, Vec<String>)>,
    /// Where those of earlier packs are in `lists`.
    places: HashMap<String, usize>,
    listed_frames: usize,
}

impl Animations {
    pub fn add(&mut self, root: &Json) -> Result<()> {
        for (name, frames) in root.get("animations").map_or(&[][..], Json::members) {
            let Json::List(frames) = frames else {
                refuse!(Invalid, "the animation \"{name}\" is not a list")
            };
            self.listed_frames += frames.len();
            limits::check_items("animations", self.lists.len())?;
            if self.listed_frames > limits::MAX_TAGGED_FRAMES {
                refuse!(
                    TooLarge,
                    "its animations have more than the limit of {} frames",
                    limits::MAX_TAGGED_FRAMES
                );
            }
            let frames = frames.iter().map(|frame| frame.as_text().unwrap_or_default());
            match self.places.remove(&**name) {
                Some(place) => merge(&mut self.lists[place].1, frames),
                None => self.lists.push((name.to_string(), frames.collect())),
            }
        }
        self.places =
            self.lists.iter().enumerate().map(|(place, (name, _))| (name.clone(), place)).collect();
        Ok(())
    }

    pub fn finish(self, draft: &mut Draft) -> Result<()> {
        let names = if self.lists.is_empty() { Vec::new() } else { draft.about.names.clone() };
        let exact = || names.iter().map(String::as_str).zip(0..names.len()).rev();
        // Later entries win, so an exact name comes before a loose one, and the first frame before its namesakes.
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

/// Some versions list the whole animation in every pack, and some only the pack's own frames.
fn merge(frames: &mut Vec<String>, more: impl Iterator<Item = String>) {
    let known: HashSet<_> = frames.iter().collect();
    let new: Vec<_> = more.filter(|frame| !known.contains(frame)).collect();
    if !new.is_empty() {
        frames.extend(new);
        crate::sheet::sort::by_key(frames, |frame| {
            [names::numbered(frame, 18).map_or(-1, |(_, number)| number as i64), 0, 0]
        });
    }
}

//! What becomes of saved rows' variants when a patch has changed a field's clips.
//!
//! A variant is the game's number for a kind of thing, and is the same in every state. The names of the clips are the only sign
//! of which kind that is. Each state whose list of clips could tell gives a [`Verdict`]. A variant is renumbered if they agree that
//! its clip has moved, and kept if none says that it has moved or gone. A state that has lost the clip gives way to one that
//! still has its own, unless that would put the variant in another's place. Anything else is refused, until the schema decides.

use super::error::SaveError;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The names of one state's clips.
pub(super) struct ClipNames<'a> {
    names: Vec<&'a str>,
    /// Where each name stands. Clips with no name are left out.
    places: HashMap<&'a str, Vec<usize>>,
}

impl<'a> ClipNames<'a> {
    pub fn new(names: &[&'a str]) -> Self {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, &name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            places.entry(name).or_default().push(place);
        }
        Self { names: names.to_vec(), places }
    }

    fn places_of(&self, name: &str) -> &[usize] {
        self.places.get(name).map_or(&[], Vec::as_slice)
    }
}

/// One state's clips in the save, and in the game.
pub(super) struct Patch<'a> {
    pub old: ClipNames<'a>,
    pub new: ClipNames<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// Its clip has this place now, which may be the one that it had.
    At(usize),
    /// Under its old number, it would show the clip of another kind.
    Lost,
}

impl<'a> Patch<'a> {
    /// What this state says of a variant, with the name of its old clip.
    fn verdict(&self, variant: usize) -> Option<(Verdict, &'a str)> {
        let Self { old, new } = self;
        let name = *old.names.get(variant)?;
        let verdict = match (old.places_of(name), new.places_of(name)) {
            ([], _) => return None,
            ([_], places) if places.contains(&variant) => Verdict::At(variant),
            ([_], &[place]) => Verdict::At(place),
            // Several kinds shared the clip, or it is gone. That does no harm, unless another kind's clip takes its place.
            _ if new.names[variant % new.names.len()] == name => return None,
            _ if self.has_moved_to(variant) => Verdict::Lost,
            _ => return None,
        };
        Some((verdict, name))
    }

    /// The old variant whose own clip now stands at `place`, and nowhere else.
    fn owner_of(&self, place: usize) -> Option<usize> {
        let name = self.new.names.get(place)?;
        match (self.old.places_of(name), self.new.places_of(name)) {
            (&[variant], [_]) => Some(variant),
            _ => None,
        }
    }

    /// Whether `variant` now shows a clip that it did not get by being renamed or redrawn in place.
    fn has_moved_to(&self, variant: usize) -> bool {
        let Self { old, new } = self;
        match new.names.get(variant) {
            Some(name) => {
                let was_at = old.places_of(name);
                !was_at.is_empty() && was_at.iter().all(|&place| new.names.get(place) != Some(name))
            }
            // It wraps round, which is no loss if the state now has one new clip for all.
            None => new.names.len() > 1 || !old.places_of(new.names[0]).is_empty(),
        }
    }

    /// The place that the schema gives `variant` by its clip in this state. Clips of one name keep their order.
    fn place_given(
        &self,
        variant: usize,
        all: &[Patch],
        successor_of: &dyn Fn(&str) -> Option<&'a str>,
    ) -> Option<Result<usize, SaveError>> {
        let name = *self.old.names.get(variant)?;
        // An old name that is in use again is another clip's.
        let successor =
            successor_of(name).filter(|&new| new == name || self.new.places_of(name).is_empty())?;
        let rank = self.old.places_of(name).iter().position(|&place| place == variant)?;
        let lists = std::iter::once(&self.new).chain(all.iter().map(|patch| &patch.new));
        let places = lists.map(|new| new.places_of(successor)).find(|places| !places.is_empty());
        Some(places.map(|places| places[rank.min(places.len() - 1)]).ok_or_else(|| {
            SaveError::mismatch(successor, "is named by `clip_was`, but no state has such a clip")
        }))
    }
}

/// The new number of each of the variants `in_use`. `successor_of` gives the clip that the schema puts in place of an old one.
pub(super) fn renumber<'a>(
    patches: &[Patch<'a>],
    in_use: &BTreeSet<u16>,
    successor_of: &dyn Fn(&str) -> Option<&'a str>,
) -> Result<BTreeMap<u16, u16>, SaveError> {
    // A list that is too short for the variants in use, or that has shrunk to one clip, is art that several kinds share. It is
    // heard only if no list is better.
    let highest = in_use.last().map_or(0, |&variant| usize::from(variant));
    let rank = |patch: &Patch| (patch.old.names.len() > highest, patch.new.names.len() > 1);
    let with_choice =
        patches.iter().filter(|patch| patch.old.names.len() > 1 && !patch.new.names.is_empty());
    let best = with_choice.clone().map(rank).max();
    let heard: Vec<_> = with_choice.filter(|patch| Some(rank(patch)) == best).collect();

    let (mut numbers, mut taken) = (BTreeMap::new(), HashMap::new());
    for variant in in_use.iter().map(|&variant| usize::from(variant)) {
        let drawn = patches.iter().filter(|patch| !patch.new.names.is_empty());
        let mut given = drawn.filter_map(|patch| patch.place_given(variant, patches, successor_of));
        let number = match given.next() {
            Some(place) => place?,
            None => {
                let (place, moved_clip) = agree(&heard, variant)?;
                if let Some(other_clip) = taken.insert(place, moved_clip) {
                    let name = moved_clip.or(other_clip).unwrap_or_default();
                    return Err(refusal(
                        name,
                        "has moved to the place of another variant in the save",
                    ));
                }
                place
            }
        };
        numbers.insert(variant as u16, number as u16);
    }
    Ok(numbers)
}

/// The place on which the states agree, with the name of the clip if that has moved.
fn agree<'a>(heard: &[&Patch<'a>], variant: usize) -> Result<(usize, Option<&'a str>), SaveError> {
    let verdicts: Vec<_> = heard.iter().filter_map(|patch| patch.verdict(variant)).collect();
    let moved = verdicts.iter().find_map(|&(verdict, name)| match verdict {
        Verdict::At(place) if place != variant => Some((place, name)),
        _ => None,
    });
    let lost = verdicts.iter().find(|(verdict, _)| *verdict == Verdict::Lost);
    let is_kept = verdicts.iter().any(|&(verdict, _)| verdict == Verdict::At(variant));
    let all_agree_on = |place| {
        verdicts.iter().all(|&(verdict, _)| [Verdict::At(place), Verdict::Lost].contains(&verdict))
            && heard.iter().all(|patch| patch.owner_of(place).is_none_or(|owner| owner == variant))
    };
    match (moved, lost) {
        (Some((place, name)), _) if all_agree_on(place) => Ok((place, Some(name))),
        (Some((_, name)), _) => Err(refusal(name, "has moved, but not alike in every state")),
        (None, Some((_, name))) if !(is_kept && all_agree_on(variant)) => {
            Err(refusal(name, "no longer has a place of its own"))
        }
        (None, _) => Ok((variant, None)),
    }
}

fn refusal(clip: &str, trouble: &str) -> SaveError {
    let advice = "say what they become with `Schema::clip_was`";
    SaveError::mismatch(clip, format!("is the clip of some saved rows, and {trouble}: {advice}"))
}

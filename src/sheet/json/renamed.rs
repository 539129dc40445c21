//! Aseprite's tags in a sheet whose frames have names of the user's own.
//!
//! Such names do not say which frame of the sprite each is. The tags count the sheet's frames unless the names show
//! that they do not, and then the names must tell the rest.

use crate::sheet::draft::{Draft, Tag, TagRange};
use crate::sheet::error::{Result, refuse};
use crate::sheet::{limits, names};
use std::collections::HashMap;
use std::ops::Range;

const ADVICE: &str = "export it with the default item filename";

/// Frames whose names differ only in a number that rises.
struct Run {
    /// In lower case, with a space for each mark and at both ends, so that a word in it can be looked for.
    words: String,
    frames: Range<usize>,
    /// The tag with the longest name that is among its words.
    tag: Option<usize>,
}

fn words(name: &str) -> String {
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}

pub(super) fn add_tags(tags: Vec<TagRange>, names: &[String], draft: &mut Draft) -> Result<()> {
    let parts: Vec<_> = names.iter().map(|name| names::numbered(name, 9)).collect();
    let numbers: Option<Vec<_>> = parts.iter().map(|parts| Some(parts.as_ref()?.1)).collect();
    let steps = || numbers.iter().flat_map(|numbers| numbers.windows(2));
    let is_unbroken = numbers.is_some() && steps().all(|pair| pair[1] == pair[0] + 1);
    let runs = runs(&tags, names, &parts)?;

    let is_in_place = |run: &Run| {
        run.tag.is_none_or(|tag| {
            tags[tag].from as usize <= run.frames.start
                && run.frames.end - 1 <= tags[tag].to as usize
        })
    };
    let is_within = tags.iter().all(|tag| (tag.to as usize) < names.len());
    let is_named = runs.iter().any(|run| run.tag.is_some());
    if is_named && !(is_within && runs.iter().all(is_in_place)) {
        return add_by_name(&tags, &runs, draft);
    }
    if let Some(numbers) = numbers.as_ref().filter(|_| !is_unbroken && !is_named) {
        if numbers[0] == 0 && steps().all(|pair| pair[0] < pair[1]) {
            return add_by_number(&tags, numbers, draft);
        }
        // Tags that reach past every run can only count the sheet's frames.
        let longest = runs.iter().map(|run| run.frames.len()).max().unwrap_or(0);
        if runs.len() == 1 || tags.iter().all(|tag| (tag.to as usize) < longest) && !tags.is_empty()
        {
            refuse!(
                Unsupported,
                "its frames' numbers skip or start again, so which of them a tag means cannot be told: {ADVICE}"
            );
        }
    }
    if !is_unbroken && !is_named && !tags.is_sorted_by_key(|tag| tag.from) {
        refuse!(
            Unsupported,
            "its tags are from several sprites, whose frames cannot be told apart: {ADVICE}"
        );
    }
    tags.into_iter().try_for_each(|tag| draft.add_range(tag))
}

fn runs(tags: &[TagRange], names: &[String], parts: &[Option<(&str, u64)>]) -> Result<Vec<Run>> {
    let mut runs = Vec::<Run>::new();
    for (index, name) in names.iter().enumerate() {
        let before = index.checked_sub(1).and_then(|at| parts[at]);
        match (runs.last_mut(), before.zip(parts[index])) {
            (Some(run), Some((before, own))) if before.0 == own.0 && before.1 < own.1 => {
                run.frames.end += 1
            }
            _ => {
                let start = parts[index].map_or(names::without_extension(name), |(start, _)| start);
                runs.push(Run { words: words(start), frames: index..index + 1, tag: None });
            }
        }
    }
    let length: usize = runs.iter().map(|run| run.words.len()).sum();
    if tags.len().saturating_mul(length) > 256 * limits::MAX_TAGGED_FRAMES {
        refuse!(TooLarge, "it has too many tags and renamed frames to match: {ADVICE}");
    }
    let tag_words: Vec<_> = tags.iter().map(|tag| words(&tag.name)).collect();
    let mut seen = HashMap::new();
    for run in &mut runs {
        let named = tag_words
            .iter()
            .filter(|own| own.len() > 1 && run.words.contains(*own))
            .max_by_key(|own| own.len());
        let Some(named) = named else { continue };
        // Tags of one name go to their runs in order, unless one of them is just where the run is.
        let namesakes = || (0..tags.len()).filter(|&at| tag_words[at] == *named);
        let count = seen.entry(named).and_modify(|count| *count += 1).or_insert(0);
        let here = namesakes()
            .find(|&at| (tags[at].from..=tags[at].to).contains(&(run.frames.start as u32)));
        run.tag = here.or_else(|| namesakes().nth(*count)).or_else(|| namesakes().next());
    }
    Ok(runs)
}

/// Empty frames were left out of one sprite.
fn add_by_number(tags: &[TagRange], numbers: &[u64], draft: &mut Draft) -> Result<()> {
    draft.about.source_frames = numbers.iter().map(|&number| number as u32).collect();
    for tag in tags {
        let place = |frame: u64| numbers.partition_point(|&number| number < frame);
        let frames = place(tag.from.into())..place(u64::from(tag.to) + 1);
        if !frames.is_empty() {
            draft.add_tag(tag.over(frames.collect()))?;
        }
    }
    Ok(())
}

/// Each run is a clip. Where a tag has several, from layers, their names have what tells them apart.
fn add_by_name(tags: &[TagRange], runs: &[Run], draft: &mut Draft) -> Result<()> {
    let mut own = vec![Vec::new(); tags.len()];
    runs.iter().for_each(|run| run.tag.into_iter().for_each(|tag| own[tag].push(run)));
    let has_strays = runs.iter().any(|run| run.tag.is_none());
    for (index, (tag, runs)) in tags.iter().zip(&own).enumerate() {
        // Frames have the name of their innermost tag, so a tag that holds the next one is in no name.
        let holds_next = tags.get(index + 1).is_some_and(|next| {
            tag.from <= next.from && next.to <= tag.to && (tag.from, tag.to) != (next.from, next.to)
        });
        let is_doubtful = match runs[..] {
            [] => has_strays || holds_next && !own[index + 1].is_empty(),
            _ => {
                runs.iter().any(|run| run.frames.len() > (tag.to - tag.from) as usize + 1)
                    || runs.windows(2).any(|pair| pair[0].words == pair[1].words)
            }
        };
        if is_doubtful {
            refuse!(
                Unsupported,
                "which frames the tag \"{}\" means cannot be told: {ADVICE}",
                tag.name
            );
        }
        for run in runs {
            let name = match runs.len() {
                1 => tag.name.clone(),
                _ => format!(
                    "{} ({})",
                    tag.name,
                    run.words.replacen(&words(&tag.name), " ", 1).trim()
                ),
            };
            draft.add_tag(Tag {
                name,
                alias: Some(tag.name.clone()),
                ..tag.over(run.frames.clone().collect())
            })?;
            (tag.from..=tag.to)
                .zip(run.frames.clone())
                .for_each(|(source, index)| draft.about.source_frames[index] = source);
        }
    }
    Ok(())
}

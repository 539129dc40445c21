//! Merges sorted sources into one order, and cuts that into batches.

use super::Instance;
use super::clip_table::Material;
use crate::work::Counter;
use std::ops::Range;

/// What is left of one sorted source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'a> {
    pub keys: &'a [u64],
    pub instances: &'a [Instance],
    pub material_indices: &'a [u32],
    pub materials: &'a [Material],
}

#[derive(Debug)]
pub(super) enum Cut {
    Batch(Material, Range<usize>),
    Mark(usize),
}

/// Depth, then which source: what orders two heads.
#[inline]
fn order(key: u64, source: usize) -> u64 {
    key >> 32 << 32 | source as u64
}

/// Of equal depths the earlier source goes behind, and marks come last. The low half of a mark's key
/// is its index. Without `merged` only one source may have anything, and the cuts refer to it.
pub(super) fn merge(
    sources: &mut [Source],
    mut marks: &[u64],
    mut merged: Option<&mut Vec<Instance>>,
    cuts: &mut Vec<Cut>,
) {
    let mut written = 0;
    loop {
        let heads = sources.iter().map(|source| source.keys).chain([marks]).enumerate();
        let heads = heads.filter_map(|(index, keys)| Some(order(*keys.first()?, index)));
        let (first, second) = heads.fold((u64::MAX, u64::MAX), |(first, second), head| {
            (first.min(head), second.min(first.max(head)))
        });
        let index = first as u32 as usize;
        let Some(source) = sources.get_mut(index) else {
            let Some(&mark) = marks.split_off_first() else { return };
            cuts.push(Cut::Mark(mark as u32 as usize));
            continue;
        };
        let count = gallop(source.keys, |key| order(key, index) < second);
        let instances = source.instances.split_at(count);
        let material_indices = source.material_indices.split_at(count);
        source.keys = &source.keys[count..];
        source.instances = instances.1;
        source.material_indices = material_indices.1;
        if let Some(merged) = &mut merged {
            Counter::SpritesCopied.add(count);
            merged.extend_from_slice(instances.0);
        }
        let mut extend = |material: &Material, count: usize| {
            written += count;
            match cuts.last_mut() {
                Some(Cut::Batch(last, range)) if last == material => range.end = written,
                _ => cuts.push(Cut::Batch(material.clone(), written - count..written)),
            }
        };
        match source.materials {
            [only] => extend(only, count),
            all => material_indices
                .0
                .chunk_by(u32::eq)
                .for_each(|run| extend(&all[run[0] as usize], run.len())),
        }
    }
}

/// The length of the prefix that passes, in time logarithmic in that length.
#[inline]
fn gallop(keys: &[u64], passes: impl Fn(u64) -> bool) -> usize {
    let mut end = 1;
    while end < keys.len() && passes(keys[end]) {
        end *= 2;
    }
    end / 2 + keys[end / 2..end.min(keys.len())].partition_point(|&key| passes(key))
}

//! Finds the members of a saved value that loading would lose.
//!
//! serde says which members it passes over, except under `tag`, `untagged` or `flatten`, where it reads the whole value into a
//! buffer first. And it passes over some that are no loss: one with `skip_deserializing`, or the `tag` of a struct. So a member
//! counts as lost if both of these hold:
//!
//! 1. The game does not write it any more. That is found by writing the loaded value again.
//! 2. The game does not read it either, as it does through an `alias`. That is found by loading the value again with nonsense in
//!    that member's place, which then makes no difference.

use super::census::{Census, Member};
use super::decode::{Decoder, Encoded, Named};
use super::encode::encode_one;
use super::hasher::hash_value;
use super::purpose::Purpose;
use super::shape::Fault;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::HashMap;

/// Of the members with one path, one is tried for each kind of struct that they are in, up to this many. Each try reads the whole
/// value. Structs that start with free text all look like different kinds, and would otherwise take quadratic time.
const MOST_KINDS: usize = 256;

/// The members that a value has lost, or why they cannot be told.
pub(super) type Lost<'a> = Result<Vec<Named<'a>>, Fault>;

/// The members of `saved` that `loaded` has lost. Nothing inside such a member is listed. The names of their structs come from
/// `ignored`, the members that serde is known to have passed over.
pub(super) fn find<'a, T: Serialize + DeserializeOwned>(
    saved: Encoded<'a>,
    loaded: &T,
    ignored: &[Named<'a>],
) -> Lost<'a> {
    let (names, shape, data) = encode_one(loaded)?;
    let is_same = |mut decoder: Decoder<'a>| {
        let again = Purpose::Checking.during(|| decoder.read::<T>(saved.shape));
        again.is_ok_and(|again| {
            Purpose::Hashing.during(|| hash_value(&again).ok() == hash_value(loaded).ok())
        })
    };
    compare(saved, Encoded { names: &names, shape: &shape, data: &data }, ignored, &is_same)
}

/// The part of [`find`] that is the same for every type. `is_same` tells whether a decoder of `saved` gives the loaded value.
fn compare<'a>(
    saved: Encoded<'a>,
    rewritten: Encoded,
    ignored: &[Named<'a>],
    is_same: &dyn Fn(Decoder<'a>) -> bool,
) -> Lost<'a> {
    let members = list_members(saved)?;
    let mut surplus = HashMap::<u64, isize>::new();
    members.iter().for_each(|member| *surplus.entry(member.path).or_default() += 1);
    for member in list_members(rewritten)? {
        *surplus.entry(member.path).or_default() -= 1;
    }
    let is_unwritten = |index: usize| surplus[&members[index].path] > 0;

    let mut tried = HashMap::<u64, HashMap<u64, bool>>::new();
    let mut is_unread = |index: usize| {
        let Member { path, first_sibling, .. } = members[index];
        let kinds = tried.entry(path).or_default();
        kinds.len() < MOST_KINDS
            && *kinds
                .entry(members[first_sibling].kind)
                .or_insert_with(|| is_same(spoiling(saved, index)))
    };

    // What is inside a member that is not read goes with that member, so the outermost such one decides.
    let mut lost = Vec::new();
    for index in (0..members.len()).filter(|&index| is_unwritten(index)) {
        let outwards = std::iter::successors(Some(index), |&inner| members[inner].parent);
        if outwards.filter(|&outer| is_unread(outer)).last() == Some(index) {
            let name = members[index].name;
            lost.push(
                ignored.iter().copied().find(|member| member.1 == name).unwrap_or(("", name)),
            );
        }
    }
    Ok(lost)
}

fn list_members(value: Encoded<'_>) -> Result<Vec<Member<'_>>, Fault> {
    let mut decoder = Decoder::new(value.names, value.data);
    decoder.census = Some(Census::default());
    decoder.read::<IgnoredAny>(value.shape)?;
    Ok(decoder.census.unwrap_or_default().members)
}

/// A decoder of `saved` that finds nonsense in place of this member's value.
fn spoiling(saved: Encoded<'_>, member: usize) -> Decoder<'_> {
    let mut decoder = Decoder::new(saved.names, saved.data);
    decoder.census = Some(Census { to_spoil: Some(member), ..Census::default() });
    decoder
}

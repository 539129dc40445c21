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
use super::decode::{Decoder, Encoded};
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

/// The names of the members of `saved` that `loaded` has lost. Nothing inside such a member is listed.
pub(super) fn find<'a, T: Serialize + DeserializeOwned>(
    saved: Encoded<'a>,
    loaded: &T,
) -> Result<Vec<&'a str>, Fault> {
    let (members, (names, shape, data)) = (list_members(saved)?, encode_one(loaded)?);
    let mut surplus = HashMap::<u64, isize>::new();
    members.iter().for_each(|member| *surplus.entry(member.path).or_default() += 1);
    for member in list_members(Encoded { names: &names, shape: &shape, data: &data })? {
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
                .or_insert_with(|| makes_no_difference(saved, index, loaded))
    };

    // What is inside a member that is not read goes with that member, so the outermost such one decides.
    let mut lost = Vec::new();
    for index in (0..members.len()).filter(|&index| is_unwritten(index)) {
        let outwards = std::iter::successors(Some(index), |&inner| members[inner].parent);
        if outwards.filter(|&outer| is_unread(outer)).last() == Some(index) {
            lost.push(members[index].name);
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

/// Whether `saved` still loads as `loaded` when the value of this member is spoilt.
fn makes_no_difference<T: Serialize + DeserializeOwned>(
    saved: Encoded,
    member: usize,
    loaded: &T,
) -> bool {
    let mut decoder = Decoder::new(saved.names, saved.data);
    decoder.census = Some(Census { to_spoil: Some(member), ..Census::default() });
    let spoilt = Purpose::Checking.during(|| decoder.read::<T>(saved.shape));
    spoilt.is_ok_and(|spoilt| {
        Purpose::Hashing.during(|| hash_value(&spoilt).ok() == hash_value(loaded).ok())
    })
}

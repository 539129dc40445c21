//! Hashes one of a game's own values.
//!
//! Members and variants count by name. The members of a struct, and the entries of a map or a `HashSet`, are added up, so their
//! order does not count. All NaNs are one value.

use super::shape::{Fault, hash_name, mix};
use super::walk::{Order, Sink, walk};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

#[inline(always)]
pub fn hash_value(value: &(impl Serialize + ?Sized)) -> Result<u64, Fault> {
    walk(value, Hash(0)).map(|hash| hash.0)
}

/// One term of a sum in which order does not count. It is mixed twice, so that small changes to two terms do not cancel.
#[inline(always)]
pub fn term(key: u64, value: u64) -> u64 {
    mix(mix(key, value), 0)
}

struct Hash(u64);

/// Each member of an unordered group is hashed from zero, while the hash of all before the group waits in `outer`.
#[derive(Default)]
struct Group {
    outer: u64,
    sum: u64,
}

impl Sink for Hash {
    type Group = Group;
    const IS_HASH: bool = true;

    /// Tags are many and small, so they get a cheaper step than [`mix`].
    #[inline(always)]
    fn tag(&mut self, tag: u8) {
        self.0 = (self.0.rotate_left(7) ^ u64::from(tag)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    }

    #[inline(always)]
    fn name(&mut self, name: &'static str) {
        self.varint(hash_name(name));
    }

    #[inline(always)]
    fn fixed(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..piece.len()].copy_from_slice(piece);
            self.varint(u64::from_le_bytes(word));
        }
    }

    #[inline(always)]
    fn varint(&mut self, value: u64) {
        self.0 = mix(self.0, value);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.varint(xxh3_64(bytes));
    }

    #[inline(always)]
    fn begin(&mut self, group: &mut Group, order: Order) {
        if order != Order::Place {
            group.outer = std::mem::take(&mut self.0);
        }
    }

    #[inline(always)]
    fn end(&mut self, group: &mut Group, order: Order) {
        if order != Order::Place {
            group.sum = group.sum.wrapping_add(mix(std::mem::replace(&mut self.0, group.outer), 0));
        }
    }

    #[inline(always)]
    fn close(&mut self, group: Group) {
        self.0 = self.0.wrapping_add(group.sum);
    }
}

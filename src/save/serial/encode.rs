//! Writes a game's own values so that they describe themselves.

use super::shape::*;
use super::walk::{Order, Sink, walk};
use serde::Serialize;
use std::{collections::HashMap, ops::Range};

/// The values of one column, or one resource.
#[derive(Default)]
pub(super) struct Encoder {
    shapes: Shapes,
    shared: Vec<Vec<u8>>,
    /// The signature of each of those.
    signatures: Vec<u64>,
    /// For each value, its shape's place in `shared`.
    picks: Vec<u8>,
    own_shapes: Vec<u8>,
    data: Vec<u8>,
}

impl Encoder {
    /// Adds a value. The first pass writes its data and only hashes its shape, since that is nearly always a known one.
    #[inline(always)]
    pub fn push<T: Serialize>(&mut self, value: &T) -> Result<(), Fault> {
        let start = self.data.len();
        let signature = walk(value, Pass { data: &mut self.data, shape: Signature(0) })?.shape.0;
        let pick = match self.signatures.iter().position(|&known| known == signature) {
            Some(place) => place as u8,
            None => self.describe(value, start, signature)?,
        };
        self.picks.push(pick);
        Ok(())
    }

    /// The second pass, for a new shape. It writes the data from `start` again, with the shape, and gives the pick.
    #[inline(never)]
    fn describe<T: Serialize>(
        &mut self,
        value: &T,
        start: usize,
        signature: u64,
    ) -> Result<u8, Fault> {
        self.data.truncate(start);
        self.shapes.shape.clear();
        walk(value, Pass { data: &mut self.data, shape: &mut self.shapes })?;
        let shape = &self.shapes.shape;
        if shape.len() > LONGEST_SHARED || self.shared.len() == usize::from(OWN_SHAPE) {
            put_bytes(&mut self.own_shapes, shape);
            return Ok(OWN_SHAPE);
        }
        self.shared.push(shape.clone());
        self.signatures.push(signature);
        Ok(self.shared.len() as u8 - 1)
    }

    pub fn finish(self, bytes: &mut Vec<u8>) {
        put_varint(bytes, self.shapes.names.len() as u64);
        self.shapes.names.iter().for_each(|name| put_bytes(bytes, name.as_bytes()));
        put_varint(bytes, self.shared.len() as u64);
        self.shared.iter().for_each(|shape| put_bytes(bytes, shape));
        put_bytes(
            bytes,
            if self.shared.len() <= 1 && self.own_shapes.is_empty() { &[] } else { &self.picks },
        );
        put_bytes(bytes, &self.own_shapes);
        bytes.extend_from_slice(&self.data);
    }
}

/// The names, the shape and the data of one value.
pub(super) type Parts = (Vec<&'static str>, Vec<u8>, Vec<u8>);

pub(super) fn encode_one(value: &impl Serialize) -> Result<Parts, Fault> {
    let (mut shapes, mut data) = (Shapes::default(), Vec::new());
    walk(value, Pass { data: &mut data, shape: &mut shapes })?;
    Ok((shapes.names, shapes.shape, data))
}

/// Where a pass puts a value's tags and names.
trait Shape {
    fn tag(&mut self, tag: u8);
    fn name(&mut self, name: &'static str);
    /// The shape so far, if it is being kept.
    fn bytes(&mut self) -> Option<&mut Vec<u8>>;
}

/// The shape of one value, and the names of all.
#[derive(Default)]
struct Shapes {
    shape: Vec<u8>,
    names: Vec<&'static str>,
    numbers: HashMap<&'static str, usize>,
}

impl Shape for &mut Shapes {
    fn tag(&mut self, tag: u8) {
        self.shape.push(tag);
    }

    fn name(&mut self, name: &'static str) {
        let number = *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len()
        });
        put_varint(&mut self.shape, number as u64);
    }

    fn bytes(&mut self) -> Option<&mut Vec<u8>> {
        Some(&mut self.shape)
    }
}

/// A 64-bit hash of a shape, to find it among the known ones. For a type with one shape, the compiler works it out.
struct Signature(u64);

impl Shape for Signature {
    #[inline(always)]
    fn tag(&mut self, tag: u8) {
        self.0 = mix(self.0, tag.into());
    }

    #[inline(always)]
    fn name(&mut self, name: &'static str) {
        self.0 = mix(self.0, hash_name(name));
    }

    #[inline(always)]
    fn bytes(&mut self) -> Option<&mut Vec<u8>> {
        None
    }
}

/// One walk over one value.
struct Pass<'a, S> {
    data: &'a mut Vec<u8>,
    shape: S,
}

/// In a list, the items that have the shape of the one before are only counted.
#[derive(Default)]
struct Repeats {
    /// The lengths of the shape and of the data when the present item began.
    start: [usize; 2],
    /// Where the shape of the item before is, and how many after it have had the same.
    last: Range<usize>,
    count: u64,
}

impl Repeats {
    fn put_count(&mut self, shape: &mut Vec<u8>) {
        if self.count > 0 {
            shape.push(REPEAT);
            put_varint(shape, std::mem::take(&mut self.count));
        }
    }
}

impl<S: Shape> Sink for Pass<'_, S> {
    type Group = Repeats;

    #[inline(always)]
    fn tag(&mut self, tag: u8) {
        self.shape.tag(tag);
    }

    #[inline(always)]
    fn name(&mut self, name: &'static str) {
        self.shape.name(name);
    }

    #[inline(always)]
    fn fixed(&mut self, bytes: &[u8]) {
        self.data.extend_from_slice(bytes);
    }

    #[inline(always)]
    fn varint(&mut self, value: u64) {
        put_varint(self.data, value);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        put_bytes(self.data, bytes);
    }

    #[inline(always)]
    fn begin(&mut self, repeats: &mut Repeats, _: Order) {
        repeats.start = [self.shape.bytes().map_or(0, |shape| shape.len()), self.data.len()];
    }

    #[inline(always)]
    fn end(&mut self, repeats: &mut Repeats, order: Order) {
        let Some(shape) = self.shape.bytes().filter(|_| order != Order::Key) else { return };
        let [start, data_start] = repeats.start;
        let length = shape.len() - start;
        if length <= LONGEST_SHARED
            && self.data.len() > data_start
            && shape[repeats.last.clone()] == shape[start..]
        {
            shape.truncate(start);
            repeats.count += 1;
        } else {
            // The count so far belongs in front of this item's shape, which has already been written.
            repeats.put_count(shape);
            shape[start..].rotate_left(length);
            repeats.last = shape.len() - length..shape.len();
        }
    }

    #[inline(always)]
    fn close(&mut self, mut repeats: Repeats) {
        self.shape.bytes().into_iter().for_each(|shape| repeats.put_count(shape));
    }
}

//! Writes a game's own values so that they describe themselves.

use super::shape::*;
use serde::{Serialize, ser};
use std::collections::HashMap;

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
        let mut pass =
            Pass { data: &mut self.data, shape: Signature(0), stack: StackLimit::from_here() };
        value.serialize(&mut pass)?;
        let Signature(signature) = pass.shape;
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
        value.serialize(&mut Pass {
            data: &mut self.data,
            shape: &mut self.shapes,
            stack: StackLimit::from_here(),
        })?;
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
    value.serialize(&mut Pass {
        data: &mut data,
        shape: &mut shapes,
        stack: StackLimit::from_here(),
    })?;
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
    stack: StackLimit,
}

impl<'a, S: Shape> Pass<'a, S> {
    #[inline(always)]
    fn scalar(&mut self, tag: u8, data: &[u8]) -> Result<(), Fault> {
        self.shape.tag(tag);
        self.data.extend_from_slice(data);
        Ok(())
    }

    #[inline(always)]
    fn varint(&mut self, tag: u8, value: u64) -> Result<(), Fault> {
        self.shape.tag(tag);
        put_varint(self.data, value);
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, tag: u8) -> Result<Members<'_, 'a, S>, Fault> {
        self.stack.check()?;
        self.shape.tag(tag);
        Ok(Members { pass: self, last: 0..0, repeats: 0 })
    }

    #[inline(always)]
    fn variant(&mut self, name: &'static str) -> Result<&mut Self, Fault> {
        self.open(VARIANT)?;
        self.shape.name(name);
        Ok(self)
    }
}

macro_rules! integers {
    ($tag:ident, $widen:expr, $($method:ident $type:ty),*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Result<(), Fault> {
            self.varint($tag, $widen(value.into()))
        }
    )*};
}

impl<'a, 'b, S: Shape> ser::Serializer for &'a mut Pass<'b, S> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Members<'a, 'b, S>;
    type SerializeTuple = Members<'a, 'b, S>;
    type SerializeTupleStruct = Members<'a, 'b, S>;
    type SerializeTupleVariant = Members<'a, 'b, S>;
    type SerializeMap = Members<'a, 'b, S>;
    type SerializeStruct = Members<'a, 'b, S>;
    type SerializeStructVariant = Members<'a, 'b, S>;

    integers!(UNSIGNED, std::convert::identity::<u64>, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    integers!(SIGNED, |value: i64| ((value << 1) ^ (value >> 63)) as u64, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);

    fn serialize_u128(self, value: u128) -> Result<(), Fault> {
        self.scalar(U128, &value.to_le_bytes())
    }

    fn serialize_i128(self, value: i128) -> Result<(), Fault> {
        self.scalar(I128, &value.to_le_bytes())
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_bool(self, value: bool) -> Result<(), Fault> {
        self.scalar(BOOL, &[value.into()])
    }

    #[inline(always)]
    fn serialize_u8(self, value: u8) -> Result<(), Fault> {
        self.scalar(U8, &[value])
    }

    #[inline(always)]
    fn serialize_i8(self, value: i8) -> Result<(), Fault> {
        self.scalar(I8, &[value as u8])
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result<(), Fault> {
        self.scalar(F32, &value.to_le_bytes())
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result<(), Fault> {
        self.scalar(F64, &value.to_le_bytes())
    }

    fn serialize_char(self, value: char) -> Result<(), Fault> {
        self.varint(CHAR, value.into())
    }

    fn serialize_str(self, value: &str) -> Result<(), Fault> {
        put_bytes(self.data, value.as_bytes());
        self.scalar(TEXT, &[])
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Fault> {
        put_bytes(self.data, value);
        self.scalar(BYTES, &[])
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<(), Fault> {
        self.scalar(NONE, &[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Fault> {
        value.serialize(self.open(SOME)?.pass)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result<(), Fault> {
        self.scalar(UNIT, &[])
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<(), Fault> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
    ) -> Result<(), Fault> {
        self.variant(name)?.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        value.serialize(self.variant(name)?)
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Members<'a, 'b, S>, Fault> {
        self.open(LIST)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Members<'a, 'b, S>, Fault> {
        self.open(LIST)
    }

    #[inline(always)]
    fn serialize_tuple_struct(
        self,
        _: &'static str,
        _: usize,
    ) -> Result<Members<'a, 'b, S>, Fault> {
        self.open(LIST)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a, 'b, S>, Fault> {
        self.variant(name)?.open(LIST)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members<'a, 'b, S>, Fault> {
        self.open(MAP)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Members<'a, 'b, S>, Fault> {
        self.open(STRUCT)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a, 'b, S>, Fault> {
        self.variant(name)?.open(STRUCT)
    }
}

/// A list, a map or a struct that is being written.
struct Members<'a, 'b, S> {
    pass: &'a mut Pass<'b, S>,
    /// Where the shape of a list's last item is, and how many after it have had the same.
    last: std::ops::Range<usize>,
    repeats: u64,
}

impl<S: Shape> Members<'_, '_, S> {
    /// Writes an item of a list. If its shape is that of the item before, only the repeats are counted. Otherwise the count so
    /// far has to go in front of its shape, which has already been written.
    #[inline(always)]
    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Fault> {
        let (start, data) =
            (self.pass.shape.bytes().map_or(0, |shape| shape.len()), self.pass.data.len());
        value.serialize(&mut *self.pass)?;
        let Some(shape) = self.pass.shape.bytes() else { return Ok(()) };
        let length = shape.len() - start;
        if length <= LONGEST_SHARED
            && self.pass.data.len() > data
            && shape[self.last.clone()].iter().eq(&shape[start..])
        {
            shape.truncate(start);
            self.repeats += 1;
            return Ok(());
        }
        put_repeats(shape, std::mem::take(&mut self.repeats));
        shape[start..].rotate_left(length);
        self.last = shape.len() - length..shape.len();
        Ok(())
    }
}

fn put_repeats(shape: &mut Vec<u8>, repeats: u64) {
    if repeats > 0 {
        shape.push(REPEAT);
        put_varint(shape, repeats);
    }
}

macro_rules! members {
    ($($kind:ident $method:ident),*; $($named:ident),*) => {
        $(impl<S: Shape> ser::$kind for Members<'_, '_, S> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
                self.item(value)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.pass.shape.bytes().into_iter().for_each(|shape| put_repeats(shape, self.repeats));
                self.pass.scalar(END, &[])
            }
        })*
        $(impl<S: Shape> ser::$named for Members<'_, '_, S> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Fault> {
                self.pass.shape.name(name);
                value.serialize(&mut *self.pass)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.pass.scalar(0, &[])
            }
        })*
    };
}

members!(
    SerializeSeq serialize_element, SerializeTuple serialize_element, SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field; SerializeStruct, SerializeStructVariant
);

impl<S: Shape> ser::SerializeMap for Members<'_, '_, S> {
    type Ok = ();
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        key.serialize(&mut *self.pass)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        value.serialize(&mut *self.pass)
    }

    fn end(self) -> Result<(), Fault> {
        self.pass.scalar(END, &[])
    }
}

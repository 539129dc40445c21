//! Hashes one of a game's own values, through serde.
//!
//! Members and variants count by name. The members of a struct, and the entries of a map or a `HashSet`, are added up, so their
//! order does not count. All NaNs are one value.

use super::shape::{self, Fault, hash_name, mix};
use serde::{Serialize, ser};
use xxhash_rust::xxh3::xxh3_64;

#[inline(always)]
pub fn hash_value(value: &(impl Serialize + ?Sized)) -> Result<u64, Fault> {
    value.serialize(Hasher)
}

/// One term of a sum in which order does not count. It is mixed twice, so that small changes to two terms do not cancel.
#[inline(always)]
pub fn term(key: u64, value: u64) -> u64 {
    mix(mix(key, value), 0)
}

/// A different constant for each of the format's tags.
#[inline(always)]
fn salt(tag: u8) -> u64 {
    mix(0, tag.into())
}

struct Hasher;

/// A list, a struct or a map that is being hashed.
struct Members {
    hash: u64,
    /// The hash of the variant's name, if it is in one.
    variant: Option<u64>,
    /// The hash of the key whose value comes next.
    key: u64,
}

impl Members {
    #[inline(always)]
    fn new(tag: u8, variant: Option<&str>) -> Result<Self, Fault> {
        Ok(Self { hash: salt(tag), variant: variant.map(hash_name), key: 0 })
    }

    #[inline(always)]
    fn add_unordered(&mut self, key: u64, value: &(impl Serialize + ?Sized)) -> Result<(), Fault> {
        hash_value(value).map(|value| self.hash = self.hash.wrapping_add(term(key, value)))
    }

    #[inline(always)]
    fn finish(self) -> Result<u64, Fault> {
        Ok(self.variant.map_or(self.hash, |variant| mix(variant, self.hash)))
    }
}

macro_rules! scalars {
    ($($tag:ident $($method:ident $type:ty),+: |$value:ident| $word:expr;)*) => {$($(
        #[inline(always)]
        #[allow(clippy::useless_conversion, reason = "one line serves every width")]
        fn $method(self, $value: $type) -> Result<u64, Fault> {
            Ok(salt(shape::$tag) ^ $word)
        }
    )+)*};
}

impl ser::Serializer for Hasher {
    type Ok = u64;
    type Error = Fault;
    type SerializeSeq = Members;
    type SerializeTuple = Members;
    type SerializeTupleStruct = Members;
    type SerializeTupleVariant = Members;
    type SerializeMap = Members;
    type SerializeStruct = Members;
    type SerializeStructVariant = Members;

    fn is_human_readable(&self) -> bool {
        false
    }

    scalars! {
        BOOL serialize_bool bool: |value| u64::from(value);
        CHAR serialize_char char: |value| u64::from(value);
        UNSIGNED serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64: |value| u64::from(value);
        SIGNED serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64: |value| i64::from(value).cast_unsigned();
        U128 serialize_u128 u128: |value| xxh3_64(&value.to_le_bytes());
        I128 serialize_i128 i128: |value| xxh3_64(&value.to_le_bytes());
        F32 serialize_f32 f32: |value| if value.is_nan() { u64::MAX } else { value.to_bits().into() };
        F64 serialize_f64 f64: |value| if value.is_nan() { u64::MAX } else { value.to_bits() };
        TEXT serialize_str &str: |value| xxh3_64(value.as_bytes());
        BYTES serialize_bytes &[u8]: |value| xxh3_64(value);
        UNIT serialize_unit_struct &'static str: |_name| 0;
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result<u64, Fault> {
        Ok(salt(shape::UNIT))
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<u64, Fault> {
        Ok(salt(shape::NONE))
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<u64, Fault> {
        hash_value(value).map(|value| mix(salt(shape::SOME), value))
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<u64, Fault> {
        Ok(hash_name(name))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<u64, Fault> {
        hash_value(value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<u64, Fault> {
        hash_value(value).map(|value| mix(hash_name(name), value))
    }

    /// serde hands a `HashSet` over just as it does a `Vec`, so only the name of its type tells that its order is by chance.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<u64, Fault> {
        let outer_type = std::any::type_name::<I>().split('<').next();
        let is_set = outer_type.is_some_and(|name| name.ends_with("::HashSet"));
        let mut members = Members::new(shape::LIST, None)?;
        items.into_iter().try_for_each(|item| match is_set {
            true => members.add_unordered(0, &item),
            false => ser::SerializeSeq::serialize_element(&mut members, &item),
        })?;
        members.finish()
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Members, Fault> {
        Members::new(shape::LIST, None)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Members, Fault> {
        Members::new(shape::LIST, None)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Members, Fault> {
        Members::new(shape::LIST, None)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Members, Fault> {
        Members::new(shape::LIST, Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members, Fault> {
        Members::new(shape::MAP, None)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Members, Fault> {
        Members::new(shape::STRUCT, None)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Members, Fault> {
        Members::new(shape::STRUCT, Some(name))
    }
}

macro_rules! members {
    ($($ordered:ident $method:ident),*; $($named:ident),*) => {
        $(impl ser::$ordered for Members {
            type Ok = u64;
            type Error = Fault;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
                hash_value(value).map(|value| self.hash = mix(self.hash, value))
            }

            #[inline(always)]
            fn end(self) -> Result<u64, Fault> {
                self.finish()
            }
        })*
        $(impl ser::$named for Members {
            type Ok = u64;
            type Error = Fault;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Fault> {
                self.add_unordered(hash_name(name), value)
            }

            #[inline(always)]
            fn end(self) -> Result<u64, Fault> {
                self.finish()
            }
        })*
    };
}

members!(
    SerializeSeq serialize_element, SerializeTuple serialize_element, SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field; SerializeStruct, SerializeStructVariant
);

impl ser::SerializeMap for Members {
    type Ok = u64;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        hash_value(key).map(|key| self.key = mix(0, key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        self.add_unordered(self.key, value)
    }

    fn end(self) -> Result<u64, Fault> {
        self.finish()
    }
}

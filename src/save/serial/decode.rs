//! Reads one of a game's own values by its shape.

use super::census::Census;
use super::shape::*;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, Visitor};

/// One value, as it was written. `data` may go on past its end.
#[derive(Clone, Copy)]
pub(super) struct Encoded<'a> {
    pub names: &'a [&'a str],
    pub shape: &'a [u8],
    pub data: &'a [u8],
}

/// The name of a member's struct, which is empty if serde did not give it, and the member's own.
pub(super) type Named<'a> = (&'a str, &'a str);

/// The start of a value. Reading it apart from showing it to a visitor keeps that work out of the code that is compiled for each type.
enum Head<'a> {
    Unit,
    Bool(bool),
    U8(u8),
    I8(i8),
    Unsigned(u64),
    Signed(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    Char(char),
    Text(&'a str),
    Bytes(&'a [u8]),
    None,
    Some,
    /// A list, a map or a struct, by its tag.
    Members(u8),
    Variant(&'a str),
}

pub(super) struct Decoder<'a> {
    names: &'a [&'a str],
    shape: &'a [u8],
    pub data: &'a [u8],
    /// The members that serde has passed over.
    pub ignored: Vec<Named<'a>>,
    /// Whether serde has read something without saying which type it expects. It may then pass over members without a word.
    pub is_buffered: bool,
    pub census: Option<Census<'a>>,
    /// The member whose value is next.
    member: Named<'a>,
    /// Whether this is inside a value that is being passed over.
    is_skipping: bool,
    stack: StackLimit,
}

impl<'a> Decoder<'a> {
    #[inline(always)]
    pub fn new(names: &'a [&'a str], data: &'a [u8]) -> Self {
        Self {
            names,
            shape: &[],
            data,
            ignored: Vec::new(),
            is_buffered: false,
            census: None,
            member: ("", ""),
            is_skipping: false,
            stack: StackLimit::from_here(),
        }
    }

    /// The next value, which has this shape.
    #[inline]
    pub fn next_as(&self, shape: &'a [u8]) -> Encoded<'a> {
        Encoded { names: self.names, shape, data: self.data }
    }

    #[inline(always)]
    pub fn read<T: DeserializeOwned>(&mut self, shape: &'a [u8]) -> Result<T, Fault> {
        self.shape = shape;
        let value = T::deserialize(&mut *self)?;
        if self.shape.is_empty() { Ok(value) } else { Err(Fault::left_over()) }
    }

    pub fn finish(self) -> Result<(), Fault> {
        if self.data.is_empty() { Ok(()) } else { Err(Fault::left_over()) }
    }

    #[inline(always)]
    fn takes(&mut self, tag: u8) -> bool {
        self.shape.first() == Some(&tag) && self.shape.split_off_first().is_some()
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (bytes, rest) = self.data.split_first_chunk().ok_or_else(Fault::damaged)?;
        self.data = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    fn signed(&mut self) -> Result<i64, Fault> {
        take_varint(&mut self.data).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    #[inline(always)]
    fn name(&mut self) -> Result<&'a str, Fault> {
        let number = take_varint(&mut self.shape)? as usize;
        self.names.get(number.wrapping_sub(1)).copied().ok_or_else(Fault::damaged)
    }

    /// A list, a map or a struct, after its tag.
    #[inline(always)]
    fn members<'de, V: Visitor<'de>>(
        &mut self,
        tag: u8,
        owner: &'a str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.stack.check()?;
        let mut members =
            Members { decoder: self, tag, owner, key: "", first: None, last: &[], repeats: 0 };
        let value = if tag == LIST {
            visitor.visit_seq(&mut members)
        } else {
            visitor.visit_map(&mut members)
        }?;
        let is_over = members.repeats == 0 && self.takes(if tag == STRUCT { 0 } else { END });
        if is_over { Ok(value) } else { Err(Fault::new("it has more items than the game reads")) }
    }

    fn head(&mut self) -> Result<Head<'a>, Fault> {
        Ok(match take_byte(&mut self.shape)? {
            UNIT => Head::Unit,
            BOOL => Head::Bool(take_byte(&mut self.data)? != 0),
            U8 => Head::U8(take_byte(&mut self.data)?),
            I8 => Head::I8(take_byte(&mut self.data)? as i8),
            UNSIGNED => Head::Unsigned(take_varint(&mut self.data)?),
            SIGNED => Head::Signed(self.signed()?),
            U128 => Head::U128(u128::from_le_bytes(self.array()?)),
            I128 => Head::I128(i128::from_le_bytes(self.array()?)),
            F32 => Head::F32(f32::from_le_bytes(self.array()?)),
            F64 => Head::F64(f64::from_le_bytes(self.array()?)),
            CHAR => Head::Char(
                char::from_u32(take_varint(&mut self.data)? as u32).ok_or_else(Fault::damaged)?,
            ),
            TEXT => Head::Text(
                str::from_utf8(take_bytes(&mut self.data)?).map_err(|_| Fault::damaged())?,
            ),
            BYTES => Head::Bytes(take_bytes(&mut self.data)?),
            NONE => Head::None,
            SOME => self.stack.check().map(|()| Head::Some)?,
            tag @ (LIST | MAP | STRUCT) => Head::Members(tag),
            // As JSON has them, which is what serde's `untagged` and `flatten` expect.
            VARIANT => {
                self.stack.check()?;
                let name = self.name()?;
                if self.takes(UNIT) { Head::Text(name) } else { Head::Variant(name) }
            }
            _ => return Err(Fault::damaged()),
        })
    }

    /// Shows `visitor` whatever is next.
    fn any<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        match self.head()? {
            Head::Unit => visitor.visit_unit(),
            Head::Bool(value) => visitor.visit_bool(value),
            Head::U8(value) => visitor.visit_u8(value),
            Head::I8(value) => visitor.visit_i8(value),
            Head::Unsigned(value) => visitor.visit_u64(value),
            Head::Signed(value) => visitor.visit_i64(value),
            Head::U128(value) => visitor.visit_u128(value),
            Head::I128(value) => visitor.visit_i128(value),
            Head::F32(value) => visitor.visit_f32(value),
            Head::F64(value) => visitor.visit_f64(value),
            Head::Char(value) => visitor.visit_char(value),
            Head::Text(text) => visitor.visit_str(text),
            Head::Bytes(bytes) => visitor.visit_bytes(bytes),
            Head::None => visitor.visit_none(),
            Head::Some => visitor.visit_some(self),
            Head::Members(tag) => self.members(tag, "", visitor),
            Head::Variant(name) => visitor.visit_map(Variant { decoder: self, name: Some(name) }),
        }
    }

    /// The next value if it is text, and else nothing. It stays next.
    fn peek_text(&self) -> &'a str {
        let bytes =
            (self.shape.first() == Some(&TEXT)).then(|| take_bytes(&mut { self.data }).ok());
        bytes.flatten().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    fn skip(&mut self) -> Result<(), Fault> {
        let was_skipping = std::mem::replace(&mut self.is_skipping, true);
        self.any(IgnoredAny).map(|_| self.is_skipping = was_skipping)
    }

    /// Refuses what is next, in serde's words for what it is.
    #[cold]
    fn mismatch(&mut self, expected: &dyn de::Expected) -> Fault {
        struct Nothing<'a>(&'a dyn de::Expected);
        impl Visitor<'_> for Nothing<'_> {
            type Value = std::convert::Infallible;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
        let Err(fault) = self.any(Nothing(expected));
        fault
    }
}

/// Methods that leave it to the visitor to accept or refuse what is next.
macro_rules! as_it_comes {
    ($($method:ident($($unused:ty),*)),*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, Fault> {
            self.any(visitor)
        }
    )*};
}

/// Methods that take a short way if the next tag is the one that they expect.
macro_rules! expecting {
    (|$this:ident, $visitor:ident| $($method:ident($($unused:ty),*) $tag:ident => $read:expr,)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* $visitor: V) -> Result<V::Value, Fault> {
            let $this = self;
            if $this.takes($tag) { $read } else { $this.any($visitor) }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'_> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.is_buffered = true;
        self.any(visitor)
    }

    as_it_comes! {
        deserialize_i128(), deserialize_u128(), deserialize_char(), deserialize_str(), deserialize_string(), deserialize_bytes(),
        deserialize_byte_buf(), deserialize_unit(), deserialize_unit_struct(&'static str), deserialize_seq(), deserialize_map(),
        deserialize_identifier()
    }

    expecting! { |this, visitor|
        deserialize_bool() BOOL => visitor.visit_bool(take_byte(&mut this.data)? != 0),
        deserialize_u8() U8 => visitor.visit_u8(take_byte(&mut this.data)?),
        deserialize_i8() I8 => visitor.visit_i8(take_byte(&mut this.data)? as i8),
        deserialize_u16() UNSIGNED => visitor.visit_u64(take_varint(&mut this.data)?),
        deserialize_u32() UNSIGNED => visitor.visit_u64(take_varint(&mut this.data)?),
        deserialize_u64() UNSIGNED => visitor.visit_u64(take_varint(&mut this.data)?),
        deserialize_i16() SIGNED => visitor.visit_i64(this.signed()?),
        deserialize_i32() SIGNED => visitor.visit_i64(this.signed()?),
        deserialize_i64() SIGNED => visitor.visit_i64(this.signed()?),
        deserialize_tuple(usize) LIST => this.members(LIST, "", visitor),
        deserialize_tuple_struct(&'static str, usize) LIST => this.members(LIST, "", visitor),
    }

    /// Only an `f32` is accepted, since serde would round an integer or an `f64` to fit.
    #[inline(always)]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.takes(F32) {
            visitor.visit_f32(f32::from_le_bytes(self.array()?))
        } else {
            Err(self.mismatch(&visitor))
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Some(&(F32 | F64)) = self.shape.first() {
            self.any(visitor)
        } else {
            Err(self.mismatch(&visitor))
        }
    }

    /// A value that was not optional is read as `Some`, so a patch can make a member optional.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.stack.check()?;

        if let Some(&(NONE | SOME)) = self.shape.first() {
            self.any(visitor)
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.stack.check().and_then(|()| visitor.visit_newtype_struct(self))
    }

    /// A list is refused, since serde would hand its items out to the members by position.
    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match [STRUCT, MAP].into_iter().find(|&tag| self.takes(tag)) {
            Some(tag) => self.members(tag, name, visitor),
            None => Err(self.mismatch(&visitor)),
        }
    }

    #[inline(always)]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.stack.check()?;

        if !self.takes(VARIANT) {
            return Err(self.mismatch(&visitor));
        }
        visitor.visit_enum(Variant { name: Some(self.name()?), decoder: self })
    }

    /// serde calls this for a member that it has no use for.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if !self.is_skipping {
            self.ignored.push(self.member);
        }
        self.skip().and_then(|()| visitor.visit_unit())
    }
}

struct Members<'a, 'b> {
    decoder: &'b mut Decoder<'a>,
    tag: u8,
    owner: &'a str,
    key: &'a str,
    /// The place of its first member in the census, if one is being taken.
    first: Option<usize>,
    /// The shape of a list's last item, and how many more have it.
    last: &'a [u8],
    repeats: u64,
}

impl<'a> Members<'a, '_> {
    /// Adds the member whose value is next to the census. If that is the one to spoil, it puts a byte in the value's place that no
    /// usual type accepts, ends the census, and gives the shape and the data to carry on with afterwards.
    #[cold]
    fn count_member(&mut self) -> Result<Option<[&'a [u8]; 2]>, Fault> {
        let (text, decoder) = (self.decoder.peek_text(), &mut *self.decoder);
        decoder.census.iter_mut().for_each(|census| census.enter(self.key, text, &mut self.first));
        if decoder.census.take_if(|census| census.inside == census.to_spoil).is_none() {
            return Ok(None);
        }
        decoder.skip()?;
        let rest = [decoder.shape, decoder.data];
        (decoder.shape, decoder.data) = (&[BYTES], &[1, 0xff]);
        Ok(Some(rest))
    }
}

impl<'de> de::SeqAccess<'de> for Members<'_, '_> {
    type Error = Fault;

    #[inline(always)]
    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Fault> {
        let decoder = &mut *self.decoder;
        if self.repeats == 0 && decoder.takes(REPEAT) {
            self.repeats = take_varint(&mut decoder.shape)?;
        }
        let (shape, data) = (decoder.shape, decoder.data.len());
        if self.repeats == 0 {
            if shape.first() == Some(&END) {
                return Ok(None);
            }
            let item = seed.deserialize(&mut *decoder)?;
            self.last = &shape[..shape.len() - decoder.shape.len()];
            return if self.last.is_empty() { Err(Fault::damaged()) } else { Ok(Some(item)) };
        }
        self.repeats -= 1;
        decoder.shape = self.last;
        let item = seed.deserialize(&mut *decoder)?;
        let is_sound =
            std::mem::replace(&mut decoder.shape, shape).is_empty() && decoder.data.len() < data;
        if is_sound && self.last.len() <= LONGEST_SHARED {
            Ok(Some(item))
        } else {
            Err(Fault::damaged())
        }
    }
}

impl<'de> de::MapAccess<'de> for Members<'_, '_> {
    type Error = Fault;

    #[inline(always)]
    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Fault> {
        match (self.tag, self.decoder.shape.first()) {
            (STRUCT, Some(0)) | (MAP, Some(&END)) => Ok(None),
            (STRUCT, _) => {
                self.key = self.decoder.name()?;
                seed.deserialize(StrDeserializer::new(self.key)).map(Some)
            }
            _ => {
                self.key = self.decoder.peek_text();
                seed.deserialize(&mut *self.decoder).map(Some)
            }
        }
    }

    #[inline(always)]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        self.decoder.member = (self.owner, self.key);
        let rest = if self.decoder.census.is_some() { self.count_member()? } else { None };
        let value =
            seed.deserialize(&mut *self.decoder).map_err(|fault| within(self.key, fault))?;
        match (rest, &mut self.decoder.census) {
            (Some(rest), _) => [self.decoder.shape, self.decoder.data] = rest,
            (None, Some(census)) => census.leave(),
            (None, None) => {}
        }
        Ok(value)
    }
}

/// Adds to a fault the name of the member in which it arose, unless it names one further in already.
#[cold]
fn within(field: &str, fault: Fault) -> Fault {
    if field.is_empty() || fault.0.starts_with('`') || fault.0.starts_with("in `") {
        fault
    } else {
        Fault::new(format_args!("in `{field}`, {fault}"))
    }
}

struct Variant<'a, 'b> {
    decoder: &'b mut Decoder<'a>,
    /// When serde reads the variant as a map, this is its only key, and is taken once that has been read.
    name: Option<&'a str>,
}

impl<'de> de::MapAccess<'de> for Variant<'_, '_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Fault> {
        self.name.take().map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        seed.deserialize(&mut *self.decoder)
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Fault;
    type Variant = Self;

    #[inline(always)]
    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.name.unwrap_or_default()))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Fault;

    #[inline(always)]
    fn unit_variant(self) -> Result<(), Fault> {
        de::Deserialize::deserialize(self.decoder)
            .map_err(|fault| within(self.name.unwrap_or_default(), fault))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Fault> {
        seed.deserialize(self.decoder).map_err(|fault| within(self.name.unwrap_or_default(), fault))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.decoder.any(visitor).map_err(|fault| within(self.name.unwrap_or_default(), fault))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.decoder.takes(STRUCT) {
            self.decoder.members(STRUCT, self.name.unwrap_or_default(), visitor)
        } else {
            Err(self.decoder.mismatch(&visitor))
        }
    }
}

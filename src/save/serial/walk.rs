//! Goes through one of a game's own values with serde, and tells a [`Sink`] its tags, names and data.
//!
//! Saves and the state hash both go through here, so they agree on what a value holds.

use super::shape::*;
use serde::{Serialize, ser};

/// What a member of a list, a map or a struct is found by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Its place in a list or a tuple.
    Place,
    /// Its name or its key.
    Key,
    /// Nothing: it is an item of a `HashSet`, whose order is by chance.
    Chance,
}

/// Takes the parts of a value, in the order of `docs/save-format.md`.
pub(super) trait Sink {
    /// What it keeps about a list, a map or a struct while the members go by.
    type Group: Default;
    /// Whether it is given all NaNs as one value, and is told [`Order::Chance`].
    const IS_HASH: bool = false;

    fn tag(&mut self, tag: u8);
    fn name(&mut self, name: &'static str);
    /// Data whose length follows from its tag.
    fn fixed(&mut self, bytes: &[u8]);
    fn varint(&mut self, value: u64);
    /// Data of any length.
    fn bytes(&mut self, bytes: &[u8]);

    /// These two come round each member, with its name or key.
    #[inline(always)]
    fn begin(&mut self, _: &mut Self::Group, _: Order) {}
    #[inline(always)]
    fn end(&mut self, _: &mut Self::Group, _: Order) {}
    /// This comes after the last member.
    #[inline(always)]
    fn close(&mut self, _: Self::Group) {}
}

/// Gives `sink` back once it has been told all of `value`.
#[inline(always)]
pub(super) fn walk<S: Sink>(value: &(impl Serialize + ?Sized), sink: S) -> Result<S, Fault> {
    let mut walk = Walk { sink, stack: StackLimit::from_here() };
    value.serialize(&mut walk).map(|()| walk.sink)
}

struct Walk<S> {
    sink: S,
    stack: StackLimit,
}

impl<S: Sink> Walk<S> {
    #[inline(always)]
    fn open(&mut self, tag: u8) -> Result<Members<'_, S>, Fault> {
        self.stack.check()?;
        self.sink.tag(tag);
        Ok(Members { walk: self, group: S::Group::default(), order: Order::Place })
    }

    #[inline(always)]
    fn variant(&mut self, name: &'static str) -> Result<&mut Self, Fault> {
        self.open(VARIANT)?;
        self.sink.name(name);
        Ok(self)
    }
}

/// The methods that write a tag, and then give `$data` to the method `$put` of the sink.
macro_rules! scalars {
    ($($tag:ident $($method:ident $type:ty),+: |$value:ident| $put:ident($data:expr);)*) => {$($(
        #[inline(always)]
        #[allow(clippy::useless_conversion, reason = "one line serves every width")]
        fn $method(self, $value: $type) -> Result<(), Fault> {
            self.sink.tag($tag);
            self.sink.$put($data);
            Ok(())
        }
    )+)*};
}

/// The methods that start a list, a map or a struct. With a name, it is inside that variant.
macro_rules! groups {
    ($($tag:ident $method:ident($($unused:ty),* $(; $name:ident)?),)*) => {$(
        #[inline(always)]
        fn $method(self, $(_: $unused,)* $($name: &'static str, _: usize)?) -> Result<Members<'a, S>, Fault> {
            self$(.variant($name)?)?.open($tag)
        }
    )*};
}

impl<'a, S: Sink> ser::Serializer for &'a mut Walk<S> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Members<'a, S>;
    type SerializeTuple = Members<'a, S>;
    type SerializeTupleStruct = Members<'a, S>;
    type SerializeTupleVariant = Members<'a, S>;
    type SerializeMap = Members<'a, S>;
    type SerializeStruct = Members<'a, S>;
    type SerializeStructVariant = Members<'a, S>;

    fn is_human_readable(&self) -> bool {
        false
    }

    scalars! {
        BOOL serialize_bool bool: |value| fixed(&[value.into()]);
        U8 serialize_u8 u8: |value| fixed(&[value]);
        I8 serialize_i8 i8: |value| fixed(&value.to_le_bytes());
        UNSIGNED serialize_u16 u16, serialize_u32 u32, serialize_u64 u64: |value| varint(value.into());
        SIGNED serialize_i16 i16, serialize_i32 i32, serialize_i64 i64: |value| varint(zigzag(value.into()));
        U128 serialize_u128 u128: |value| fixed(&value.to_le_bytes());
        I128 serialize_i128 i128: |value| fixed(&value.to_le_bytes());
        F32 serialize_f32 f32: |value| fixed(&if S::IS_HASH && value.is_nan() { [0xff; 4] } else { value.to_le_bytes() });
        F64 serialize_f64 f64: |value| fixed(&if S::IS_HASH && value.is_nan() { [0xff; 8] } else { value.to_le_bytes() });
        CHAR serialize_char char: |value| varint(value.into());
        TEXT serialize_str &str: |value| bytes(value.as_bytes());
        BYTES serialize_bytes &[u8]: |value| bytes(value);
    }

    groups! {
        LIST serialize_seq(Option<usize>),
        LIST serialize_tuple(usize),
        LIST serialize_tuple_struct(&str, usize),
        LIST serialize_tuple_variant(&str, u32; name),
        MAP serialize_map(Option<usize>),
        STRUCT serialize_struct(&str, usize),
        STRUCT serialize_struct_variant(&str, u32; name),
    }

    /// serde hands a `HashSet` over just as it does a `Vec`, so only the name of its type tells that its order is by chance.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), Fault> {
        let outer_type = || std::any::type_name::<I>().split('<').next().unwrap_or_default();
        let mut members = self.open(LIST)?;
        if S::IS_HASH && outer_type().ends_with("::HashSet") {
            members.order = Order::Chance;
        }
        items.into_iter().try_for_each(|item| members.item(&item))?;
        members.close(END)
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<(), Fault> {
        self.sink.tag(NONE);
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Fault> {
        value.serialize(self.open(SOME)?.walk)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result<(), Fault> {
        self.sink.tag(UNIT);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Fault> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Result<(), Fault> {
        self.variant(name)?.serialize_unit()
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Fault> {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        value.serialize(self.variant(name)?)
    }
}

/// Gives small negative numbers short varints too: 0, −1, 1, −2 become 0, 1, 2, 3.
#[inline(always)]
fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

/// A list, a map or a struct whose members are going by.
struct Members<'a, S: Sink> {
    walk: &'a mut Walk<S>,
    group: S::Group,
    /// That of a list's items.
    order: Order,
}

impl<S: Sink> Members<'_, S> {
    #[inline(always)]
    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Fault> {
        self.walk.sink.begin(&mut self.group, self.order);
        self.end_with(value, self.order)
    }

    /// Walks the value of a member that has begun, and ends the member.
    #[inline(always)]
    fn end_with(&mut self, value: &(impl Serialize + ?Sized), order: Order) -> Result<(), Fault> {
        value.serialize(&mut *self.walk).map(|()| self.walk.sink.end(&mut self.group, order))
    }

    #[inline(always)]
    fn close(self, tag: u8) -> Result<(), Fault> {
        self.walk.sink.close(self.group);
        self.walk.sink.tag(tag);
        Ok(())
    }
}

macro_rules! members {
    ($($listed:ident $method:ident),*; $($named:ident),*) => {
        $(impl<S: Sink> ser::$listed for Members<'_, S> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
                self.item(value)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.close(END)
            }
        })*
        $(impl<S: Sink> ser::$named for Members<'_, S> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Fault> {
                self.walk.sink.begin(&mut self.group, Order::Key);
                self.walk.sink.name(name);
                self.end_with(value, Order::Key)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.close(0)
            }
        })*
    };
}

members!(
    SerializeSeq serialize_element, SerializeTuple serialize_element, SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field; SerializeStruct, SerializeStructVariant
);

impl<S: Sink> ser::SerializeMap for Members<'_, S> {
    type Ok = ();
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        self.walk.sink.begin(&mut self.group, Order::Key);
        key.serialize(&mut *self.walk)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        self.end_with(value, Order::Key)
    }

    fn end(self) -> Result<(), Fault> {
        self.close(END)
    }
}

//! Saving a world's resources, and serde for worlds.

use super::codec::Writer;
use super::error::SaveError;
use super::parts::{
    Part, Parts, Saved, check_distinct, key_of, resource_term, start_afresh, write_named,
};
use super::schema::Loading;
use super::sums::Hashing;
use crate::world::{World, for_each_tuple};
use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{fmt, marker::PhantomData};

struct WorldVisitor<R>(PhantomData<R>);

macro_rules! worlds {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_mut, unused_variables, clippy::let_unit_value, reason = "the empty tuple")]
        const _: () = {
            const COUNT: usize = <[usize]>::len(&[$($index),*]);

            impl<$($type: Part),*> Parts for World<($($type,)*)> {
                fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError> {
                    let names: [String; COUNT] = [$(key_of::<$type>(writer.schema)),*];
                    check_distinct("resources", &names)?;
                    writer.put(&COUNT);
                    $(write_named(&names[$index], &self.resources.$index, writer)?;)*
                    Ok(())
                }

                fn read_parts(&mut self, mut saved: Saved) -> Result<(), SaveError> {
                    let loading = saved.loading;
                    let loadings: [Loading; COUNT] = [$(Loading { is_as_set_up: self.is_as_set_up($index), ..loading }),*];
                    let changes = ($(saved.take(&self.resources.$index, loadings[$index])?,)*);
                    // A part that nothing took is reported first, since a renamed resource also looks like a new one.
                    saved.finish("")?;
                    let changes = ($(match changes.$index {
                        None => start_afresh(&self.resources.$index, loadings[$index])?,
                        change => change,
                    },)*);
                    $(if let Some(change) = changes.$index {
                        change(&mut self.resources.$index);
                        self.written |= 1 << $index;
                    })*
                    Ok(())
                }

                fn hash_parts(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
                    Ok(0_u64 $(.wrapping_add(resource_term(&self.resources.$index, hashing)?))*)
                }

                fn track_parts(&mut self) {
                    $(self.resources.$index.track();)*
                }
            }

            /// As the tuple of its resources.
            impl<$($type: Serialize),*> Serialize for World<($($type,)*)> {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let mut tuple = serializer.serialize_tuple(COUNT)?;
                    $(tuple.serialize_element(&self.resources.$index)?;)*
                    tuple.end()
                }
            }

            impl<'de, $($type: Deserialize<'de>),*> Visitor<'de> for WorldVisitor<($($type,)*)> {
                type Value = ($($type,)*);

                fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    write!(f, "{COUNT} resources")
                }

                fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                    Ok(($(seq.next_element::<$type>()?.ok_or_else(|| de::Error::invalid_length($index, &self))?,)*))
                }
            }

            impl<$($type),*> Counted for ($($type,)*) {
                const COUNT: usize = COUNT;
            }
        };
    };
}

for_each_tuple!(worlds);

pub trait Counted {
    const COUNT: usize;
}

#[allow(private_bounds, reason = "it only says that every resource is `Deserialize`")]
impl<'de, R: crate::world::Resources + Counted> Deserialize<'de> for World<R>
where
    WorldVisitor<R>: Visitor<'de, Value = R>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_tuple(R::COUNT, WorldVisitor(PhantomData))
            .map(Self::with_resources)
    }
}

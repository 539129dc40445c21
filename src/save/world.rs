//! Saving a world's resources, and serde for worlds.

use super::parts::{check_distinct, key_of, write_named};
use super::{Checksum, Part, Parts, SaveError, Saved, Writer};
use crate::world::{World, for_each_tuple};
use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{fmt, marker::PhantomData};

struct WorldVisitor<R>(PhantomData<R>);

macro_rules! worlds {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_mut, unused_variables, reason = "the empty tuple")]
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
                    let changes = ($(saved.take(&self.resources.$index)?,)*);
                    saved.finish("")?;
                    $(if let Some(change) = changes.$index {
                        change(&mut self.resources.$index);
                    })*
                    Ok(())
                }

                fn sum_parts(&self, checksum: &mut Checksum) -> Result<(), SaveError> {
                    $(self.resources.$index.sum(checksum)?;)*
                    Ok(())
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

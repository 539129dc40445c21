//! Saving a world's resources, and serde for worlds.

use super::{Part, Parts, Reader, SaveError, Saved, Writer, write_named};
use crate::type_name;
use crate::world::{World, for_each_tuple};
use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{fmt, marker::PhantomData};

impl<T: Serialize + DeserializeOwned> Part for T {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        writer.try_put(self).map_err(|error| SaveError::unsaveable(type_name::of::<T>(), error))
    }

    fn read(&self, mut reader: Reader) -> Result<Self, SaveError> {
        let value = reader.take().and_then(|value| reader.finish().map(|()| value));
        value.map_err(|_| {
            SaveError::mismatch(type_name::of::<T>(), "does not have the fields that were saved")
        })
    }
}

fn check_distinct(names: &[String]) -> Result<(), SaveError> {
    let repeated = (0..names.len()).find(|&index| names[..index].contains(&names[index]));
    repeated.map_or(Ok(()), |index| {
        Err(SaveError::unsaveable(&names[index], "two resources have this name"))
    })
}

struct WorldVisitor<R>(PhantomData<R>);

macro_rules! worlds {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_mut, unused_variables, reason = "the empty tuple")]
        const _: () = {
            const COUNT: usize = <[usize]>::len(&[$($index),*]);

            impl<$($type: Part),*> Parts for World<($($type,)*)> {
                fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError> {
                    check_distinct(&[$(type_name::of::<$type>()),*])?;
                    writer.put(&COUNT);
                    $(write_named(&self.resources.$index, writer)?;)*
                    Ok(())
                }

                fn read_parts(&mut self, mut saved: Saved) -> Result<(), SaveError> {
                    let loaded = ($(saved.read(&self.resources.$index)?,)*);
                    saved.finish()?;
                    $(if let Some(resource) = loaded.$index {
                        self.resources.$index = resource;
                    })*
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

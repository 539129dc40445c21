//! Saving a world's resources, and serde for worlds.

use super::codec::Writer;
use super::error::SaveError;
use super::parts::{
    Change, Part, Parts, Saved, check_distinct, key_of, resource_term, start_afresh, write_named,
};
use super::schema::{Loading, Schema};
use super::sums::Hashing;
use crate::world::{World, for_each_tuple};
use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{any::Any, fmt, marker::PhantomData};

/// A [`Change`] of a resource of any type.
type AnyChange = Box<dyn FnOnce(&mut dyn Any)>;

/// A [`Part`] of any type. With it, the code for each length of tuple only lists the resources. The whole of loading, written out 33
/// times, would add seconds to every first build.
trait AnyPart: Any {
    fn key(&self, schema: &Schema) -> String;
    fn write_as(&self, name: &str, writer: &mut Writer) -> Result<(), SaveError>;
    fn take_from(
        &self,
        saved: &mut Saved,
        loading: Loading,
    ) -> Result<Option<AnyChange>, SaveError>;
    fn start_afresh(&self, loading: Loading) -> Result<Option<AnyChange>, SaveError>;
    fn term(&self, hashing: &mut Hashing) -> Result<u64, SaveError>;
}

impl<T: Part> AnyPart for T {
    fn key(&self, schema: &Schema) -> String {
        key_of::<T>(schema)
    }

    fn write_as(&self, name: &str, writer: &mut Writer) -> Result<(), SaveError> {
        write_named(name, self, writer)
    }

    fn take_from(
        &self,
        saved: &mut Saved,
        loading: Loading,
    ) -> Result<Option<AnyChange>, SaveError> {
        Ok(saved.take(self, loading)?.map(any_change))
    }

    fn start_afresh(&self, loading: Loading) -> Result<Option<AnyChange>, SaveError> {
        Ok(start_afresh(self, loading)?.map(any_change))
    }

    fn term(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        resource_term(self, hashing)
    }
}

fn any_change<T: Part>(change: Change<T>) -> AnyChange {
    Box::new(|resource| change(resource.downcast_mut().expect("it was read for this resource")))
}

fn write_all(resources: &[&dyn AnyPart], writer: &mut Writer) -> Result<(), SaveError> {
    let names: Vec<_> = resources.iter().map(|resource| resource.key(writer.schema)).collect();
    check_distinct("resources", &names)?;
    writer.put(&resources.len());
    resources.iter().zip(&names).try_for_each(|(resource, name)| resource.write_as(name, writer))
}

/// `written` has a bit for each resource that is no longer as it was set up.
fn read_all(
    resources: &mut [&mut dyn AnyPart],
    written: &mut u32,
    mut saved: Saved,
) -> Result<(), SaveError> {
    let (loading, was_written) = (saved.loading, *written);
    let loading = |index: usize| Loading { is_as_set_up: was_written >> index & 1 == 0, ..loading };
    let mut changes = Vec::new();
    for (index, resource) in resources.iter().enumerate() {
        changes.push((**resource).take_from(&mut saved, loading(index))?);
    }
    // A part that nothing took is reported first, since a renamed resource also looks like a new one.
    saved.finish("")?;
    for (index, change) in changes.iter_mut().enumerate().filter(|(_, change)| change.is_none()) {
        *change = (*resources[index]).start_afresh(loading(index))?;
    }
    for (index, change) in changes.into_iter().enumerate() {
        if let Some(change) = change {
            change(&mut *resources[index]);
            *written |= 1 << index;
        }
    }
    Ok(())
}

fn hash_all(resources: &[&dyn AnyPart], hashing: &mut Hashing) -> Result<u64, SaveError> {
    resources.iter().try_fold(0_u64, |sum, resource| Ok(sum.wrapping_add(resource.term(hashing)?)))
}

struct WorldVisitor<R>(PhantomData<R>);

/// The resource at `index` of a sequence that should be as long as `expected` says.
fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    seq: &mut A,
    index: usize,
    expected: &dyn de::Expected,
) -> Result<T, A::Error> {
    seq.next_element()?.ok_or_else(|| de::Error::invalid_length(index, expected))
}

macro_rules! worlds {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_mut, unused_variables, clippy::let_unit_value, reason = "the empty tuple")]
        const _: () = {
            const COUNT: usize = <[usize]>::len(&[$($index),*]);

            impl<$($type: Part),*> Parts for World<($($type,)*)> {
                fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError> {
                    write_all(&[$(&self.resources.$index),*], writer)
                }

                fn read_parts(&mut self, saved: Saved) -> Result<(), SaveError> {
                    read_all(&mut [$(&mut self.resources.$index),*], &mut self.written, saved)
                }

                fn hash_parts(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
                    hash_all(&[$(&self.resources.$index),*], hashing)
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
                    Ok(($(next::<$type, A>(&mut seq, $index, &self)?,)*))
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

//! The block that holds the values of one column or resource.

use super::decode::{Decoder, Encoded};
use super::encode::Encoder;
use super::losses;
use super::purpose::Purpose;
use super::shape::{self, Fault, LONGEST_SHARED, OWN_SHAPE, StackLimit};
use postcard::de_flavors::Flavor;
use serde::{Serialize, de::DeserializeOwned};

const MAX_NAMES: u64 = 1 << 16;

/// A block, and how to read it.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub block: &'a [u8],
    /// Format 1 has values by position, with no shapes.
    pub has_shapes: bool,
    /// Whether a member may be lost, given the name of its struct, which is empty if serde does not tell, and its own.
    pub may_drop: &'a dyn Fn(&str, &str) -> bool,
}

/// Appends a block. It reads every value back, so that no save is written that cannot be opened.
pub fn write_values<'v, T: Serialize + DeserializeOwned + 'v>(
    mut values: impl Iterator<Item = &'v T>,
    bytes: &mut Vec<u8>,
) -> Result<(), Fault> {
    let (mut encoder, start) = (Encoder::default(), bytes.len());
    let count = values.try_fold(0, |count, value| encoder.push(value).map(|()| count + 1))?;
    encoder.finish(bytes);
    let stored = Stored { block: &bytes[start..], has_shapes: true, may_drop: &|_, _| false };
    Purpose::Checking.during(|| stored.read(0..count, |_: usize, _: T| {})).map_err(|fault| {
        Fault::new(format_args!("serde cannot read it back as it was written: {fault}"))
    })
}

impl Stored<'_> {
    /// Gives `put` each of `places` with the next value. The block must have just so many, and none may lose a member.
    pub fn read<T: Serialize + DeserializeOwned, P>(
        self,
        places: impl Iterator<Item = P>,
        put: impl FnMut(P, T),
    ) -> Result<(), Fault> {
        read_each(self, places, put, |saved, loaded, ignored| {
            let owner_of = |name| ignored.iter().find(|member| member.1 == name).map(|own| own.0);
            let lost = losses::find(saved, loaded)?;
            self.refuse_any(lost.into_iter().map(|name| (owner_of(name).unwrap_or(""), name)))
        })
    }

    /// As [`read`](Self::read), for a type that the game keeps only to convert from, and may not be able to write.
    pub fn read_old<T: DeserializeOwned, P>(
        self,
        places: impl Iterator<Item = P>,
        put: impl FnMut(P, T),
    ) -> Result<(), Fault> {
        read_each(self, places, put, |_, _, ignored| self.refuse_any(ignored.iter().copied()))
    }

    fn refuse_any<'a>(
        self,
        mut lost: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Fault> {
        lost.find(|(owner, name)| !(self.may_drop)(owner, name)).map_or(Ok(()), |(owner, name)| {
            let joint = if owner.is_empty() { "" } else { "::" };
            Err(Fault::new(format_args!(
                "`{owner}{joint}{name}` is in the save but not in the game"
            )))
        })
    }
}

/// `check` is called for each value that may have lost a member, with the members that serde is known to have passed over.
fn read_each<T: DeserializeOwned, P>(
    Stored { mut block, has_shapes, may_drop }: Stored,
    places: impl Iterator<Item = P>,
    mut put: impl FnMut(P, T),
    check: impl Fn(Encoded, &T, &[(&str, &str)]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    if !has_shapes {
        return read_by_position(block, places, put);
    }
    let mut list = || {
        let count = shape::take_varint(&mut block)?;
        (0..count.min(MAX_NAMES))
            .map(|_| shape::take_bytes(&mut block))
            .collect::<Result<Vec<_>, _>>()
    };
    let names = list()?
        .into_iter()
        .map(str::from_utf8)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|_| Fault::damaged())?;
    let shared = list()?;
    if shared.iter().any(|shape| shape.len() > LONGEST_SHARED) {
        return Err(Fault::damaged());
    }
    let (mut picks, mut own_shapes) =
        (shape::take_bytes(&mut block)?, shape::take_bytes(&mut block)?);
    let (mut decoder, has_picks) = (Decoder::new(&names, block), !picks.is_empty());
    for place in places {
        let shape = match if has_picks { shape::take_byte(&mut picks)? } else { 0 } {
            OWN_SHAPE => shape::take_bytes(&mut own_shapes)?,
            pick => shared.get(usize::from(pick)).ok_or_else(Fault::damaged)?,
        };
        let saved = Encoded { names: &names, shape, data: decoder.data };
        let value = decoder.read(shape)?;
        if decoder.is_buffered || decoder.ignored.iter().any(|(owner, name)| !may_drop(owner, name))
        {
            check(saved, &value, &decoder.ignored)?;
        }
        decoder.ignored.clear();
        decoder.is_buffered = false;
        put(place, value);
    }
    if picks.is_empty() && own_shapes.is_empty() {
        decoder.finish()
    } else {
        Err(Fault::left_over())
    }
}

fn read_by_position<T: DeserializeOwned, P>(
    bytes: &[u8],
    mut places: impl Iterator<Item = P>,
    mut put: impl FnMut(P, T),
) -> Result<(), Fault> {
    let mut too_deep = None;
    let mut reader = postcard::Deserializer::from_flavor(Guarded {
        bytes,
        stack: StackLimit::from_here(),
        too_deep: &mut too_deep,
    });
    let read =
        places.try_for_each(|place| T::deserialize(&mut reader).map(|value| put(place, value)));
    match read.and_then(|()| reader.finalize()) {
        Ok(0) => Ok(()),
        Ok(_) => Err(Fault::left_over()),
        Err(error) => Err(too_deep.unwrap_or_else(|| Fault::new(error))),
    }
}

/// postcard's input, with a limit on the stack. Every level of a recursive value takes a byte, so that is where it is checked.
struct Guarded<'a> {
    bytes: &'a [u8],
    stack: StackLimit,
    too_deep: &'a mut Option<Fault>,
}

impl<'a> Flavor<'a> for Guarded<'a> {
    /// How many bytes are left.
    type Remainder = usize;
    type Source = ();

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        if let Err(fault) = self.stack.check() {
            *self.too_deep = Some(fault);
            return Err(postcard::Error::DeserializeBadEncoding);
        }
        self.bytes.split_off_first().copied().ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.bytes.len())
    }

    #[inline]
    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.split_off(..count).ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }

    fn finalize(self) -> postcard::Result<usize> {
        Ok(self.bytes.len())
    }
}

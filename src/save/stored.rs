//! The values of one column or resource in a save, in either format.

use super::Loading;
use super::decode::Decoder;
use super::shape::{self, Fault, LONGEST_SHARED, OWN_SHAPE, StackLimit};
use postcard::de_flavors::Flavor;
use serde::de::DeserializeOwned;

const MAX_NAMES: u64 = 1 << 16;

/// Gives `put` each of `places` with the next value of a block, which must have just so many.
pub(super) fn read_values<T: DeserializeOwned, P>(
    mut block: &[u8],
    loading: Loading,
    mut places: impl Iterator<Item = P>,
    mut put: impl FnMut(P, T),
) -> Result<(), Fault> {
    if loading.format == 1 {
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
    let (mut decoder, has_picks) = (Decoder::new(&names, loading.schema, block), !picks.is_empty());
    while let Some(place) = places.next() {
        let shape = match if has_picks { shape::take_byte(&mut picks)? } else { 0 } {
            OWN_SHAPE => shape::take_bytes(&mut own_shapes)?,
            pick => shared.get(usize::from(pick)).ok_or_else(Fault::damaged)?,
        };
        put(place, decoder.read(shape)?);
        // The first value has shown that the rest need no checking.
        if !has_picks && decoder.is_positional {
            return read_by_position(decoder.data, places, put);
        }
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

/// Every level of a recursive value takes a byte, so that is where the stack is checked.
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

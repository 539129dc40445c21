//! The block that holds the values of one column or resource.

use super::decode::{Decoder, Encoded, Named};
use super::encode::Encoder;
use super::losses::{self, Lost};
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
        self.read_each(places, put, losses::find)
    }

    /// As [`read`](Self::read), for a type that the game keeps only to convert from, and may not be able to write.
    pub fn read_old<T: DeserializeOwned, P>(
        self,
        places: impl Iterator<Item = P>,
        put: impl FnMut(P, T),
    ) -> Result<(), Fault> {
        self.read_each(places, put, |_, _, ignored| Ok(ignored.to_vec()))
    }

    fn read_each<T: DeserializeOwned, P>(
        self,
        mut places: impl Iterator<Item = P>,
        mut put: impl FnMut(P, T),
        find_lost: FindLost<T>,
    ) -> Result<(), Fault> {
        self.with_values(&mut |values| {
            for place in &mut places {
                put(place, values.next(find_lost)?);
            }
            Ok(())
        })
    }

    /// Lends `read` the block's values, and then checks that it has taken them all. This is not generic, so that a game does not
    /// compile it again for each of its types.
    fn with_values(
        mut self,
        read: &mut dyn FnMut(&mut Values) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (mut names, mut shared, mut picks, mut own_shapes) = Default::default();
        if self.has_shapes {
            let texts = take_list(&mut self.block)?.into_iter().map(str::from_utf8);
            names = texts.collect::<Result<Vec<_>, _>>().map_err(|_| Fault::damaged())?;
            shared = take_list(&mut self.block)?;
            if shared.iter().any(|shape| shape.len() > LONGEST_SHARED) {
                return Err(Fault::damaged());
            }
            picks = shape::take_bytes(&mut self.block)?;
            own_shapes = shape::take_bytes(&mut self.block)?;
        }
        let (decoder, has_picks) = (Decoder::new(&names, self.block), !picks.is_empty());
        let mut values =
            Values { stored: self, decoder, shared: &shared, has_picks, picks, own_shapes };
        read(&mut values)?;
        if values.picks.is_empty() && values.own_shapes.is_empty() {
            values.decoder.finish()
        } else {
            Err(Fault::left_over())
        }
    }
}

fn take_list<'a>(block: &mut &'a [u8]) -> Result<Vec<&'a [u8]>, Fault> {
    let count = shape::take_varint(block)?;
    (0..count.min(MAX_NAMES)).map(|_| shape::take_bytes(block)).collect()
}

/// Lists the members that a value has lost, given it as saved and as loaded, and the members that serde is known to have passed over.
type FindLost<T> = for<'a> fn(Encoded<'a>, &T, &[Named<'a>]) -> Lost<'a>;

/// What is left to read of a block.
struct Values<'a> {
    stored: Stored<'a>,
    decoder: Decoder<'a>,
    shared: &'a [&'a [u8]],
    /// If there are no picks, every value has the first shared shape.
    has_picks: bool,
    picks: &'a [u8],
    own_shapes: &'a [u8],
}

impl<'a> Values<'a> {
    fn next<T: DeserializeOwned>(&mut self, find_lost: FindLost<T>) -> Result<T, Fault> {
        if !self.stored.has_shapes {
            return read_by_position(&mut self.decoder);
        }
        let shape = self.next_shape()?;
        let saved = self.decoder.next_as(shape);
        let value = self.decoder.read(shape)?;
        if self.decoder.is_buffered || !self.decoder.ignored.is_empty() {
            self.refuse_losses(&|ignored| find_lost(saved, &value, ignored))?;
        }
        Ok(value)
    }

    #[inline]
    fn next_shape(&mut self) -> Result<&'a [u8], Fault> {
        match if self.has_picks { shape::take_byte(&mut self.picks)? } else { 0 } {
            OWN_SHAPE => shape::take_bytes(&mut self.own_shapes),
            pick => self.shared.get(usize::from(pick)).copied().ok_or_else(Fault::damaged),
        }
    }

    /// Fails if the value just read has lost a member that it may not drop.
    fn refuse_losses(&mut self, find_lost: &dyn Fn(&[Named<'a>]) -> Lost<'a>) -> Result<(), Fault> {
        let must_keep = |(owner, name): &Named| !(self.stored.may_drop)(owner, name);
        let Decoder { is_buffered, ignored, .. } = &mut self.decoder;
        if (*is_buffered || ignored.iter().any(must_keep))
            && let Some((owner, name)) = find_lost(ignored)?.into_iter().find(must_keep)
        {
            let joint = if owner.is_empty() { "" } else { "::" };
            return Err(Fault::new(format_args!(
                "`{owner}{joint}{name}` is in the save but not in the game"
            )));
        }
        ignored.clear();
        *is_buffered = false;
        Ok(())
    }
}

/// Reads a value of format 1 from the decoder's data.
fn read_by_position<T: DeserializeOwned>(decoder: &mut Decoder) -> Result<T, Fault> {
    let mut too_deep = None;
    let input = Guarded {
        bytes: &mut decoder.data,
        stack: StackLimit::from_here(),
        too_deep: &mut too_deep,
    };
    let value = T::deserialize(&mut postcard::Deserializer::from_flavor(input));
    value.map_err(|error| too_deep.unwrap_or_else(|| Fault::new(error)))
}

/// postcard's input, with a limit on the stack. Every level of a recursive value takes a byte, so that is where it is checked.
struct Guarded<'a, 'b> {
    bytes: &'a mut &'b [u8],
    stack: StackLimit,
    too_deep: &'a mut Option<Fault>,
}

impl<'a> Flavor<'a> for Guarded<'a, '_> {
    type Remainder = ();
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

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

//! Saving and hashing a field's lists of the rows that entered a state, expired or lost a tag.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::schema::Loading;
use super::serial::tidy;
use super::sums::hash_words;
use crate::field::Arrival;

pub(super) fn hash_arrivals<R>(lists: [&[Arrival<R>]; 3]) -> u64 {
    hash_words(lists.map(|list| hash_words(list.iter().flat_map(|arrival| arrival.words()))))
}

pub(super) fn write_arrivals<R>(arrivals: &[Arrival<R>], writer: &mut Writer) {
    writer.put(&arrivals.len());
    for &Arrival { id, position, times } in arrivals {
        writer.put(&(id, tidy(position.to_array()), times));
    }
}

pub(super) fn read_arrivals<R>(
    reader: &mut Reader,
    loading: Loading,
) -> Result<Vec<Arrival<R>>, SaveError> {
    reader.list(usize::MAX, |reader| {
        let (id, position): (_, [f32; 2]) = reader.take()?;
        let times = if loading.format < 3 { 1 } else { reader.take()? };
        Ok(Arrival { id, position: position.into(), times })
    })
}

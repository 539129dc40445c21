//! Saving and hashing a field: its table, then what each row has beside its columns.

use super::arrivals::{hash_arrivals, read_arrivals, write_arrivals};
use super::bodies::{self, CLOCKS, EXPIRED, TAGS, mix_unless_zero, write_section};
use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::{Alone, Change, Part, replacing};
use super::schema::Loading;
use super::serial::{hash_name, term};
use super::sums::{Hashing, hash_words};
use super::table::{self, SavedRow, SavedState};
use super::timing;
use crate::field::{Field, Parcel};
use crate::sprite::Clip;
use crate::table::{Row, State};

const MAX_VARIANTS: usize = 1 << 16;

impl<R: SavedRow> Alone for Field<R> {}

impl<R: SavedRow> Part for Field<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        table::write(&self.table, writer)?;
        write_rest(self, writer)
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut field = self.with_same_rules();
        let states;
        (field.table, states) = table::read(&mut reader, loading)?;
        let mut clips = Vec::new();
        for state in &states {
            let names = reader.list(MAX_VARIANTS, Reader::take::<&str>)?;
            let published = read_arrivals(&mut reader, loading)?;
            let pending = read_arrivals(&mut reader, loading)?;
            let Some(own) = state.own else { continue };
            field.arrivals.published[own].extend(published);
            field.arrivals.pending[own].extend(pending);
            clips.extend((!state.is_folded).then(|| (names, clip_names(self, own))));
        }
        bodies::read(&mut field.bodies, &field.table.roster, &mut reader)?;
        read_sections(&mut field, &states, &mut reader, loading)?;
        if clips.iter().any(|(old, new)| old != new) {
            bodies::renumber_variants(&mut field.bodies, &field.table.roster, &clips, &|old| {
                loading.schema.clip_after::<R>(old)
            })?;
        }
        (0..R::State::ALL.len()).for_each(|state| field.requeue_state(state, false));
        Ok(self.becoming(field))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(self.becoming(self.with_same_rules())))
    }

    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        let states = table::state_keys::<R>(hashing.schema).into_iter().enumerate();
        let states = states.fold(0_u64, |sum, (state, key)| {
            let hash = mix_unless_zero(
                hash_arrivals(self.arrivals.of(state)),
                timing::clock_words(self, state),
            );
            sum.wrapping_add(term(hash_name(key), hash))
        });
        let (table, bodies) = (
            table::hash(&self.table, hashing)?,
            bodies::hash(&self.bodies, &self.table.roster, hashing),
        );
        let labels = states.wrapping_add(timing::hash_tags(self, hashing));
        let stride =
            self.bodies.walkers().stride().map_or([0; 2], |(column, factor)| {
                [1 + u64::from(column), factor.to_bits().into()]
            });
        let hash =
            mix_unless_zero(hash_words([table, bodies, labels, self.bodies.ages().now]), stride);
        Ok(mix_unless_zero(hash, self.origin().map(f64::to_bits)))
    }

    fn track(&mut self) {
        self.track_changes();
    }
}

impl<R: SavedRow> Alone for Parcel<R> {}

/// As the field that holds its rows.
impl<R: SavedRow> Part for Parcel<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        Field::write(self, writer)
    }

    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut field = self.with_same_rules();
        field.read(reader, loading)?(&mut field);
        Ok(replacing(Self::of(field)))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(replacing(Self::of(self.with_same_rules()))))
    }

    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        self.remembered_hash(hashing.is_kept(), || Field::hash(self, hashing))
    }
}

impl<R: Row> Field<R> {
    /// The change that puts `new` in this one's place, and keeps its tracking.
    fn becoming(&self, mut new: Self) -> Change<Self> {
        if self.table.columns.is_tracking() {
            new.track_changes();
        }
        replacing(new)
    }
}

fn clip_names<R: Row>(field: &Field<R>, state: usize) -> Vec<&str> {
    field.bodies.clip_table().clips_of(state).iter().take(MAX_VARIANTS).map(Clip::name).collect()
}

/// Writes all that follows the table.
fn write_rest<R: Row>(field: &Field<R>, writer: &mut Writer) -> Result<(), SaveError> {
    let states = 0..R::State::ALL.len();
    for state in states.clone() {
        let [published, pending, _] = field.arrivals.of(state);
        writer.put(&clip_names(field, state));
        [published, pending].into_iter().for_each(|list| write_arrivals(list, writer));
    }
    bodies::write(&field.bodies, &field.table.roster, writer, &|section, writer| {
        match section {
            EXPIRED if field.arrivals.expired.iter().any(|list| !list.is_empty()) => {
                writer.put(&EXPIRED);
                states
                    .clone()
                    .for_each(|state| write_arrivals(field.arrivals.of(state)[2], writer));
            }
            CLOCKS => write_section(CLOCKS, &timing::saved_clocks(field), writer),
            TAGS => timing::write_tags(TAGS, field, writer)?,
            _ => {}
        }
        Ok(())
    })
}

fn read_sections<R: Row>(
    field: &mut Field<R>,
    states: &[SavedState],
    reader: &mut Reader,
    loading: Loading,
) -> Result<(), SaveError> {
    let mut last = None;
    while !reader.0.is_empty() {
        let number =
            Some(reader.take::<u8>()?).filter(|&number| last.replace(number) < Some(number));
        match number {
            Some(EXPIRED) => {
                for state in states {
                    let rows = read_arrivals(reader, loading)?;
                    state.own.into_iter().for_each(|own| field.arrivals.expired[own].extend(&rows));
                }
            }
            Some(CLOCKS) => timing::read_clocks(field, states, reader)?,
            Some(TAGS) => timing::read_tags(field, reader, loading)?,
            _ => bodies::read_section(number, &mut field.bodies, &field.table.roster, reader)?,
        }
    }
    Ok(())
}

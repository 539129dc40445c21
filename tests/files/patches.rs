//! Random patches to random games. Each save must load right, or be refused by name.
//!
//! Keys let one row type stand for many: they give its columns and states any names, and so any order. A resource's struct
//! is made at run time, and read as serde's derive would.

use crate::support::dice::Dice;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeStruct};
use std::{cell::RefCell, collections::BTreeMap, fmt};
use sward::{Column, Schema, World, prelude::*};

const NAMES: [&str; 7] = ["ash", "bay", "cob", "dun", "elm", "fen", "gum"];

table! {
    struct Unit { a: u32 = 7, b: u32 = 7, c: u32 = 7, d: f32 = 7.0 }
    enum Job { A, B, C }
}
const WHOLE: [Column<Unit, u32>; 3] = [Unit::a, Unit::b, Unit::c];

thread_local!(static FIELDS: RefCell<Vec<&'static str>> = RefCell::default());

/// A struct with the fields in `FIELDS`, each with a default of 7.
#[derive(Default)]
struct Record(BTreeMap<&'static str, u32>);

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Record", self.0.len())?;
        FIELDS.with_borrow(|fields| {
            fields.iter().try_for_each(|name| record.serialize_field(name, &self.0[name]))
        })?;
        record.end()
    }
}

impl<'de> Visitor<'de> for Record {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            match self.0.get_mut(&*name) {
                Some(value) => *value = map.next_value()?,
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let defaults = FIELDS.with_borrow(|fields| fields.iter().map(|&name| (name, 7)).collect());
        deserializer.deserialize_struct("Record", &[], Self(defaults))
    }
}

fn shuffled(dice: &mut Dice, count: usize) -> Vec<&'static str> {
    let mut names = NAMES.to_vec();
    (0..count).map(|_| names.remove(dice.below(names.len() as u32) as usize)).collect()
}

fn keyed(columns: &[&str], states: &[&str]) -> Schema {
    let schema = WHOLE
        .into_iter()
        .zip(columns)
        .fold(Schema::new(), |schema, (column, name)| schema.key(column, name));
    Job::ALL
        .iter()
        .zip(states)
        .fold(schema.key(Unit::d, columns[3]), |schema, (&state, name)| schema.key(state, name))
}

#[test]
fn every_save_is_right_or_refused_by_name() {
    let mut outcomes = [0; 2];
    for seed in 0..4000 {
        let mut dice = Dice(seed);
        let [old, new] = [(); 2]
            .map(|()| [4, 3, 1 + dice.below(4) as usize].map(|count| shuffled(&mut dice, count)));
        let mut units = Field::new(16.0);
        let states = 1 + dice.below(3);
        for _ in 0..=dice.below(9) {
            let [a, b, c, d] = [(); 4].map(|()| 8 + dice.below(1000));
            units.spawn(
                Job::ALL[dice.below(states) as usize],
                dice.direction(),
                Unit { a, b, c, d: d as f32 },
            );
        }
        units.select(1..2).despawn();
        FIELDS.set(old[2].clone());
        let record = Record(old[2].iter().map(|&name| (name, 8 + dice.below(1000))).collect());
        let before = World::with_resources((units, record));
        let save = keyed(&old[0], &old[1]).to_bytes(&before).unwrap();
        let (units, record) = before.into_resources();

        // Each old name that has gone is renamed, dropped or forgotten, and each change of type converted or forgotten.
        let (mut schema, mut forgotten) = (keyed(&new[0], &new[1]), Vec::new());
        let mut sources: Vec<_> =
            new[0].iter().map(|name| old[0].iter().position(|old| old == name)).collect();
        for (from, &name) in old[0].iter().enumerate().filter(|(_, name)| !new[0].contains(name)) {
            match (dice.below(12), sources.iter().position(Option::is_none)) {
                (0, _) => forgotten.push(name),
                (1..8, Some(to)) => {
                    sources[to] = Some(from);
                    schema = if to < 3 {
                        schema.was(WHOLE[to], name)
                    } else {
                        schema.was(Unit::d, name)
                    };
                }
                _ => schema = schema.dropped(&format!("Unit::{name}")),
            }
        }
        for (to, from) in sources.iter().enumerate().filter_map(|(to, from)| Some((to, (*from)?))) {
            match (to == 3, from == 3) {
                (to, own) if to == own => {}
                _ if dice.below(8) == 0 => forgotten.push(old[0][from]),
                (true, _) => schema = schema.convert(Unit::d, |old: u32| old as f32),
                _ => schema = schema.convert(WHOLE[to], |old: f32| old as u32),
            }
        }
        let mut jobs = Vec::new();
        for (&job, &name) in Job::ALL.iter().zip(&old[1]) {
            let kept = new[1].iter().position(|new| *new == name);
            jobs.push(Job::ALL[kept.unwrap_or(dice.below(3) as usize)]);
            match kept {
                None if dice.below(6) > 0 => schema = schema.was(jobs[job.index()], name),
                None if units.count(job) > 0 => forgotten.push(name),
                _ => {}
            }
        }
        for &name in old[2].iter().filter(|name| !new[2].contains(name)) {
            if dice.below(10) == 0 {
                forgotten.push(name)
            } else {
                schema = schema.dropped(&format!("Record::{name}"))
            }
        }

        FIELDS.set(new[2].clone());
        let mut after = World::with_resources((Record::default(), Field::<Unit>::new(16.0)));
        let result = schema.load_bytes(&mut after, &save).map_err(|error| error.to_string());
        let (new_record, new_units) = after.into_resources();
        outcomes[usize::from(result.is_ok())] += 1;
        if let Err(error) = result {
            assert!(
                forgotten.iter().any(|name| error.contains(&format!("{name}`"))),
                "seed {seed}: {error}"
            );
            assert!(new_units.is_empty() && new_record.0.is_empty());
            continue;
        }
        assert!(forgotten.is_empty() && new_units.len() == units.len(), "seed {seed}");
        assert!(
            new[2]
                .iter()
                .all(|name| new_record.0[name] == record.0.get(name).copied().unwrap_or(7)),
            "seed {seed}"
        );
        new_units.validate();
        for (id, unit) in units.query(..).iter() {
            let (old, new) =
                ([*unit.a, *unit.b, *unit.c, *unit.d as u32], new_units.get(id).unwrap());
            let expected = sources.iter().map(|from| from.map_or(7, |from| old[from]));
            assert!(expected.eq([*new.a, *new.b, *new.c, *new.d as u32]), "seed {seed}");
            assert_eq!(
                (new_units.state(id), new_units.position(id)),
                (Some(jobs[units.state(id).unwrap().index()]), units.position(id))
            );
        }
    }
    assert!(outcomes.iter().all(|&count| count > 800), "{outcomes:?}");
}

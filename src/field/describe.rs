//! Rows and rules as text, for finding out what a field is doing.

use super::parts::Length;
use super::{Field, StateRules};
use crate::clock::{self, FOREVER, Wait};
use crate::geom::{Hitbox, Layers};
use crate::sprite::{Ageing, Sprite};
use crate::table::{Id, Row, State, Tag};
use std::fmt::{self, Debug, Write};

impl<R: Row> Field<R> {
    /// All about one row, on several lines, for a person to read. The wording may change in any release.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Crop { water: u8 } enum Growth { Seed, Ripe } }
    /// let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Seed).after(60.0, Growth::Ripe);
    /// let wheat = crops.spawn(Growth::Seed, [4.0, 2.0], Crop { water: 3 });
    /// crops.step(15.0);
    /// assert!(crops.describe(wheat).contains("state: Seed for 15 s, then Ripe in 45 s"));
    /// ```
    #[doc(alias = "inspect", alias = "debug")]
    pub fn describe(&self, id: Id<R>) -> String
    where
        for<'a> R::Ref<'a>: Debug,
    {
        let (Some(row), Some(columns)) = (self.row_of(id), self.get(id)) else {
            return format!("{id:?} is dead");
        };
        let mut text = format!("{id:?}\n");
        self.write_row(id, row, &mut text).expect("a string takes any text");
        text + &format!("columns: {columns:?}")
    }

    fn write_row(&self, id: Id<R>, row: usize, text: &mut String) -> fmt::Result {
        let (bodies, state) = (&self.bodies, usize::from(self.table.roster.states()[row]));
        let (age, timer) = (bodies.ages().age(row), bodies.ages().timer(row));
        write!(text, "state: {} for {} s", R::State::ALL[state].name(), clock::seconds(age))?;
        match bodies.time_left(row, state) {
            Some(left) => {
                write!(text, ", then {} in {} s", self.next_of(state), clock::seconds(left))?
            }
            None => write!(text, ", with no end")?,
        }
        if bodies.ages().exits[state].clock.is_paused() {
            write!(text, ", but its state's timers are paused")?;
        } else if timer.rate != 1.0 {
            write!(text, ", at a rate of {}", timer.rate)?;
        }
        for &tag in R::Tag::ALL {
            match self.tag_time_left(id, tag) {
                Some(f64::INFINITY) => write!(text, "\ntag: {}, with no end", tag.name())?,
                Some(left) => write!(text, "\ntag: {} for {} s more", tag.name(), left as f32)?,
                None => {}
            }
        }

        let outfit = bodies.outfit(row);
        write!(text, "\nposition: {}", bodies.positions()[row])?;
        writeln!(
            text,
            "{}",
            if bodies.walkers().asleep().contains(row) { ", asleep in a crowd" } else { "" }
        )?;
        let mut unless_usual = |name: &str, is_usual: bool, value: &dyn Debug| {
            if is_usual { Ok(()) } else { writeln!(text, "{name}: {value:?}") }
        };
        unless_usual("hitbox", outfit.hitbox == Hitbox::POINT, &outfit.hitbox)?;
        unless_usual(
            "footprint",
            outfit.footprint.is_none(),
            &outfit.footprint.unwrap_or_default(),
        )?;
        unless_usual("layers", outfit.layers == Layers::default(), &outfit.layers)?;
        unless_usual("sprite", outfit.sprite == Sprite::new(), &outfit.sprite)?;
        let Some(clip) = bodies.clip_table().clip(state as u8, outfit.sprite.variant) else {
            return writeln!(text, "clip: none, so it is not drawn");
        };
        let step = outfit.sprite.pace(clip, bodies.ages().shifts.get(row)).step_at(clip, age);
        writeln!(text, "clip: {clip:?}, at frame {}", step.frame)
    }

    fn next_of(&self, state: usize) -> &'static str {
        self.rules[state].next.map_or("Despawn", State::name)
    }

    /// How long rows stay in `state`, if they ever leave.
    fn wait_of(&self, state: usize) -> Option<String> {
        let seconds = clock::seconds;
        Some(match (self.bodies.ages().exits[state].wait, self.rules[state].length) {
            (Wait::Never, _) | (_, Some(Length::Fixed(FOREVER))) => return None,
            (Wait::For(wait), _) | (_, Some(Length::Fixed(wait))) => format!("{} s", seconds(wait)),
            (_, Some(Length::Drawn { least, width, .. })) => {
                format!("{} to {} s", seconds(least), seconds(least + width))
            }
            (_, Some(column)) => format!("the seconds in `{}`", column.column_name()),
            (_, None) => "its clip".into(),
        })
    }
}

/// Shows the rules that have been set.
impl<R: Row> Debug for StateRules<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (field, state) = (&*self.field, self.state);
        let (clips, mut out) = (field.bodies.clip_table(), f.debug_struct("StateRules"));
        out.field("state", &R::State::ALL[state]).field("clips", &clips.clips_of(state));
        if let Some(wait) = field.wait_of(state) {
            out.field("after", &format_args!("{wait}"))
                .field("next", &format_args!("{}", field.next_of(state)));
        }
        let Ageing { fade_in, fade_out, tints, scales, spin } = clips.ageing(state);
        let is_paused = field.bodies.ages().exits[state].clock.is_paused();
        let others: [(_, bool, &dyn Debug); 7] = [
            ("keeps_playhead", field.rules[state].keeps_playhead, &true),
            ("is_paused", is_paused, &true),
            ("fade_in", *fade_in > 0, &clock::seconds(*fade_in)),
            ("fade_out", *fade_out > 0, &clock::seconds(*fade_out)),
            ("tint_over_life", !tints.is_empty(), tints),
            ("scale_over_life", !scales.is_empty(), scales),
            ("spin", *spin != 0.0, spin),
        ];
        others
            .iter()
            .filter(|other| other.1)
            .for_each(|(name, _, value)| _ = out.field(name, value));
        out.finish()
    }
}

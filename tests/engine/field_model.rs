//! A field and its draw list against a list of plain structs, through random operations.

use crate::clips::strip;
use crate::dice::Dice;
use crate::draw_list::instances;
use crate::grid::{hitbox, place, ray, shape};
use std::collections::BTreeMap;
use sward::prelude::*;

const DT: f32 = 0.01;

table! {
    struct Thing { velocity: Vec2 }
    enum Mode { Idle, Timed, Playing, Hidden, Dying }
}

#[derive(Clone, Copy, Debug)]
struct Plain {
    mode: Mode,
    ticks: f64,
    /// The ticks of its clip that it has played.
    played: f64,
    at: Vec2,
    /// Where it was before the latest tick's moves.
    from: Option<Vec2>,
    velocity: Vec2,
    hitbox: Hitbox,
    mask: Layers,
    sprite: Sprite,
}

impl Plain {
    /// Every frame lasts four ticks and is one pixel wide, so its left edge tells which it is.
    fn frame(&self) -> Option<u16> {
        let played = (self.played as u32 % 60 + 60 * u32::from(self.played >= 60.0)) as u16;
        match self.mode {
            Mode::Idle => Some(
                (played + (self.sprite.phase / DT).round() as u16) / 4
                    % [3, 5][usize::from(self.sprite.variant % 2)],
            ),
            Mode::Playing => Some((played / 4).min(3)),
            Mode::Timed | Mode::Dying => Some(0),
            Mode::Hidden => None,
        }
    }

    fn move_to(&mut self, to: Vec2) {
        self.from = self.from.or(Some(self.at));
        self.at = to;
    }
}

#[derive(Clone)]
struct Model {
    field: Field<Thing>,
    rows: BTreeMap<Id<Thing>, Plain>,
    entered: Vec<(Mode, Id<Thing>)>,
}

fn sprite(dice: &mut Dice) -> Sprite {
    let sprite = Sprite::new()
        .with_tint((dice.bits() as u32).to_le_bytes())
        .with_variant(dice.below(4) as u16);
    let sprite = sprite
        .with_speed([1.0, 1.0, 2.0, 0.5, 0.0][dice.below(5) as usize])
        .with_phase(dice.below(30) as f32 * DT);
    let sprite = sprite
        .with_scale([[1.0, 1.0], [1.0, 1.0], [-1.0, 0.5], [0.25, 1.0]][dice.below(4) as usize]);
    if dice.below(8) == 0 { sprite.with_depth(dice.below(5) as f32 * 8.0) } else { sprite }
}

impl Model {
    fn new() -> Self {
        let mut field = Field::new(16.0);
        field.rules(Mode::Idle).clips([strip(3, 4.0 * DT), strip(5, 4.0 * DT)]);
        field.rules(Mode::Timed).clip(strip(1, 1.0)).after(7.0 * DT, Mode::Playing);
        field.rules(Mode::Playing).after_clip(Mode::Hidden).clip(strip(4, 4.0 * DT).once());
        field.rules(Mode::Hidden).after(3.0 * DT, Mode::Idle);
        field.rules(Mode::Dying).clip(strip(1, 1.0)).after(2.0 * DT, Despawn);
        Self { field, rows: BTreeMap::new(), entered: Vec::new() }
    }

    fn spawn(&mut self, dice: &mut Dice, mode: Mode) {
        let at = place(dice);
        let velocity = dice.direction() * 3.0;
        let mask = Layers::only(dice.below(2));
        let row = Plain {
            mode,
            ticks: 0.0,
            played: 0.0,
            at,
            from: None,
            velocity,
            hitbox: hitbox(dice).hitbox,
            mask,
            sprite: sprite(dice),
        };
        let body = Body::at(at).with_hitbox(row.hitbox).with_layers(mask).with_sprite(row.sprite);
        assert!(self.rows.insert(self.field.spawn(mode, body, Thing { velocity }), row).is_none());
    }

    fn switch(&mut self, id: Id<Thing>, mode: Mode) {
        let row = self.rows.get_mut(&id).unwrap();
        self.entered.extend((row.mode != mode).then_some((mode, id)));
        row.mode = mode;
        row.ticks = 0.0;
        row.played = 0.0;
    }

    fn ids_where(&self, keep: impl Fn(&Plain) -> bool) -> Vec<Id<Thing>> {
        self.rows.iter().filter(|(_, row)| keep(row)).map(|(&id, _)| id).collect()
    }

    fn change(&mut self, dice: &mut Dice) {
        let mode = Mode::ALL[dice.below(5) as usize];
        let to = place(dice);
        let Some(&id) = self.rows.keys().nth(dice.below(self.rows.len() as u32) as usize) else {
            return;
        };
        let field = &mut self.field;
        let row = self.rows.get_mut(&id).unwrap();
        match dice.below(28) {
            0..5 => self.spawn(dice, mode),
            5 | 6 => assert!(field.despawn(id) && self.rows.remove(&id).is_some()),
            7..10 => (field.switch(id, mode), self.switch(id, mode)).1,
            10 => {
                assert_eq!(field.switch_many(&[[id; 20], [Id::default(); 20]].concat(), mode), 20);
                self.switch(id, mode);
            }
            11..14 => (field.move_to(id, to), row.move_to(to)).1,
            14 => (row.at, row.from, _) = (to, None, field.teleport(id, to)),
            15 | 16 => {
                row.sprite = sprite(dice);
                *field.sprite_mut(id).unwrap() = row.sprite;
            }
            17 => {
                row.hitbox = hitbox(dice).hitbox;
                row.mask = Layers::only(dice.below(3));
                row.ticks = dice.below(9).into();
                row.played = row.ticks * f64::from(row.sprite.speed);
                assert!(
                    field.set_hitbox(id, row.hitbox)
                        && field.set_layers(id, row.mask)
                        && field.set_age(id, row.ticks as f32 * DT)
                );
            }
            18..21 => {
                let area = Shape::circle(to, 30.0);
                let ids = self
                    .ids_where(|row| row.mode == Mode::Idle && area.touches(row.at, row.hitbox));
                assert_eq!(self.field.select(area).in_state(Mode::Idle).switch(mode), ids.len());
                ids.into_iter().for_each(|id| self.switch(id, mode));
            }
            21 | 22 => {
                field.select(mode).integrate(Thing::velocity, 0.5);
                self.rows
                    .values_mut()
                    .filter(|row| row.mode == mode)
                    .for_each(|row| row.move_to(row.at + row.velocity * 0.5));
            }
            23 => {
                let rows = dice.below(200) as usize..dice.below(2000) as usize;
                field.select(rows.clone()).move_by([1.0, -2.0]);
                self.rows
                    .iter_mut()
                    .filter(|(id, _)| rows.contains(&id.row()))
                    .for_each(|(_, row)| row.move_to(row.at + Vec2::new(1.0, -2.0)));
            }
            24 | 25 => {
                field.select(mode).each(|thing, row| {
                    row.move_to(row.position() - *thing.velocity);
                    row.sprite_mut().tint[0] ^= 1;
                    row.sprite_mut().tint[1] = row.sprite().tint[0];
                });
                for row in self.rows.values_mut().filter(|row| row.mode == mode) {
                    row.move_to(row.at - row.velocity);
                    row.sprite.tint[0] ^= 1;
                    row.sprite.tint[1] = row.sprite.tint[0];
                }
            }
            26 => {
                field.select(Mode::Hidden).switch(Mode::Timed);
                self.ids_where(|row| row.mode == Mode::Hidden)
                    .into_iter()
                    .for_each(|id| self.switch(id, Mode::Timed));
            }
            _ => {
                let arena = Bounds::centered([0.0, 0.0], [460.0, 460.0]);
                field.select(..).outside(arena).despawn();
                self.rows.retain(|_, row| arena.contains(row.at));
            }
        }
    }

    /// `ticks` pass in one step, and before it one row may ask for a twin.
    fn step(&mut self, ticks: u32, dice: &mut Dice) {
        let parent = self.rows.keys().nth(dice.below(4 * self.rows.len() as u32) as usize).copied();
        self.field.select(parent).each(|thing, row| {
            let body = Body::at(row.position()).with_sprite(row.sprite());
            row.spawn(Mode::Idle, body, Thing { velocity: *thing.velocity });
        });
        let twin = parent.map(|id| Plain {
            mode: Mode::Idle,
            ticks: 0.0,
            played: 0.0,
            from: None,
            hitbox: Hitbox::POINT,
            mask: Layers::default(),
            ..self.rows[&id]
        });
        self.field.step(DT * ticks as f32);
        let new = self.field.query(..).ids().find(|id| !self.rows.contains_key(id));
        assert_eq!(new.is_some(), twin.is_some());
        self.rows.extend(new.zip(twin));
        for id in self.ids_where(|_| true) {
            // The time by which a row has outstayed one state is passed in the next.
            let mut passing = f64::from(ticks);
            loop {
                let row = self.rows.get_mut(&id).unwrap();
                let speed = f64::from(row.sprite.speed);
                (row.ticks, row.played) = (row.ticks + passing, row.played + speed * passing);
                let next;
                (next, passing) = match row.mode {
                    Mode::Timed if row.ticks >= 7.0 => (Mode::Playing, row.ticks - 7.0),
                    Mode::Playing if row.played >= 16.0 => {
                        (Mode::Hidden, ((row.played - 16.0) / speed).max(0.0))
                    }
                    Mode::Hidden if row.ticks >= 3.0 => (Mode::Idle, row.ticks - 3.0),
                    _ => break,
                };
                self.switch(id, next);
            }
        }
        self.rows.retain(|_, row| row.mode != Mode::Dying || row.ticks < 2.0);
        let key = |&(mode, id): &(Mode, Id<Thing>)| (mode.index(), id);
        let mut entered: Vec<_> = Mode::ALL
            .iter()
            .flat_map(|&mode| {
                self.field.entered(mode).iter().map(move |arrival| (mode, arrival.id))
            })
            .collect();
        entered.sort_by_key(key);
        self.entered.sort_by_key(key);
        assert_eq!(entered, std::mem::take(&mut self.entered));
    }

    fn check_rows_and_queries(&self, dice: &mut Dice) {
        let field = &self.field;
        field.validate();
        assert_eq!(field.query(..).ids().collect::<Vec<_>>(), self.ids_where(|_| true));
        for (&id, row) in &self.rows {
            assert_eq!(
                (field.state(id), field.sprite(id), field.hitbox(id), field.layers(id)),
                (Some(row.mode), Some(row.sprite), Some(row.hitbox), Some(row.mask))
            );
            assert!(field.position(id) == Some(row.at) || row.at.is_nan());
            assert!(
                (f64::from(field.age(id).unwrap() / DT) - row.ticks).abs()
                    < 1e-3 + row.ticks * 1e-6
            );
        }
        for _ in 0..[0, 1, 1, 30][dice.below(4) as usize] {
            let shape = shape(dice);
            let layers = Layers::from_bits(1 + dice.below(3));
            let expected = self
                .ids_where(|row| row.mask.intersects(layers) && shape.touches(row.at, row.hitbox));
            assert_eq!(field.query(shape).on_layers(layers).ids().collect::<Vec<_>>(), expected);
            let all = field.query(..);
            let on_layers = all.ids().filter(|&id| field.layers(id).unwrap().intersects(layers));
            assert!(field.query(layers).ids().eq(on_layers));
        }
        let ray = ray(dice);
        let layers = Layers::only(1);
        let wanted = self
            .rows
            .iter()
            .filter(|(_, row)| row.mode == Mode::Idle && row.mask.intersects(layers));
        let hits = wanted.filter_map(|(&id, row)| Some((ray.hit(row.at, row.hitbox)?.time, id)));
        assert_eq!(
            field.cast(ray, (Mode::Idle, layers)).map(|hit| (hit.time, hit.target)),
            hits.min_by(|a, b| a.partial_cmp(b).unwrap())
        );
    }

    fn check_drawing(&self, list: &mut DrawList, view: Bounds, alpha: f32) {
        // A frame is 1 x 1 and stands on the middle of its bottom edge.
        let area = view.expand(Vec2::new(0.5, 1.0).length());
        let drawn = |row: &Plain| {
            row.from.filter(|_| alpha < 1.0).map_or(row.at, |from| from + (row.at - from) * alpha)
        };
        let mut visible: Vec<_> = self
            .rows
            .values()
            .filter(|row| row.frame().is_some() && area.contains(drawn(row)))
            .collect();
        let depth = |row: &Plain| row.sprite.depth.unwrap_or(-drawn(row).y);
        visible.sort_by(|a, b| depth(b).partial_cmp(&depth(a)).unwrap());
        let listed = instances(list.begin(view).interpolate(alpha).add(&self.field));
        let listed: Vec<_> = listed
            .iter()
            .map(|instance| {
                (instance.position, Some(instance.rect[0]), instance.tint, instance.scale)
            })
            .collect();
        assert_eq!(
            listed,
            visible
                .iter()
                .map(|row| (drawn(row), row.frame(), row.sprite.tint, row.sprite.scale))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn agrees_with_plain_structs() {
    for seed in 0..6 {
        let mut dice = Dice(seed);
        let mut model = Model::new();
        (0..[30, 1500][usize::from(seed > 0)]).for_each(|_| model.spawn(&mut dice, Mode::Idle));
        let mut snapshot = model.clone();
        let mut center = Vec2::ZERO;
        let [mut every_frame, mut now_and_then] = [DrawList::new(), DrawList::new()];
        for _ in 0..220 {
            model.rows.values_mut().for_each(|row| row.from = None);
            (0..dice.below(7)).for_each(|_| model.change(&mut dice));
            // Over an hour, which is longer than a draw list keeps its times for.
            model.step(if dice.below(60) == 0 { 400_000 } else { 1 }, &mut dice);
            match dice.below(50) {
                0 => snapshot = model.clone(),
                1 => {
                    model.field.clone_from(&snapshot.field);
                    model.rows.clone_from(&snapshot.rows);
                }
                2 => {
                    model.field.compact(|old, new| {
                        _ = model.rows.remove(&old).map(|row| model.rows.insert(new, row))
                    });
                    model.rows.values_mut().for_each(|row| row.from = None);
                }
                3 => center = dice.point(Vec2::splat(-90.0), Vec2::splat(90.0)),
                4..25 => center += dice.direction() * 4.0,
                _ => {}
            }
            model.check_rows_and_queries(&mut dice);
            for _ in 0..dice.below(3) {
                model.check_drawing(
                    &mut every_frame,
                    Bounds::centered(center, [300.0, 240.0]),
                    [0.0, 0.3, 1.0][dice.below(3) as usize],
                );
            }
            if dice.below(6) == 0 {
                model.check_drawing(
                    &mut now_and_then,
                    Bounds::centered([0.0, 0.0], [390.0, 390.0]),
                    0.5,
                );
            }
        }
    }
}

//! The game itself: its world and its systems. It needs no window.

pub mod art;
pub mod creatures;
pub mod hero;
pub mod particles;
pub mod rewind;
pub mod scene;
pub mod scenery;
pub mod wilds;

use crate::meadow::objects::Lawn;
use crate::meadow::{Grass, News, Touch, Tuft, bulk, land::Land};
use crate::support::{cli::Result, dice::Dice};
use art::{Art, Level};
use creatures::Creature;
use hero::{Hero, Input};
use particles::Particle;
use scenery::Scenery;
use serde::{Deserialize, Serialize};
use std::path::Path;
use sward::{Assets, Field, Handle, Save, SaveError, Schedule, State, World};
use wilds::Wilds;

pub type Resources = (
    Level,
    Land,
    Dice,
    Input,
    Hero,
    Touches,
    News,
    Tally,
    Objects,
    Field<Tuft>,
    Field<Creature>,
    Field<Particle>,
    Wilds,
);

pub type Touches = Vec<Touch>;

/// Totals over the whole run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub ticks: u64,
    pub rustled: u64,
    pub cut: u64,
    pub burnt: u64,
}

/// While there is a lawn of objects it is the grass, and the field lies still.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Objects {
    #[serde(skip)]
    pub lawn: Option<Lawn>,
}

fn touch(touches: &mut Touches, hero: &Hero, creatures: &Field<Creature>) {
    touches.clear();
    touches.extend(hero.touches());
    creatures::brush(creatures, touches);
}

fn grow(grass: &mut Field<Tuft>, objects: &mut Objects, touches: &Touches, news: &mut News) {
    match &mut objects.lawn {
        Some(lawn) => lawn.tick(touches, news),
        None => bulk::tick(grass, touches, news),
    }
}

fn count(tally: &mut Tally, news: &News) {
    tally.ticks += 1;
    tally.rustled += news.rustled.len() as u64;
    tally.cut += news.cut.len() as u64;
    tally.burnt += news.lit.len() as u64;
}

pub struct Game {
    pub world: World<Resources>,
    pub schedule: Schedule,
    pub assets: Assets,
    pub art: Handle<Art>,
    pub scenery: Scenery,
}

impl Game {
    pub fn new(land: Land, assets: Assets) -> Result<Self> {
        Self::start(land, false, assets)
    }

    /// A meadow with no edge, of which about the land's number of tufts are loaded.
    pub fn endless(land: Land, assets: Assets) -> Result<Self> {
        Self::start(land, true, assets)
    }

    fn start(land: Land, is_endless: bool, mut assets: Assets) -> Result<Self> {
        art::fetch_shared(&mut assets)?;
        assets.push_scope();
        let art = assets.get(Level::Meadow.name())?;
        let schedule = Schedule::new()
            .with(wilds::shift)
            .with(wilds::stream)
            .with(hero::act)
            .with(creatures::wander)
            .with(touch)
            .with(grow)
            .with(particles::scatter)
            .with(count);
        let world = new_world(Level::Meadow, land, is_endless, Tally::default());
        let scenery = Scenery::new(land, world.get().expect("it is a resource"));
        let mut game = Self { world, schedule, assets, art, scenery };
        game.follow_wilds();
        game.dress();
        Ok(game)
    }

    pub fn get<T: 'static>(&self) -> &T {
        self.world.get().expect("it is one of the resources")
    }

    pub fn tick(&mut self, input: Input) {
        self.replay(input);
        self.follow_wilds();
    }

    /// Gives the scenery the chunks that the grass has.
    fn follow_wilds(&mut self) {
        let (land, wilds, grass) =
            self.world.view::<(&Land, &Wilds, &Field<Tuft>)>().expect("they are resources");
        self.scenery.follow(*land, wilds, grass.origin());
    }

    /// A tick that nobody will see.
    fn replay(&mut self, input: Input) {
        *self.world.get_mut().expect("it is one of the resources") = input;
        self.schedule.run(&mut self.world).expect("the systems fit the world");
    }

    /// What the scripted tour does next.
    pub fn tour_input(&self) -> Input {
        let ticks = self.get::<Tally>().ticks;
        if self.is_endless() { Input::journey(ticks) } else { Input::tour(ticks, self.get()) }
    }

    pub fn is_endless(&self) -> bool {
        self.get::<Wilds>().is_endless()
    }

    /// Gives the fields the clips of the present art.
    pub fn dress(&mut self) {
        let fields =
            self.world.view::<(&mut Field<Tuft>, &mut Field<Creature>, &mut Field<Particle>)>();
        let (grass, creatures, particles) = fields.expect("they are resources");
        self.art.dress(grass, creatures, particles, &mut self.scenery.props);
    }

    pub fn is_per_object(&self) -> bool {
        self.get::<Objects>().lawn.is_some()
    }

    /// Hands the grass from one implementation to the other, just as it stands. An endless meadow is always in bulk.
    pub fn set_per_object(&mut self, per_object: bool) {
        let per_object = per_object && !self.is_endless();
        let (grass, objects) =
            self.world.view::<(&mut Field<Tuft>, &mut Objects)>().expect("they are resources");
        match objects.lawn.take() {
            Some(lawn) if !per_object => lawn.write_back(grass),
            None if per_object => {
                objects.lawn = Some(Lawn::new(grass, &self.art.grass, |plant| plant))
            }
            unchanged => objects.lawn = unchanged,
        }
    }

    /// Asks for the next level's art without waiting, and goes there once it is ready. It says whether it did.
    pub fn try_next_level(&mut self) -> Result<bool> {
        let art = self.assets.request::<Art>(self.get::<Level>().other().name())?;
        art.map_or(Ok(false), |_held| self.next_level().map(|()| true))
    }

    pub fn next_level(&mut self) -> Result {
        let level = self.get::<Level>().other();
        let land = *self.get::<Land>();
        let land = Land { seed: land.seed ^ 0x5eed, ..land };
        self.enter(new_world(level, land, self.is_endless(), *self.get()))
    }

    pub fn save(&mut self, path: &Path) -> Result {
        Ok(self.save_with(|world| world.save(path))?)
    }

    /// Shows `save` the world with all its grass in the field.
    pub fn save_with<T>(&mut self, save: impl FnOnce(&World<Resources>) -> T) -> T {
        let per_object = self.is_per_object();
        self.set_per_object(false);
        let saved = save(&self.world);
        self.set_per_object(per_object);
        saved
    }

    pub fn load(&mut self, path: &Path) -> Result {
        self.load_with(|world| world.load(path))
    }

    /// `load` fills an empty world.
    pub fn load_with(
        &mut self,
        load: impl FnOnce(&mut World<Resources>) -> std::result::Result<(), SaveError>,
    ) -> Result {
        let mut world =
            new_world(Level::Meadow, Land { seed: 0, tufts: 0 }, false, Tally::default());
        load(&mut world)?;
        let (land, grass, wilds) = world.view::<(&Land, &Field<Tuft>, &Wilds)>()?;
        if land.tufts as usize != grass.len() && !wilds.is_endless() {
            return Err("the save's land does not match its grass".into());
        }
        self.enter(world)
    }

    /// Each level is a scope. What both use is asked for again before the drain, so it stays loaded.
    fn enter(&mut self, world: World<Resources>) -> Result {
        let per_object = self.is_per_object();
        self.assets.pop_scope()?;
        self.assets.push_scope();
        self.art = self.assets.get(world.get::<Level>().expect("it is a resource").name())?;
        self.world = world;
        self.scenery = Scenery::new(*self.get(), self.get());
        self.follow_wilds();
        self.dress();
        self.set_per_object(per_object);
        Ok(())
    }

    pub fn rows_per_state(&self) -> [usize; 8] {
        let mut counts =
            std::array::from_fn(|index| self.get::<Field<Tuft>>().count(Grass::ALL[index]));
        if let Some(lawn) = &self.get::<Objects>().lawn {
            counts = [0; 8];
            lawn.places().for_each(|(_, state)| counts[state.index()] += 1);
        }
        counts
    }

    /// Of every tuft's state and timers.
    pub fn hash(&self) -> u64 {
        self.get::<Objects>().lawn.as_ref().map_or_else(|| bulk::hash(self.get()), Lawn::hash)
    }

    pub fn json(&self, tick_ns: u64) -> String {
        let Tally { ticks, rustled, cut, burnt } = self.get();
        let states = Grass::ALL
            .iter()
            .zip(self.rows_per_state())
            .map(|(state, rows)| format!("\"{}\":{rows}", state.label()));
        let tufts = self.get::<Field<Tuft>>().len();
        let seen = self.get::<Wilds>().window.chunks_seen;
        let seen =
            if self.is_endless() { format!(r#""chunks_seen":{seen},"#) } else { String::new() };
        let states = states.collect::<Vec<_>>().join(",");
        let hash = self.hash();
        format!(
            "{{\"ticks\":{ticks},\"tufts\":{tufts},{seen}\"states\":{{{states}}},\"rustled\":{rustled},\"cut\":{cut},\
             \"burnt\":{burnt},\"hash\":\"{hash:016x}\",\"tick_ns\":{tick_ns}}}"
        )
    }
}

fn new_world(level: Level, land: Land, is_endless: bool, tally: Tally) -> World<Resources> {
    let mut dice = Dice(land.seed);
    let mut grass = if is_endless { bulk::empty() } else { bulk::plant(land) };
    let wilds = if is_endless { Wilds::new(land, &mut grass) } else { Wilds::none() };
    let creatures = creatures::populate(land, &mut dice);
    let (input, hero, touches, news, objects) = Default::default();
    World::with_resources((
        level,
        land,
        dice,
        input,
        hero,
        touches,
        news,
        tally,
        objects,
        grass,
        creatures,
        particles::field(),
        wilds,
    ))
}

//! The grass as objects. Each tuft runs its own state machine and animation in every tick.
//!
//! Read it beside `bulk.rs`: `Plant::update` is what the state rules, the clips and one pass replace.

use super::{CELL_SIZE, Grass, Looks, News, Touch, Tuft, bulk, fingerprint};
use sward::{Bounds, DrawList, Field, Grid, Hitbox, Layers, Sprite, State, Vec2};

pub trait Object {
    fn update(&mut self, animations: &Animations, news: &mut News);
    fn touch(&mut self, touch: Touch, news: &mut News);
    fn plant(&self) -> &Plant;
}

#[derive(Clone, Debug)]
pub struct Plant {
    position: Vec2,
    tuft: Tuft,
    tint: [u8; 4],
    variant: u16,
    state: Grass,
    ticks_in_state: u16,
    frame: u8,
    ticks_in_frame: u8,
    /// Where in a loop it starts, so that neighbours do not sway in step.
    head_start: u8,
}

#[derive(Clone, Copy, Debug)]
struct Animation {
    frames: u8,
    ticks_per_frame: u8,
    loops: bool,
}

/// By state.
#[derive(Clone, Debug)]
pub struct Animations([Animation; 8]);

impl Animations {
    pub fn new(looks: &Looks) -> Self {
        Self(std::array::from_fn(|index| {
            let state = Grass::ALL[index];
            let clip = looks.clip(Grass::ALL[index], 0);
            let frames = clip.sequence().len().min(255) as u8;
            let ticks_per_frame =
                (clip.duration() * 60.0 / f32::from(frames)).round().max(1.0) as u8;
            Animation {
                frames,
                ticks_per_frame,
                loops: matches!(state, Grass::Idle | Grass::Kindling | Grass::Burning),
            }
        }))
    }
}

impl Plant {
    fn enter(&mut self, state: Grass) {
        self.state = state;
        self.ticks_in_state = 0;
    }

    fn seek(&mut self, animation: Animation, ticks: u32) {
        let ticks = ticks + if animation.loops { self.head_start.into() } else { 0 };
        let frame = ticks / u32::from(animation.ticks_per_frame);
        let frames = u32::from(animation.frames);
        self.frame = if animation.loops { frame % frames } else { frame.min(frames - 1) } as u8;
        self.ticks_in_frame = (ticks % u32::from(animation.ticks_per_frame)) as u8;
    }
}

impl Object for Plant {
    #[inline]
    fn update(&mut self, animations: &Animations, news: &mut News) {
        if self.state != Grass::Idle {
            if self.state == Grass::Kindling {
                self.tuft.fuse -= 1;
                self.tint =
                    Tuft::tint(self.tuft.shade, Some(self.tuft.fuse).filter(|&fuse| fuse > 0));
                if self.tuft.fuse == 0 {
                    self.enter(Grass::Burning);
                    news.lit.push((self.position, self.tuft.vigour));
                }
            }
            if self.ticks_in_state == 0 {
                self.seek(animations.0[self.state as usize], 0);
            }
            self.ticks_in_state += 1;
            if let Some((ticks, next)) = self.state.exit()
                && self.ticks_in_state >= ticks
            {
                self.enter(next);
                return self.seek(animations.0[next as usize], 0);
            }
        }

        let animation = animations.0[self.state as usize];
        self.ticks_in_frame += 1;
        if self.ticks_in_frame >= animation.ticks_per_frame {
            let after_last = if animation.loops { 0 } else { self.frame };
            self.frame =
                if self.frame + 1 < animation.frames { self.frame + 1 } else { after_last };
            self.ticks_in_frame = 0;
        }
    }

    #[inline]
    fn touch(&mut self, touch: Touch, news: &mut News) {
        let standing = Grass::STANDING.contains(&self.state);
        match touch {
            Touch::Brush { leftwards, .. } if self.state == Grass::Idle => {
                self.enter(if leftwards { Grass::BentLeft } else { Grass::BentRight });
                news.rustled.push(self.position);
            }
            Touch::Cut { .. } if standing => {
                self.enter(Grass::Cut);
                news.cut.push(self.position);
            }
            Touch::Ignite { vigour, .. }
                if standing && Tuft::catches(self.tuft.dryness, vigour) =>
            {
                self.tuft.vigour = vigour;
                self.tuft.fuse = Tuft::fuse_for(self.tuft.dryness);
                self.enter(Grass::Kindling);
            }
            _ => {}
        }
    }

    fn plant(&self) -> &Plant {
        self
    }
}

impl Object for Box<dyn Object> {
    fn update(&mut self, animations: &Animations, news: &mut News) {
        (**self).update(animations, news);
    }

    fn touch(&mut self, touch: Touch, news: &mut News) {
        (**self).touch(touch, news);
    }

    fn plant(&self) -> &Plant {
        (**self).plant()
    }
}

#[derive(Clone, Debug)]
pub struct Lawn<T = Plant> {
    objects: Vec<T>,
    animations: Animations,
    /// The same kind of grid that a field has.
    grid: Grid,
    touches: Vec<Touch>,
    touched: Vec<u32>,
}

impl<T: Object> Lawn<T> {
    /// The same tufts as `grass`, in the same states.
    pub fn new(grass: &Field<Tuft>, looks: &Looks, wrap: impl Fn(Plant) -> T) -> Self {
        let mut objects = Vec::with_capacity(grass.len());
        let mut grid = Grid::new(CELL_SIZE);
        let animations = Animations::new(looks);
        bulk::for_each_tuft(grass, |id, state, ticks, tuft| {
            let (position, sprite) = grass.position(id).zip(grass.sprite(id)).expect("it is alive");
            let tint = sprite.tint;
            let variant = sprite.variant;
            let head_start = (sprite.phase * 60.0).round() as u8;
            let ticks_in_state = if state == Grass::Idle { 0 } else { ticks as u16 };
            let mut plant = Plant {
                position,
                tuft,
                tint,
                variant,
                state,
                ticks_in_state,
                frame: 0,
                ticks_in_frame: 0,
                head_start,
            };
            plant.seek(animations.0[state as usize], ticks);
            grid.insert(objects.len() as u32, position, Hitbox::POINT);
            objects.push(wrap(plant));
        });
        Self { objects, animations, grid, touches: Vec::new(), touched: Vec::new() }
    }

    pub fn tick(&mut self, touches: &[Touch], news: &mut News) {
        self.touches.clear();
        self.touches.extend(news.sparks().chain(touches.iter().copied()));
        news.rustled.clear();
        news.cut.clear();
        news.lit.clear();
        for &touch in &self.touches {
            self.grid.query(touch.shape(), Layers::ALL, &mut self.touched);
            self.touched.iter().for_each(|&index| self.objects[index as usize].touch(touch, news));
        }
        for object in &mut self.objects {
            object.update(&self.animations, news);
        }
    }

    /// Gives the list each tuft that stands in `area`, for it to sort.
    pub fn draw(
        &self,
        list: &mut DrawList,
        area: Bounds,
        looks: &Looks,
        lean: impl Fn(Vec2) -> f32,
    ) {
        for plant in self.plants().filter(|plant| area.contains(plant.position)) {
            let frame_seconds =
                f32::from(self.animations.0[plant.state as usize].ticks_per_frame) / 60.0;
            let sprite = Sprite::new().with_tint(plant.tint).with_lean(lean(plant.position));
            let seconds = (f32::from(plant.frame) + 0.5) * frame_seconds;
            list.sprite(looks.clip(plant.state, plant.variant), seconds, plant.position, sprite);
        }
    }

    /// Brings the field that this was made from up to date.
    pub fn write_back(&self, grass: &mut Field<Tuft>) {
        let ids: Vec<_> = grass.query(..).ids().collect();
        for (id, plant) in ids.into_iter().zip(self.plants()) {
            if plant.state != Grass::Idle || grass.state(id) != Some(Grass::Idle) {
                grass.switch(id, plant.state);
                grass.set_age(id, f32::from(plant.ticks_in_state) / 60.0);
            }
            let tuft = grass.get_mut(id).expect("it is alive");
            *tuft.vigour = plant.tuft.vigour;
            *tuft.fuse = plant.tuft.fuse;
            grass.sprite_mut(id).expect("it is alive").tint = plant.tint;
        }
        // An empty step keeps those switches out of the next tick's news.
        grass.step(0.0);
    }

    pub fn places(&self) -> impl Iterator<Item = (Vec2, Grass)> {
        self.plants().map(|plant| (plant.position, plant.state))
    }

    pub fn hash(&self) -> u64 {
        let prints = self
            .plants()
            .map(|plant| fingerprint(plant.state, plant.ticks_in_state.into(), plant.tuft));
        prints.fold(0, |hash, print| crate::support::hash([hash, print]))
    }

    fn plants(&self) -> impl Iterator<Item = &Plant> {
        self.objects.iter().map(Object::plant)
    }
}

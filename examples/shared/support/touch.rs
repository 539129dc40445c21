//! Touch controls: buttons along the bottom, and elsewhere a drag to walk and a pinch to zoom.

use super::font::{CELL, HIGHLIGHT, PANEL};
use super::hud::{self, Panels};
use macroquad::input::KeyCode;
use sward::{Bounds, Vec2};

/// In the units of the text, which are two CSS pixels. A fingertip needs 44 of those.
const LEAST_SIDE: f32 = 22.0;
const GAP: f32 = 2.0;
/// While one finger walks, another that lands this near to a button means that button.
const NEAR_MISS: f32 = 10.0;
/// A finger that has moved less than this is resting.
const DEAD_ZONE: f32 = 4.0;
/// The stick's centre follows a finger that goes further, so that turning round is quick.
const STICK_RADIUS: f32 = 20.0;
/// How much a pinch must widen to count as a notch of the wheel.
const PINCH_PER_NOTCH: f32 = 1.5;
const MORE: Button = Button::new("more", KeyCode::Unknown);

/// It holds its key down for as long as it is touched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Button {
    label: &'static str,
    key: KeyCode,
    is_large: bool,
    is_rare: bool,
}

impl Button {
    pub const fn new(label: &'static str, key: KeyCode) -> Self {
        Self { label, key, is_large: false, is_rare: false }
    }

    /// For one that is hit without looking.
    pub const fn large(self) -> Self {
        Self { is_large: true, ..self }
    }

    /// For one that shows only after "more".
    pub const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    fn size(self) -> Vec2 {
        let size =
            Vec2::new(CELL.x * self.label.len() as f32 + 8.0, 0.0).max(Vec2::splat(LEAST_SIDE));
        if self.is_large { size.max(Vec2::new(2.0, 1.5) * LEAST_SIDE) } else { size }
    }
}

#[derive(Debug)]
struct Finger {
    id: u64,
    /// The button that it came down on.
    key: Option<KeyCode>,
    /// The centre of its stick.
    from: Vec2,
    at: Vec2,
    /// Whether it has come down on no button, and has not left the spot.
    is_tap: bool,
}

#[derive(Debug)]
pub struct TouchPad {
    buttons: &'static [Button],
    /// Those that show.
    placed: Vec<(Button, Bounds)>,
    fingers: Vec<Finger>,
    shows_rare: bool,
    has_walked: bool,
    /// What a drag does, for the hint.
    pub drag: &'static str,
}

impl TouchPad {
    pub fn new(buttons: &'static [Button]) -> Self {
        Self {
            buttons,
            placed: Vec::new(),
            fingers: Vec::new(),
            shows_rare: false,
            has_walked: false,
            drag: "walk",
        }
    }

    pub fn has_buttons(&self) -> bool {
        !self.buttons.is_empty()
    }

    /// Lays the buttons out in rows from the bottom right, where a thumb is. Each kind starts a row, and all go round the hero.
    pub fn begin_frame(&mut self, screen: Bounds) {
        let (common, rare) =
            self.buttons.split_at(self.buttons.partition_point(|own| !own.is_rare));
        let more = [MORE].into_iter().filter(|_| !rare.is_empty());
        let rare = rare.iter().filter(|_| self.shows_rare).copied();
        let room = screen.expand(-GAP);
        let (mut pen, mut top) = (room.max, room.max.y);
        self.placed.clear();
        for button in common.iter().copied().chain(more).chain(rare) {
            let kind = |own: &Button| (own.is_large, own.is_rare);
            let is_new_kind =
                self.placed.last().is_some_and(|(last, _)| kind(last) != kind(&button));
            if is_new_kind {
                pen = Vec2::new(room.max.x, top - GAP);
            }
            while pen.y > room.min.y {
                if pen.x - button.size().x < room.min.x {
                    (pen, top) = (Vec2::new(room.max.x, top - GAP), top - GAP - button.size().y);
                } else if hud::overlap(Bounds::new(pen - button.size(), pen), hud::hero_on(screen))
                {
                    pen.x = hud::hero_on(screen).min.x;
                } else {
                    break;
                }
            }
            self.placed.push((button, Bounds::new(pen - button.size(), pen)));
            top = pen.y - button.size().y;
            pen.x -= button.size().x + GAP;
        }
    }

    /// The key of the button that is nearest to `at`, within `reach`.
    fn key_near(&self, at: Vec2, reach: f32) -> Option<KeyCode> {
        let distances = self
            .placed
            .iter()
            .map(|(button, area)| (at.distance(at.clamp(area.min, area.max)), button.key));
        distances
            .filter(|&(distance, _)| distance <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, key)| key)
    }

    pub fn has_button_at(&self, at: Vec2) -> bool {
        self.key_near(at, GAP).is_some()
    }

    /// Gives the key of the button there. A second finger starts a pinch only if the first is not walking.
    pub fn press(&mut self, id: u64, at: Vec2) -> Option<KeyCode> {
        let is_walking = self.steering() != Vec2::ZERO;
        let key = self.key_near(at, if is_walking { NEAR_MISS } else { GAP });
        self.shows_rare ^= key == Some(MORE.key);
        if key.is_some() || !is_walking {
            let is_tap = key.is_none() && self.fingers.is_empty();
            self.fingers.iter_mut().for_each(|finger| finger.is_tap = false);
            self.fingers.push(Finger { id, key, from: at, at, is_tap });
        }
        key
    }

    /// Gives the notches by which that has widened a pinch.
    pub fn drag(&mut self, id: u64, at: Vec2) -> f32 {
        let before = self.pinch();
        for finger in self.fingers.iter_mut().filter(|finger| finger.id == id) {
            finger.from = at - (at - finger.from).clamp_length_max(STICK_RADIUS);
            finger.at = at;
            finger.is_tap &= at.distance(finger.from) <= DEAD_ZONE;
        }
        self.has_walked |= self.steering() != Vec2::ZERO;
        before.zip(self.pinch()).map_or(0.0, |(before, now)| (now / before).log(PINCH_PER_NOTCH))
    }

    /// Gives the place, if that finger only tapped.
    pub fn release(&mut self, id: u64) -> Option<Vec2> {
        let tap = self
            .fingers
            .iter()
            .find(|finger| finger.id == id && finger.is_tap)
            .map(|finger| finger.at);
        let was_pinch = self.pinch().is_some();
        self.fingers.retain(|finger| finger.id != id);
        // Or the finger that is left would walk off.
        self.fingers.iter_mut().filter(|_| was_pinch).for_each(|finger| finger.from = finger.at);
        tap
    }

    pub fn release_all(&mut self) {
        self.fingers.clear();
    }

    pub fn is_down(&self, key: KeyCode) -> bool {
        self.fingers.iter().any(|finger| finger.key == Some(key))
    }

    /// The first two fingers that are on no button.
    fn free_fingers(&self) -> [Option<&Finger>; 2] {
        let mut free = self.fingers.iter().filter(|finger| finger.key.is_none());
        [free.next(), free.next()]
    }

    fn pinch(&self) -> Option<f32> {
        let [a, b] = self.free_fingers();
        Some(a?.at.distance(b?.at).max(1.0))
    }

    fn stick(&self) -> Option<&Finger> {
        let [first, second] = self.free_fingers();
        first.filter(|_| second.is_none())
    }

    pub fn steering(&self) -> Vec2 {
        let pull = self.stick().map_or(Vec2::ZERO, |finger| finger.at - finger.from);
        if pull.length() > DEAD_ZONE { pull.normalize() } else { Vec2::ZERO }
    }

    pub fn draw(&self, panels: &mut Panels) {
        self.placed.iter().for_each(|&(_, area)| panels.avoid(area));
        let (font, list) = (panels.font, &mut *panels.list);
        for &(button, area) in &self.placed {
            let is_lit = self.is_down(button.key) || button == MORE && self.shows_rare;
            font.fill(list, area, if is_lit { [110, 90, 30, 220] } else { PANEL });
            let label = Vec2::new(CELL.x * button.label.len() as f32, 8.0);
            font.text(list, (area.center() - label / 2.0).round(), HIGHLIGHT, button.label);
        }
        if let Some(Finger { from, at, .. }) = self.stick() {
            font.fill(list, Bounds::centered(*from, [6.0, 6.0]), [255, 255, 255, 110]);
            font.fill(list, Bounds::centered(*at, [16.0, 16.0]), [255, 255, 255, 110]);
        }
    }

    /// It matters least, so add it last.
    pub fn add_hint(&self, panels: &mut Panels) {
        if !self.has_walked {
            panels.add(Vec2::Y, &format!("[drag] to {}  [pinch] to zoom", self.drag));
        }
    }
}

//! A zoom that keys and whole notches move from stop to stop, where pixel art is crisp, and finer input moves smoothly.

#[derive(Clone, Copy, Debug)]
pub struct Zoom {
    /// Ascending.
    stops: &'static [f32],
    /// An index into them, which may lie between two.
    place: f32,
}

impl Zoom {
    /// At the first stop that is no less than `zoom`.
    pub fn new(stops: &'static [f32], zoom: f32) -> Self {
        Self { stops, place: stops.partition_point(|&stop| stop < zoom) as f32 }
    }

    pub fn get(self) -> f32 {
        let [below, above] =
            [self.place.floor(), self.place.ceil()].map(|at| self.stops[at as usize]);
        below * (above / below).powf(self.place.fract())
    }

    /// Zooms in, and says whether it was asked to move.
    pub fn change(&mut self, steps: i32, notches: f32) -> bool {
        let from = match steps {
            0 => self.place,
            1.. => self.place.floor(),
            _ => self.place.ceil(),
        };
        self.place = (from + steps as f32 + notches).clamp(0.0, (self.stops.len() - 1) as f32);
        steps != 0 || notches != 0.0
    }
}

//! What the plain game needs in place of an engine: a grid, walls and a flow field.

use sward::Vec2;

pub const TILE: f32 = 16.0;

/// A counting sort into the cells of a world of known size.
#[derive(Clone)]
pub struct Cells {
    per_unit: f32,
    size: [usize; 2],
    starts: Vec<u32>,
    homes: Vec<(u32, Disc)>,
    discs: Vec<Disc>,
    /// The largest radius in it.
    reach: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Disc {
    pub at: Vec2,
    pub radius: f32,
    pub row: u32,
}

impl Cells {
    pub fn new(world: Vec2, reach: f32) -> Self {
        let per_unit = 0.5 / reach;
        let size = (world * per_unit).to_array().map(|cells| cells as usize + 1);
        Self {
            per_unit,
            size,
            starts: vec![0; size[0] * size[1] + 2],
            homes: Vec::new(),
            discs: Vec::new(),
            reach,
        }
    }

    #[inline(always)]
    fn cell(&self, at: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            ((at[axis] * self.per_unit) as i32).clamp(0, self.size[axis] as i32 - 1) as usize
        })
    }

    pub fn fill(&mut self, discs: impl Iterator<Item = Disc>) {
        self.homes.clear();
        self.starts.fill(0);
        for disc in discs {
            let [x, y] = self.cell(disc.at);
            self.homes.push(((y * self.size[0] + x) as u32, disc));
            self.starts[y * self.size[0] + x + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.discs.resize(self.homes.len(), Disc::default());
        for &(home, disc) in &self.homes {
            let next = &mut self.starts[home as usize + 1];
            self.discs[*next as usize] = disc;
            *next += 1;
        }
    }

    /// In cell order, which keeps the searches of a loop over them in the cache.
    pub fn discs(&self) -> &[Disc] {
        &self.discs
    }

    /// Shows `visit` every disc that may touch this circle.
    #[inline(always)]
    pub fn near(&self, at: Vec2, radius: f32, mut visit: impl FnMut(&Disc)) {
        let ([left, top], [right, bottom]) =
            (self.cell(at - (radius + self.reach)), self.cell(at + (radius + self.reach)));
        for line in (top..bottom + 1).map(|y| y * self.size[0]) {
            self.discs[self.starts[line + left] as usize..self.starts[line + right + 1] as usize]
                .iter()
                .for_each(&mut visit);
        }
    }
}

#[derive(Clone)]
pub struct Map {
    pub size: [usize; 2],
    pub stops_walkers: Vec<bool>,
    pub stops_shots: Vec<bool>,
    pub goal: usize,
    pub distances: Vec<u32>,
    pub ways: Vec<Vec2>,
}

impl Map {
    /// The level has walls all round, so every open tile has eight neighbours.
    #[inline(always)]
    pub fn tile(&self, at: Vec2) -> usize {
        let [x, y] = [0, 1]
            .map(|axis| ((at[axis] / TILE) as i32).clamp(1, self.size[axis] as i32 - 2) as usize);
        y * self.size[0] + x
    }

    /// Dijkstra's method with buckets, when the goal has changed tile.
    pub fn aim(&mut self, goal: Vec2) {
        let (goal, width) = (self.tile(goal), self.size[0]);
        if std::mem::replace(&mut self.goal, goal) == goal {
            return;
        }
        self.distances.fill(u32::MAX);
        self.distances[goal] = 0;
        let mut buckets = [vec![goal], Vec::new(), Vec::new(), Vec::new()];
        let mut distance = 0;
        while buckets.iter().any(|bucket| !bucket.is_empty()) {
            while let Some(tile) = buckets[distance as usize % 4].pop() {
                for (x, y) in [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)]
                {
                    let beside =
                        |x: isize, y: isize| tile.wrapping_add_signed(x + y * width as isize);
                    let is_open = |x, y| self.stops_walkers.get(beside(x, y)) == Some(&false);
                    let further = distance + if x * y == 0 { 2 } else { 3 };
                    if is_open(x, y)
                        && further < self.distances[beside(x, y)]
                        && is_open(x, 0)
                        && is_open(0, y)
                    {
                        self.distances[beside(x, y)] = further;
                        self.ways[beside(x, y)] = -Vec2::new(x as f32, y as f32).normalize();
                        buckets[further as usize % 4].push(beside(x, y));
                    }
                }
            }
            distance += 1;
        }
    }

    /// Pushes a disc out of the walls that it overlaps. It is not swept.
    #[inline(always)]
    pub fn put_out(&self, mut at: Vec2, radius: f32) -> Vec2 {
        let [[left, top], [right, bottom]] = [at - radius, at + radius].map(|corner| {
            [0, 1].map(|axis| ((corner[axis] / TILE) as usize).min(self.size[axis] - 1))
        });
        for y in top..bottom + 1 {
            for x in (left..right + 1).filter(|x| self.stops_walkers[y * self.size[0] + x]) {
                let corner = Vec2::new(x as f32, y as f32) * TILE;
                let gap = at - at.clamp(corner, corner + TILE);
                at += gap.normalize_or_zero() * (radius - gap.length()).max(0.0);
            }
        }
        at
    }
}

//! The distance from every node to the nearest goal, by Dijkstra's method with buckets in place of a heap.

use super::routes::{Routes, SEARCH_WORK, STEP};

/// The nodes that have been reached and not yet searched from, with their distances then.
///
/// A bucket is as wide as the shortest step, so no node in it can improve another, and their order does not matter. The
/// buckets are a ring that is longer than the dearest step.
#[derive(Debug, Default)]
pub(super) struct Frontier {
    buckets: Vec<Vec<[u32; 2]>>,
    current: usize,
    len: usize,
}

impl Frontier {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl Routes {
    pub(super) fn start_search(&mut self) {
        let dearest = self.steps()[2] * if self.map.costs.is_some() { 255 } else { 1 };
        let mut buckets = std::mem::take(&mut self.frontier.buckets);
        buckets.iter_mut().for_each(Vec::clear);
        // Never shorter, since buffers would be lost. The length changes no result.
        buckets.resize_with(
            ((dearest / STEP + 2) as usize).next_power_of_two().max(buckets.len()),
            Vec::new,
        );
        for &seed in self.seeds.iter().flatten() {
            let index = self.index(seed);
            if std::mem::replace(&mut self.distances[index], 1) != 1 {
                buckets[0].push([index as u32, 1]);
            }
        }
        self.frontier = Frontier { len: buckets[0].len(), buckets, current: 0 };
    }

    pub(super) fn search(&mut self, work: &mut isize) {
        let stride = self.stride();
        let [across, down, diagonal] = self.steps();
        let in_steps = self.rules.range / self.map.tile_size.min_element() * STEP as f32;
        let limit = (in_steps as u32).min(u32::MAX - (1 << 20)) + 1;
        // From the node above and to the left: the four sides, and then the four corners.
        let offsets = [stride, stride + 2, 1, 2 * stride + 1, 0, 2, 2 * stride, 2 * stride + 2];
        let steps = [across, across, down, down, diagonal, diagonal, diagonal, diagonal];
        let Frontier { buckets, mut current, mut len } = std::mem::take(&mut self.frontier);
        let (mut buckets, mut left) = (buckets, *work);
        let ring = buckets.len() - 1;
        while len > 0 && left > 0 {
            let Some([index, distance]) = buckets[current & ring].pop() else {
                current += 1;
                left -= 1;
                continue;
            };
            len -= 1;
            let corner = index as usize - stride - 1;
            let distances = &mut self.distances[corner..][..2 * stride + 3];
            if distances[stride + 1] != distance {
                continue;
            }
            left -= SEARCH_WORK;
            let costs = &self.costs[corner..][..2 * stride + 3];
            let costs = offsets.map(|offset| u32::from(costs[offset]));
            // Which neighbours improve is found with no branch, since none could be predicted.
            let mut improved = 0_u32;
            for side in 0..8 {
                improved |=
                    u32::from(distance + steps[side] * costs[side] < distances[offsets[side]])
                        << side;
            }
            // No route cuts the corner of a wall.
            let [west, east, north, south] = [0, 1, 2, 3].map(|side| u32::from(costs[side] != 0));
            improved &= 0xf
                | (west & north) << 4
                | (east & north) << 5
                | (west & south) << 6
                | (east & south) << 7;
            while improved != 0 {
                let side = improved.trailing_zeros() as usize % 8;
                improved &= improved - 1;
                let distance = distance + steps[side] * costs[side];
                if distance <= limit {
                    distances[offsets[side]] = distance;
                    buckets[(distance / STEP) as usize & ring]
                        .push([(corner + offsets[side]) as u32, distance]);
                    len += 1;
                }
            }
        }
        self.frontier = Frontier { buckets, current, len };
        *work = left;
    }
}

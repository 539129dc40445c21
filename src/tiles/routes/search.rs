//! The distance from every node to the nearest goal, by Dijkstra's method with buckets in place of a heap.

use super::nodes::{Nodes, SEARCH_WORK, STEP};

/// The nodes that have been reached and not yet searched from, with their distances then.
///
/// A bucket is as wide as the shortest step, so no node in it can improve another, and their order does not matter. The
/// buckets are a ring that is longer than the dearest step.
///
/// ```text
/// distances   0..12   12..24   24..36   36..48   48..60 is the first bucket again
/// buckets     [  ]    [ a b ]  [ c ]    [  ]
///                     ^ current
/// ```
#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    /// The index and the distance of each node.
    buckets: Vec<Vec<[u32; 2]>>,
    current: usize,
    len: usize,
}

impl Frontier {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Starts from the seeds, on a map where no tile costs more than `highest_cost`.
    pub fn start(&mut self, nodes: &mut Nodes, highest_cost: u8) {
        let dearest_step = nodes.steps[2] * u32::from(highest_cost);
        let needed = ((dearest_step / STEP + 2) as usize).next_power_of_two();
        // A longer ring is kept for its buffers. Nodes come out of it in the same order, for the same work.
        self.buckets.resize_with(needed.max(self.buckets.len()), Vec::new);
        self.buckets.iter_mut().for_each(Vec::clear);
        for &seed in nodes.seeds.iter().flatten() {
            let index = nodes.index(seed);
            if std::mem::replace(&mut nodes.distances[index], 1) != 1 {
                self.buckets[0].push([index as u32, 1]);
            }
        }
        (self.len, self.current) = (self.buckets[0].len(), 0);
    }

    /// Searches until `work` is spent, or every node within `range` tiles has its distance.
    pub fn search(&mut self, nodes: &mut Nodes, range: f32, work: &mut isize) {
        let stride = nodes.stride();
        let [across, down, diagonal] = nodes.steps;
        let limit = ((range * STEP as f32) as u32).min(u32::MAX - (1 << 20)) + 1;
        // The neighbours, counted from the top left one: west, east, north, south, and then the corners.
        let offsets = [stride, stride + 2, 1, 2 * stride + 1, 0, 2, 2 * stride, 2 * stride + 2];
        let steps = [across, across, down, down, diagonal, diagonal, diagonal, diagonal];
        // These are copied to locals, so that they stay in registers.
        let Self { mut buckets, mut current, mut len } = std::mem::take(self);
        let mut left = *work;
        let ring = buckets.len() - 1;
        while len > 0 && left > 0 {
            // Take a nearest node, and skip it if a shorter route has reached it since it was queued.
            let Some([index, distance]) = buckets[current & ring].pop() else {
                current += 1;
                left -= 1;
                continue;
            };
            len -= 1;
            let corner = index as usize - stride - 1;
            let distances = &mut nodes.distances[corner..][..2 * stride + 3];
            if distances[stride + 1] != distance {
                continue;
            }
            left -= SEARCH_WORK;
            let costs = &nodes.costs[corner..][..2 * stride + 3];
            let costs = offsets.map(|offset| u32::from(costs[offset]));
            // Set a bit for each neighbour that is nearer by this node. Branches here could not be predicted.
            let mut improved = 0_u32;
            for side in 0..8 {
                improved |=
                    u32::from(distance + steps[side] * costs[side] < distances[offsets[side]])
                        << side;
            }
            // Drop each diagonal that would cut the corner of a wall.
            let [west, east, north, south] = [0, 1, 2, 3].map(|side| u32::from(costs[side] != 0));
            improved &= 0xf
                | (west & north) << 4
                | (east & north) << 5
                | (west & south) << 6
                | (east & south) << 7;
            // Record and queue the rest.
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
        *self = Self { buckets, current, len };
        *work = left;
    }
}

//! Going back in time, as rollback netcode does: restore a snapshot and play the inputs again.

use super::{Game, Resources, hero::Input};
use crate::meadow::land::Land;
use std::collections::VecDeque;
use sward::World;

const TICKS_PER_SNAPSHOT: usize = 90;

/// A snapshot, and the inputs of the ticks after it.
type Stretch = (World<Resources>, Vec<Input>);

#[derive(Default)]
pub struct Rewind {
    past: VecDeque<Stretch>,
    spare: Vec<Stretch>,
}

impl Rewind {
    /// Call this before each tick.
    pub fn record(&mut self, game: &Game, input: Input) {
        // Twelve seconds, or less where the snapshots would take over some 200 MB.
        let most = (2_000_000 / game.get::<Land>().tufts.max(1) as usize).min(8);
        if most > 0 && self.past.back().is_none_or(|(_, inputs)| inputs.len() == TICKS_PER_SNAPSHOT)
        {
            let reused =
                if self.past.len() >= most { self.past.pop_front() } else { self.spare.pop() };
            self.past.push_back(match reused {
                Some((mut world, mut inputs)) => {
                    world.clone_from(&game.world);
                    inputs.clear();
                    (world, inputs)
                }
                None => (game.world.clone(), Vec::with_capacity(TICKS_PER_SNAPSHOT)),
            });
        }
        if let Some((_, inputs)) = self.past.back_mut() {
            inputs.push(input);
        }
    }

    /// Takes back this many ticks, or as many as it has.
    pub fn back(&mut self, game: &mut Game, ticks: u32) {
        for _ in 0..ticks {
            if self.past.len() > 1 && self.past.back().is_some_and(|(_, inputs)| inputs.is_empty())
            {
                self.spare.extend(self.past.pop_back());
            }
            self.past.back_mut().map(|(_, inputs)| inputs.pop());
        }
        if let Some((world, inputs)) = self.past.back().filter(|_| ticks > 0) {
            game.world.clone_from(world);
            inputs.iter().for_each(|&input| game.replay(input));
            game.follow_wilds();
        }
    }

    /// Whether there is no tick to take back.
    pub fn is_empty(&self) -> bool {
        self.past.iter().all(|(_, inputs)| inputs.is_empty())
    }

    /// For when the game has changed in a way that no input describes.
    pub fn forget(&mut self) {
        *self = Self::default();
    }
}

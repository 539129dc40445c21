//! The crowd in a physics engine, and with velocity obstacles. Their methods differ, so the spacing is shown beside each time.

use crate::harness::{Contestant, contestant};
use crate::indexes::Flat;
use crate::scenes::crowd::{self, DIAMETER, ToAndFro, input, spacing};
use dodgy_2d::{Agent, AvoidanceOptions};
use rapier2d::prelude::*;
use std::borrow::Cow;
use sward::{Bounds, Vec2};

const DT: f32 = 1.0 / 60.0;

/// Set up to do the least that it can: one solver iteration, and no rotation, friction or swept tests.
fn rapier(rows: usize) -> Contestant {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    world.integration_parameters.length_unit = DIAMETER;
    world.integration_parameters.num_solver_iterations = 1;
    world.integration_parameters.max_ccd_substeps = 0;
    let walkers = input(rows).1;
    for (at, _) in &walkers {
        let body =
            RigidBodyBuilder::dynamic().translation(Vector::new(at.x, at.y)).lock_rotations();
        world.insert(body, ColliderBuilder::ball(DIAMETER / 2.0).friction(0.0));
    }
    let mut steps = ToAndFro::default();
    let step = move |world: &mut PhysicsWorld| {
        let sign = steps.next().signum();
        for ((_, body), (_, velocity)) in world.bodies.iter_mut().zip(&walkers) {
            body.set_linvel(Vector::new(velocity.x, velocity.y) * sign, false);
        }
        world.step();
    };
    contestant("rapier2d", world, step, |world| {
        spacing(world.bodies.iter().map(|(_, body)| body.translation().to_array().into()))
    })
}

/// Each agent is shown only those that it could meet within a tenth of a second.
fn dodgy(rows: usize) -> Contestant {
    const OPTIONS: AvoidanceOptions =
        AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 0.1, obstacle_time_horizon: 0.1 };
    const SIGHT: f32 = DIAMETER * 1.5;
    let (mut positions, wishes): (Vec<_>, Vec<_>) = input(rows).1.into_iter().unzip();
    let agent = |at: &Vec2| Agent {
        position: at.to_array().into(),
        velocity: Default::default(),
        radius: DIAMETER / 2.0,
        avoidance_responsibility: 1.0,
    };
    let agents: Vec<_> = positions.iter().map(agent).collect();
    let mut index = Flat::new(2 * SIGHT as i32, &positions);
    let mut velocities = Vec::new();
    let mut steps = ToAndFro::default();
    let step = move |agents: &mut Vec<Agent>| {
        let sign = steps.next().signum();
        let mut near = Vec::new();
        velocities.clear();
        for (own, (agent, wish)) in agents.iter().zip(&wishes).enumerate() {
            let at = positions[own];
            near.clear();
            index.visit(Bounds::new(at, at).expand(SIGHT), |key, other| {
                if key as usize != own && other.distance_squared(at) < SIGHT * SIGHT {
                    near.push(Cow::Borrowed(&agents[key as usize]));
                }
            });
            velocities.push(agent.compute_avoiding_velocity(
                &near,
                &[],
                (*wish * sign).to_array().into(),
                60.0,
                DT,
                &OPTIONS,
            ));
        }
        for ((agent, &velocity), position) in agents.iter_mut().zip(&velocities).zip(&mut positions)
        {
            agent.velocity = velocity;
            agent.position += velocity * DT;
            *position = agent.position.to_array().into();
        }
        index.move_to(&positions);
    };
    contestant("dodgy_2d", agents, step, |agents| {
        spacing(agents.iter().map(|agent| agent.position.to_array().into()))
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![crowd::sward("sward", 1, rows), crowd::queueing(rows), rapier(rows), dodgy(rows)]
}

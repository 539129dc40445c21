//! One tick of the battle. No rule asks a question for each soldier: each picks rows and says what happens to them.

use super::*;
use sward::{Hit, Random, Schedule, Tint};

/// How far each arm notices a foe.
const SWORD_RANGE: f32 = 48.0;
const BOW_RANGE: f32 = 160.0;
const SWORD_DAMAGE: f32 = 10.0;
const ARROW_DAMAGE: f32 = 3.0;
const ARROW_SPEED: f32 = 260.0;
const POISON_PER_SECOND: f32 = 2.0;
/// The gate breaks once each of its tiles has been pressed on by one soldier for this many seconds.
const GATE_SECONDS: f32 = 14.0;
/// A squad that commands itself chooses its goal again after this many ticks.
const ORDERS_EVERY: u64 = 3 * SQUADS as u64;

pub fn schedule() -> Schedule {
    let (mut knocks, mut hits) = (Vec::new(), Vec::new());
    let march = move |soldiers: &mut Field<Soldier>,
                      routes: &mut FlowFields,
                      walls: &mut TileMap,
                      gate: &mut Gate| {
        march(soldiers, routes, walls, &mut knocks);
        batter(gate, walls, &knocks);
    };
    let fly = move |arrows: &mut Field<Arrow>, soldiers: &mut Field<Soldier>, walls: &TileMap| {
        fly(arrows, soldiers, walls, &mut hits)
    };
    Schedule::new()
        .with(orders)
        .with(look)
        .with(march)
        .named("march")
        .with(strike)
        .with(fly)
        .named("arrows")
        .with(suffer)
        .with(timers)
}

/// Squads take turns to head for the nearest enemy squad.
fn orders(command: &mut Command, routes: &mut FlowFields, soldiers: &Field<Soldier>) {
    if command.ticks.is_multiple_of(ORDERS_EVERY) {
        command.banners.fill(None);
        let all = soldiers.query(..);
        all.iter()
            .zip(all.positions())
            .for_each(|((_, soldier), at)| command.banners[usize::from(*soldier.squad)] = Some(at));
    }
    // Facing squads get their orders in the same tick.
    let pair = (command.ticks % ORDERS_EVERY) as usize;
    for squad in (2 * pair..SQUADS.min(2 * pair + 2))
        .filter(|squad| squad % 2 == 1 || command.is_on_autopilot)
    {
        let foes = command.banners.iter().skip(1 - squad % 2).step_by(2).flatten().copied();
        let nearest = command.banners[squad]
            .and_then(|own| foes.min_by(|a, b| a.distance(own).total_cmp(&b.distance(own))));
        routes.aim(squad as u32, nearest.unwrap_or(Vec2::NAN));
    }
    command.ticks += 1;
}

/// Swords go only for foes that they can walk straight to. Bows shoot across water.
fn look(soldiers: &mut Field<Soldier>, walls: &TileMap) {
    for [own, foes] in [TEAMS, [TEAMS[1], TEAMS[0]]] {
        for (arm, range, layers) in [(Arm::Sword, SWORD_RANGE, FEET), (Arm::Bow, BOW_RANGE, SIGHT)]
        {
            let nearest = Targeting::nearest().in_sight(walls, layers);
            soldiers.select(arm).on_layers(own).find_own_target(
                foes,
                range,
                nearest,
                Soldier::target,
            );
        }
    }
}

fn march(
    soldiers: &mut Field<Soldier>,
    routes: &mut FlowFields,
    walls: &TileMap,
    knocks: &mut Vec<(Id<Soldier>, Hit<[i32; 2]>)>,
) {
    soldiers
        .select(..)
        .follow_routes(routes, walls, Soldier::squad, Soldier::velocity, Soldier::speed)
        .approach(Soldier::velocity, Chosen(Soldier::target), Soldier::speed, Soldier::reach)
        .face(Soldier::velocity, Facing::Flip)
        .integrate(Soldier::velocity, DT)
        .separate(Crowding::new())
        .wall_hits(walls, knocks)
        .slide(walls);
}

fn batter(gate: &mut Gate, walls: &mut TileMap, knocks: &[(Id<Soldier>, Hit<[i32; 2]>)]) {
    let blows = knocks.iter().filter(|(_, hit)| gate.tiles.contains(&hit.target)).count();
    if blows > 0 {
        gate.health =
            (gate.health - blows as f32 * DT / GATE_SECONDS / gate.tiles.len() as f32).max(0.0);
        walls.fill(gate.tiles.iter().copied().filter(|_| gate.health == 0.0), Layers::NONE);
    }
}

fn strike(soldiers: &mut Field<Soldier>, arrows: &mut Field<Arrow>) {
    let swords = soldiers
        .select(Arm::Sword)
        .within_reach(Chosen(Soldier::target), Soldier::reach)
        .without_tag(Mark::Recovering);
    let swords = swords.tag(Mark::Recovering, Random(1).between(0.5..0.9));
    swords
        .subtract_from_targets(Soldier::target, Soldier::health, SWORD_DAMAGE)
        .flash(0.1)
        .tag(Mark::Wounded, 4.0);

    for (team, &volley) in TEAMS.into_iter().zip(Volley::ALL) {
        let bows = soldiers
            .select(Arm::Bow)
            .within_reach(Chosen(Soldier::target), Soldier::reach)
            .on_layers(team);
        let bows =
            bows.without_tag(Mark::Recovering).tag(Mark::Recovering, Random(2).between(1.5..3.0));
        let arrow =
            |at, target| (Body::at(at).with_layers(SIGHT), Arrow { target, ..Arrow::default() });
        let loosed = arrows.spawn_many(
            volley,
            bows.positions().zip(bows.iter()).map(|(at, (_, bow))| arrow(at, *bow.target)),
        );
        loosed
            .aim(Arrow::velocity, soldiers.positions_of(Arrow::target), ARROW_SPEED)
            .face(Arrow::velocity, Facing::Rotation);
    }
}

fn fly(
    arrows: &mut Field<Arrow>,
    soldiers: &mut Field<Soldier>,
    walls: &TileMap,
    hits: &mut Vec<(Id<Arrow>, Hit<Id<Soldier>>)>,
) {
    arrows.select(..).integrate(Arrow::velocity, DT).hitting(walls).despawn();
    for (volley, foes) in [(Volley::Red, TEAMS[1]), (Volley::Blue, TEAMS[0])] {
        arrows.select(volley).pierce(soldiers, foes, Arrow::struck, hits).despawn();
        let struck = soldiers
            .subtract_many(Soldier::health, hits.iter().map(|(_, hit)| (hit.target, ARROW_DAMAGE)));
        struck
            .tag(Mark::Wounded, 4.0)
            .tag(Mark::Poisoned, 3.0)
            .update(Tint, (), |_, ()| [150, 255, 120, 255]);
    }
}

/// Poison wears off before the mark of a wound does, so only the wounded can have died.
fn suffer(soldiers: &mut Field<Soldier>, puffs: &mut Field<Puff>) {
    soldiers
        .select(Ended(Mark::Poisoned))
        .without_tag(Mark::Poisoned)
        .update(Tint, (), |_, ()| [255; 4]);
    soldiers.select(Mark::Poisoned).column(Soldier::health).subtract(POISON_PER_SECOND * DT);
    let mut dead = soldiers.select(Mark::Wounded).filter(Soldier::health, |&health| health <= 0.0);
    puffs.spawn_many(Smoke::Rising, dead.positions().map(|at| (at, Puff {})));
    dead.despawn();
}

fn timers(soldiers: &mut Field<Soldier>, arrows: &mut Field<Arrow>, puffs: &mut Field<Puff>) {
    soldiers.step(DT);
    arrows.step(DT);
    puffs.step(DT);
}

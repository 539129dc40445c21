//! The game. The grass is a field, and the hero, the fireballs and the trees are Bevy's own sprites.

use crate::hero::{self, Hero, Input};
use crate::meadow::{Looks, News, Tuft, bulk, land::Land};
use crate::support::dice::Dice;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_sward::prelude::*;

const WIND: &str = "
fn vertex(own: Vertex) -> vec2f {
    let gust = 0.5 + 0.5 * sin(own.origin.x / 60.0 - own.origin.y / 90.0 - 2.0 * time.x);
    return own.position + vec2f(0.5 * gust * gust * (own.position.y - own.origin.y), 0.0);
}";

pub fn plugin(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(ClearColor(Color::srgb_u8(52, 104, 58)))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, play)
        .add_systems(Update, (blow, (follow, animate).chain()));
}

#[derive(Resource)]
pub struct Game {
    land: Land,
    hero: Hero,
    news: News,
    ticks: u64,
    /// How many ticks to play by script.
    tour: Option<u64>,
}

impl Game {
    pub fn new(land: Land, tour: Option<u64>) -> Self {
        Self { land, hero: default(), news: default(), ticks: 0, tour }
    }

    pub fn is_over(&self) -> bool {
        self.tour.is_some_and(|last| self.ticks >= last)
    }
}

/// The meadow's sheet and the actors', each with its image for Bevy's sprites.
#[derive(Resource)]
pub struct Art([(Handle<SheetAsset>, Handle<Image>); 2]);

impl Art {
    pub fn has_loaded(&self, assets: &AssetServer) -> bool {
        self.0.iter().all(|(sheet, image)| assets.is_loaded(sheet) && assets.is_loaded(image))
    }
}

/// The clip that one of Bevy's sprites plays.
#[derive(Component)]
#[require(Sprite, YSort)]
struct Plays(&'static str);

#[derive(Component)]
enum Actor {
    Hero,
    Fireball(usize),
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, game: Res<Game>) {
    let art = ["meadow", "actors"]
        .map(|name| (assets.load(format!("{name}.json")), assets.load(format!("{name}.png"))));
    let wind = RowMaterial::new("wind").with_uniform("time", [0.0; 4]).with_reach(12.0);
    let mut grass =
        Field2d::from(bulk::plant(game.land)).with_sheet(art[0].0.clone(), |grass, sheet| {
            bulk::dress(grass, &Looks::new(sheet)?);
            Ok(())
        });
    grass.set_material(&wind);
    commands.spawn((grass, MaterialHooks::new(&wind, Hooks::new().with_vertex(WIND))));
    commands.insert_resource(Art(art));

    commands.spawn((Camera2d, Msaa::Off, Transform::from_scale(vec3(1.0 / 3.0, 1.0 / 3.0, 1.0))));
    commands.spawn((Actor::Hero, Plays("hero_idle")));
    commands.spawn_batch([0, 1].map(|index| (Actor::Fireball(index), Plays("fireball"))));
    let (mut dice, bounds) = (Dice(game.land.seed), game.land.bounds());
    for name in
        ["prop 3", "prop 4"].into_iter().cycle().take((game.land.tufts / 200).min(5000) as usize)
    {
        let at = dice.point(bounds.min, bounds.max).round().to_bevy();
        commands.spawn((Plays(name), Transform::from_translation(at.extend(0.0))));
    }
}

fn input(keys: &ButtonInput<KeyCode>) -> Input {
    use KeyCode::*;
    let any = |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes));
    let walk = vec2(
        any([ArrowRight, KeyD]) - any([ArrowLeft, KeyA]),
        any([ArrowUp, KeyW]) - any([ArrowDown, KeyS]),
    );
    let walk = walk.normalize_or_zero().to_array().into();
    Input { walk, aim: None, swing: keys.pressed(Space), cast: keys.pressed(KeyF) }
}

fn play(
    game: ResMut<Game>,
    mut grass: Single<&mut Field2d<Tuft>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let Game { land, hero, news, ticks, tour } = game.into_inner();
    let input = if tour.is_some() { Input::tour(*ticks, hero) } else { input(&keys) };
    hero::act_within(hero, &input, land.bounds());
    bulk::report(&grass, news);
    bulk::touch(&mut grass, &hero.touches().collect::<Vec<_>>(), news);
    *ticks += 1;
}

fn blow(wind: Single<&MaterialHooks>, time: Res<Time>) {
    wind.material().set("time", [time.elapsed_secs_wrapped(), 0.0, 0.0, 0.0]);
}

fn follow(
    game: Res<Game>,
    time: Res<Time<Fixed>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Actor>)>,
    mut actors: Query<(&Actor, &mut Plays, &mut Transform, &mut Visibility)>,
) {
    let (hero, lag) = (&game.hero, 1.0 - time.overstep_fraction());
    let feet = (hero.position - hero.stride * lag).to_bevy();
    // On whole pixels, or the art would shimmer.
    camera.translation = ((feet * 3.0).round() / 3.0).extend(0.0);
    for (actor, mut plays, mut transform, mut visibility) in &mut actors {
        if let Actor::Fireball(index) = actor {
            let ball = hero.fireballs().nth(*index);
            *visibility = if ball.is_some() { Visibility::Inherited } else { Visibility::Hidden };
            if let Some(ball) = ball {
                transform.translation =
                    (ball.position - ball.velocity * lag / 60.0).to_bevy().extend(0.0);
                transform.rotation = Quat::from_rotation_z(ball.velocity.to_angle());
            }
        } else {
            plays.0 = if hero.stride.length() > 0.0 { "hero_walk" } else { "hero_idle" };
            transform.translation = feet.extend(0.0);
            transform.scale.x = if hero.facing.x < 0.0 { -1.0 } else { 1.0 };
        }
    }
}

fn animate(
    art: Res<Art>,
    sheets: Res<Assets<SheetAsset>>,
    time: Res<Time>,
    mut sprites: Query<(&Plays, &mut Sprite, &mut Anchor)>,
) {
    for (sheet, image) in
        art.0.iter().filter_map(|(sheet, image)| Some((sheets.get(sheet)?, image)))
    {
        for (plays, mut sprite, mut anchor) in &mut sprites {
            let Some(clip) = sheet.clips().iter().find(|clip| clip.name() == plays.0) else {
                continue;
            };
            let frame = &clip.frames()[clip.frame_at(time.elapsed_secs_f64())];
            let [x, y, width, height] = frame.rect.map(|pixels| pixels as f32);
            let pivot = frame.pivot.to_bevy() - IVec2::from(frame.offset).as_vec2();
            sprite.image = image.clone();
            sprite.rect = Some(Rect::new(x, y, x + width, y + height));
            anchor.0 = vec2(pivot.x / width - 0.5, 0.5 - pivot.y / height);
        }
    }
}

//! The walls of a level, against exact geometry.

use crate::support::dice::Dice;
use crate::{json_sheets::png, ldtk, tiled};
use sward::{Level, Save, Work, World, prelude::*};

/// A map of 12 x 10 tiles of 16, with these attributes in place of the usual ones.
pub fn map_with(attributes: &str, inside: &str) -> String {
    format!(r#"<map {attributes} width="12" height="10">{inside}</map>"#)
}

pub fn level(inside: &str) -> Level {
    let map = map_with(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, inside);
    Level::clone(&tiled::load(tiled::files().with("maps/t.png", png(32, 16, 0)), map).unwrap())
}

/// A layer with these tiles, by their place in it.
pub fn layer(attributes: &str, tiles: &[(usize, u32)]) -> String {
    let mut all = vec!["0".to_owned(); 120];
    tiles.iter().for_each(|&(place, tile)| all[place] = tile.to_string());
    format!(r#"<layer {attributes}><data encoding="csv">{}</data></layer>"#, all.join(","))
}

fn walls_of(level: &Level, tiles: Vec<[i32; 2]>) -> TileMap {
    let mut walls = level.tile_map();
    walls.fill(tiles, Layers::ALL);
    walls
}

fn is_wall(walls: &TileMap, at: Vec2) -> bool {
    walls.solid(walls.tile_at(at)) != Layers::NONE
}

fn to_segment(at: Vec2, from: Vec2, to: Vec2) -> f32 {
    at.distance(
        from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
    )
}

/// Every point of the shape is in a wall, and the middle of every wall is within half a tile's diagonal of the shape.
#[track_caller]
fn assert_fits(walls: &TileMap, corners: &[Vec2], is_closed: bool, dice: &mut Dice) {
    let sides: Vec<_> = corners
        .iter()
        .zip(corners.iter().cycle().skip(1))
        .take(corners.len() - usize::from(!is_closed))
        .collect();
    let distance = |at: Vec2| {
        sides
            .iter()
            .filter(|side| side.0 != side.1)
            .map(|side| to_segment(at, *side.0, *side.1))
            .fold(f32::MAX, f32::min)
    };
    let winds = |at: Vec2| {
        is_closed
            && sides
                .iter()
                .map(|side| (*side.0 - at).angle_between(*side.1 - at))
                .sum::<f32>()
                .abs()
                > 3.0
    };
    for tile in walls.tiles_in(walls.bounds()) {
        let bounds = walls.bounds_of(tile);
        let (middle, any) = (bounds.center(), dice.point(bounds.min, bounds.max));
        if walls.solid(tile) == Layers::NONE {
            assert!(!winds(any) || distance(any) < 0.05, "{any} is open");
        } else {
            assert!(
                winds(middle) || distance(middle) < bounds.size().length() / 2.0 + 0.2,
                "{middle} is a wall"
            );
        }
    }
    for &(&from, &to) in &sides {
        let (on, way) = (from.lerp(to, dice.between(0.01, 0.99)), dice.direction() * 9.0);
        assert!(
            !walls.is_in_sight(on - way, on + way, Layers::ALL)
                || is_closed && !winds(on + way * 0.02) && !winds(on - way * 0.02),
            "a ray passes {on}"
        );
    }
}

#[test]
fn random_shapes_block_where_they_were_drawn() {
    let mut dice = Dice(1);
    for round in 0..200 {
        let snap = |value: Vec2| if round % 3 == 0 { (value / 4.0).round() * 4.0 } else { value };
        let (at, size) = (
            snap(dice.point(Vec2::splat(65.0), Vec2::splat(95.0))),
            snap(dice.point(Vec2::splat(2.1), Vec2::splat(38.0))),
        );
        let degrees = [0.0, 90.0, dice.between(0.0, 360.0)][dice.below(3) as usize];
        let star: Vec<_> = (0..7)
            .map(|index| snap(Vec2::from_angle(index as f32 * 0.9) * dice.between(9.0, 50.0)))
            .collect();
        let points =
            star.iter().map(|at| format!("{},{}", at.x, at.y)).collect::<Vec<_>>().join(" ");
        let (inside, corners) = match round % 4 {
            0 => (
                String::new(),
                [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| corner * size).to_vec(),
            ),
            // A little inside the true one, as any polygon for it is.
            1 => (
                "<ellipse/>".into(),
                (0..90)
                    .map(|step| {
                        size / 2.0 + 0.995 * Vec2::from_angle(step as f32 * 0.0698) * size / 2.0
                    })
                    .collect(),
            ),
            2 => (format!(r#"<polygon points="{points}"/>"#), star),
            _ => (format!(r#"<polyline points="{points}"/>"#), star),
        };
        let level = level(&format!(
            r#"<objectgroup name="walls" offsetx="4"><object x="{}" y="{}" width="{}" height="{}" rotation="{degrees}">{inside}</object></objectgroup>"#,
            at.x - 4.0,
            at.y,
            size.x,
            size.y
        ));
        let (level, down) = if round % 5 == 0 { (level.with_y_up(), -1.0) } else { (level, 1.0) };
        let placed = |corner| {
            (at + Vec2::from_angle(f32::to_radians(degrees)).rotate(corner)) * Vec2::new(1.0, down)
        };
        let walls = walls_of(&level, level.tiles_of_layer("walls").unwrap());
        assert_fits(
            &walls,
            &corners.into_iter().map(placed).collect::<Vec<_>>(),
            round % 4 != 3,
            &mut dice,
        );
    }
}

#[test]
fn thin_walls_lines_and_walls_round_the_map_block() {
    for (object, from, to, x) in [
        (r#"<object x="26" y="0" width="12" height="64"/>"#, 4.0, 60.0, 24.0),
        (r#"<object x="32" y="0"><polyline points="0,0 0,64"/></object>"#, 4.0, 60.0, 32.0),
        (r#"<object x="32" y="0" height="64"/>"#, 4.0, 60.0, 32.0),
        (r#"<object x="-16" y="0" width="16" height="64"/>"#, 60.0, -60.0, 4.0),
        (r#"<object x="192" y="0"><polyline points="0,0 0,64"/></object>"#, 60.0, 300.0, 188.0),
    ] {
        let level = level(&format!(
            r#"<objectgroup name="walls">{object}<object x="50" y="24"/></objectgroup>"#
        ));
        let walls = walls_of(&level, level.tiles_of_layer("walls").unwrap());
        assert_eq!(
            walls
                .cast(Ray::between([from, 24.0], [to, 24.0]), Layers::ALL)
                .map(|hit| hit.position.x),
            Some(x),
            "{object}"
        );
    }
    let project =
        ldtk::PROJECT.replace(r#""__cWid": 2,"#, r#""__pxTotalOffsetX": -2, "__cWid": 2,"#);
    let level = ldtk::load(project, "").unwrap();
    let walls = walls_of(&level, level.tiles_with("rock"));
    assert_eq!(
        walls.cast(Ray::between([0.0, 3.0], [16.0, 3.0]), Layers::ALL).unwrap().position.x,
        6.0
    );
}

#[test]
fn a_tiles_collision_shapes_turn_with_its_picture() {
    let tileset = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><tileoffset x="3" y="-2"/><image source="t.png"/>
        <tile id="0"><objectgroup><object x="0" y="0"><polygon points="0,0 16,0 0,9"/></object>
        <object type="trigger" x="12" y="12" width="4" height="4"/></objectgroup></tile></tileset>"#;
    for flips in 0..8_u32 {
        let number = 1 | flips << 29;
        let object = format!(
            r#"<objectgroup name="o"><object gid="{number}" x="70" y="80" width="40" height="24" rotation="20"/></objectgroup>"#
        );
        for inside in [layer(r#"name="o" offsetx="5""#, &[(40, number)]), object] {
            let level = level(&format!("{tileset}{inside}"));
            let mut list = DrawList::new();
            list.begin(level.bounds())
                .add_level(&level, 0.0)
                .add_objects(level.layer("o").unwrap(), 0.0);
            let [origin, right, _, below] = tiled::instances(&mut list)[0].corners();
            let corners = [origin, right, origin.lerp(below, 9.0 / 16.0)];
            assert_fits(
                &walls_of(&level, level.try_tiles_with("solid").unwrap()),
                &corners,
                true,
                &mut Dice(1),
            );
            assert!(!level.tiles_with("trigger").is_empty());
        }
    }
}

#[test]
fn a_name_can_be_on_a_tile_its_shapes_its_tileset_a_layer_or_an_object() {
    let property = |value| {
        format!(r#"<properties><property name="solid" type="bool" value="{value}"/></properties>"#)
    };
    let [yes, no] = [true, false].map(property);
    let count = |tileset: &str, layer_properties: &str, more: &str| {
        let tiles =
            layer("", &[(0, 1), (1, 2)]).replace("<data", &format!("{layer_properties}<data"));
        let level = level(&format!(
            r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="t.png"/>{tileset}</tileset>{tiles}{more}"#
        ));
        level.try_tiles_with("solid").map(|tiles| tiles.len()).map_err(|error| error.to_string())
    };
    assert_eq!(
        count(&format!(r#"<tile id="0"><objectgroup>{yes}</objectgroup></tile>"#), "", ""),
        Ok(1)
    );
    assert_eq!([count(&yes, "", ""), count("", &yes, "")], [Ok(2), Ok(2)]);
    assert_eq!(count(&format!(r#"{yes}<tile id="1">{no}</tile>"#), "", ""), Ok(1));
    assert_eq!(
        count(
            &format!(
                r#"<tile id="0">{no}<objectgroup><object width="16" height="16"/></objectgroup></tile>"#
            ),
            "",
            ""
        ),
        Ok(0)
    );
    assert_eq!(
        count(
            "",
            "",
            &format!(r#"<objectgroup><object width="48" height="16">{yes}</object></objectgroup>"#)
        ),
        Ok(3)
    );
    let error = count(r#"<tile id="0" type="Solid"/>"#, "", "").unwrap_err();
    assert!(error.contains(r#"called "solid"; it has "Solid""#), "{error}");
}

const SLANTED: [&str; 6] = [
    r#"orientation="isometric""#,
    r#"orientation="staggered" staggeraxis="y" staggerindex="odd""#,
    r#"orientation="staggered" staggeraxis="x" staggerindex="even""#,
    r#"orientation="hexagonal" staggeraxis="y" staggerindex="even" hexsidelength="6""#,
    r#"orientation="hexagonal" staggeraxis="x" staggerindex="odd" hexsidelength="14""#,
    r#"orientation="orthogonal""#,
];

pub fn slanted_map(kind: usize, tiles: &[(usize, u32)]) -> String {
    let tileset = r#"<tileset firstgid="1" source="../art/ground.tsx"/>"#;
    map_with(
        &format!(r#"{} tilewidth="32" tileheight="16""#, SLANTED[kind]),
        &format!("{tileset}{}", layer(r#"name="walls ysort""#, tiles)),
    )
}

#[test]
fn the_cells_of_every_orientation_are_walls_and_sort_among_the_rows() {
    table! { struct Imp {} enum Life { Alive } }
    let mut dice = Dice(3);
    for kind in 0..SLANTED.len() {
        let tiles: Vec<_> =
            (0..120).filter(|_| dice.below(3) == 0).map(|place| (place, 2)).collect();
        let level = tiled::load(tiled::files(), slanted_map(kind, &tiles)).unwrap();
        let (cells, walls) = (
            level.layers()[0].tiles.as_ref().unwrap(),
            walls_of(&level, level.tiles_with("solid")),
        );
        for cell in (0..120).map(|place| [place % 12, place / 12]) {
            assert_eq!(cells.cell_at(cells.bounds_of(cell).center()), cell);
        }
        for _ in 0..3000 {
            let at = dice.point(level.bounds().min, level.bounds().max);
            let tile = walls.bounds_of(walls.tile_at(at)).expand(-0.01);
            let near = (0..81).map(|step| {
                tile.min + tile.size() * Vec2::new((step % 9) as f32, (step / 9) as f32) / 8.0
            });
            let is_in_cell = |at: Vec2| cells.get(cells.cell_at(at)).is_some();
            assert!(
                if is_wall(&walls, at) {
                    near.into_iter().any(is_in_cell)
                } else {
                    !is_in_cell(at)
                },
                "{kind}: {at}"
            );
        }

        let mut imps = Field::<Imp>::new(16.0);
        imps.rules(Life::Alive)
            .clip(Clip::strip(&Texture::external(9, 9).unwrap(), 1, 1.0).unwrap());
        imps.spawn_many(
            Life::Alive,
            (0..60).map(|_| (dice.point(level.bounds().min, level.bounds().max), Imp {})),
        );
        let mut list = DrawList::new();
        let all = tiled::instances(
            list.begin(level.bounds().expand(20.0)).add_level(&level, 0.0).add(&imps),
        );
        let half = if kind == 5 { 0.0 } else { 8.0 };
        assert!(
            all.len() == 60 + tiles.len()
                && all.is_sorted_by_key(|own| if own.rect[2] == 9 {
                    own.position.y
                } else {
                    own.corners()[3].y - half
                })
        );
        // A small view lists at least the tiles that reach into it.
        for view in (0..200).map(|_| {
            Bounds::centered(dice.point(level.bounds().min, level.bounds().max), [30.0, 20.0])
        }) {
            let in_view = |own: &&sward::Instance| {
                own.rect[2] == 4 && view.expand(1.9).contains(own.position)
            };
            let listed = tiled::instances(list.begin(view).add_level(&level, 0.0));
            assert!(
                listed.iter().filter(in_view).eq(all.iter().filter(in_view)) && listed.len() < 30
            );
        }
    }
}

table! { struct Walker { velocity: Vec2 } enum Gait { Walking } }

/// How many of 30 discs get from `from` to `to`.
fn arrivals(walls: &TileMap, from: Vec2, to: Vec2) -> usize {
    let (mut walkers, mut routes, mut dice) = (Field::new(16.0), FlowField::new(), Dice(1));
    let body = |_| {
        (
            Body::at(from + dice.direction() * 3.0).with_hitbox(Hitbox::circle(4.0)),
            Walker::default(),
        )
    };
    walkers.spawn_many(Gait::Walking, (0..30).map(body));
    for _ in 0..1800 {
        routes.aim(walls, to);
        let moved = walkers
            .select(..)
            .follow(&routes, Walker::velocity, 60.0)
            .integrate(Walker::velocity, 1.0 / 60.0);
        moved.separate(Crowding::new()).slide(walls);
        walkers.step(1.0 / 60.0);
    }
    walkers.query(Shape::circle(to, 55.0)).len()
}

#[test]
fn a_crowd_goes_round_a_line_and_a_crack_and_down_a_slanted_corridor() {
    let level = level(
        r#"<objectgroup name="walls"><object x="70" y="0"><polyline points="0,0 20,62"/></object>
        <object x="91" y="70"><polyline points="0,0 -25,50"/></object><object x="63" y="139" width="5" height="30"/></objectgroup>"#,
    );
    let walls = walls_of(&level, level.tiles_of_layer("walls").unwrap());
    assert_eq!(arrivals(&walls, Vec2::new(30.0, 60.0), Vec2::new(160.0, 60.0)), 30);

    let is_wall = |place: &usize| (4..8).contains(&(place % 12)) && place / 12 != 5;
    let tiles: Vec<_> = (0..120).filter(is_wall).map(|place| (place, 2)).collect();
    let level = tiled::load(tiled::files(), slanted_map(0, &tiles)).unwrap();
    let [from, to] = [[1, 2], [10, 2]]
        .map(|cell| level.layers()[0].tiles.as_ref().unwrap().bounds_of(cell).center());
    assert_eq!(arrivals(&walls_of(&level, level.tiles_with("solid")), from, to), 30);
}

#[test]
fn a_wall_from_edge_to_edge_shuts_off_the_routes_in_every_orientation() {
    for kind in 0..SLANTED.len() {
        for (rows, is_shut) in [(10, true), (8, false)] {
            let wall: Vec<_> =
                (0..rows).flat_map(|row| [(12 * row + 5, 2), (12 * row + 6, 2)]).collect();
            let level = tiled::load(tiled::files(), slanted_map(kind, &wall)).unwrap();
            let [from, to] = [[1, 4], [10, 4]]
                .map(|cell| level.layers()[0].tiles.as_ref().unwrap().bounds_of(cell).center());
            let (game, mut routes) = (
                World::with_resources((walls_of(&level, level.tiles_with("solid")),)),
                FlowField::new(),
            );
            let mut loaded = World::with_resources((level.tile_map(),));
            loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
            routes.aim(loaded.get().unwrap(), to);
            assert!(loaded == game && routes.distance(from).is_none() == is_shut, "{kind}");
        }
    }
}

#[test]
fn whole_tiles_cost_the_same_on_a_fine_map_however_it_was_edited() {
    let tiles: Vec<_> = (0..8).map(|row| (12 * row + 5, 2)).collect();
    let tileset =
        r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="t.png"/></tileset>"#;
    let fine = level(&format!(
        r#"{tileset}{}<objectgroup><object name="door" x="9" y="9" width="7" height="30"/></objectgroup>"#,
        layer(r#"name="walls""#, &tiles)
    ));
    let coarse = fine.clone().with_wall_split(1).unwrap();
    let [mut walls, whole] =
        [&fine, &coarse].map(|level| walls_of(level, level.tiles_of_layer("walls").unwrap()));
    assert_eq!([walls.size(), whole.size(), fine.size()], [[48, 40], [12, 10], [12, 10]]);
    let search = |walls: &TileMap| {
        let mut routes = FlowField::new();
        (
            Work::measure(|| routes.aim(walls, [180.0, 8.0])).tiles_visited,
            routes.distance([40.0, 8.0]),
        )
    };
    let door = fine.tiles_of_object(fine.object("door").unwrap());
    for edit in 0..2 {
        assert_eq!(search(&walls), search(&whole));
        let set = |walls: &mut TileMap, is_on: bool| match edit {
            0 => walls.fill(door.iter().copied(), if is_on { Layers::ALL } else { Layers::NONE }),
            _ => walls.fill_cost(door.iter().copied(), if is_on { 5 } else { 1 }),
        };
        set(&mut walls, true);
        assert!(search(&walls).0 > 8 * search(&whole).0);
        let mut loaded = World::with_resources((whole.clone(),));
        loaded.load_bytes(&World::with_resources((walls.clone(),)).to_bytes().unwrap()).unwrap();
        let (loaded,) = loaded.into_resources();
        assert!(loaded == walls && search(&loaded) == search(&walls));
        set(&mut walls, false);
    }
    assert_eq!(search(&walls), search(&whole));
    assert!(fine.with_wall_split(33).unwrap_err().to_string().contains("from 1 to 32"));
}

//! A variant is the game's number for a kind. A load renumbers it only when a patch to the clips leaves no doubt.

use crate::Dice;
use sward::{Save, Schema, prelude::*};

table! {
    struct Item {}
    enum Stage { First, Second }
}

/// `lists` has each state's clip names, with a bar between the states.
fn dressed(lists: &str) -> Field<Item> {
    let (mut field, texture) = (Field::new(16.0), Texture::external(1, 1).unwrap());
    for (&stage, names) in Stage::ALL.iter().zip(lists.split('|')) {
        let clip = |name| Clip::strip(&texture, 1, 1.0).unwrap().with_name(name);
        field.rules(stage).clips(names.split_whitespace().map(clip));
    }
    field
}

/// The variants of rows that were saved in the first state, or the name by which the load was refused.
fn patched(old: &str, new: &str, variants: &[u16], schema: &Schema) -> Result<Vec<u16>, String> {
    let (mut before, mut after) = (dressed(old), dressed(new));
    let body = |&variant| Body::at([0.0, 0.0]).with_sprite(Sprite::new().with_variant(variant));
    before.spawn_many(Stage::First, variants.iter().map(|variant| (body(variant), Item {})));
    let loaded = schema.load_bytes(&mut after, &before.to_bytes().unwrap());
    loaded.map_err(|error| error.to_string().split('`').nth(1).unwrap().to_owned())?;
    after.validate();
    Ok(after.query(..).ids().map(|id| after.sprite(id).unwrap().variant).collect())
}

#[test]
fn each_kind_of_patch_keeps_renumbers_or_refuses() {
    type Case = (&'static str, &'static str, &'static [u16], Result<&'static [u16], &'static str>);
    let cases: &[Case] = &[
        // Art changes, and kinds do not.
        ("seed seed seed", "wheat_seed seed seed", &[0, 1, 2], Ok(&[0, 1, 2])),
        ("seed seed | wheat yam", "wheat_seed seed | wheat yam", &[0, 1], Ok(&[0, 1])),
        ("seed", "wheat_seed seed seed", &[0, 1, 2], Ok(&[0, 1, 2])),
        ("wheat_seed seed", "seed seed", &[0, 1], Ok(&[0, 1])),
        ("a b c", "a b c d", &[7, 17, 27], Ok(&[7, 17, 27])),
        ("f f f", "f f f f", &[7, 17, 27, 2], Ok(&[7, 17, 27, 2])),
        ("a b c", "x y z", &[0, 1, 2], Ok(&[0, 1, 2])),
        ("a b c", "all", &[0, 1, 2], Ok(&[0, 1, 2])),
        ("a b c", "", &[0, 1, 2], Ok(&[0, 1, 2])),
        ("cut_a cut_b | a b", "cut_a | a b", &[0, 1], Ok(&[0, 1])),
        ("f g h | a b c d", "g f | a b c d", &[0, 1, 2, 3], Ok(&[0, 1, 2, 3])),
        // Kinds move.
        ("trodden | grass rose", "trodden | rose grass", &[1, 0], Ok(&[0, 1])),
        ("seed seed | wheat yam", "seed seed seed | corn wheat yam", &[0, 1], Ok(&[1, 2])),
        ("ant bee cricket", "cricket wasp ant bee", &[0, 1, 2], Ok(&[2, 3, 0])),
        ("coin gem bomb", "coin bomb", &[0, 2], Ok(&[0, 1])),
        // There is doubt, or a loss.
        ("coin gem bomb", "coin bomb", &[0, 1, 2], Err("gem")),
        ("coin gem bomb", "coin gem", &[2], Err("bomb")),
        ("coin gem", "coin", &[1], Err("gem")),
        ("glow glow glow | coin gem bomb", "glow glow | coin bomb", &[1], Err("gem")),
        ("a b | grass rose", "a b | rose grass", &[1], Err("rose")),
        ("seed seed rock", "rock seed seed", &[0], Err("seed")),
        ("a b", "x y a b", &[0, 2], Err("a")),
        ("p q r | coin gem bomb", "q s t | bomb coin key", &[1], Err("q")),
    ];
    for &(old, new, variants, expected) in cases {
        let expected = expected.map(<[u16]>::to_vec).map_err(str::to_owned);
        assert_eq!(patched(old, new, variants, &Schema::new()), expected, "{old} to {new}");
    }
}

#[test]
fn the_schema_says_what_a_lost_or_doubtful_clip_becomes() {
    let was = |name, old| Schema::new().clip_was::<Item>(name, old);
    assert_eq!(
        patched("coin gem bomb", "coin bomb", &[0, 1, 2], &was("coin", "gem")),
        Ok(vec![0, 0, 1])
    );
    assert_eq!(patched("coin gem", "coin key ruby", &[0, 1], &was("ruby", "gem")), Ok(vec![0, 2]));
    assert_eq!(
        patched("a b | grass rose", "a b | rose grass", &[1], &was("rose", "rose")),
        Ok(vec![0])
    );
    assert_eq!(
        patched("seed seed rock", "rock seed seed", &[0, 1, 2], &was("seed", "seed")),
        Ok(vec![1, 2, 0])
    );
    assert_eq!(
        patched("coin gem", "gem coin", &[0, 1], &was("coin", "gem")),
        Ok(vec![1, 0]),
        "gems are back"
    );
    assert_eq!(patched("coin gem", "coin", &[1], &was("cion", "gem")), Err("cion".into()));
}

/// One state shows each kind by name. The other has art that kinds share, which the patch also changes at random.
#[test]
fn no_patch_turns_a_row_into_another_kind() {
    let mut outcomes = [0; 2];
    for seed in 0..3000 {
        let mut dice = Dice(seed);
        let [old, new] = [(); 2].map(|()| {
            let mut kinds = vec!["a", "b", "c", "d", "e"];
            let count = 3 + dice.below(3);
            (0..count)
                .map(|_| kinds.remove(dice.below(kinds.len() as u32) as usize))
                .collect::<Vec<_>>()
        });
        let [old_lists, new_lists] = [&old, &new].map(|kinds| {
            let art =
                |kind| if dice.below(3) == 0 { format!("small_{kind}") } else { "small".into() };
            format!("{} | {}", kinds.iter().map(art).collect::<Vec<_>>().join(" "), kinds.join(" "))
        });
        let variants: Vec<_> = (0..3).map(|_| dice.below(old.len() as u32) as u16).collect();
        let result = patched(&old_lists, &new_lists, &variants, &Schema::new());
        outcomes[usize::from(result.is_ok())] += 1;
        let kinds = variants.iter().map(|&variant| old[usize::from(variant)]);
        match result {
            // A clip that gives way to a new one has been renamed.
            Ok(numbers) => assert!(
                kinds.zip(numbers).all(|(kind, number)| {
                    let now = new[usize::from(number)];
                    now == kind || !new.contains(&kind) && !old.contains(&now)
                }),
                "{old_lists} to {new_lists}, {variants:?}"
            ),
            // Shared art that only one kind uses looks like that kind's own clip, which leaves a doubt.
            Err(_) => assert!(
                kinds.clone().any(|kind| !new.contains(&kind))
                    || [&old_lists, &new_lists]
                        .iter()
                        .any(|list| list.matches("small ").count() == 1),
                "{old_lists} to {new_lists}, {variants:?}"
            ),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

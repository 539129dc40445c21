use crate::game::{self, Game, Keys, Monster, Player};
use crate::link::{self, BadLine};
use crate::meadow::land::Land;
use crate::peer::{INPUT_DELAY, Peer};
use crate::rollback::{Config, Rollback};
use ggrs::{NonBlockingSocket, SessionBuilder};
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;
use sward::{Field, Save};

fn small(seed: u64) -> Game {
    game::new(Land { seed, tufts: 5000 }, 200)
}

/// With no rollback at all.
fn played(seed: u64, ticks: i32, delay: i32) -> Game {
    let mut game = small(seed);
    for tick in 0..ticks {
        let keys = |player| {
            if tick < delay { Keys::default() } else { Keys::scripted(seed, player, tick - delay) }
        };
        game::tick(&mut game, [0, 1].map(keys));
    }
    game
}

#[test]
fn the_sync_test_passes_ten_thousand_ticks() {
    let mut session =
        SessionBuilder::<Config>::new().with_check_distance(7).start_synctest_session().unwrap();
    let mut rollback = Rollback::new(small(1), None);
    for tick in 0..10_000 {
        (0..2).for_each(|player| {
            session.add_local_input(player, Keys::scripted(1, player, tick)).unwrap()
        });
        rollback.obey(session.advance_frame().unwrap()).unwrap();
    }
    assert!(rollback.rollbacks > 9900);
    assert!(rollback.game.get::<[Player; 2]>().unwrap().iter().all(|player| player.slain > 100));
    assert_eq!(rollback.game.state_hash().unwrap(), played(1, 10_000, 0).state_hash().unwrap());
}

#[test]
fn the_sync_test_catches_a_change_that_no_input_made() {
    let mut session =
        SessionBuilder::<Config>::new().with_check_distance(7).start_synctest_session().unwrap();
    let mut rollback = Rollback::new(small(1), None);
    let caught_at = (0..40).position(|tick| {
        (0..2).for_each(|player| session.add_local_input(player, Keys::default()).unwrap());
        let Ok(mut requests) = session.advance_frame() else { return true };
        let later = requests.split_off(requests.len().min(2));
        rollback.obey(requests).unwrap();
        if tick == 20 {
            rollback.game.get_mut::<Field<Monster>>().unwrap().select(..1).move_by([0.01, 0.0]);
        }
        rollback.obey(later).is_err()
    });
    assert!(matches!(caught_at, Some(20..)), "the change is made at tick 20: {caught_at:?}");
}

#[test]
fn two_peers_on_a_bad_line_end_as_one_game_with_no_network_does() {
    for (seed, ticks) in [(1, 0), (2, 400), (3, 401)] {
        let expected = played(seed, ticks, INPUT_DELAY as i32).state_hash().unwrap();
        // ggrs sends by the clock, so one peer may stay behind and seldom roll back. Such a game must end right too, but proves
        // little about that peer, and is played again.
        let both_rolled_back = (0..20).any(|_| {
            let peers = crate::play_both(small(seed), seed, ticks).unwrap();
            let hashes = peers.each_ref().map(|peer| peer.rollback.hash);
            assert_eq!(hashes, [expected; 2], "seed {seed}");
            peers.iter().all(|peer| peer.rollback.rollbacks >= ticks as u64 / 40)
        });
        assert!(both_rolled_back, "seed {seed}: in every game, one peer hardly rolled back");
    }
}

fn pair() -> ([Peer; 2], [BadLine; 2]) {
    let addresses = [1, 2].map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    let lines = BadLine::ends(1, addresses);
    let peer = |own: usize| Peer::new(small(1), own, addresses[1 - own], lines[own].clone(), None);
    ([0, 1].map(|own| peer(own).unwrap()), lines)
}

#[test]
fn a_key_that_is_tapped_during_a_stall_reaches_the_other_player() {
    let ([mut own, mut other], [line, _]) = pair();
    let mut keys = Keys::default();
    let round = |own: &mut Peer, other: &mut Peer, keys: &mut Keys| {
        if !(own.advance(keys).unwrap() & other.advance(&mut Keys::default()).unwrap()) {
            // ggrs sends again by the clock.
            std::thread::sleep(Duration::from_millis(1));
        }
        line.tick();
    };
    while own.tick().min(other.tick()) < 20 {
        round(&mut own, &mut other, &mut keys);
    }
    (0..100).for_each(|_| _ = own.advance(&mut keys).unwrap());
    keys.swing = true;
    assert!(!own.advance(&mut keys).unwrap(), "it is stalled");

    let (end, mut has_swung) = (own.tick() + 40, false);
    while other.tick() < end {
        round(&mut own, &mut other, &mut keys);
        has_swung |= other.rollback.game.get::<[Player; 2]>().unwrap()[0].hero.swing_ticks_left > 0;
    }
    assert!(has_swung && !keys.swing);
}

#[test]
fn reading_goes_on_after_an_error_from_the_socket() {
    let ([mut own, _], [_, mut line]) = pair();
    let (from, message) = loop {
        own.advance(&mut Keys::default()).unwrap();
        line.tick();
        if let Some(first) = line.receive_all_messages().pop() {
            break first;
        }
    };
    let sent = postcard::to_stdvec(&message).unwrap();
    let (reset, empty) = (Err(ErrorKind::ConnectionReset), Err(ErrorKind::WouldBlock));
    let mut outcomes = [reset, Ok(()), reset, Ok(()), empty, Ok(())].into_iter();
    let messages = link::read_all(|bytes| {
        outcomes.next().unwrap()?;
        bytes[..sent.len()].copy_from_slice(&sent);
        Ok((sent.len(), from))
    });
    assert_eq!(messages, [(from, message.clone()), (from, message)]);
    assert!(link::read_all(|_| Err(ErrorKind::Other.into())).is_empty());
}

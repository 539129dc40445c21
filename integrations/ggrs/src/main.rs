//! Two players hold off a crowd in the meadow, with rollback by ggrs. Try `--help`.

mod game;
mod link;
mod peer;
mod rollback;
#[cfg(test)]
mod tests;
#[cfg(feature = "macroquad")]
mod window;

use game::{Game, Keys};
use link::{BadLine, Udp};
use meadow::land::Land;
use peer::Peer;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};
use support::cli::{self, Result, RunFlags};
use sward_examples::{game::hero, meadow, support};

const FIRST_PORT: u16 = 7000;
const USAGE: &str = "\
Two players hold off a crowd in the meadow. Run it twice, the second time with --player 1. The keys are shown on screen.

  --player P         0 or 1 (0)
  --port N           the UDP port to listen on (7000 plus the player)
  --peer HOST:PORT   the other player (this machine, on the other port)
  --seed S           which meadow (1); both need the same, as with the next two
  --tufts N          how many tufts, from 1,000 to 2,000,000 (30,000)
  --crowd N          how many monsters, up to 50,000 (1,000)
  --ticks T          play by script for T ticks, then exit
  --headless         with no window (600 ticks, unless --ticks). With no --player, both play in this
                     process, over a line with delay and loss.
  --screenshot FILE  write a PNG of the window's last frame
  --json             print each player's state hash at that tick, and the rollbacks";

fn address(player: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, FIRST_PORT + player as u16).into()
}

/// Plays by script until all are over. `pass_time` is called once for each round.
fn play_headless(peers: &mut [Peer], seed: u64, pass_time: impl Fn()) -> Result {
    let start = Instant::now();
    while !peers.iter().all(Peer::is_over) {
        let mut has_moved = false;
        for peer in &mut *peers {
            has_moved |= peer.advance(&mut Keys::scripted(seed, peer.player, peer.tick()))?;
        }
        if !peers[0].is_connected() && start.elapsed() > Duration::from_secs(30) {
            return Err("the other player did not come in 30 seconds".into());
        }
        if !has_moved {
            // ggrs sends again by the clock.
            std::thread::sleep(Duration::from_millis(1));
        }
        pass_time();
    }
    Ok(())
}

fn play_both(game: Game, seed: u64, end: i32) -> Result<[Peer; 2]> {
    let ends = BadLine::ends(seed, [0, 1].map(address));
    let peer = |player: usize| {
        Peer::new(game.clone(), player, address(1 - player), ends[player].clone(), Some(end))
    };
    let mut peers = [peer(0)?, peer(1)?];
    play_headless(&mut peers, seed, || ends[0].tick()).map(|()| peers)
}

fn report(peers: &[Peer], flags: &RunFlags) {
    let hashes: Vec<_> = peers
        .iter()
        .filter(|peer| peer.is_over())
        .map(|peer| format!("{:016x}", peer.rollback.hash))
        .collect();
    let rollbacks: u64 = peers.iter().map(|peer| peer.rollback.rollbacks).sum();
    match flags.json {
        true => println!(
            "{{\"hashes\":{},\"rollbacks\":{rollbacks}}}",
            format!("{hashes:?}").replace(' ', "")
        ),
        false => println!("{rollbacks} rollbacks. {}", hashes.join(" ")),
    }
}

fn run() -> Result {
    let (mut player, mut port, mut other, mut tufts, mut crowd) = (None, None, None, 30_000, 1000);
    let flags = RunFlags::parse(USAGE, |flag, parser| {
        match flag {
            "player" => player = Some(cli::number(parser, "--player", 0..=1)?),
            "port" => port = Some(cli::number(parser, "--port", 1..=u16::MAX)?),
            "tufts" => tufts = cli::number(parser, "--tufts", 1000..=2_000_000)?,
            "crowd" => crowd = cli::number(parser, "--crowd", 0..=50_000)?,
            "peer" => {
                let text = parser.value()?.to_string_lossy().into_owned();
                let found =
                    text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
                other = Some(found.ok_or_else(|| {
                    format!("--peer takes a host and a port, such as 127.0.0.1:7001, not {text:?}")
                })?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    if flags.headless && flags.screenshot.is_some() {
        return Err("--screenshot needs a window".into());
    }
    let game = game::new(Land { seed: flags.seed, tufts }, crowd);
    let end = flags.ticks.or(flags.headless.then_some(600)).map(|ticks| ticks as i32);
    if let (true, Some(end), None) = (flags.headless, end, player) {
        return play_both(game, flags.seed, end).map(|peers| report(&peers, &flags));
    }

    let player = player.unwrap_or(0);
    let other = other.unwrap_or(address(1 - player));
    let socket = Udp::open(port.unwrap_or(address(player).port()), other)?;
    if flags.headless {
        let mut peers = [Peer::new(game, player, other, socket, end)?];
        return play_headless(&mut peers, flags.seed, || {}).map(|()| report(&peers, &flags));
    }
    #[cfg(feature = "macroquad")]
    {
        let mut game = game;
        let art = window::Art::dress(&mut game)?;
        support::window::open(
            "sward: rollback",
            window::play(Peer::new(game, player, other, socket, end)?, art, flags),
        );
        Ok(())
    }
    #[cfg(not(feature = "macroquad"))]
    Err("a window needs the feature `macroquad`; try --headless".into())
}

fn main() {
    cli::or_exit(run());
}

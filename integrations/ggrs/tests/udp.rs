//! The program itself, twice, over loopback.

use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};

fn start(flags: &str) -> Child {
    let flags = format!("--headless --json --tufts 5000 --crowd 200 --ticks 300 {flags}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_sward_ggrs"));
    command
        .args(flags.split_whitespace())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn output(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn over_udp(seeds: [u32; 2]) -> [String; 2] {
    let ports = [(); 2]
        .map(|()| UdpSocket::bind("127.0.0.1:0").unwrap())
        .map(|socket| socket.local_addr().unwrap().port());
    let flags = |player: usize| {
        format!(
            "--seed {} --player {player} --port {} --peer 127.0.0.1:{}",
            seeds[player],
            ports[player],
            ports[1 - player]
        )
    };
    [0, 1].map(|player| start(&flags(player))).map(output)
}

#[test]
fn two_processes_agree_with_two_peers_in_one() {
    let both = output(start("--seed 4"));
    let hash = both.split('"').nth(3).unwrap();
    assert!(
        hash.len() == 16
            && both.starts_with(&format!(r#"{{"hashes":["{hash}","{hash}"],"rollbacks":"#)),
        "{both}"
    );
    for alone in over_udp([4, 4]) {
        assert!(alone.contains(hash), "{alone}");
    }
}

#[test]
fn games_that_differ_say_so() {
    assert!(over_udp([4, 5]).iter().any(|said| said.contains("the two games differ at tick")));
}

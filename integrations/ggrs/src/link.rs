//! The two ways for messages to travel: UDP, and a bad line inside one process.

use crate::support::{cli::Result, dice::Dice};
use ggrs::{Message, NonBlockingSocket};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::{cell::RefCell, io, rc::Rc};

/// ggrs's own listens on every interface. This one does so only for a peer on another machine.
pub struct Udp(UdpSocket);

impl Udp {
    pub fn open(port: u16, peer: SocketAddr) -> Result<Self> {
        let own: IpAddr = match peer.ip() {
            near if near.is_loopback() => near,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((own, port))
            .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }
}

impl NonBlockingSocket<SocketAddr> for Udp {
    /// A message that cannot be sent counts as lost, and ggrs sends it again.
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        _ = postcard::to_stdvec(message).map(|bytes| self.0.send_to(&bytes, to));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        read_all(|bytes| self.0.recv_from(bytes))
    }
}

/// Reads until nothing is waiting. Any other error concerns one datagram: Windows reports `ConnectionReset` for one that was sent
/// to a closed port, and fails on one that is too long. The limit keeps a socket that fails for good from stopping the game.
pub fn read_all(
    mut receive: impl FnMut(&mut [u8]) -> io::Result<(usize, SocketAddr)>,
) -> Vec<(SocketAddr, Message)> {
    const MOST_READS: usize = 4096;
    let (mut bytes, mut messages) = ([0; 4096], Vec::new());
    for _ in 0..MOST_READS {
        match receive(&mut bytes) {
            Ok((length, from)) => messages
                .extend(postcard::from_bytes(&bytes[..length]).map(|message| (from, message))),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
            Err(_) => {}
        }
    }
    messages
}

/// Loses one message in ten, and holds each of the others for three to six ticks, so that some overtake.
#[derive(Clone)]
pub struct BadLine {
    own: SocketAddr,
    shared: Rc<RefCell<Line>>,
}

struct Line {
    dice: Dice,
    /// Each with the ticks that it has yet to wait, and its sender.
    under_way: Vec<(u32, SocketAddr, Message)>,
}

impl BadLine {
    pub fn ends(seed: u64, addresses: [SocketAddr; 2]) -> [Self; 2] {
        let shared = Rc::new(RefCell::new(Line { dice: Dice(seed), under_way: Vec::new() }));
        addresses.map(|own| Self { own, shared: shared.clone() })
    }

    pub fn tick(&self) {
        self.shared
            .borrow_mut()
            .under_way
            .iter_mut()
            .for_each(|(wait, ..)| *wait = wait.saturating_sub(1));
    }
}

impl NonBlockingSocket<SocketAddr> for BadLine {
    fn send_to(&mut self, message: &Message, _: &SocketAddr) {
        let Line { dice, under_way } = &mut *self.shared.borrow_mut();
        if dice.below(10) > 0 {
            under_way.push((3 + dice.below(4), self.own, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut line = self.shared.borrow_mut();
        line.under_way
            .extract_if(.., |(wait, from, _)| *wait == 0 && *from != self.own)
            .map(|(_, from, message)| (from, message))
            .collect()
    }
}

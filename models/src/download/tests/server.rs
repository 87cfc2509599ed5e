//! A hub on the loopback interface that misbehaves to order.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// What the server does with one request for a file's bytes.
#[derive(Clone, Copy, Debug)]
pub enum Turn {
    Serve,
    /// Hangs up after this many bytes of the body.
    Cut(usize),
    IgnoreRange,
    IgnoreRangeAndCut(usize),
    Status(u16),
    RetryAfter(u64),
    FlipBit,
    /// A sign-in page with status 200.
    Portal,
    /// Sends no length, and more bytes than the file has.
    Overrun,
}

#[derive(Default)]
pub struct State {
    /// Paths and their bodies. Those with `/resolve/` are served through a redirect, as the hub's are.
    pub pages: Vec<(String, Vec<u8>)>,
    /// When these are used up, files are served properly.
    pub turns: VecDeque<Turn>,
    /// The first byte that each request for a file asked for.
    pub starts: Vec<usize>,
    pub requests: usize,
}

pub struct Server {
    pub endpoint: String,
    pub state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(pages: Vec<(String, Vec<u8>)>, turns: &[Turn]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { pages, turns: turns.iter().copied().collect(), ..State::default() }));
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming() {
                // A client that cancels hangs up in the middle of an answer.
                answer(stream.unwrap(), &shared).ok();
            }
        });
        Self { endpoint, state }
    }

    pub fn starts(&self) -> Vec<usize> {
        self.state.lock().unwrap().starts.clone()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok());
    let (status, headers, body) = respond(&mut state.lock().unwrap(), path, range.unwrap_or(0));
    write!(stream, "HTTP/1.1 {status} Status\r\nConnection: close\r\n{headers}\r\n")?;
    stream.write_all(&body)
}

fn respond(state: &mut State, path: &str, asked: usize) -> (u16, String, Vec<u8>) {
    let whole = |status, body: &[u8]| (status, format!("Content-Length: {}\r\n", body.len()), body.to_vec());
    state.requests += 1;
    let on_cdn = path.strip_prefix("/cdn");
    let Some((_, mut body)) = state.pages.iter().find(|(page, _)| page == on_cdn.unwrap_or(path)).cloned() else {
        return whole(404, b"");
    };
    if !path.contains("/resolve/") {
        return whole(200, &body);
    } else if on_cdn.is_none() {
        return (302, format!("Location: /cdn{path}\r\nContent-Length: 0\r\n"), Vec::new());
    }

    state.starts.push(asked);
    let length = body.len();
    let (start, sent) = match state.turns.pop_front().unwrap_or(Turn::Serve) {
        Turn::Serve => (asked, length),
        Turn::Cut(sent) => (asked, sent),
        Turn::IgnoreRange => (0, length),
        Turn::IgnoreRangeAndCut(sent) => (0, sent),
        Turn::Status(status) => return whole(status, b"no"),
        Turn::RetryAfter(seconds) => return (429, format!("Retry-After: {seconds}\r\n"), Vec::new()),
        Turn::Portal => return whole(200, b"<h1>Sign in to use this network</h1>"),
        Turn::Overrun => return (200, String::new(), body.repeat(3)),
        Turn::FlipBit => {
            body[length - 1] ^= 1;
            (asked, length)
        }
    };
    let (mut status, mut headers, mut body) = whole(200, &body[start..]);
    if start > 0 {
        status = 206;
        headers += &format!("Content-Range: bytes {start}-{}/{length}\r\n", length - 1);
    }
    body.truncate(sent);
    (status, headers, body)
}

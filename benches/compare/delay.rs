//! A relay on loopback that holds every request back, as a distant server would.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

/// The address at which the server at `url` answers after `delay`.
pub fn delayed(url: &str, delay: Duration) -> String {
    let server = url.strip_prefix("http://").unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            relay(client, TcpStream::connect(&server).unwrap(), delay);
        }
    });
    format!("http://{address}")
}

fn relay(mut client: TcpStream, mut server: TcpStream, delay: Duration) {
    client.set_nodelay(true).unwrap();
    server.set_nodelay(true).unwrap();
    let mut answers = server.try_clone().unwrap();
    let mut back = client.try_clone().unwrap();
    thread::spawn(move || io::copy(&mut answers, &mut back));

    // Each piece is due a fixed time after it was sent, so a request in two pieces is not delayed twice.
    let (sender, in_flight) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            let _ = sender.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, piece) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            server.write_all(&piece)?;
        }
        server.shutdown(Shutdown::Write)
    });
}

//! A plain HTTP server on loopback. Mock libraries can't pace a stream or break it off.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

pub struct Server {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

/// One request, and the way to answer it. The connection closes when this is dropped.
pub struct Exchange {
    pub method: String,
    pub target: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
    stream: TcpStream,
}

impl Server {
    pub fn start(handle: impl Fn(Exchange) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), stopped: Arc::default() };
        let (stopped, handle) = (Arc::clone(&server.stopped), Arc::new(handle));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let handle = Arc::clone(&handle);
                std::thread::spawn(move || Exchange::read(stream).map(&*handle));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

impl Exchange {
    fn read(stream: TcpStream) -> Option<Self> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(stream.try_clone().ok()?);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let header =
            |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.into()));
        let headers: HashMap<String, String> = lines.filter_map(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        let mut words = first.split(' ').map(str::to_owned);
        Some(Self { method: words.next()?, target: words.next()?, headers, body, stream })
    }

    pub fn answer(mut self, status: u16, headers: &[(&str, String)], body: &Value) {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let headers: Vec<String> =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.write(&format!(
            "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-type: application/json\r\n{}content-length: {}\r\n\r\n{body}",
            headers.concat(),
            body.len()
        ));
    }

    pub fn begin_stream(&mut self) {
        self.write("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n");
        self.write("transfer-encoding: chunked\r\n\r\n");
    }

    /// The empty chunk ends the stream.
    pub fn chunk(&mut self, text: &str) {
        self.write(&format!("{:x}\r\n{text}\r\n", text.len()));
    }

    fn write(&mut self, text: &str) {
        // The client is free to hang up.
        self.stream.write_all(text.as_bytes()).ok();
    }
}

//! Takes signals over HTTP, within fixed bounds. It reads no body before it has seen the right token.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{Either, select};
use futures_util::stream::FuturesUnordered;
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};

use super::inbox::Refusal;

/// A handle's path is this and its id, and then perhaps a slash and its token.
pub const PREFIX: &str = "/signals/";

const LONGEST_BODY: usize = 64 << 10;
const LONGEST_HEAD: usize = 16 << 10;
/// Further ones wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 128;
const LONGEST_CONNECTION: Duration = Duration::from_secs(10);

pub trait Handles {
    fn admits(&self, id: &str, token: &[u8]) -> bool;

    fn deliver(&self, id: &str, body: &[u8]) -> Result<(), Refusal>;
}

pub async fn serve(listener: &TcpListener, handles: &impl Handles) -> Infallible {
    let mut open = FuturesUnordered::new();
    loop {
        let accepted = match open.len() {
            0 => listener.accept().await,
            MOST_CONNECTIONS.. => {
                open.next().await;
                continue;
            }
            _ => match select(open.next(), pin!(listener.accept())).await {
                Either::Left(_) => continue,
                Either::Right((accepted, _)) => accepted,
            },
        };
        match accepted {
            Ok((stream, _)) => open.push(converse(stream, handles)),
            // As when no file descriptor is left, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

/// A connection that breaks or takes too long concerns its sender alone.
async fn converse(stream: TcpStream, handles: &impl Handles) {
    let service = service_fn(|request| async move {
        let (status, text) = take(request, handles).await.err().unwrap_or((StatusCode::OK, "the signal is taken"));
        Response::builder().status(status).body(format!("{text}\n"))
    });
    let mut settings = http1::Builder::new();
    settings.keep_alive(false).half_close(true).max_buf_size(LONGEST_HEAD);
    let connection = settings.serve_connection(TokioIo::new(stream), service);
    drop(tokio::time::timeout(LONGEST_CONNECTION, connection).await);
}

async fn take(request: Request<Incoming>, handles: &impl Handles) -> Result<(), (StatusCode, &'static str)> {
    let (head, body) = request.into_parts();
    // A proxy may leave a path of its own in front.
    let (_, path) = head.uri.path().rsplit_once(PREFIX).ok_or((StatusCode::NOT_FOUND, "this is no handle's URL"))?;
    if ![Method::POST, Method::PUT].contains(&head.method) {
        return Err((StatusCode::METHOD_NOT_ALLOWED, "use POST or PUT"));
    }
    let (id, token) = match path.split_once('/') {
        Some((id, token)) => (id, token.as_bytes()),
        None => (path, head.headers.get("x-auth-token").map_or(&[][..], |token| token.as_bytes())),
    };
    if !handles.admits(id, token) {
        return Err((StatusCode::UNAUTHORIZED, "no handle has this URL and token"));
    }
    let too_long = (StatusCode::PAYLOAD_TOO_LARGE, "a signal has at most 64 KiB");
    if body.size_hint().lower() > LONGEST_BODY as u64 {
        return Err(too_long);
    }
    let body =
        Limited::new(body, LONGEST_BODY).collect().await.map_err(|error| match error.is::<LengthLimitError>() {
            true => too_long,
            false => (StatusCode::BAD_REQUEST, "the body is cut short"),
        })?;
    handles.deliver(id, &body.to_bytes()).map_err(|refusal| match refusal {
        Refusal::Malformed(why) => (StatusCode::BAD_REQUEST, why),
        Refusal::Full => (StatusCode::PAYLOAD_TOO_LARGE, "a handle keeps at most 1 MiB of signals"),
    })
}

//! gRPC over a Unix socket.

use std::fmt;
use std::path::Path;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use h2::RecvStream;
use h2::client::{Builder, SendRequest};
use http::{HeaderMap, Response};
use percent_encoding::percent_decode;
use prost::Message;
use tokio::net::UnixStream;

/// A flag for compression, and the length.
const PREFIX: usize = 5;
const LARGEST_REPLY: usize = 256 << 20;
const WINDOW: u32 = 16 << 20;

#[derive(Clone)]
pub struct Connection(SendRequest<Bytes>);

pub enum Fault {
    /// No answer came, so the work may have been done or not.
    Broken(String),
    Unimplemented,
    Refused(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken(reason) | Self::Refused(reason) => out.write_str(reason),
            Self::Unimplemented => out.write_str("it is too old to know this call"),
        }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Broken(error.to_string())
    }
}

impl Connection {
    pub async fn open(socket: &Path) -> Result<Self, Fault> {
        let mut builder = Builder::new();
        builder.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
        let (sender, traffic) = builder.handshake(UnixStream::connect(socket).await?).await?;
        tokio::spawn(traffic);
        Ok(Self(sender))
    }

    pub async fn call<R: Message + Default>(
        &self,
        service: &str,
        method: &str,
        request: &impl Message,
    ) -> Result<R, Fault> {
        let (head, mut stream) = self.send(service, method, request).await?.into_parts();
        let mut body = BytesMut::new();
        while let Some(chunk) = next(&mut stream).await? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_REPLY {
                return Err(Fault::Refused(format!("its answer is larger than {} MiB", LARGEST_REPLY >> 20)));
            }
        }
        // A reply with no body has its status among the headers.
        status(&stream.trailers().await?.unwrap_or(head.headers))?;
        body.advance(PREFIX.min(body.len()));
        R::decode(body.freeze()).map_err(|error| Fault::Refused(error.to_string()))
    }

    /// Drops what the plugin prints once it serves. It would block for good if nobody took that.
    pub async fn drain_output(self) -> Result<(), Fault> {
        let mut stream = self.send("plugin.GRPCStdio", "StreamStdio", &()).await?.into_body();
        while next(&mut stream).await?.is_some() {}
        Ok(())
    }

    async fn send(&self, service: &str, method: &str, request: &impl Message) -> Result<Response<RecvStream>, Fault> {
        let length = request.encoded_len();
        let mut body = BytesMut::with_capacity(PREFIX + length);
        body.put_u8(0);
        body.put_u32(length.try_into()?);
        request.encode(&mut body)?;
        let head = http::Request::post(format!("http://localhost/{service}/{method}"));
        let head = head.header("content-type", "application/grpc").header("te", "trailers").body(())?;
        let (reply, mut stream) = self.0.clone().ready().await?.send_request(head, false)?;
        stream.send_data(body.freeze(), true)?;
        Ok(reply.await?)
    }
}

async fn next(stream: &mut RecvStream) -> Result<Option<Bytes>, h2::Error> {
    let chunk = stream.data().await.transpose()?;
    stream.flow_control().release_capacity(chunk.as_ref().map_or(0, Bytes::len))?;
    Ok(chunk)
}

fn status(headers: &HeaderMap) -> Result<(), Fault> {
    let header = |name| headers.get(name).map(http::HeaderValue::as_bytes);
    let message = header("grpc-message").unwrap_or(b"it gave no reason");
    match header("grpc-status") {
        Some(b"0") => Ok(()),
        Some(b"12") => Err(Fault::Unimplemented),
        _ => Err(Fault::Refused(percent_decode(message).decode_utf8_lossy().into_owned())),
    }
}

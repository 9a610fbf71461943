//! Reaches a host through an HTTP or a SOCKS 5 proxy, which `ssh` cannot do by itself.

use std::io;
use std::net::Ipv4Addr;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::arguments::Arguments;
use super::connection::{self, Login};
use super::{Fault, Outcome};

const LONGEST_HEADER: usize = 16 << 10;

pub struct Proxy {
    scheme: Scheme,
    host: String,
    port: u16,
    /// A name and a password.
    user: Option<(String, String)>,
}

enum Scheme {
    Http,
    Socks5,
}

/// A loopback port that leads one connection to the host.
pub struct Tunnel {
    pub port: u16,
    relay: JoinHandle<io::Result<(u64, u64)>>,
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        self.relay.abort();
    }
}

impl Proxy {
    pub fn of(arguments: &Arguments) -> Outcome<Option<Self>> {
        if arguments.filled("proxy_host")?.is_none() {
            return Ok(None);
        }
        let scheme = match arguments.filled("proxy_scheme")?.as_deref() {
            None | Some("http") => Scheme::Http,
            Some("socks5" | "socks5h") => Scheme::Socks5,
            Some(_) => return Err(Fault::new("stackport has no such `proxy_scheme`", "write `http` or `socks5`")),
        };
        let port =
            arguments.port("proxy_port")?.ok_or_else(|| Fault::new("the proxy has no port", "add `proxy_port`"))?;
        let password = arguments.text("proxy_user_password")?.unwrap_or_default();
        let user = arguments.filled("proxy_user_name")?.map(|name| (name, password));
        Ok(Some(Self { scheme, host: connection::host(arguments, "proxy_host")?, port, user }))
    }

    pub async fn tunnel(&self, login: &Login) -> io::Result<Tunnel> {
        let mut far = TcpStream::connect((self.host.as_str(), self.port)).await?;
        match self.scheme {
            Scheme::Http => self.ask_http(&mut far, login).await?,
            Scheme::Socks5 => self.ask_socks(&mut far, login).await?,
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let relay = async move {
            let (mut near, _) = listener.accept().await?;
            drop(listener);
            tokio::io::copy_bidirectional(&mut near, &mut far).await
        };
        Ok(Tunnel { port, relay: tokio::spawn(relay) })
    }

    async fn ask_http(&self, stream: &mut TcpStream, login: &Login) -> io::Result<()> {
        let coded = self.user.as_ref().map(|(name, password)| BASE64_STANDARD.encode(format!("{name}:{password}")));
        let authorization = coded.map(|coded| format!("Proxy-Authorization: Basic {coded}\r\n")).unwrap_or_default();
        let request = format!("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{authorization}\r\n", login.endpoint());
        stream.write_all(request.as_bytes()).await?;
        // Byte by byte, since the host's greeting follows at once.
        let mut header = Vec::new();
        while !header.ends_with(b"\r\n\r\n") && header.len() < LONGEST_HEADER {
            header.push(stream.read_u8().await?);
        }
        let header = String::from_utf8_lossy(&header);
        match header.split_whitespace().nth(1) {
            Some("200") => Ok(()),
            _ => Err(io::Error::other(format!("it answers {}", header.lines().next().unwrap_or_default()))),
        }
    }

    /// RFC 1928, with the passwords of RFC 1929.
    async fn ask_socks(&self, stream: &mut TcpStream, login: &Login) -> io::Result<()> {
        let counted = |text: &str| {
            let length = u8::try_from(text.len()).map_err(io::Error::other)?;
            io::Result::Ok([&[length], text.as_bytes()].concat())
        };
        stream.write_all(if self.user.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
        let is_let_in = match (stream.read_u16().await?, &self.user) {
            (0x0500, _) => true,
            (0x0502, Some((name, password))) => {
                stream.write_all(&[vec![1], counted(name)?, counted(password)?].concat()).await?;
                stream.read_u16().await? & 0xff == 0
            }
            _ => false,
        };
        if !is_let_in {
            return Err(io::Error::other("it does not let this user in"));
        }
        stream.write_all(&[vec![5, 1, 0, 3], counted(&login.host)?, login.port.to_be_bytes().into()].concat()).await?;
        let address_length = match stream.read_u32().await?.to_be_bytes() {
            [5, 0, _, 1] => 4,
            [5, 0, _, 4] => 16,
            [5, 0, _, 3] => stream.read_u8().await?.into(),
            [_, code, ..] => return Err(io::Error::other(format!("it answers with the code {code}"))),
        };
        stream.read_exact(&mut vec![0; address_length + size_of::<u16>()]).await.map(drop)
    }
}

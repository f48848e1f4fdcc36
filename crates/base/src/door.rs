//! A SOCKS5 proxy on loopback. Through it a client reaches a server by an address that is not the server's real one.

use std::io::{Error, Result};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const GRANTED: u8 = 0;
const REFUSED: u8 = 5;

/// It closes, with all its connections, when it is dropped.
#[derive(Debug)]
pub struct Door {
    pub address: SocketAddr,
    serving: AbortHandle,
}

impl Door {
    /// `route` gets the `host:port` that a client asks for, and gives the one to connect it to, if any.
    pub fn open(route: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (address, listener, route) = (listener.local_addr()?, TcpListener::from_std(listener)?, Arc::new(route));
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let Ok((client, _)) = listener.accept().await else {
                    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
                    continue;
                };
                while connections.try_join_next().is_some() {}
                let route = Arc::clone(&route);
                connections.spawn(async move { serve(client, &*route).await });
            }
        });
        Ok(Self { address, serving: serving.abort_handle() })
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

/// RFC 1928, with no authentication.
async fn serve(mut client: TcpStream, route: &impl Fn(&str) -> Option<String>) -> Result<()> {
    client.set_nodelay(true)?;
    client.read_u8().await?;
    counted(&mut client).await?;
    client.write_all(&[VERSION, GRANTED]).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [VERSION, CONNECT, _, 1] => Ipv4Addr::from(client.read_u32().await?).to_string(),
        [VERSION, CONNECT, _, 3] => String::from_utf8_lossy(&counted(&mut client).await?).into_owned(),
        [VERSION, CONNECT, _, 4] => Ipv6Addr::from(client.read_u128().await?).to_string(),
        _ => return Err(Error::other("not a request to connect")),
    };
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let server = match route(&format!("{host}:{}", client.read_u16().await?)) {
        Some(target) => TcpStream::connect(target).await,
        None => Err(Error::other("no route")),
    };
    client.write_all(&[VERSION, if server.is_ok() { GRANTED } else { REFUSED }, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    let mut server = server?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

/// Bytes that come after their number.
async fn counted(client: &mut TcpStream) -> Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await.map(|_| bytes)
}

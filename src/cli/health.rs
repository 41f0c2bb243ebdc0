//! `tf2cfn health-check`: a probe for images that have no shell and no curl.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(super) struct HealthArguments {
    /// The address that the service listens on
    #[arg(long, env = "TF2CFN_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS",
          value_parser = crate::http::parse_listen)]
    listen: SocketAddr,
}

pub(super) fn check(arguments: &HealthArguments) -> io::Result<()> {
    let mut address = arguments.listen;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut status = [0; 12];
    stream.read_exact(&mut status)?;
    if &status == b"HTTP/1.1 200" {
        Ok(())
    } else {
        Err(io::Error::other("/healthz did not answer 200"))
    }
}

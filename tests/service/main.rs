//! The built binary, as its users meet it: over loopback and from a shell.

#![cfg(test)]
#![cfg(all(feature = "cli", unix))]

mod accepting;
mod access;
mod command_line;
mod documents;
mod harness;
mod limits;
mod load;
mod memory;
mod pipelines;
mod routes;

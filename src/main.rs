//! The `tf2cfn` command: the service and the command line, over the library's public items.

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod cli;
mod http;

use mimalloc::MiMalloc;
use tf2cfn::MeteredAllocator;

#[global_allocator]
static ALLOCATOR: MeteredAllocator<MiMalloc> = MeteredAllocator::new(MiMalloc);

/// A larger block is mapped by itself. It leaves no gaps among the small ones, and goes back when
/// it is freed.
const LARGEST_POOLED_KIB: std::ffi::c_long = 12 << 10;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_max_object_size, LARGEST_POOLED_KIB);
    cli::run()
}

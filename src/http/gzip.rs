//! Decompression that finds out a bomb before it costs memory.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::{Problem, ProblemCause};

pub(crate) const MAGIC: &[u8] = b"\x1f\x8b";

/// Up to this size a body is inflated in one pass. A larger one is measured first, and thrown away.
const ONE_PASS_BYTES: usize = 16 << 20;

/// Inflates at most `max_bytes`. `make_room` hears the size of a large body before it is held.
pub(crate) fn inflate(
    packed: &[u8],
    max_bytes: usize,
    is_cancelled: &dyn Fn() -> bool,
    make_room: impl FnOnce(usize) -> Result<(), Problem>,
) -> Result<Vec<u8>, Problem> {
    let open = || MultiGzDecoder::new(Cancellable { packed, is_cancelled });
    let mut decoder = open().take((max_bytes as u64).saturating_add(1));
    let mut bytes = Vec::new();
    decoder.by_ref().take(ONE_PASS_BYTES as u64).read_to_end(&mut bytes).map_err(invalid)?;
    let rest = io::copy(&mut decoder, &mut io::sink()).map_err(invalid)?;
    let size = usize::try_from(rest).unwrap_or(usize::MAX).saturating_add(bytes.len());
    if size > max_bytes {
        return Err(Problem::body_too_large(max_bytes));
    }
    if rest > 0 {
        make_room(size)?;
        bytes = Vec::with_capacity(size);
        open().read_to_end(&mut bytes).map_err(invalid)?;
    }
    Ok(bytes)
}

fn invalid(_: io::Error) -> Problem {
    let detail = "The input is not valid gzip, or is cut short. Compress it with `gzip`, or send \
                  it as it is with no Content-Encoding.";
    Problem::new(ProblemCause::InvalidGzip, detail)
}

/// Checks on the input's side, since a stream of empty blocks takes time and gives no output.
struct Cancellable<'a> {
    packed: &'a [u8],
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.is_cancelled)() {
            Err(io::Error::other("cancelled"))
        } else {
            self.packed.read(buffer)
        }
    }
}

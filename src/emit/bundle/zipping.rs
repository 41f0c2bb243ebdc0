//! Files go in, and a zip comes out. The same files give the same bytes.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::budget::Budget;
use crate::emit::serialise::unwritable;
use crate::report::Error;

pub(super) struct BundleFile<'b> {
    pub(super) path: String,
    pub(super) bytes: Cow<'b, [u8]>,
    pub(super) mode: u32,
}

impl<'b> BundleFile<'b> {
    /// One that only its owner can read.
    pub(super) fn new(path: impl Into<String>, bytes: impl Into<Cow<'b, [u8]>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), mode: 0o600 }
    }
}

pub(super) fn zipped(files: &[BundleFile<'_>], budget: &Budget) -> Result<Vec<u8>, Error> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for BundleFile { path, bytes, mode } in files {
        budget.check()?;
        let is_zip = bytes.starts_with(b"PK\x03\x04");
        let method = if is_zip { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .last_modified_time(DateTime::default())
            .unix_permissions(*mode);
        archive.start_file(path, options).map_err(|_| unwritable())?;
        archive.write_all(bytes).map_err(|_| unwritable())?;
    }
    Ok(archive.finish().map_err(|_| unwritable())?.into_inner())
}

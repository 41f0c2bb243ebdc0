//! Reads a zip, a tar or a tar.gz into memory.
//!
//! In go its bytes. Out come its [`Files`], with links followed, or an error if it is damaged or
//! passes a limit on entries or bytes.

use std::cell::Cell;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use crate::budget::Stop;
use crate::report::{Error, ErrorCode};
use crate::request::{Limits, Sources};
use crate::source::files::{Files, normalise};
use crate::source::links::{self, Allowance, ArchiveEntries, ArchiveEntry};
use crate::value::Arena;

const GZIP: &[u8] = b"\x1f\x8b";
/// What a tar's history and providers may come to, as a multiple of the archive. Providers are five
/// times their gzip.
const MOST_PASSED_OVER: u64 = 16;
/// An entry's header and its padding.
const TAR_OVERHEAD: u64 = 1024;
const READ_AT_ONCE: u64 = 1 << 20;

/// The `tfconfig` folder of a saved plan. The state beside it is never decompressed.
pub(super) fn saved_plan<'a>(
    arena: &'a Arena,
    bytes: &[u8],
    limits: &Limits,
) -> Result<Files<'a>, Error> {
    let invalid = |what: &str| invalid_plan("`tfplan`", what);
    if !bytes.starts_with(b"PK") {
        let holds = |marker: &str| memchr::memmem::find(bytes, marker.as_bytes()).is_some();
        return Err(if holds("\"encrypted_data\"") {
            let detail =
                "`tfplan` is encrypted. Send the root module's folder as `sources` instead.";
            Error::new(ErrorCode::EncryptedPlan, detail)
        } else if holds("\"remote_plan_format\"") {
            let detail = "`tfplan` only points to a remote run. Send the root module's folder as \
                          `sources` instead.";
            Error::new(ErrorCode::RemotePlan, detail)
        } else {
            invalid("is not a zip, as a saved plan is")
        });
    }
    let is_wanted = |path: &str| path.starts_with("tfconfig/");
    let reader = unzip(arena, ("tfplan", bytes), limits, is_wanted, invalid("is a damaged zip"))?;
    if reader.entries.is_empty() {
        return Err(invalid("is a zip with no `tfconfig` folder, so it is not a saved plan"));
    }
    Ok(reader.into_files())
}

/// The changes, the prior state and the source of a saved plan that was sent by itself.
pub(crate) fn whole_saved_plan<'a>(
    arena: &'a Arena,
    bytes: &[u8],
    limits: &Limits,
) -> Result<Files<'a>, Error> {
    let invalid = |what: &str| invalid_plan("The plan", what);
    let is_wanted =
        |path: &str| matches!(path, "tfplan" | "tfstate") || path.starts_with("tfconfig/");
    let reader = unzip(arena, ("plan", bytes), limits, is_wanted, invalid("is a damaged zip"))?;
    if !reader.entries.contains_key("tfplan") {
        return Err(invalid("is a zip, but no saved plan"));
    }
    Ok(reader.into_files())
}

pub(super) fn sources<'a>(
    arena: &'a Arena,
    sources: Sources<'a>,
    unread: &'a [String],
    limits: &Limits,
) -> Result<Files<'a>, Error> {
    let bytes = match sources {
        Sources::Archive(bytes) => bytes,
        Sources::Files(files) => {
            let entries =
                files.iter().map(|(path, bytes)| (arena.str(&normalise(path)), bytes.as_slice()));
            return Ok(Files::new(entries.collect(), unread.iter().map(String::as_str).collect()));
        }
    };
    let mut reader = Unpacker::new(arena, limits, is_source);
    let read = if bytes.starts_with(b"PK") { reader.zip(bytes) } else { reader.tar(bytes) };
    let detail = "`sources` is not a whole zip, tar or tar.gz. Make it at the top of the \
                  checkout, with `git archive -o ../sources.tar HEAD`.";
    read.map_err(|fault| {
        fault.into_error("sources", limits, Error::new(ErrorCode::InvalidSources, detail))
    })?;
    Ok(reader.into_files())
}

/// The templates and the report of a bundle. Its assets are never decompressed.
pub(crate) fn bundle<'a>(
    arena: &'a Arena,
    bytes: &[u8],
    limits: &Limits,
) -> Result<Files<'a>, Error> {
    let is_wanted = |path: &str| is_source(path) && !path.split('/').any(|part| part == "assets");
    let damaged = Error::new(ErrorCode::InvalidPrevious, "`previous` is a damaged zip.");
    Ok(unzip(arena, ("previous", bytes), limits, is_wanted, damaged)?.into_files())
}

/// Reads the wanted entries of the zip in one part of the request.
fn unzip<'a>(
    arena: &'a Arena,
    (part, bytes): (&str, &[u8]),
    limits: &Limits,
    is_wanted: fn(&str) -> bool,
    damaged: Error,
) -> Result<Unpacker<'a>, Error> {
    let mut reader = Unpacker::new(arena, limits, is_wanted);
    reader.zip(bytes).map_err(|fault| fault.into_error(part, limits, damaged))?;
    Ok(reader)
}

fn invalid_plan(subject: &str, what: &str) -> Error {
    let mend = "Send the file that `terraform plan -out` wrote, unchanged.";
    Error::new(ErrorCode::InvalidTfplan, format!("{subject} {what}. {mend}"))
}

/// Leaves out provider binaries, history, and what macOS adds to an archive.
fn is_source(path: &str) -> bool {
    let is_clutter =
        |part: &str| matches!(part, "__MACOSX" | ".git" | ".DS_Store") || part.starts_with("._");
    !(path.split('/').any(is_clutter)
        || path.contains(".terraform/providers/")
        || path.contains(".terraform/plugins/"))
}

struct Unpacker<'a> {
    arena: &'a Arena,
    wants: fn(&str) -> bool,
    /// Of two with one path the later counts, as it does when they are unpacked.
    entries: ArchiveEntries<'a>,
    entries_left: usize,
    bytes_left: u64,
}

enum ArchiveFault {
    Damaged,
    /// It has a password.
    Locked,
    TooManyEntries,
    TooManyBytes,
    Stopped(Stop),
}

impl<'a> Unpacker<'a> {
    fn new(arena: &'a Arena, limits: &Limits, wants: fn(&str) -> bool) -> Self {
        let bytes_left = limits.max_archive_bytes as u64;
        Self {
            arena,
            wants,
            entries: ArchiveEntries::new(),
            entries_left: limits.max_archive_entries,
            bytes_left,
        }
    }

    fn zip(&mut self, bytes: &[u8]) -> Result<(), ArchiveFault> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..archive.len() {
            let path = normalise(
                archive
                    .name_for_index(index)
                    .ok_or(ArchiveFault::Damaged)??
                    .trim_start_matches('/'),
            );
            let is_wanted = (self.wants)(&path);
            if is_wanted || is_source(&path) {
                self.count_entry()?;
            }
            if is_wanted {
                if archive.by_index_raw(index)?.encrypted() {
                    return Err(ArchiveFault::Locked);
                }
                let entry = archive.by_index(index)?;
                if entry.is_symlink() {
                    let target = self.read(entry.size(), entry)?;
                    self.keep_link(&path, &String::from_utf8_lossy(target));
                } else if entry.is_file() {
                    self.keep_file(&path, entry.size(), entry)?;
                }
            }
        }
        Ok(())
    }

    fn tar(&mut self, bytes: &[u8]) -> Result<(), ArchiveFault> {
        let inner: Box<dyn Read> = if bytes.starts_with(GZIP) {
            Box::new(MultiGzDecoder::new(bytes))
        } else {
            Box::new(bytes)
        };
        // Headers count too, since the tar crate holds a long name whole.
        let allowance = Cell::new(self.bytes_left.saturating_add(1));
        let spare = (bytes.len() as u64).saturating_mul(MOST_PASSED_OVER);
        let read = self.tar_entries(Metered { inner, allowance: &allowance }, spare);
        if allowance.get() == 0 { Err(ArchiveFault::TooManyBytes) } else { read }
    }

    /// What is passed over is decompressed all the same. It counts once it has used up `spare`.
    fn tar_entries(&mut self, stream: Metered<'_>, mut spare: u64) -> Result<(), ArchiveFault> {
        let allowance = stream.allowance;
        for entry in tar::Archive::new(stream).entries()? {
            self.arena.budget.check()?;
            let mut entry = entry?;
            let path =
                normalise(String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches('/'));
            if !(self.wants)(&path) {
                let refund = entry.size().saturating_add(TAR_OVERHEAD).min(spare);
                spare -= refund;
                let before = allowance.replace(allowance.get().saturating_add(refund));
                io::copy(&mut entry, &mut io::sink())?;
                allowance.set(allowance.get().min(before.saturating_add(TAR_OVERHEAD)));
                continue;
            }
            self.count_entry()?;
            let target =
                String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            match entry.header().entry_type() {
                EntryType::Symlink => self.keep_link(&path, &target),
                EntryType::Link => self.keep_link(&path, &links::hard_link_target(&path, &target)),
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.keep_file(&path, entry.size(), entry)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn count_entry(&mut self) -> Result<(), ArchiveFault> {
        self.entries_left = self.entries_left.checked_sub(1).ok_or(ArchiveFault::TooManyEntries)?;
        Ok(())
    }

    fn into_files(self) -> Files<'a> {
        links::follow(
            self.arena,
            &self.entries,
            Allowance { entries: self.entries_left, bytes: self.bytes_left },
        )
    }

    fn keep_link(&mut self, path: &str, target: &str) {
        self.entries.insert(self.arena.str(path), ArchiveEntry::Link(self.arena.str(target)));
    }

    fn keep_file(
        &mut self,
        path: &str,
        declared: u64,
        content: impl Read,
    ) -> Result<(), ArchiveFault> {
        let bytes = self.read(declared, content)?;
        self.entries.insert(self.arena.str(path), ArchiveEntry::File(bytes));
        Ok(())
    }

    /// The declared size only allows an early refusal. What counts is the bytes really read.
    fn read(&mut self, declared: u64, content: impl Read) -> Result<&'a [u8], ArchiveFault> {
        if declared > self.bytes_left {
            return Err(ArchiveFault::TooManyBytes);
        }
        let mut content = content.take(self.bytes_left.saturating_add(1));
        let mut bytes = Vec::new();
        // It is held twice for a moment.
        while content.by_ref().take(READ_AT_ONCE).read_to_end(&mut bytes)? > 0 {
            self.arena.budget.afford(bytes.len())?;
        }
        self.bytes_left =
            self.bytes_left.checked_sub(bytes.len() as u64).ok_or(ArchiveFault::TooManyBytes)?;
        Ok(self.arena.slice(&bytes))
    }
}

/// A stream that ends when its allowance does.
struct Metered<'m> {
    inner: Box<dyn Read + 'm>,
    allowance: &'m Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.by_ref().take(self.allowance.get()).read(buffer)?;
        self.allowance.set(self.allowance.get().saturating_sub(count as u64));
        Ok(count)
    }
}

impl ArchiveFault {
    fn into_error(self, part: &str, limits: &Limits, damaged: Error) -> Error {
        let excess = match self {
            Self::Damaged => return damaged,
            Self::Stopped(stop) => return stop.into(),
            Self::Locked => {
                let detail =
                    format!("`{part}` is a zip with a password. Make it again without one.");
                return Error::new(damaged.code, detail);
            }
            Self::TooManyEntries => {
                format!(
                    "has more than {} entries, the limit `max-archive-entries`",
                    limits.max_archive_entries
                )
            }
            Self::TooManyBytes => {
                format!(
                    "expands past {} bytes, the limit `max-archive-bytes`",
                    limits.max_archive_bytes
                )
            }
        };
        let mend = "Leave out what the configuration does not read, or raise the limit.";
        Error::new(ErrorCode::ArchiveTooLarge, format!("`{part}` {excess}. {mend}"))
    }
}

impl From<Stop> for ArchiveFault {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<io::Error> for ArchiveFault {
    fn from(_: io::Error) -> Self {
        Self::Damaged
    }
}

impl From<zip::result::ZipError> for ArchiveFault {
    fn from(_: zip::result::ZipError) -> Self {
        Self::Damaged
    }
}

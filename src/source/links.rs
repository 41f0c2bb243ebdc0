//! Follows the links of an archive.
//!
//! In go its files and links. Out comes each file under every path that leads to it, and each path
//! of which nothing can be said: that of a link which leaves the archive, dangles, loops, or passes
//! a limit.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;

use crate::source::files::{Files, normalise};
use crate::value::Arena;

/// Linux gives up on a path after as many.
const MOST_HOPS: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum ArchiveEntry<'a> {
    File(&'a [u8]),
    /// The target as it is written, which starts from the link's own folder.
    Link(&'a str),
}

/// What is left of the archive's limits. A file counts again under each further path.
pub(super) struct Allowance {
    pub(super) entries: usize,
    pub(super) bytes: u64,
}

/// By normalised path.
pub(super) type ArchiveEntries<'a> = BTreeMap<&'a str, ArchiveEntry<'a>>;

/// A link under one of its paths.
struct PendingLink<'a> {
    shown_as: &'a str,
    link: &'a str,
    /// How many links to folders that path passes through.
    depth: usize,
}

pub(super) fn follow<'a>(
    arena: &'a Arena,
    entries: &ArchiveEntries<'a>,
    mut allowance: Allowance,
) -> Files<'a> {
    let (mut files, mut unread, mut queue) = (Vec::new(), Vec::new(), VecDeque::new());
    for (&path, &entry) in entries {
        match entry {
            ArchiveEntry::File(bytes) => files.push((path, bytes)),
            ArchiveEntry::Link(_) => {
                queue.push_back(PendingLink { shown_as: path, link: path, depth: 0 })
            }
        }
    }
    // Breadth first, so that the allowance goes to the nearest paths.
    while let Some(PendingLink { shown_as, link, depth }) = queue.pop_front() {
        let mut is_whole = false;
        if let Some(target) = resolve(entries, link, &mut allowance)
            && depth < MOST_HOPS
        {
            let prefix = if target.is_empty() { String::new() } else { format!("{target}/") };
            let is_loop = link.starts_with(&prefix) || shown_as.starts_with(&prefix);
            let itself = entries.get_key_value(target.as_str());
            let after =
                entries.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
            let inside = after.take_while(|(path, _)| path.starts_with(&prefix));
            for (&path, &entry) in itself.into_iter().chain(inside).take_while(|_| !is_loop) {
                let rest = path.get(target.len()..).unwrap_or_default();
                let size = if let ArchiveEntry::File(bytes) = entry { bytes.len() } else { 0 };
                is_whole = allowance.take(1, shown_as.len() + rest.len() + size);
                if !is_whole {
                    break;
                }
                let shown_as = arena.format(format_args!("{shown_as}{rest}"));
                match entry {
                    ArchiveEntry::File(bytes) => files.push((shown_as, bytes)),
                    ArchiveEntry::Link(_) => {
                        queue.push_back(PendingLink { shown_as, link: path, depth: depth + 1 })
                    }
                }
            }
        }
        if !is_whole {
            unread.extend([shown_as, arena.format(format_args!("{shown_as}/"))]);
        }
    }
    Files::new(files, unread)
}

/// The path, with no link in it, that a link leads to. `None` if it leaves the archive or never
/// ends.
fn resolve<'a>(
    entries: &ArchiveEntries<'a>,
    link: &'a str,
    allowance: &mut Allowance,
) -> Option<String> {
    let mut path = String::new();
    let mut ahead: Vec<_> = link.rsplit('/').collect();
    let mut hops = 0;
    while let Some(name) = ahead.pop() {
        let parent = path.len();
        match name {
            "" | "." => continue,
            ".." if path.is_empty() => return None,
            ".." => {
                path.truncate(path.rfind('/').unwrap_or(0));
                continue;
            }
            _ => path.extend([if parent == 0 { "" } else { "/" }, name]),
        }
        // A look-up costs the length of the path, so long targets cannot make this slow.
        if !allowance.take(0, path.len()) {
            return None;
        }
        if let Some(ArchiveEntry::Link(target)) = entries.get(path.as_str()) {
            hops += 1;
            let is_absolute = target.starts_with(['/', '\\']) || target.get(1..2) == Some(":");
            if hops > MOST_HOPS
                || is_absolute
                || target.is_empty()
                || !allowance.take(0, target.len())
            {
                return None;
            }
            path.truncate(parent);
            ahead.extend(target.rsplit(['/', '\\']));
        }
    }
    Some(path)
}

/// A hard link names its target from the top of the archive. This gives it from the link's own
/// folder.
pub(super) fn hard_link_target(link: &str, target: &str) -> String {
    "../".repeat(link.matches('/').count()) + &normalise(target.trim_start_matches('/'))
}

impl Allowance {
    /// Takes nothing unless there is room for all.
    fn take(&mut self, entries: usize, bytes: usize) -> bool {
        let left = self.entries.checked_sub(entries).zip(self.bytes.checked_sub(bytes as u64));
        if let Some((entries, bytes)) = left {
            *self = Self { entries, bytes };
        }
        left.is_some()
    }
}

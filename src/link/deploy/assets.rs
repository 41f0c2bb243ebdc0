//! Finds the content of each asset in the request, and warns of those that cannot be right.
//!
//! The report's assets go in. For a bundle, each comes out with its content or the reason why it
//! has none. No content holds a secret that the answer hides, and all of it together keeps to the
//! limits of one archive.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::deployment::{AssetContent, AssetFile, Deployment, Unbundled};
use crate::map::model::Model;
use crate::report::{Asset, Error, Warning, WarningCode};
use crate::request::{Limits, Output};
use crate::resolve::KnownSecrets;
use crate::source::normalise;

/// A saved plan in a zip of its own folder is an archive in an archive.
const MOST_LEVELS: usize = 2;
/// How far assets may expand while they are searched, as a multiple of the limit on an archive.
const EXPANSION: usize = 4;

pub(crate) fn add_assets<'a>(
    model: &Model<'a, '_>,
    deployment: &mut Deployment<'a>,
    limits: &Limits,
) -> Result<(), Error> {
    let assets = &deployment.report.assets;
    let warnings = assets.iter().filter_map(|asset| made_while_deploying(model, asset));
    deployment.report.warnings.extend(warnings.chain(shared_keys(assets)));
    if model.options.output != Output::Bundle {
        return Ok(());
    }

    let mut named_by = BTreeMap::<_, Vec<_>>::new();
    for asset in assets {
        named_by.entry((&asset.key, &asset.path)).or_default().push(asset.address.clone());
    }
    let mut room = AssetRoom {
        secrets: &model.secrets,
        entries_left: limits.max_archive_entries,
        bytes_left: limits.max_archive_bytes,
        most_unpacked: limits.max_archive_bytes,
        unpacked_left: limits.max_archive_bytes.saturating_mul(EXPANSION),
    };
    for ((key, path), addresses) in named_by {
        model.budget.check()?;
        let content = model.archives.content(model.arena, model.files, path);
        let content = content.and_then(|content| room.admit(content));
        let (key, path) = (key.clone(), path.clone());
        deployment.assets.push(AssetFile { key, path, addresses, content });
    }
    Ok(())
}

fn made_while_deploying(model: &Model<'_, '_>, asset: &Asset) -> Option<Warning> {
    let archive = model.archives.at(&asset.path)?;
    if archive.members != Err(Unbundled::MadeWhileDeploying) {
        return None;
    }
    let detail = format!(
        "{} needs the archive {}, which holds a value that is made while deploying, and must be \
         uploaded before that. Pass the value in another way, such as an environment variable, or \
         build the archive yourself once the value exists.",
        asset.address, archive.address
    );
    Some(Warning::new(WarningCode::CannotFinish, detail).about(&asset.address))
}

/// Objects of several buckets keep their keys in the one bucket of assets.
fn shared_keys(assets: &[Asset]) -> Vec<Warning> {
    let (mut first_with, mut warnings) = (BTreeMap::new(), Vec::new());
    for asset in assets {
        let first: &Asset = first_with.entry(&asset.key).or_insert(asset);
        if first.path != asset.path && normalise(&first.path) != normalise(&asset.path) {
            let detail = format!(
                "{} and {} are different files with one key, so in one bucket of assets the later \
                 would replace the earlier. Give them different keys.",
                first.address, asset.address
            );
            warnings.push(Warning::new(WarningCode::CannotFinish, detail).about(&asset.address));
        }
    }
    warnings
}

/// What a bundle may still take in.
struct AssetRoom<'s> {
    secrets: &'s KnownSecrets<'s>,
    entries_left: usize,
    bytes_left: usize,
    /// For one file inside an asset, and for all of them.
    most_unpacked: usize,
    unpacked_left: usize,
}

impl AssetRoom<'_> {
    fn admit<'a>(&mut self, content: AssetContent<'a>) -> Result<AssetContent<'a>, Unbundled> {
        let files = match content {
            AssetContent::File(bytes) => vec![bytes],
            AssetContent::Zip { members, .. } => members.iter().map(|it| it.bytes).collect(),
        };
        let size = files.iter().map(|bytes| bytes.len()).sum();
        let left =
            self.entries_left.checked_sub(files.len()).zip(self.bytes_left.checked_sub(size));
        (self.entries_left, self.bytes_left) = left.ok_or(Unbundled::TooLarge)?;
        if self.secrets.has_texts() {
            files.iter().try_for_each(|bytes| self.search(bytes, MOST_LEVELS))?;
        }
        Ok(content)
    }

    /// Fails at a secret, in the bytes or in what they unpack to.
    fn search(&mut self, bytes: &[u8], levels: usize) -> Result<(), Unbundled> {
        if self.secrets.is_in_bytes(bytes) {
            return Err(Unbundled::Secret);
        }
        let Some(levels) = levels.checked_sub(1) else { return Ok(()) };
        if bytes.starts_with(b"\x1f\x8b") {
            self.search_unpacked(MultiGzDecoder::new(bytes), levels)?;
        } else if bytes.starts_with(b"PK")
            && let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes))
        {
            for index in 0..archive.len() {
                if let Ok(entry) = archive.by_index(index) {
                    self.search_unpacked(entry, levels)?;
                }
            }
        }
        Ok(())
    }

    fn search_unpacked(&mut self, stream: impl Read, levels: usize) -> Result<(), Unbundled> {
        let (most, mut bytes) = (self.most_unpacked.min(self.unpacked_left), Vec::new());
        // What was read of a damaged file is searched all the same.
        stream.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).ok();
        self.unpacked_left = self.unpacked_left.saturating_sub(bytes.len());
        if bytes.len() > most { Err(Unbundled::TooLarge) } else { self.search(&bytes, levels) }
    }
}

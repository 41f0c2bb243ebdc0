//! Puts the assets into the bundle, and says for each where the upload is to read it.
//!
//! A key is the user's text. It becomes a path only if it unpacks to the same file on any system.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::Budget;
use crate::deployment::{AssetContent, AssetFile, Unbundled, ZipMember};
use crate::emit::bundle::shell::quoted;
use crate::emit::bundle::zipping::{BundleFile, zipped};
use crate::report::Error;

const LONGEST_KEY: usize = 200;

pub(super) struct Upload<'d> {
    pub(super) asset: &'d AssetFile<'d>,
    pub(super) source: UploadSource,
}

pub(super) enum UploadSource {
    /// The bundle's `assets/<key>`.
    ByKey(String),
    /// Another path of the bundle, as the key cannot be one.
    Renamed(String),
    /// The asset's own path, in the user's Terraform folder.
    Terraform(Unbundled),
    /// A path of the bundle that the user must fill. Terraform's file would name Terraform's
    /// resources.
    ByHand(String),
}

impl Upload<'_> {
    /// The line of shell that copies it to `$BUCKET`, in `$REGION`.
    pub(super) fn command(&self) -> String {
        let (base, path) = match &self.source {
            UploadSource::ByKey(path)
            | UploadSource::Renamed(path)
            | UploadSource::ByHand(path) => ("", path),
            UploadSource::Terraform(_) if self.asset.path.starts_with('/') => {
                ("", &self.asset.path)
            }
            UploadSource::Terraform(_) => (r#""$TF_DIR"/"#, &self.asset.path),
        };
        let (path, key) = (quoted(path), quoted(&self.asset.key));
        format!(r#"aws s3 cp --region "$REGION" {base}{path} "s3://$BUCKET/"{key}"#)
    }
}

pub(super) fn write<'d>(
    assets: &'d [AssetFile<'d>],
    bundle: &mut Vec<BundleFile<'d>>,
    budget: &Budget,
) -> Result<Vec<Upload<'d>>, Error> {
    let (mut paths, mut uploads) = (TakenPaths::default(), Vec::new());
    for (number, asset) in (1..).zip(assets) {
        let bytes = match asset.content {
            Ok(AssetContent::File(bytes)) => Ok(Cow::Borrowed(bytes)),
            Ok(AssetContent::Zip { members, planned_size }) => {
                build(members, planned_size, budget)?.map(Cow::Owned).ok_or(Unbundled::Differs)
            }
            Err(why) => Err(why),
        };
        let source = match bytes {
            Ok(bytes) if is_plain(&asset.key) && paths.take(&asset.key) => {
                let path = format!("assets/{}", asset.key);
                bundle.push(BundleFile::new(&path, bytes));
                UploadSource::ByKey(path)
            }
            Ok(bytes) => {
                bundle.push(BundleFile::new(numbered(number), bytes));
                UploadSource::Renamed(numbered(number))
            }
            Err(Unbundled::MadeWhileDeploying) => UploadSource::ByHand(numbered(number)),
            Err(why) => UploadSource::Terraform(why),
        };
        uploads.push(Upload { asset, source });
    }
    Ok(uploads)
}

/// `None` if the zip is far from the size of Terraform's, as when the files were sent without the
/// packages that a build installs. No digest can tell, since two compressors give different bytes.
fn build(
    members: &[ZipMember<'_>],
    planned_size: Option<u64>,
    budget: &Budget,
) -> Result<Option<Vec<u8>>, Error> {
    /// What Go's writer adds to each file and ours does not: a descriptor and an empty block.
    const FRAMING: u64 = 21;
    let files: Vec<_> = members
        .iter()
        .map(|it| BundleFile { mode: it.mode, ..BundleFile::new(it.name, it.bytes) })
        .collect();
    let bytes = zipped(&files, budget)?;
    let expected = bytes.len() as u64 + FRAMING * members.len() as u64;
    let is_far = planned_size.is_some_and(|size| size.abs_diff(expected) > expected / 8 + 32);
    Ok(if is_far { None } else { Some(bytes) })
}

/// No plain key has a comma.
fn numbered(number: usize) -> String {
    format!("assets/,{number}")
}

fn is_plain(key: &str) -> bool {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || "._-+=@".contains(it);
    let is_name =
        |name: &str| !name.is_empty() && !name.ends_with('.') && name.chars().all(is_safe);
    key.len() <= LONGEST_KEY && key.split('/').all(is_name)
}

/// In lower case, as some file systems take no notice of case.
#[derive(Default)]
struct TakenPaths {
    files: FxHashSet<String>,
    /// Each with its own spelling.
    folders: FxHashMap<String, String>,
}

impl TakenPaths {
    /// Whether a file can be at this path, beside those before it.
    fn take(&mut self, path: &str) -> bool {
        let folders = || path.match_indices('/').filter_map(|(end, _)| path.get(..end));
        let is_usable = |folder: &str| {
            let lower = folder.to_ascii_lowercase();
            !self.files.contains(&lower) && self.folders.get(&lower).is_none_or(|it| it == folder)
        };
        let lower = path.to_ascii_lowercase();
        if !folders().all(is_usable) || self.folders.contains_key(&lower) {
            return false;
        }
        self.folders.extend(folders().map(|it| (it.to_ascii_lowercase(), it.to_owned())));
        self.files.insert(lower)
    }
}

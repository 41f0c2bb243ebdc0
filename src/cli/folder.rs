//! Reads the root module's folder for `--sources`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tf2cfn::Limits;

pub(super) struct Folder {
    /// Contents by path from the root, with `/` as the separator.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// What is there but is not among `files`, so that it is not taken to be absent. A folder's
    /// path ends with `/`.
    pub(super) unread: Vec<String>,
    /// How many files the limits left out.
    pub(super) past_limits: usize,
}

struct FolderEntry {
    name: String,
    path: PathBuf,
    size: usize,
}

/// Reads what fits the archive limits: the configuration first, then other files from the smallest
/// up, so that a large build product never crowds out a template.
pub(super) fn read(root: &Path, limits: &Limits) -> io::Result<Folder> {
    let (mut entries, unread) = list(&root.canonicalize()?)?;
    entries.sort_by_cached_key(|entry| {
        (!is_configuration(&entry.name), entry.size, entry.name.clone())
    });
    let mut folder = Folder { files: Vec::new(), unread, past_limits: 0 };
    let mut bytes_left = limits.max_archive_bytes;
    for entry in entries {
        if entry.size > bytes_left || folder.files.len() >= limits.max_archive_entries {
            folder.past_limits += 1;
            folder.unread.push(entry.name);
        } else if let Ok(contents) = fs::read(&entry.path) {
            bytes_left = bytes_left.saturating_sub(contents.len());
            folder.files.push((entry.name, contents));
        } else {
            // An unreadable file matters only if the configuration reads it, and the report says so
            // then.
            folder.unread.push(entry.name);
        }
    }
    folder.files.sort_by(|(left, _), (right, _)| left.cmp(right));
    folder.unread.sort_unstable();
    Ok(folder)
}

/// The files to read, and the paths that will not be.
fn list(root: &Path) -> io::Result<(Vec<FolderEntry>, Vec<String>)> {
    let (mut entries, mut unread) = (Vec::new(), Vec::new());
    let mut pending = vec![(String::new(), root.to_owned(), false)];
    while let Some((prefix, folder, behind_link)) = pending.pop() {
        let children = match fs::read_dir(&folder) {
            Ok(children) => children,
            Err(error) if prefix.is_empty() => return Err(error),
            Err(_) => {
                unread.push(prefix);
                continue;
            }
        };
        for child in children.flatten() {
            let Some(name) = child.file_name().to_str().map(|name| format!("{prefix}{name}"))
            else {
                continue;
            };
            if is_tooling(Path::new(&name)) {
                continue;
            }
            let is_link = child.file_type()?.is_symlink();
            let path = if is_link { link_target(&child.path(), root) } else { Some(child.path()) };
            let metadata = fs::metadata(child.path());
            match (path, metadata) {
                (Some(path), Ok(metadata)) if metadata.is_file() && !is_state(&path) => {
                    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
                    entries.push(FolderEntry { name, path, size });
                }
                // One linked folder on a path is followed, and no more, so that links cannot loop.
                (Some(path), Ok(metadata))
                    if metadata.is_dir()
                        && !is_state(&path)
                        && !(is_link && (behind_link || folder.starts_with(&path))) =>
                {
                    pending.push((format!("{name}/"), path, behind_link || is_link));
                }
                (_, Ok(metadata)) if metadata.is_dir() => unread.push(format!("{name}/")),
                _ => unread.push(name),
            }
        }
    }
    Ok((entries, unread))
}

/// Where a link leads, if that is something inside the root that would be read anyway.
fn link_target(link: &Path, root: &Path) -> Option<PathBuf> {
    let target = link.canonicalize().ok()?;
    let is_ignored =
        target.strip_prefix(root).ok()?.ancestors().any(|it| is_tooling(it) || is_state(it));
    if is_ignored { None } else { Some(target) }
}

fn is_tooling(path: &Path) -> bool {
    [".git", ".terraform/providers", ".terraform/plugins"].iter().any(|tail| path.ends_with(tail))
}

fn is_state(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".tfstate") || name.contains(".tfstate.")
}

fn is_configuration(name: &str) -> bool {
    [".tf", ".tf.json", ".tofu", ".tofu.json", "modules/modules.json"]
        .iter()
        .any(|end| name.ends_with(end))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn folder_of(name: &str, files: &[(&str, usize)]) -> PathBuf {
        let base = std::env::temp_dir().join(format!("tf2cfn-{name}-{}", std::process::id()));
        for (name, size) in files {
            fs::create_dir_all(base.join(name).parent().unwrap()).unwrap();
            fs::write(base.join(name), vec![b' '; *size]).unwrap();
        }
        base
    }

    fn names(folder: &Folder) -> Vec<&str> {
        folder.files.iter().map(|(name, _)| name.as_str()).collect()
    }

    #[test]
    fn state_tools_and_whatever_is_outside_are_left_out() {
        let files = [
            "outside",
            "root/main.tf",
            "root/lib/user.tpl",
            "root/.terraform/modules/vpc/main.tf",
            "root/.terraform/providers/aws",
            "root/.git/config",
            "root/terraform.tfstate",
            "root/lib/terraform.tfstate.backup",
        ];
        let base = folder_of("links", &files.map(|name| (name, 1)));
        for (link, target) in [
            ("escape", "../outside"),
            ("up", ".."),
            ("lib/loop", ".."),
            ("git", ".git/config"),
            ("state", "terraform.tfstate"),
            ("alias", "lib"),
            ("dangling", "nothing"),
        ] {
            symlink(target, base.join("root").join(link)).unwrap();
        }
        let folder = read(&base.join("root"), &Limits::default()).unwrap();
        fs::remove_dir_all(base).unwrap();
        assert_eq!(
            names(&folder),
            [".terraform/modules/vpc/main.tf", "alias/user.tpl", "lib/user.tpl", "main.tf"]
        );
        for path in [
            "escape",
            "up/",
            "lib/loop/",
            "alias/loop/",
            "git",
            "state",
            "dangling",
            "terraform.tfstate",
        ] {
            assert!(
                folder.unread.iter().any(|it| it == path),
                "{path} is not in {:?}",
                folder.unread
            );
        }
    }

    #[test]
    fn the_limits_cost_the_largest_files_that_are_not_configuration() {
        let base = folder_of("limits", &[("a.zip", 50), ("b.tpl", 10), ("main.tf", 60)]);
        let mut limits = Limits::default();
        limits.max_archive_bytes = 100;
        let folder = read(&base, &limits).unwrap();
        fs::remove_dir_all(base).unwrap();
        assert_eq!((names(&folder), folder.past_limits), (vec!["b.tpl", "main.tf"], 1));
        assert_eq!(folder.unread, ["a.zip"]);
    }
}

//! `output=bundle`: every file of a deployment in one zip, with a script that deploys it and a
//! runbook. One stack's files are at the top, and each of several has a folder under `stacks/`.

mod assets;
mod change_sets;
mod data_loss;
mod leftovers;
mod parameters;
mod partitions;
mod publishing;
mod runbook;
mod script;
mod shell;
mod stacks;
mod zipping;

use self::change_sets::REMOVED_FILE;
use self::zipping::BundleFile;
use crate::budget::Budget;
use crate::deployment::Deployment;
use crate::emit::serialise::json_file;
use crate::report::Error;
use crate::request::Options;

pub(super) fn bundle(
    deployment: &Deployment<'_>,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<u8>, Error> {
    let Deployment { import, report, .. } = deployment;
    let mut files = Vec::new();
    let uploads = assets::write(&deployment.assets, &mut files, budget)?;
    // What is published is in its buckets before any stack is made.
    let unpublished = if options.asset_bucket.is_empty() { &uploads[..] } else { &[] };
    let stacks = stacks::write(deployment, unpublished, options, &mut files)?;

    if let Some(import) = import
        && !import.release.removed_blocks.is_empty()
    {
        files.push(BundleFile::new(REMOVED_FILE, import.release.removed_blocks.as_bytes()));
    }
    let runbook = runbook::runbook(&stacks, &uploads, import.as_ref(), report, options);
    let script = script::script(&stacks, report, options);
    files.extend([
        BundleFile::new("report.json", json_file(report)?),
        BundleFile::new("report.md", report.to_markdown().into_bytes()),
        BundleFile::new("RUNBOOK.md", runbook.into_bytes()),
        BundleFile { mode: 0o700, ..BundleFile::new("deploy.sh", script.into_bytes()) },
    ]);
    files.sort_by(|one, other| one.path.cmp(&other.path));
    zipping::zipped(&files, budget)
}

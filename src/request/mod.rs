//! What a caller hands to a conversion: input, options, limits and a way to stop it.

mod buckets;
mod limits;
mod options;

pub(crate) use buckets::AssetBuckets;
pub use limits::Limits;
pub(crate) use options::is_region;
pub use options::{
    Assets, Data, Defaults, Format, LogicalIds, Mode, OnUnresolved, Options, Output, Secrets,
    Split, Stacks, Style,
};

/// The files of one request. It has no `Debug`, because they hold secrets.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The saved plan, or the output of `terraform show -json`.
    pub plan: &'a [u8],
    /// Beside the JSON: the saved plan, for the source inside it.
    pub tfplan: Option<&'a [u8]>,
    /// The checkout, or the root module's folder.
    pub sources: Option<Sources<'a>>,
    /// With [`Sources::Files`], the paths in the folder that were not read. A folder's ends with
    /// `/`.
    pub unread: &'a [String],
    /// JSON that fills gaps, pins logical IDs and stacks, accepts findings and patches the template.
    pub overrides: Option<&'a [u8]>,
    /// What is deployed: an earlier answer or bundle, or a template as JSON or YAML.
    pub previous: Option<&'a [u8]>,
}

/// The checkout, or the root module's folder.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Sources<'a> {
    /// A zip, tar or tar.gz of it.
    Archive(&'a [u8]),
    /// Its files, by their paths from the folder with `/` as the separator.
    Files(&'a [(String, Vec<u8>)]),
}

impl<'a> Input<'a> {
    /// The saved plan or the plan's JSON, alone.
    #[must_use]
    pub fn new(plan: &'a [u8]) -> Self {
        Self { plan, tfplan: None, sources: None, unread: &[], overrides: None, previous: None }
    }
}

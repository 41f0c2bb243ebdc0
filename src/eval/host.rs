//! What the built-in functions and operators need from the evaluator.

use crate::resolve::identity::Identity;
use crate::value::{Arena, Attribute, Site, Value};

/// Terraform would raise an error here. `try` and `can` catch it. The text quotes no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Invalid(pub(crate) &'static str);

/// A value, which may be symbolic or unknown, or Terraform's error.
pub(crate) type Outcome<'a> = Result<Value<'a>, Invalid>;

pub(crate) trait Host<'a> {
    fn arena(&self) -> &'a Arena;

    /// The expression being evaluated.
    fn site(&self) -> Option<Site<'a>>;

    /// The value with each symbol replaced by what any new stack will hold there, and with no secret
    /// marks: the caller marks its result if `value.summary().has_secret`.
    ///
    /// If a part has no such value, the result is one [`Value::Unknown`] that names `purpose`,
    /// such as "`md5`". Asking has effects: it orders the resource after what it read, and fixes a
    /// variable that was left open. So ask only for what cannot stay symbolic.
    fn concrete(&mut self, value: Value<'a>, purpose: &str) -> Value<'a>;

    /// Opens the top level of a value: a whole resource becomes an object of its attributes, and a
    /// list symbol whose members can be told becomes a list. Anything else is returned as it is.
    fn open(&mut self, value: Value<'a>) -> Value<'a>;

    /// How far a generated identifier can be told from other texts before it exists.
    fn identity(&self, _attribute: &Attribute<'a>) -> Identity<'a> {
        Identity::Shared
    }

    /// Whether an error here would not fail the plan, as inside `try`. Elsewhere the plan shows that there was none.
    fn catches_errors(&self) -> bool {
        false
    }

    /// Notes that a map's key was made from this value, which may be secret.
    fn note_key(&mut self, _key: &'a str, _made_from: Value<'a>) {}

    /// A map's key as a value, which is secret if what it was made from is.
    fn key(&self, key: &'a str) -> Value<'a> {
        Value::String(key)
    }

    fn has_secret_keys(&self) -> bool {
        false
    }

    /// Whether `sources` was sent. Without it nothing can be said of any file.
    fn has_files(&self) -> bool;

    /// A file of `sources`, by a path as the configuration spells it.
    fn file(&self, path: &str) -> Option<&'a [u8]>;

    /// The files under a folder of `sources`, relative to it and sorted.
    fn files_under(&self, folder: &str) -> Vec<&'a str>;

    /// `sources`, to ask which of its paths were not read.
    fn sources(&self) -> Option<&crate::source::Files<'a>> {
        None
    }

    /// Renders a template with an object of variables. `name` is its file, for sites.
    fn render(&mut self, template: &'a str, name: &'a str, variables: Value<'a>) -> Outcome<'a>;

    /// Pays for work that is about to be done. On `false` the budget is spent: stop and return anything.
    fn charge(&mut self, steps: usize) -> bool;
}

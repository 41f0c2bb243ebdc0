//! Local files, which must be in S3 before the stack is made.

use super::super::context::Context;
use super::super::gap::Gap;
use super::super::names;
use super::super::scope::{self, Found, Scope};
use super::{Drafter, Severity};
use crate::catalog::flattened;
use crate::catalog::rule::{Action, Filter, Head, Mark};
use crate::report::{Asset, LossReason, SkipReason};
use crate::value::{Cause, InstanceId, Value};

impl<'a> Drafter<'a, '_> {
    /// The value, unless it says where code is that will be uploaded as an asset.
    pub(super) fn relocated(
        &mut self,
        found: Found<'a, '_>,
        value: Value<'a>,
        filters: &[Filter],
        scope: &Scope<'a, '_>,
    ) -> Value<'a> {
        let cx = self.cx;
        if found.is_top() && self.uploaded_to == Some(found.field.name) {
            return cx.asset_bucket();
        }
        if !filters.iter().any(|filter| matches!(filter, Filter::Asset)) {
            return value;
        }
        let Some(path) = self.local_path(value) else { return not_a_path(cx, value) };
        // The key changes with the content, or an update would deploy no new code.
        let content =
            ["source_code_hash", "source_hash", "etag"].iter().find_map(|name| self.known_text(scope, name));
        let folder = names::hash(&format!("{path}\n{}", content.unwrap_or_default())).to_ascii_lowercase();
        let file = path
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(path)
            .replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "-");
        let key = cx.arena.format(format_args!("{folder}/{file}"));
        self.add_asset(scope.place.member, path, key);
        Value::String(key)
    }

    /// An S3 object that holds code becomes an asset under its own key.
    pub(super) fn upload(&mut self, found: Found<'a, '_>, scope: &Scope<'a, '_>) {
        let (cx, id) = (self.cx, scope.place.member);
        found.decide();
        let source = scope::as_value(cx.arena, found.field.content);
        if let Some((path, key)) = self.local_path(source).zip(self.known_text(scope, "key")) {
            self.add_asset(id, path, key);
            let bucket = scope.find_argument("bucket").map_or(scope.place, |bucket| bucket.place(cx.arena));
            self.lowering(bucket, "").reduce(cx.asset_bucket()).ok();
        } else {
            let gap = Gap::new(
                LossReason::Unresolved,
                "its file or its key is known only after apply, so nothing can be uploaded beforehand",
            );
            self.fail(found.place(cx.arena), gap, Severity::Fatal(SkipReason::UnresolvedRequired));
        }
    }

    fn local_path(&self, value: Value<'a>) -> Option<&'a str> {
        self.cx
            .concrete(value)
            .filter(|_| !value.summary().has_secret)?
            .as_str()
            .filter(|path| !self.cx.secrets.is_in(path))
    }

    fn known_text(&self, scope: &Scope<'a, '_>, name: &str) -> Option<&'a str> {
        let field = scope.block.get(name).filter(|field| scope::is_set(field))?;
        self.local_path(scope::as_value(self.cx.arena, field.content))
    }

    fn add_asset(&mut self, id: InstanceId, path: &str, key: &str) {
        self.draft.assets.push(Asset {
            address: self.cx.plan[id].address.to_owned(),
            path: path.to_owned(),
            key: key.to_owned(),
        });
    }
}

fn not_a_path<'a>(cx: &Context<'a, '_>, value: Value<'a>) -> Value<'a> {
    let detail = "the file's path is known only after apply, so it cannot be uploaded beforehand; build it first, and plan again";
    value.first_unknown().map_or_else(|| cx.arena.unknown(Cause::Unresolved, detail, None), Value::Unknown)
}

/// For a fold that uploads a file, the parent's argument that names the bucket.
pub(super) fn upload_bucket(cx: &Context<'_, '_>, fold: InstanceId) -> Option<&'static str> {
    let (_, rule) = cx[fold].rule?;
    let Head::Fold { on, .. } = &rule.head else { return None };
    let uploads =
        flattened(&rule.lines).any(|line| matches!(line.action, Action::Mark { mark: Mark::Upload, .. }));
    on.first()?.theirs.first().copied().filter(|_| uploads)
}

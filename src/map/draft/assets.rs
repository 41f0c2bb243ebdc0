//! Local files, which must be in S3 before the stack is made.

use crate::catalog::rule::Filter;
use crate::map::code;
pub(super) use crate::map::code::upload_bucket;
use crate::map::draft::{Drafter, Severity};
use crate::map::gap::Gap;
use crate::map::names;
use crate::map::scope;
use crate::map::scope::{Found, Scope};
use crate::map::view::View;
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
        let (cx, id) = (self.cx, scope.place.member);
        if found.is_top() && self.uploaded_to == Some(found.field.name) {
            return cx.asset_bucket();
        }
        if !filters.iter().any(|filter| matches!(filter, Filter::Asset)) {
            return value;
        }
        let Some(path) = code::public_text(cx, value) else { return not_a_path(cx, value) };
        // The key changes with the content, or an update would deploy no new code.
        let digest = code::digest(cx, id, path).unwrap_or_default();
        let folder = names::hash(&format!("{path}\n{digest}")).to_ascii_lowercase();
        let file = path
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(path)
            .replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "-");
        let key = cx.arena.format(format_args!("{folder}/{file}"));
        self.add_asset(id, path, key);
        Value::String(key)
    }

    /// An S3 object that holds code becomes an asset under its own key.
    pub(super) fn upload(&mut self, found: Found<'a, '_>, scope: &Scope<'a, '_>) {
        let (cx, id) = (self.cx, scope.place.member);
        found.decide();
        let source = scope::as_value(cx.arena, found.field.content);
        if let Some((path, key)) = code::public_text(cx, source).zip(code::known_text(cx, id, "key")) {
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

    fn add_asset(&mut self, id: InstanceId, path: &str, key: &str) {
        self.draft.assets.push(Asset {
            address: self.cx.plan[id].address.to_owned(),
            path: path.to_owned(),
            key: key.to_owned(),
        });
    }
}

fn not_a_path<'a>(cx: &View<'a, '_>, value: Value<'a>) -> Value<'a> {
    let detail = "the file's path is known only after apply, so it cannot be uploaded beforehand; build it first, and plan again";
    value.first_unknown().map_or_else(|| cx.arena.unknown(Cause::Unresolved, detail, None), Value::Unknown)
}

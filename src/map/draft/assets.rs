//! Lists in a draft the local files that must be in S3 before the stack is made.

use crate::deployment::names;
use crate::map::code;
use crate::map::draft::result::{Draft, Severity};
use crate::map::fields::as_value;
use crate::map::gap::Gap;
use crate::map::lower::{Destination, Lowering};
use crate::map::scope::{Found, Scope};
use crate::map::view::View;
use crate::provider::uploads::{OBJECT_BUCKET, OBJECT_KEY};
use crate::report::{Asset, LossReason, SkipReason};
use crate::value::{Cause, InstanceId, Value};

/// Makes an asset of the file at a path, and gives its key in the asset bucket.
pub(super) fn key_of_file<'a>(
    cx: &View<'a, '_>,
    draft: &mut Draft<'a>,
    id: InstanceId,
    path: Value<'a>,
) -> Value<'a> {
    let Some(path) = code::public_text(cx, path) else { return not_a_path(cx, path) };
    // The key changes with the content, or an update would deploy no new code.
    let digest = code::digest(cx, id, path).unwrap_or_default();
    let folder = names::hash(&format!("{path}\n{digest}")).to_ascii_lowercase();
    let is_unsafe = |it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it);
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).replace(is_unsafe, "-");
    let key = cx.arena.format(format_args!("{folder}/{file}"));
    draft.assets.push(asset(cx, id, path, key));
    Value::String(key)
}

/// An S3 object that holds code becomes an asset under its own key. `source` is its file.
pub(super) fn upload<'a>(
    cx: &View<'a, '_>,
    draft: &mut Draft<'a>,
    source: Found<'a, '_>,
    scope: &Scope<'a, '_>,
) {
    let id = scope.place.member;
    source.decide();
    let path = code::public_text(cx, as_value(cx.arena, source.field.content));
    let (Some(path), Some(key)) = (path, code::known_text(cx, id, OBJECT_KEY)) else {
        let detail = "its file or its key is known only after apply, \
                      so nothing can be uploaded beforehand";
        let gap = Gap::new(LossReason::Unresolved, detail);
        return draft.fail(source.place(cx.arena), gap, Severity::Fatal(SkipReason::UnresolvedRequired));
    };
    draft.assets.push(asset(cx, id, path, key));
    // Lowering the parameter notes the object's bucket among the attributes that take it.
    let bucket = scope.find_argument(OBJECT_BUCKET).map_or(scope.place, |bucket| bucket.place(cx.arena));
    Lowering::new(cx, &mut draft.effects, Destination::Beside(bucket)).reduce(cx.asset_bucket()).ok();
}

fn asset(cx: &View<'_, '_>, id: InstanceId, path: &str, key: &str) -> Asset {
    Asset { address: cx.plan[id].address.to_owned(), path: path.to_owned(), key: key.to_owned() }
}

fn not_a_path<'a>(cx: &View<'a, '_>, value: Value<'a>) -> Value<'a> {
    if let Some(unknown) = value.first_unknown() {
        return Value::Unknown(unknown);
    }
    let detail = "the file's path is known only after apply, so it cannot be uploaded beforehand; \
                  build it first, and plan again";
    cx.arena.unknown(Cause::Unresolved, detail, None)
}

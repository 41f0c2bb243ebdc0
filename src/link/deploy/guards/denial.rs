//! Whether an identity's policy denies something, or may. Only one that can be read to its last
//! statement, and only allows, is cleared.

use crate::catalog::guards::{MANAGED_POLICIES, Policy};
use crate::link::deploy::guards::arguments::members;
use crate::map::links;
use crate::map::model::view::View;
use crate::value::{InstanceId, Term, Value, parse_json};

/// Stands for a reference in a document's text. Outside a string it is no JSON, and as an effect no
/// `Allow`.
const HOLE: &str = "?";

pub(super) fn may_deny(view: &View<'_, '_>, id: InstanceId, policy: Policy) -> bool {
    match policy {
        Policy::Document(argument) => !only_allows(view, id, argument),
        Policy::Managed(argument) => {
            members(view, id, argument).into_iter().any(|arn| !names_allowing_policy(view, arn))
        }
        Policy::Unseen => true,
    }
}

fn names_allowing_policy<'a>(view: &View<'a, '_>, arn: Value<'a>) -> bool {
    let named =
        links::keys_of(view, arn).into_iter().flat_map(|key| view.links.named(view.plan, key));
    named.into_iter().any(|id| {
        let type_name = view.plan[id].resource.type_name;
        MANAGED_POLICIES
            .iter()
            .any(|(name, argument)| *name == type_name && only_allows(view, id, argument))
    })
}

fn only_allows(view: &View<'_, '_>, id: InstanceId, argument: &str) -> bool {
    let [value] = members(view, id, argument)[..] else { return false };
    let Some(document) = document(view, value.revealed()) else { return false };
    let statement = document.member("Statement");
    let statements = statement.as_items().unwrap_or(std::slice::from_ref(&statement));
    statements.iter().all(|it| it.member("Effect").revealed().as_str() == Some("Allow"))
}

/// The structure of a document, whatever the references in its strings will be.
fn document<'a>(view: &View<'a, '_>, value: Value<'a>) -> Option<Value<'a>> {
    let text = match value.as_term() {
        Some(Term::Json { document, .. }) => return Some(*document),
        Some(Term::Concat(parts)) => {
            let pieces = parts.iter().map(|part| part.as_text().unwrap_or(HOLE));
            view.arena.str(&pieces.collect::<String>())
        }
        Some(Term::Attribute(attribute)) => attribute.configured?.as_str()?,
        _ => value.as_str()?,
    };
    parse_json(view.arena, text).ok()
}

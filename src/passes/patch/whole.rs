//! Applies the patches to the one template that a deployment has before it is cut.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::deployment::{Patches, ResourceLocations, Stack, TEMPLATE_KEY};
use crate::passes::Inputs;
use crate::passes::patch::fault::{Fault, Patched, fault};
use crate::passes::patch::scope::{Allowance, Scope};
use crate::passes::patch::values::{Dialect, Reader};
use crate::passes::patch::{addresses, listing, membership, resources, sections};
use crate::report::{Error, ErrorCode, Report};
use crate::request::Mode;
use crate::template::{Mention, Resource, Template};
use crate::value::Value;

/// What the patches have done, and left to do.
#[derive(Default)]
pub(super) struct Outcome<'a> {
    /// The resources whose `DeletionPolicy` a patch states.
    pub(super) stated_policies: FxHashSet<&'a str>,
    pub(super) removed: FxHashSet<&'a str>,
    /// The resources that `$template` has changed, added or removed.
    pub(super) by_template: Vec<String>,
    pub(super) has_template_changed: bool,
    /// The patches of resources that are not there, and that a later pass may make.
    pub(super) waiting: Vec<(&'a str, Value<'a>)>,
}

pub(super) fn patch<'a>(
    stack: &mut Stack<'a>,
    patches: &Patches<'a>,
    mut locations: Option<&mut ResourceLocations<'a>>,
    allowance: &Allowance,
    inputs: &Inputs<'a, '_>,
    report: &mut Report,
) -> Result<Outcome<'a>, Error> {
    let in_template = |fault: Fault| fault.into_error(TEMPLATE_KEY);
    let of_template = patches.of_template.unwrap_or(Value::NULL);
    let mut scope = Scope::default();
    let reader = Reader { arena: inputs.arena, scope: &scope, allowance, dialect: Dialect::Data };
    let sections_before = without_resources(&stack.template);
    sections::merge_declarations(&mut stack.template, of_template, reader).map_err(in_template)?;

    let targets = addresses::targets(patches, report);
    let all = stack.template.resources.iter().enumerate();
    let positions: FxHashMap<_, _> = all.map(|(position, it)| (it.logical_id, position)).collect();
    scope.add(&stack.template);
    let by_address = patches.of_addresses.iter().zip(&targets).flat_map(|(it, names)| {
        names.iter().filter_map(|name| Some((*positions.get_key_value(name.as_str())?.0, it.patch)))
    });
    for (name, patch) in by_address.chain(patches.section("Resources").iter().copied()) {
        scope.resources.extend(patch.member("Type").as_str().map(|type_name| (name, type_name)));
    }
    let reader =
        Reader { arena: inputs.arena, scope: &scope, allowance, dialect: Dialect::Template };
    let is_uncut = locations.as_ref().is_some_and(|it| !it.locations.is_empty());
    let mut editor = Editor {
        reader: if is_uncut { reader.reading(Dialect::Uncut) } else { reader },
        is_import: inputs.options.mode == Mode::Import,
        outcome: Outcome::default(),
    };

    for (entry, mut names) in patches.of_addresses.iter().zip(targets) {
        inputs.budget.check()?;
        let mut is_changed = false;
        for &position in names.iter().filter_map(|name| positions.get(name.as_str())) {
            let changed = editor.change(&mut stack.template.resources[position], entry.patch);
            is_changed |= changed.map_err(|it| it.into_error(entry.key))?;
        }
        if is_changed {
            names.sort_unstable();
            listing::add(entry.key, entry.patch, names, report);
        } else if !names.is_empty() {
            listing::warn_unchanged(entry.key, report);
        }
    }

    for &(name, patch) in patches.section("Resources") {
        let position = positions.get(name).copied();
        let edited = editor.edit(name, position, patch, stack, locations.as_deref_mut(), inputs);
        if edited.map_err(|it| in_template(it.under(name).under("Resources")))? {
            editor.outcome.by_template.push(name.to_owned());
        }
    }
    let mut outcome = editor.outcome;
    membership::remove(&outcome.removed, stack, locations);
    sections::merge_readers(&mut stack.template, of_template, reader).map_err(in_template)?;
    outcome.has_template_changed = without_resources(&stack.template) != sections_before;
    if inputs.options.mode == Mode::Import {
        check_import(stack)?;
    }
    Ok(outcome)
}

pub(super) fn without_resources<'a>(template: &Template<'a>) -> Template<'a> {
    Template { resources: Vec::new(), ..template.clone() }
}

struct Editor<'a, 'r> {
    reader: Reader<'a, 'r>,
    is_import: bool,
    outcome: Outcome<'a>,
}

impl<'a> Editor<'a, '_> {
    /// Applies one member of the `Resources` of `$template`. Gives whether that changed anything.
    fn edit(
        &mut self,
        name: &'a str,
        position: Option<usize>,
        patch: Value<'a>,
        stack: &mut Stack<'a>,
        locations: Option<&mut ResourceLocations<'a>>,
        inputs: &Inputs<'a, '_>,
    ) -> Patched<bool> {
        sections::check_name(name)?;
        match position {
            Some(_) if patch.is_null() && self.is_import => {
                return fault("removes a resource from an import. Use `exclude`");
            }
            Some(_) if patch.is_null() => _ = self.outcome.removed.insert(name),
            Some(position) => return self.change(&mut stack.template.resources[position], patch),
            None if patch.get("Type").is_none() => {
                self.outcome.waiting.push((name, patch));
                return Ok(false);
            }
            None => {
                let mut resource = Resource { logical_id: name, ..Resource::default() };
                self.merge(&mut resource, patch)?;
                membership::add(resource, stack, locations, inputs.plan)?;
            }
        }
        Ok(true)
    }

    fn change(&mut self, resource: &mut Resource<'a>, patch: Value<'a>) -> Patched<bool> {
        let type_name = resource.type_name;
        let is_changed = self.merge(resource, patch)?;
        if self.is_import && resource.type_name != type_name {
            return fault("changes the type of a resource that is to be imported");
        }
        if self.is_import && resource.deletion_policy.is_none() {
            return fault("removes a `DeletionPolicy`, which an import needs");
        }
        Ok(is_changed)
    }

    fn merge(&mut self, resource: &mut Resource<'a>, patch: Value<'a>) -> Patched<bool> {
        if patch.get("DeletionPolicy").is_some() {
            self.outcome.stated_policies.insert(resource.logical_id);
        }
        resources::merge(resource, patch, self.reader)
    }
}

/// An import makes nothing, so what it adopts cannot need what `$template` adds.
fn check_import(stack: &Stack<'_>) -> Result<(), Error> {
    let all = || stack.template.resources.iter().zip(&stack.origins);
    let added: FxHashSet<_> =
        all().filter(|(_, origin)| origin.is_added()).map(|(it, _)| it.logical_id).collect();
    let mut mentions = Vec::new();
    for (resource, origin) in all().filter(|(_, origin)| !origin.is_added()) {
        resource.mentions(&mut mentions);
        let read = mentions.drain(..).filter_map(Mention::read_name);
        let mut names = read.chain(resource.depends_on.iter().copied());
        if let Some(name) = names.find(|name| added.contains(name)) {
            let detail = format!(
                "With the patches, {} needs `{name}`, which `$template` adds, and an import makes \
                 no resource. Add that patch after the import.",
                origin.address
            );
            return Err(Error::new(ErrorCode::InvalidPatch, detail));
        }
    }
    Ok(())
}

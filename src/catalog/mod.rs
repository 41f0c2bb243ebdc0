//! What each Terraform type becomes: curated rules, and rules derived from the two schemas.

#[cfg(test)]
mod check;
pub(crate) mod convention;
mod derived;
pub(crate) mod guards;
mod parse;
pub(crate) mod rule;
mod sections;
pub(crate) mod stores;
mod terms;

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use rule::{Action, Definition, Filter, Head, Line, Mark, Rule};
use sections::Section;
use smallvec::SmallVec;

use crate::report::Support;
use crate::schema::{cloudformation, provider};

/// The rules of one Terraform type, in the order that they are tried.
pub(crate) struct Entry {
    pub(crate) rules: Vec<Rule>,
    pub(crate) is_derived: bool,
    /// The provider's schema of the type. Those of `awscc` and of old providers are not in the digest.
    pub(crate) schema: Option<&'static provider::Block>,
    /// Whether `region` is an ordinary argument, and does not say where the resource is.
    pub(crate) carries_region: bool,
    /// The lines that say something of an argument wherever it is nested.
    traits: Vec<(&'static str, Trait)>,
}

#[derive(PartialEq)]
enum Trait {
    Guard(bool),
    Public,
    Takes(Vec<(&'static str, &'static str)>),
}

#[cfg(not(feature = "live-rules"))]
static SECTIONS: &[Section<'static>] = include!(concat!(env!("OUT_DIR"), "/sections.rs"));

#[cfg(feature = "live-rules")]
static SECTIONS: LazyLock<Vec<Section<'static>>> = LazyLock::new(|| {
    let files = sections::read_folder("src/catalog/rules".as_ref()).unwrap_or_default().leak();
    let index: BTreeSet<_> = files.iter().flat_map(|(file, text)| sections::split(file, text)).collect();
    index.into_iter().collect()
});

/// What has been parsed, by the position of a name's first section.
#[derive(Default)]
struct Parsed {
    entry: OnceLock<Option<Box<Entry>>>,
    definition: OnceLock<Option<Vec<Line>>>,
}

static PARSED: LazyLock<Vec<Parsed>> = LazyLock::new(|| SECTIONS.iter().map(|_| Parsed::default()).collect());

fn sections_of(name: &str) -> Option<(&'static Parsed, impl Iterator<Item = &'static Section<'static>>)> {
    let first = SECTIONS.partition_point(|section| section.name < name);
    SECTIONS.get(first).filter(|section| section.name == name)?;
    Some((PARSED.get(first)?, SECTIONS.iter().skip(first).take_while(move |section| section.name == name)))
}

pub(crate) fn entry(type_name: &str) -> Option<&'static Entry> {
    let Some((parsed, sections)) = sections_of(type_name) else { return derived::entry(type_name) };
    let parse = || {
        sections
            .map(parse::rule)
            .collect::<Result<_, _>>()
            .ok()
            .map(|rules| Box::new(Entry::new(type_name, rules, false)))
    };
    parsed.entry.get_or_init(parse).as_deref()
}

impl Definition {
    pub(crate) fn lines(&self) -> &'static [Line] {
        self.lines.get_or_init(|| {
            let lines = sections_of(self.name).and_then(|(parsed, mut sections)| {
                parsed.definition.get_or_init(|| parse::body(sections.next()?).ok()).as_deref()
            });
            lines.unwrap_or_default()
        })
    }
}

/// Every type that has an entry, by name.
pub(crate) fn type_names() -> BTreeSet<&'static str> {
    let curated =
        SECTIONS.iter().filter(|section| !section.text.starts_with("define ")).map(|section| section.name);
    curated.chain(derived::type_names()).chain(cloudformation::awscc_types()).collect()
}

/// The lines of one block, with those that it uses, whatever their conditions.
pub(crate) fn flattened(lines: &'static [Line]) -> impl Iterator<Item = &'static Line> {
    let (mut current, mut waiting) = (lines.iter(), SmallVec::<[_; 2]>::new());
    std::iter::from_fn(move || {
        loop {
            match current.next() {
                Some(Line { action: Action::Use(definition), .. }) => {
                    waiting.push(std::mem::replace(&mut current, definition.lines().iter()));
                }
                Some(line) => return Some(line),
                None => current = waiting.pop()?,
            }
        }
    })
}

/// Calls `visit` with every line at every depth, and with each definition's once.
pub(crate) fn each_line<'r>(rules: &'r [Rule], mut visit: impl FnMut(&'r Line)) {
    let mut pending: Vec<&Line> = rules.iter().flat_map(|rule| &rule.lines).rev().collect();
    let mut used = BTreeSet::new();
    while let Some(line) = pending.pop() {
        match &line.action {
            Action::Use(definition) if used.insert(definition.name) => {
                pending.extend(definition.lines().iter().rev())
            }
            _ => pending.extend(line.lines.iter().rev()),
        }
        visit(line);
    }
}

impl Entry {
    fn new(type_name: &str, rules: Vec<Rule>, is_derived: bool) -> Self {
        let mut traits = Vec::new();
        each_line(&rules, |line| match &line.action {
            Action::Mark { mark: mark @ (Mark::Guard | Mark::Unguard), arguments } => {
                traits.extend(arguments.iter().map(|name| (*name, Trait::Guard(*mark == Mark::Guard))));
            }
            Action::Carry { argument, filters, .. }
                if filters.iter().any(|it| matches!(it, Filter::Public)) =>
            {
                traits.push((argument.first, Trait::Public));
            }
            Action::Takes { argument, identifiers } => {
                traits.push((*argument, Trait::Takes(identifiers.clone())))
            }
            _ => {}
        });
        let is_for_region = |line: &Line| matches!(&line.action, Action::Carry { argument, .. } if argument.first == "region");
        let carries_region = rules.iter().flat_map(|rule| &rule.lines).any(is_for_region);
        Self { rules, is_derived, schema: provider::resource(type_name), carries_region, traits }
    }

    pub(crate) fn support(&self) -> Support {
        let any = |wanted: fn(&Head) -> bool| self.rules.iter().any(|rule| wanted(&rule.head));
        if self.is_derived {
            Support::Derived
        } else if any(|head| matches!(head, Head::Declare(_) | Head::Expand)) {
            Support::Curated
        } else if any(|head| matches!(head, Head::Fold { .. })) {
            Support::Folded
        } else {
            Support::NoEquivalent
        }
    }

    /// What the type becomes or goes into, the main one first.
    pub(crate) fn cloudformation_types(&self) -> Vec<&'static str> {
        let declared =
            |rule: &Rule| if let Head::Declare(resource) = rule.head { Some(resource.name) } else { None };
        let mut names: Vec<_> = self.rules.iter().filter_map(declared).collect();
        for rule in &self.rules {
            if let Head::Fold { parents, .. } = &rule.head {
                names.extend(
                    parents
                        .iter()
                        .filter_map(|name| entry(name))
                        .flat_map(|it| &it.rules)
                        .filter_map(declared),
                );
            }
        }
        each_line(&self.rules, |line| {
            if let Action::Also(also) = &line.action {
                names.push(also.resource.name);
            }
        });
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(*name));
        names
    }

    fn traits_of<'e>(&'e self, argument: &'e str) -> impl Iterator<Item = &'e Trait> {
        self.traits.iter().filter(move |(name, _)| *name == argument).map(|(_, it)| it)
    }

    pub(crate) fn is_guard(&self, argument: &str) -> bool {
        let stated =
            self.traits_of(argument).find_map(|it| if let Trait::Guard(is) = it { Some(*is) } else { None });
        stated.unwrap_or_else(|| convention::is_guard(argument, self.is_derived))
    }

    /// Whether a top-level block has a guard among its own arguments.
    pub(crate) fn may_hold_guard(&self, argument: &str) -> bool {
        let attribute = self.schema.and_then(|schema| schema.get(argument));
        attribute.is_some_and(|it| matches!(&it.ty, provider::Type::Nested(nested) if nested.body().attributes.iter().any(|inner| self.is_guard(inner.name))))
    }

    pub(crate) fn is_public(&self, argument: &str) -> bool {
        self.traits_of(argument).any(|it| *it == Trait::Public)
    }

    /// The attribute of a `target` resource that `argument` takes whole. `attribute` is the one that
    /// the plan's references name, if they name one.
    pub(crate) fn takes<'a>(
        &self,
        argument: &str,
        target: &str,
        attribute: Option<&'a str>,
    ) -> Option<&'a str> {
        let stated: SmallVec<[_; 2]> = self
            .traits_of(argument)
            .filter_map(|it| if let Trait::Takes(it) = it { Some(it) } else { None })
            .collect();
        if stated.iter().any(|identifiers| identifiers.is_empty()) {
            return None;
        }
        let mut fitting =
            stated.into_iter().flatten().filter(|(type_name, _)| *type_name == "*" || *type_name == target);
        let found = fitting.find(|(_, name)| attribute.is_none_or(|attribute| attribute == *name));
        found.map(|(_, name)| *name).or_else(|| convention::takes(argument, target, attribute))
    }
}

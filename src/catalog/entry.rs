//! All that the catalog says of one Terraform type: its rules, and what they say of its arguments.

use crate::catalog::convention;
use crate::catalog::rule::{Head, Instruction, Line, Mark, Rule, TakenIdentifier, each_line};
use crate::report::Support;
use crate::schema::provider;

pub(crate) struct CatalogEntry {
    /// In the order that they are tried.
    pub(crate) rules: Vec<Rule>,
    pub(crate) is_derived: bool,
    /// The provider's schema of the type. The digest has none for `awscc` or for old providers.
    pub(crate) schema: Option<&'static provider::Block>,
    /// Whether `region` is an ordinary argument, and does not say where the resource is.
    pub(crate) carries_region: bool,
    /// Whether any of its rules or lines is for custom resources.
    pub(crate) uses_custom: bool,
    // The rest hold for an argument of that name wherever it is nested.
    /// What `restricts` and `harmless` lines say.
    restrictions: Vec<(&'static str, bool)>,
    public: Vec<&'static str>,
    takes: Vec<(&'static str, Vec<TakenIdentifier>)>,
}

impl CatalogEntry {
    pub(super) fn curated(type_name: &str, rules: Vec<Rule>) -> Self {
        let (mut restrictions, mut public, mut takes) = (Vec::new(), Vec::new(), Vec::new());
        each_line(&rules, |line| match &line.instruction {
            Instruction::Mark { mark: mark @ (Mark::Restricts | Mark::Harmless), arguments } => {
                restrictions.extend(arguments.iter().map(|name| (*name, *mark == Mark::Restricts)));
            }
            Instruction::Carry(carry) if carry.flags.is_public => public.push(carry.argument.first),
            Instruction::Takes { argument, identifiers } => {
                takes.push((*argument, identifiers.clone()))
            }
            _ => {}
        });
        let is_for_region = |line: &Line| line.carried().is_some_and(|it| it.first == "region");
        let carries_region = rules.iter().any(|rule| rule.lines.iter().any(is_for_region));
        let mut uses_custom = rules.iter().any(|rule| rule.when.needs_custom());
        each_line(&rules, |line| uses_custom |= line.when.needs_custom());
        let schema = provider::resource(type_name);
        Self {
            rules,
            is_derived: false,
            schema,
            carries_region,
            uses_custom,
            restrictions,
            public,
            takes,
        }
    }

    pub(super) fn derived(type_name: &str, rules: Vec<Rule>) -> Self {
        Self { is_derived: true, ..Self::curated(type_name, rules) }
    }

    pub(crate) fn support(&self) -> Support {
        let native = || self.rules.iter().filter(|rule| !rule.when.needs_custom());
        let any = |wanted: fn(&Head) -> bool| native().any(|rule| wanted(&rule.head));
        if self.is_derived {
            Support::Derived
        } else if any(|head| matches!(head, Head::Declare(_) | Head::Expand)) {
            Support::Curated
        } else if any(|head| matches!(head, Head::Fold { .. })) {
            Support::Folded
        } else if self.rules.iter().any(|rule| rule.when.needs_custom()) {
            Support::Custom
        } else {
            Support::NoEquivalent
        }
    }

    /// Whether an argument restricts access or protects data.
    pub(crate) fn is_restriction(&self, argument: &str) -> bool {
        match self.restrictions.iter().find(|(name, _)| *name == argument) {
            Some((_, stated)) => *stated,
            None => convention::is_restriction(argument, self.is_derived),
        }
    }

    /// Whether a top-level block has a restriction among its own arguments.
    pub(crate) fn may_hold_restriction(&self, argument: &str) -> bool {
        let attribute = self.schema.and_then(|schema| schema.get(argument));
        let Some(nested) = attribute.and_then(provider::Attribute::nested) else { return false };
        nested.body().attributes.iter().any(|inner| self.is_restriction(inner.name))
    }

    /// Whether an argument is no secret, though the provider calls it sensitive.
    pub(crate) fn is_public(&self, argument: &str) -> bool {
        self.public.contains(&argument)
    }

    /// What `takes` lines say of an argument.
    pub(super) fn taken_identifiers(
        &self,
        argument: &str,
    ) -> impl Iterator<Item = &TakenIdentifier> {
        self.takes.iter().filter(move |(name, _)| *name == argument).flat_map(|(_, it)| it)
    }

    /// The attribute of a `target` resource that `argument` takes whole. `attribute` is the one
    /// that the plan's references name, if they name one.
    pub(crate) fn takes<'a>(
        &self,
        argument: &str,
        target: &str,
        attribute: Option<&'a str>,
    ) -> Option<&'a str> {
        let stated = || self.takes.iter().filter(|(name, _)| *name == argument).map(|(_, it)| it);
        if stated().any(Vec::is_empty) {
            return None;
        }
        // `domain_name_configuration[0].target_domain_name` goes by its last name.
        let last = attribute.and_then(|path| path.rsplit('.').next());
        let fits = |taken: &&TakenIdentifier| {
            taken.type_name.is_none_or(|type_name| type_name == target)
                && attribute.is_none_or(|attribute| {
                    attribute == taken.attribute
                        || taken.attribute.contains('_') && last == Some(taken.attribute)
                })
        };
        match stated().flatten().find(fits) {
            Some(taken) => attribute.or(Some(taken.attribute)),
            None => convention::takes(argument, target, attribute),
        }
    }
}

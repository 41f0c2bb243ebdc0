//! The CloudFormation document, its intrinsics and its quotas.
//!
//! A [`Template`] goes in, and JSON or YAML comes out. It can also be measured, walked and
//! rewritten. A nesting of intrinsics that CloudFormation forbids has no type here, so it cannot be
//! written. This layer knows nothing of Terraform.

pub(crate) mod branches;
pub(crate) mod deployed;
mod node;
pub(crate) mod quota;
pub(crate) mod readable;
mod rewrite;
mod size;
mod walk;
mod write;

use std::collections::BTreeMap;

pub(crate) use node::{Condition, Listing, MapKey, Node, Reference, Scalar};
pub(crate) use rewrite::Rewriter;
pub(crate) use walk::{Leaf, Mention};
pub(crate) use write::{to_json, to_yaml};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Template<'a> {
    pub(crate) description: Option<&'a str>,
    /// The macros that a patch names.
    pub(crate) transform: Option<Node<'a>>,
    pub(crate) metadata: Option<Node<'a>>,
    pub(crate) parameters: BTreeMap<&'a str, Parameter<'a>>,
    /// What the parameters must meet, checked before any resource is touched.
    pub(crate) rules: BTreeMap<&'a str, Node<'a>>,
    pub(crate) mappings: BTreeMap<&'a str, Node<'a>>,
    pub(crate) conditions: BTreeMap<&'a str, Condition<'a>>,
    pub(crate) resources: Vec<Resource<'a>>,
    pub(crate) outputs: BTreeMap<&'a str, Output<'a>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Parameter<'a> {
    pub(crate) kind: ParameterKind,
    pub(crate) description: Option<&'a str>,
    pub(crate) default: Option<&'a str>,
    pub(crate) no_echo: bool,
    /// `AllowedValues`, `MinLength` and their kin, by name.
    pub(crate) constraints: Vec<(&'static str, Node<'a>)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    #[default]
    String,
    Number,
    CommaDelimitedList,
    /// One that only a patch gives, such as `List<AWS::EC2::Subnet::Id>`.
    Other(&'static str),
}

impl ParameterKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::String => "String",
            Self::Number => "Number",
            Self::CommaDelimitedList => "CommaDelimitedList",
            Self::Other(name) => name,
        }
    }

    pub(crate) fn is_list(self) -> bool {
        self.name().contains("List")
    }

    /// The kind that takes its value in a nested stack, which must not look it up a second time.
    pub(crate) fn passed_on(self) -> Self {
        match self {
            Self::Other(_) if self.is_list() => Self::CommaDelimitedList,
            Self::Other(_) => Self::String,
            _ => self,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Resource<'a> {
    pub(crate) logical_id: &'a str,
    pub(crate) type_name: &'a str,
    pub(crate) condition: Option<&'a str>,
    pub(crate) depends_on: Vec<&'a str>,
    pub(crate) metadata: Option<Node<'a>>,
    pub(crate) deletion_policy: Option<DeletionPolicy>,
    pub(crate) replace_policy: ReplacePolicy,
    pub(crate) creation_policy: &'a [(&'a str, Node<'a>)],
    pub(crate) update_policy: &'a [(&'a str, Node<'a>)],
    pub(crate) properties: &'a [(&'a str, Node<'a>)],
}

impl Resource<'_> {
    pub(crate) fn update_replace_policy(&self) -> Option<DeletionPolicy> {
        match self.replace_policy {
            ReplacePolicy::AsDeletion => self.deletion_policy.map(DeletionPolicy::on_replacement),
            ReplacePolicy::Own(policy) => policy,
        }
    }
}

/// Where a resource's `UpdateReplacePolicy` comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ReplacePolicy {
    #[default]
    AsDeletion,
    /// A patch has set the two apart.
    Own(Option<DeletionPolicy>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(crate) enum DeletionPolicy {
    Delete,
    Retain,
    /// Retained, unless the operation that made it is rolled back.
    RetainExceptOnCreate,
    Snapshot,
}

impl DeletionPolicy {
    /// One of those that a rule can set.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text {
            "Delete" => Some(Self::Delete),
            "Retain" => Some(Self::Retain),
            "Snapshot" => Some(Self::Snapshot),
            _ => None,
        }
    }

    /// The `UpdateReplacePolicy` that goes with it, which has no `RetainExceptOnCreate`.
    fn on_replacement(self) -> Self {
        if self == Self::RetainExceptOnCreate { Self::Retain } else { self }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Output<'a> {
    pub(crate) description: Option<&'a str>,
    pub(crate) condition: Option<&'a str>,
    pub(crate) value: Scalar<'a>,
    pub(crate) export: Option<Scalar<'a>>,
}

/// Whether a stack would read a secret in place of this text. CloudFormation has no escape for it.
pub(crate) fn is_dynamic_reference(text: &str) -> bool {
    memchr::memchr(b'{', text.as_bytes()).is_some() && text.contains("{{resolve:")
}

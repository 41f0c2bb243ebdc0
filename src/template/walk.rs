//! Finds the texts in a part of a template, and what it names. Recursion is bounded by the depth of
//! the node.

use crate::template::{Condition, Listing, MapKey, Node, Output, Reference, Resource, Scalar};

#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    Text(&'a str),
    Mention(Mention<'a>),
}

/// Something that a part of a template names, and that must be declared beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mention<'a> {
    Scalar(Reference<'a>),
    List(Reference<'a>),
    Condition(&'a str),
    Mapping(&'a str),
}

/// The conditions of the `Fn::If`s around a leaf, and whether each holds there.
pub(crate) type Branches<'a> = [(&'a str, bool)];

impl<'a> Mention<'a> {
    /// The name of the resource or parameter, if it is one that is read.
    pub(crate) fn read_name(self) -> Option<&'a str> {
        if let Self::Scalar(reference) | Self::List(reference) = self {
            Some(reference.name)
        } else {
            None
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn each_leaf(self, visit: impl FnMut(Leaf<'a>, &Branches<'a>)) {
        Walk { path: Vec::new(), visit }.node(self);
    }

    pub(crate) fn mentions(self, found: &mut Vec<Mention<'a>>) {
        self.each_leaf(|leaf, _| {
            if let Leaf::Mention(mention) = leaf {
                found.push(mention);
            }
        });
    }
}

impl<'a> Resource<'a> {
    pub(crate) fn mentions(&self, found: &mut Vec<Mention<'a>>) {
        self.mentions_outside_properties(found);
        Node::Object(self.properties).mentions(found);
    }

    pub(crate) fn mentions_outside_properties(&self, found: &mut Vec<Mention<'a>>) {
        found.extend(self.condition.map(Mention::Condition));
        let policies = [self.creation_policy, self.update_policy].map(Node::Object);
        self.metadata.into_iter().chain(policies).for_each(|node| node.mentions(found));
    }

    /// Each attribute that may hold a reference.
    pub(crate) fn values(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let objects = [self.creation_policy, self.update_policy, self.properties];
        self.metadata.into_iter().chain(objects.map(Node::Object))
    }
}

impl<'a> Output<'a> {
    pub(crate) fn mentions(&self, found: &mut Vec<Mention<'a>>) {
        found.extend(self.condition.map(Mention::Condition));
        std::iter::once(self.value)
            .chain(self.export)
            .for_each(|scalar| Node::Scalar(scalar).mentions(found));
    }
}

impl<'a> Condition<'a> {
    pub(crate) fn mentions(self, found: &mut Vec<Mention<'a>>) {
        match self {
            Self::Named(name) => found.push(Mention::Condition(name)),
            Self::Equals(left, right) => {
                [left, right].into_iter().for_each(|it| Node::Scalar(it).mentions(found))
            }
            Self::And(operands) | Self::Or(operands) => {
                operands.iter().for_each(|it| it.mentions(found))
            }
            Self::Not(operand) => operand.mentions(found),
        }
    }
}

struct Walk<'a, V> {
    path: Vec<(&'a str, bool)>,
    visit: V,
}

impl<'a, V: FnMut(Leaf<'a>, &Branches<'a>)> Walk<'a, V> {
    fn mention(&mut self, mention: Mention<'a>) {
        (self.visit)(Leaf::Mention(mention), &self.path);
    }

    fn choice<T: Copy>(
        &mut self,
        &(name, then, otherwise): &(&'a str, T, T),
        walk: fn(&mut Self, T),
    ) {
        self.mention(Mention::Condition(name));
        for (holds, branch) in [(true, then), (false, otherwise)] {
            self.path.push((name, holds));
            walk(self, branch);
            self.path.pop();
        }
    }

    fn node(&mut self, node: Node<'a>) {
        match node {
            Node::Bool(_) | Node::Number(_) => {}
            Node::Scalar(scalar) => self.scalar(scalar),
            Node::Listing(listing) => self.listing(*listing),
            Node::List(items) => items.iter().for_each(|item| self.node(*item)),
            Node::Object(members) => members.iter().for_each(|(_, member)| self.node(*member)),
            Node::If(branches) => self.choice(branches, Self::node),
        }
    }

    fn scalar(&mut self, scalar: Scalar<'a>) {
        match scalar {
            Scalar::Text(text) => (self.visit)(Leaf::Text(text), &self.path),
            Scalar::Read(reference) => self.mention(Mention::Scalar(*reference)),
            Scalar::Concat(parts) => parts.iter().for_each(|part| self.scalar(*part)),
            Scalar::Join((_, listing)) | Scalar::Select(_, listing) => self.listing(*listing),
            Scalar::Base64(inner) | Scalar::Import(inner) => self.scalar(*inner),
            Scalar::If(branches) => self.choice(branches, Self::scalar),
            Scalar::FindInMap(&(name, first, second)) => {
                self.mention(Mention::Mapping(name));
                for key in [first, second] {
                    if let MapKey::Parameter(name) = key {
                        self.mention(Mention::Scalar(Reference { name, attribute: None }));
                    }
                }
            }
        }
    }

    fn listing(&mut self, listing: Listing<'a>) {
        match listing {
            Listing::Items(items) => items.iter().for_each(|item| self.scalar(*item)),
            Listing::Read(reference) => self.mention(Mention::List(*reference)),
            Listing::Split(_, text) | Listing::Cidr { block: text, .. } => self.scalar(text),
            Listing::Zones => {}
            Listing::If(branches) => self.choice(branches, Self::listing),
        }
    }
}

//! The AWS provider's schema.
//!
//! A row is a block, and each field is `name flags type`. The flags are `r`equired, `o`ptional,
//! `c`omputed, `s`ensitive, `w`rite-only, `d`eprecated, `b`lock, and `1` for at most one. The type
//! is words from the outside in, as in `map list string`; `@key` is a row of the blocks table.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::schema::table::{Link, Row, Table, first_word};

static RESOURCES: Table<Block> = Table::new(include_str!("digests/provider-resources.tsv"));
static DATA_SOURCES: Table<Block> = Table::new(include_str!("digests/provider-data-sources.tsv"));
static BLOCKS: Table<Block> = Table::new(include_str!("digests/provider-blocks.tsv"));

pub(crate) fn resource(type_name: &str) -> Option<&'static Block> {
    RESOURCES.get(type_name)
}

pub(crate) fn data_source(type_name: &str) -> Option<&'static Block> {
    DATA_SOURCES.get(type_name)
}

/// In sorted order.
#[cfg(test)]
pub(crate) fn resource_types() -> impl Iterator<Item = &'static str> {
    RESOURCES.keys()
}

#[derive(Debug)]
pub(crate) struct Block {
    /// Attributes and nested blocks together, sorted by name.
    pub(crate) attributes: Vec<Attribute>,
    positions: FxHashMap<&'static str, usize>,
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "these are the provider's own flags")]
pub(crate) struct Attribute {
    pub(crate) name: &'static str,
    pub(crate) ty: Type,
    /// For a block, there must be at least one.
    pub(crate) required: bool,
    pub(crate) optional: bool,
    pub(crate) computed: bool,
    pub(crate) sensitive: bool,
    pub(crate) write_only: bool,
}

#[derive(Debug)]
pub(crate) enum Type {
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Nested(Nested),
}

/// A block, an object, or a collection of either.
#[derive(Debug)]
pub(crate) struct Nested {
    pub(crate) nesting: Nesting,
    /// False for an attribute that holds objects. Its members are optional, or computed if it
    /// cannot be set.
    pub(crate) is_block: bool,
    body: Link<Block>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nesting {
    Single,
    List,
    Set,
    Map,
}

impl Block {
    pub(crate) fn get(&self, name: &str) -> Option<&Attribute> {
        self.attributes.get(*self.positions.get(name)?)
    }
}

impl Attribute {
    pub(crate) fn nested(&self) -> Option<&Nested> {
        if let Type::Nested(nested) = &self.ty { Some(nested) } else { None }
    }

    /// As `nested`, but not for a map of objects, whose keys are no arguments.
    pub(crate) fn nested_blocks(&self) -> Option<&Nested> {
        self.nested().filter(|nested| nested.nesting != Nesting::Map)
    }
}

impl Nested {
    pub(crate) fn body(&self) -> &'static Block {
        static EMPTY: Block =
            Block { attributes: Vec::new(), positions: FxHashMap::with_hasher(FxBuildHasher) };
        self.body.follow(&BLOCKS, &EMPTY)
    }
}

impl Row for Block {
    fn parse(_: &'static str, fields: &'static str) -> Self {
        let attributes: Vec<_> = fields.split_terminator('\t').map(Attribute::parse).collect();
        let positions =
            attributes.iter().enumerate().map(|(position, it)| (it.name, position)).collect();
        Self { attributes, positions }
    }
}

impl Attribute {
    fn parse(field: &'static str) -> Self {
        let (name, rest) = first_word(field);
        let (flags, words) = first_word(rest);
        Self {
            name,
            ty: Type::parse(words, flags),
            required: flags.contains('r'),
            optional: flags.contains('o'),
            computed: flags.contains('c'),
            sensitive: flags.contains('s'),
            write_only: flags.contains('w'),
        }
    }
}

impl Type {
    fn parse(words: &'static str, flags: &str) -> Self {
        let nested = |nesting, key| {
            Self::Nested(Nested { nesting, is_block: flags.contains('b'), body: Link::new(key) })
        };
        if let Some(key) = words.strip_prefix('@') {
            return nested(Nesting::Single, key);
        }
        let (word, inner) = first_word(words);
        match (word, inner.strip_prefix('@')) {
            ("string", _) => Self::String,
            ("number", _) => Self::Number,
            ("bool", _) => Self::Bool,
            ("list", Some(key)) => nested(Nesting::List, key),
            ("set", Some(key)) => nested(Nesting::Set, key),
            ("map", Some(key)) => nested(Nesting::Map, key),
            ("list", None) => Self::List(Box::new(Self::parse(inner, flags))),
            ("set", None) => Self::Set(Box::new(Self::parse(inner, flags))),
            ("map", None) => Self::Map(Box::new(Self::parse(inner, flags))),
            _ => Self::Dynamic,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attribute(type_name: &str, name: &str) -> &'static Attribute {
        resource(type_name).unwrap().get(name).unwrap()
    }

    fn nested(attribute: &Attribute) -> &Nested {
        let Type::Nested(nested) = &attribute.ty else { panic!("{attribute:?} is not nested") };
        nested
    }

    #[test]
    fn reads_flags_and_types() {
        assert!(attribute("aws_iam_role", "assume_role_policy").required);
        assert!(attribute("aws_db_instance", "password").sensitive);
        assert!(attribute("aws_db_instance", "password_wo").write_only);
        let arn = attribute("aws_iam_role", "arn");
        assert!(arn.computed && !arn.optional && !arn.required);
        assert!(
            matches!(&attribute("aws_vpc", "tags").ty, Type::Map(item) if matches!(**item, Type::String))
        );
        assert!(data_source("aws_caller_identity").unwrap().get("account_id").is_some());
        assert!(resource("aws_caller_identity").is_none());
    }

    #[test]
    fn tells_blocks_from_attributes_that_hold_objects() {
        let environment = nested(attribute("aws_lambda_function", "environment"));
        assert!(environment.is_block);
        assert_eq!(environment.nesting, Nesting::List);

        let ingress = nested(attribute("aws_security_group", "ingress"));
        assert!(!ingress.is_block);
        assert_eq!(ingress.nesting, Nesting::Set);
        let port = ingress.body().get("from_port").unwrap();
        assert!(port.optional && !port.computed);
    }

    #[test]
    fn every_row_is_sorted_and_every_link_leads_to_one() {
        for table in [&RESOURCES, &DATA_SOURCES, &BLOCKS] {
            for key in table.keys() {
                let block = table.get(key).unwrap();
                assert!(block.attributes.is_sorted_by_key(|attribute| attribute.name), "{key}");
                for attribute in &block.attributes {
                    if let Type::Nested(nested) = &attribute.ty {
                        assert!(BLOCKS.get(nested.body.key).is_some(), "{key}.{}", attribute.name);
                    }
                }
            }
        }
        assert!(resource_types().count() > 1600);
    }
}

//! Typed addresses and references. This layer knows nothing else.
//!
//! In goes text such as `module.net["a"].random_id.suffix[0]`. Out comes an [`Address`] that
//! borrows from it, prints as Terraform spells it, and has a total order.

mod reference;
mod scanner;

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

pub(crate) use reference::{Reference, Step, Subject};
use scanner::Scanner;

/// A module, a resource block or an instance, as `-target` takes it.
///
/// The derived order is the one that reports use: by module, then by resource, with number keys
/// in numeric order.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address<'a> {
    pub(crate) module: Vec<Call<'a>>,
    pub(crate) resource: Option<(Resource<'a>, Option<Key<'a>>)>,
}

/// One step of a module path: `module.name` or `module.name[key]`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    pub(crate) key: Option<Key<'a>>,
}

/// A resource block, relative to its module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Resource<'a> {
    pub(crate) mode: Mode,
    pub(crate) type_name: &'a str,
    pub(crate) name: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mode {
    Managed,
    Data,
    Ephemeral,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key<'a> {
    Number(u64),
    String(Cow<'a, str>),
}

impl<'a> Address<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut scanner = Scanner::new(text);
        let mut module = Vec::new();
        loop {
            let word = scanner.name()?;
            if word != "module" {
                let resource = scanner.resource(word)?;
                let key = scanner.optional_key().ok()?;
                if !scanner.is_done() {
                    return None;
                }
                return Some(Self { module, resource: Some((resource, key)) });
            }
            module.push(Call { name: scanner.attribute()?, key: scanner.optional_key().ok()? });
            if scanner.is_done() {
                return Some(Self { module, resource: None });
            }
            if !scanner.eat(".") {
                return None;
            }
        }
    }

    /// Whether `other` is this address or lies inside it. A step with no key holds every key.
    pub(crate) fn contains(&self, other: &Address<'_>) -> bool {
        let holds =
            |outer: Option<&Key<'_>>, inner: Option<&Key<'_>>| outer.is_none() || outer == inner;
        let in_module = self.module.len() <= other.module.len()
            && (self.module.iter().zip(&other.module)).all(|(outer, inner)| {
                outer.name == inner.name && holds(outer.key.as_ref(), inner.key.as_ref())
            });
        in_module
            && match (&self.resource, &other.resource) {
                (None, _) => true,
                (Some(_), None) => false,
                (Some((outer, outer_key)), Some((inner, inner_key))) => {
                    self.module.len() == other.module.len()
                        && outer == inner
                        && holds(outer_key.as_ref(), inner_key.as_ref())
                }
            }
    }

    /// The address with no instance keys: the block in the configuration.
    pub(crate) fn without_keys(&self) -> Self {
        Self {
            module: self.module.iter().map(|call| Call { name: call.name, key: None }).collect(),
            resource: self.resource.as_ref().map(|(resource, _)| (*resource, None)),
        }
    }
}

impl Mode {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text {
            "managed" => Some(Self::Managed),
            "data" => Some(Self::Data),
            "ephemeral" => Some(Self::Ephemeral),
            _ => None,
        }
    }
}

impl Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for call in &self.module {
            write!(f, "{separator}module.{}", call.name)?;
            call.key.iter().try_for_each(|key| key.fmt(f))?;
            separator = ".";
        }
        let Some((resource, key)) = &self.resource else { return Ok(()) };
        write!(f, "{separator}{resource}")?;
        key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl Display for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed if scanner::is_reserved(self.type_name) => "resource.",
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
        };
        write!(f, "{prefix}{}.{}", self.type_name, self.name)
    }
}

/// Prints the key with its brackets, quoted as HCL quotes a string.
impl Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Number(number) => return write!(f, "[{number}]"),
            Self::String(text) => text,
        };
        f.write_str("[\"")?;
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                '$' | '%' if characters.peek() == Some(&'{') => {
                    write!(f, "{character}{character}")?
                }
                _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_str("\"]")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn address(text: &str) -> Address<'_> {
        Address::parse(text).unwrap()
    }

    #[test]
    fn every_kind_prints_as_it_was_written() {
        for text in [
            "aws_vpc.main",
            "aws_subnet.a-b[10]",
            "data.aws_ami.x[\"0\"]",
            "ephemeral.aws_ssm_parameter.p",
            "module.a",
            r#"module.a["module.x[\"y\"].z"].module.b[0].aws_vpc.é["$${x} \\ \n"]"#,
        ] {
            assert_eq!(address(text).to_string(), text);
        }
    }

    #[test]
    fn malformed_addresses_are_refused() {
        for text in [
            "",
            "aws_vpc",
            "module",
            "module.a.",
            "a.b[",
            "a.b[\"x]",
            "a.b[-1]",
            "a.b.c",
            "data.a",
            "a.b[*]",
        ] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }

    #[test]
    fn number_keys_order_numerically_and_differ_from_strings() {
        assert!(address("a.b[2]") < address("a.b[10]"));
        assert_ne!(address("a.b[0]"), address("a.b[\"0\"]"));
    }

    #[test]
    fn containment_follows_target() {
        let inner = address("module.a[\"k\"].module.b.aws_vpc.v[1]");
        for outer in [
            "module.a",
            "module.a[\"k\"]",
            "module.a.module.b",
            "module.a[\"k\"].module.b.aws_vpc.v",
        ] {
            assert!(address(outer).contains(&inner), "{outer}");
        }
        for other in [
            "module.a[\"j\"]",
            "module.b",
            "aws_vpc.v",
            "module.a.aws_vpc.v",
            "module.a.module.b.aws_vpc.v[0]",
        ] {
            assert!(!address(other).contains(&inner), "{other}");
        }
    }

    fn keys() -> impl Strategy<Value = Option<Key<'static>>> {
        let text = "[a$%{}\"\\\\\\[\\].\n\u{1}é🚀 ]{0,8}".prop_map(|text| Key::String(text.into()));
        proptest::option::of(prop_oneof![(0..20_u64).prop_map(Key::Number), text])
    }

    fn addresses() -> impl Strategy<Value = Address<'static>> {
        let names = || proptest::sample::select(vec!["a", "b-c", "module", "data", "é_1"]);
        let call = (names(), keys()).prop_map(|(name, key)| Call { name, key });
        let modes = proptest::sample::select(vec![Mode::Managed, Mode::Data, Mode::Ephemeral]);
        (proptest::collection::vec(call, 0..3), modes, names(), names(), keys()).prop_map(
            |(module, mode, type_name, name, key)| Address {
                module,
                resource: Some((Resource { mode, type_name, name }, key)),
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn addresses_print_and_parse_back(original in addresses()) {
            let text = original.to_string();
            prop_assert_eq!(Address::parse(&text), Some(original));
        }

        #[test]
        fn the_order_is_total(a in addresses(), b in addresses(), c in addresses()) {
            prop_assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
            prop_assert_eq!(a.cmp(&b).is_eq(), a.to_string() == b.to_string());
            prop_assert!(!(a <= b && b <= c) || a <= c);
        }
    }
}

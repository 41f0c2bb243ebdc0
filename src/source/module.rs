//! The declarations of one module, with its override files applied.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Address, Key, Mode, Resource};
use crate::source::hcl::{
    Block, Body, Expr, Node, Position, Step, SyntaxError, parse_body, parse_json_body,
};
use crate::value::{Arena, Value};

/// With its entry in the index, and room for both to grow. Each argument of `locals` is one.
const BYTES_PER_DECLARATION: usize = 512;

/// What a module declares, in the order written. A local is a body whose one argument is `value`.
#[derive(Default)]
pub(crate) struct Declarations<'a> {
    all: Vec<Declaration<'a>>,
    by_name: FxHashMap<Name<'a>, usize>,
    /// The `from` of each `moved` block, by its `to`. Both are relative to the module.
    moved_from: FxHashMap<Address<'a>, Address<'a>>,
    /// The type and name of each `action` block.
    pub(crate) actions: Vec<(&'a str, &'a str)>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub(crate) name: Name<'a>,
    /// Tells it from the module's other declarations.
    pub(crate) index: usize,
    pub(crate) body: Body<'a>,
    pub(crate) at: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Variable(&'a str),
    Local(&'a str),
    Output(&'a str),
    Call(&'a str),
    Resource(Resource<'a>),
    /// The provider's name and its alias.
    Provider(&'a str, Option<&'a str>),
}

/// A configuration file: its name within the module's folder, and its bytes.
pub(super) type File<'a> = (&'a str, &'a [u8]);

impl<'a> Declarations<'a> {
    /// The files are sorted by name. An error says which of them is at fault.
    pub(super) fn parse(
        arena: &'a Arena,
        files: &[File<'a>],
        max_depth: usize,
    ) -> Result<Self, (usize, SyntaxError)> {
        let mut declarations = Self::default();
        for overrides in [false, true] {
            for (index, &(name, bytes)) in
                files.iter().enumerate().filter(|(_, it)| is_override(it.0) == overrides)
            {
                let (text, _) = arena.decode(bytes).map_err(|stop| (index, stop.into()))?;
                let parse =
                    if name.strip_suffix(".json").is_some() { parse_json_body } else { parse_body };
                let body = parse(arena, text, index, max_depth);
                for block in body.map_err(|error| (index, error))?.blocks {
                    let entries = block.body.arguments.len();
                    let room = arena.budget.afford(entries * BYTES_PER_DECLARATION);
                    room.map_err(|stop| (index, stop.into()))?;
                    declarations.add_block(arena, block, overrides);
                }
            }
        }
        Ok(declarations)
    }

    pub(crate) fn get(&self, name: Name<'a>) -> Option<&Declaration<'a>> {
        self.all.get(*self.by_name.get(&name)?)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Declaration<'a>> {
        self.all.iter()
    }

    /// The `from` of the `moved` block whose `to` is exactly this address.
    pub(crate) fn moved_from(&self, to: &Address<'a>) -> Option<&Address<'a>> {
        self.moved_from.get(to)
    }

    pub(crate) fn has_moves(&self) -> bool {
        !self.moved_from.is_empty()
    }

    fn add_block(&mut self, arena: &'a Arena, block: &Block<'a>, overrides: bool) {
        let resource = |mode, type_name, name| Name::Resource(Resource { mode, type_name, name });
        let name = match (block.name, block.labels) {
            ("variable", [name]) => Name::Variable(name),
            ("output", [name]) => Name::Output(name),
            ("module", [name]) => Name::Call(name),
            ("provider", [name]) => Name::Provider(name, block.body.literal("alias").as_str()),
            ("resource", [type_name, name]) => resource(Mode::Managed, type_name, name),
            ("data", [type_name, name]) => resource(Mode::Data, type_name, name),
            ("ephemeral", [type_name, name]) => resource(Mode::Ephemeral, type_name, name),
            ("action", [type_name, name]) => return self.actions.push((type_name, name)),
            ("moved", _) => {
                let end = |name| address_of(arena, block.body.argument(name)?);
                return self.moved_from.extend(end("to").zip(end("from")));
            }
            ("check", _) => {
                return block
                    .body
                    .blocks_named("data")
                    .for_each(|data| self.add_block(arena, data, overrides));
            }
            ("locals", _) => {
                return block.body.arguments.iter().for_each(|&(name, value)| {
                    let body = Body { arguments: arena.slice(&[("value", value)]), blocks: &[] };
                    self.add(arena, Name::Local(name), body, value.at, overrides);
                });
            }
            _ => return,
        };
        self.add(arena, name, block.body, block.at, overrides);
    }

    fn add(
        &mut self,
        arena: &'a Arena,
        name: Name<'a>,
        body: Body<'a>,
        at: Position,
        overrides: bool,
    ) {
        let index = *self.by_name.entry(name).or_insert(self.all.len());
        match self.all.get_mut(index) {
            Some(base) if overrides => base.body = overridden(arena, base.body, body),
            Some(_) => {}
            None => self.all.push(Declaration { name, index, body, at }),
        }
    }
}

impl<'a> Declaration<'a> {
    /// An argument of the `lifecycle` block. The last wins, so an override's merges with the
    /// base's.
    pub(crate) fn lifecycle(&self, name: &str) -> Option<&'a Expr<'a>> {
        self.body.blocks_named("lifecycle").filter_map(|block| block.body.argument(name)).last()
    }
}

/// The address that an expression spells. JSON syntax has it as a string.
fn address_of<'a>(arena: &'a Arena, expr: &Expr<'a>) -> Option<Address<'a>> {
    let Node::Reference(first, steps) = expr.node else {
        return Address::parse(expr.as_literal()?.as_str()?);
    };
    let mut text = first.to_owned();
    for step in steps {
        match step {
            Step::Attribute(name) => text.extend([".", name]),
            Step::Index(index) => {
                let key = match index.as_literal()? {
                    Value::Number(digits) => Key::Number(digits.parse().ok()?),
                    other => Key::String(other.as_str()?.into()),
                };
                text += &key.to_string();
            }
            Step::Splat(_) => return None,
        }
    }
    Address::parse(arena.str(&text))
}

/// Each argument, and each kind of block, replaces all of that name in the base.
fn overridden<'a>(arena: &'a Arena, base: Body<'a>, over: Body<'a>) -> Body<'a> {
    let names = over
        .arguments
        .iter()
        .map(|(name, _)| *name)
        .chain(over.blocks.iter().map(Block::generates));
    let replaced: FxHashSet<_> = names.filter(|name| *name != "lifecycle").collect();
    let arguments =
        base.arguments.iter().filter(|(name, _)| !replaced.contains(name)).chain(over.arguments);
    let blocks =
        base.blocks.iter().filter(|block| !replaced.contains(block.generates())).chain(over.blocks);
    Body {
        arguments: arena.slice(&arguments.copied().collect::<Vec<_>>()),
        blocks: arena.slice(&blocks.copied().collect::<Vec<_>>()),
    }
}

/// The name of a configuration file without its ending, and whether only OpenTofu reads it.
pub(super) fn stem(name: &str) -> Option<(&str, bool)> {
    let name = name.strip_suffix(".json").unwrap_or(name);
    if name.starts_with(['.', '#']) {
        return None;
    }
    match name.rsplit_once('.')? {
        (stem, "tf") => Some((stem, false)),
        (stem, "tofu") => Some((stem, true)),
        _ => None,
    }
}

fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

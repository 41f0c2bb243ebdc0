//! HCL, read straight into a compact tree in the arena.
//!
//! The `hcl-edit` crate is not used, because it reads some valid files differently from Terraform:
//! it rejects a repeated object key, skips escapes inside a quoted directive, and dedents a heredoc
//! by other rules. Each of those would be a silently wrong value.

mod expression;
mod json;
mod parser;
mod template;

pub(crate) use expression::{BinaryOperator, UnaryOperator};
pub(super) use json::parse_json_body;
pub(super) use parser::parse_body;
pub(crate) use parser::{SyntaxError, parse_expression, parse_template};

use crate::value::Value;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Body<'a> {
    pub(crate) arguments: &'a [(&'a str, Expr<'a>)],
    pub(crate) blocks: &'a [Block<'a>],
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) name: &'a str,
    pub(crate) labels: &'a [&'a str],
    pub(crate) body: Body<'a>,
    pub(crate) at: Position,
}

/// A file is named by its place in its module's list, so that copies of a module share one tree.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Position {
    pub(crate) file: usize,
    pub(crate) line: u32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Expr<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) at: Position,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Node<'a> {
    /// Also a list or object that holds only literals.
    Literal(Value<'a>),
    /// A name, such as `var` or a loop's variable, and the steps from it.
    Reference(&'a str, &'a [Step<'a>]),
    /// Steps from any other expression.
    Traversal(&'a Expr<'a>, &'a [Step<'a>]),
    /// Parts that are joined as text.
    Template(&'a [Expr<'a>]),
    /// A template's `for` directive: the members of this list are joined as text.
    Repeat(&'a For<'a>),
    List(&'a [Expr<'a>]),
    Object(&'a [(Expr<'a>, Expr<'a>)]),
    For(&'a For<'a>),
    Call(&'a Call<'a>),
    Unary(UnaryOperator, &'a Expr<'a>),
    /// Operators applied from left to right. The chain is flat, so its length costs no stack.
    Binary(&'a Expr<'a>, &'a [(BinaryOperator, Expr<'a>)]),
    /// The condition and the two results.
    Conditional(&'a [Expr<'a>; 3]),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Step<'a> {
    Attribute(&'a str),
    Index(Expr<'a>),
    /// The steps to take from each member.
    Splat(&'a [Step<'a>]),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    pub(crate) arguments: &'a [Expr<'a>],
    /// The last argument is followed by `...`.
    pub(crate) expands: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct For<'a> {
    /// Empty if the key is not named.
    pub(crate) key_name: &'a str,
    pub(crate) value_name: &'a str,
    pub(crate) collection: Expr<'a>,
    /// Present when the result is an object.
    pub(crate) key: Option<Expr<'a>>,
    pub(crate) value: Expr<'a>,
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expr<'a>>,
}

impl<'a> Body<'a> {
    pub(crate) fn argument(self, name: &str) -> Option<&'a Expr<'a>> {
        self.arguments.iter().find(|(key, _)| *key == name).map(|(_, expr)| expr)
    }

    pub(crate) fn blocks_named(self, name: &str) -> impl Iterator<Item = &'a Block<'a>> {
        self.blocks.iter().filter(move |block| block.name == name)
    }

    /// The value of an argument that is a literal, or null.
    pub(crate) fn literal(self, name: &str) -> Value<'a> {
        self.argument(name).and_then(Expr::as_literal).unwrap_or(Value::NULL)
    }

    /// Whether an argument or a block, dynamic or not, has this name.
    pub(crate) fn writes(self, name: &str) -> bool {
        self.argument(name).is_some() || self.blocks.iter().any(|block| block.generates() == name)
    }
}

impl<'a> Block<'a> {
    /// The name of the blocks that this one stands for: its own, or a `dynamic` block's label.
    pub(crate) fn generates(&self) -> &'a str {
        match (self.name, self.labels) {
            ("dynamic", [label]) => label,
            (name, _) => name,
        }
    }
}

impl<'a> Expr<'a> {
    pub(crate) fn as_literal(&self) -> Option<Value<'a>> {
        if let Node::Literal(value) = self.node { Some(value) } else { None }
    }

    /// The first word of a reference, which old configurations put in quotes.
    pub(crate) fn as_name(&self) -> Option<&'a str> {
        match self.node {
            Node::Reference(name, _) | Node::Literal(Value::String(name)) => Some(name),
            _ => None,
        }
    }

    /// The members of a list expression that is not a literal; nothing for any other.
    pub(crate) fn items(&self) -> &'a [Expr<'a>] {
        if let Node::List(items) = self.node { items } else { &[] }
    }
}

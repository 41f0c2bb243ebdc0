//! Parses the headers and lines of a rule.

use std::iter::Peekable;
use std::sync::OnceLock;

use super::rule::{Action, Also, Condition, Definition, Head, Line, Mark, Pair, Reader, Rule};
use super::sections::Section;
use super::terms::{self, Parsed};
use crate::schema::cloudformation::{self, ResourceType};

type Words<'w> = &'w [&'static str];

pub(super) fn rule(section: &Section<'static>) -> Parsed<Rule> {
    let header = words(section.text.lines().next().unwrap_or_default());
    let at_header = |error| format!("{}:{}: {error}", section.file, section.line);
    let (header, when) = split_condition(&header).map_err(at_header)?;
    let names = header.iter().take_while(|word| word.starts_with("aws_")).count();
    let head = head(header.get(names..).unwrap_or_default()).map_err(at_header)?;
    Ok(Rule { head, when, lines: body(section)? })
}

/// The lines under a section's header.
pub(super) fn body(section: &Section<'static>) -> Parsed<Vec<Line>> {
    let numbered = (section.line..).zip(section.text.lines()).skip(1);
    let rows = numbered.map(|(number, text)| (number, text.len() - text.trim_start().len(), words(text)));
    let mut rows = rows.filter(|(_, _, words)| !words.is_empty()).peekable();
    lines(&mut rows, 1).map_err(|error| format!("{}:{error}", section.file))
}

fn lines(
    rows: &mut Peekable<impl Iterator<Item = (usize, usize, Vec<&'static str>)>>,
    least_indent: usize,
) -> Parsed<Vec<Line>> {
    let mut parsed = Vec::new();
    while let Some((number, indent, words)) = rows.next_if(|(_, indent, _)| *indent >= least_indent) {
        let at_line = |error| format!("{number}: {error}");
        let (words, when) = split_condition(&words).map_err(at_line)?;
        let action = action(words).map_err(at_line)?;
        let lines = lines(rows, indent + 1)?;
        if !lines.is_empty() && !matches!(action, Action::Carry { .. } | Action::Move(_) | Action::Also(_)) {
            return Err(at_line("only an argument's line or `also` has lines under it".to_owned()));
        }
        parsed.push(Line { action, when, lines });
    }
    Ok(parsed)
}

/// Splits at spaces outside quotes and brackets, and drops a comment.
fn words(line: &'static str) -> Vec<&'static str> {
    let (mut words, mut start) = (Vec::new(), None);
    let (mut quoted, mut escaped, mut depth) = (false, false, 0_usize);
    for (at, character) in line.char_indices().chain([(line.len(), ' ')]) {
        match character {
            _ if escaped => escaped = false,
            '\\' if quoted => escaped = true,
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth = depth.saturating_sub(1),
            '#' if start.is_none() => break,
            ' ' if !quoted && depth == 0 || at == line.len() => {
                words.extend(start.take().and_then(|start| line.get(start..at)));
                continue;
            }
            _ => {}
        }
        start.get_or_insert(at);
    }
    words
}

fn split_condition(words: Words<'_>) -> Parsed<(Words<'_>, Condition)> {
    match words.iter().position(|word| *word == "if").and_then(|at| words.split_at_checked(at)) {
        Some((before, [_, condition @ ..])) => Ok((before, terms::condition(condition)?)),
        _ => Ok((words, Condition::default())),
    }
}

fn resource_type(name: &str) -> Parsed<&'static ResourceType> {
    cloudformation::resource(name).ok_or_else(|| format!("{name} is not a CloudFormation type"))
}

fn head(words: Words<'_>) -> Parsed<Head> {
    Ok(match words {
        ["=", name] => Head::Declare(resource_type(name)?),
        ["expands"] => Head::Expand,
        ["none", advice] => Head::None(terms::unquote(advice)),
        ["into", parents, "on", pairs @ ..] if !pairs.is_empty() => {
            let pair = |pair: &&'static str| {
                let (mine, theirs) = pair.split_once('=').unwrap_or((pair, pair));
                Pair { mine, theirs: theirs.split(',').collect() }
            };
            Head::Fold { parents: parents.split(',').collect(), on: pairs.iter().map(pair).collect() }
        }
        _ => return Err("this is not a header".to_owned()),
    })
}

fn action(words: Words<'_>) -> Parsed<Action> {
    let mark = |mark, arguments: Words<'_>| Action::Mark { mark, arguments: arguments.to_vec() };
    Ok(match *words {
        ["guard"] => mark(Mark::Guard, &[]),
        ["hashed"] => Action::Hashed,
        ["awaited"] => Action::Awaited,
        [".", "->", path] => Action::Move(terms::path(path)?),
        [argument, "->", path, ref filters @ ..] => Action::Carry {
            argument: terms::name(argument)?,
            path: Some(terms::path(path)?),
            filters: terms::filters(filters)?,
        },
        [argument, ref filters @ ..] if filters.first().is_none_or(|word| *word == "|") => {
            Action::Carry { argument: terms::name(argument)?, path: None, filters: terms::filters(filters)? }
        }
        [keyword @ ("set" | "default"), path, "=", ref value @ ..] => Action::Set {
            path: terms::path(path)?,
            value: terms::formula(value)?,
            is_default: keyword == "default",
        },
        ["lost", ref arguments @ .., why] if why.starts_with('"') => {
            mark(Mark::Lost(Some(terms::unquote(why))), arguments)
        }
        ["lost", ref arguments @ ..] => mark(Mark::Lost(None), arguments),
        ["implied", ref arguments @ ..] => mark(Mark::Implied, arguments),
        ["terraform", ref arguments @ ..] => mark(Mark::Terraform, arguments),
        ["guard", ref arguments @ ..] => mark(Mark::Guard, arguments),
        ["unguard", ref arguments @ ..] => mark(Mark::Unguard, arguments),
        ["required", ref arguments @ ..] => mark(Mark::Required, arguments),
        ["optional", ref arguments @ ..] => mark(Mark::Optional, arguments),
        ["protects", ref arguments @ ..] => mark(Mark::Protects, arguments),
        ["upload", ref arguments @ ..] => mark(Mark::Upload, arguments),
        ["legacy", ref arguments @ ..] => mark(Mark::Legacy, arguments),
        ["ask", path, description] | ["ask", path, description, "secret"] => Action::Ask {
            path: terms::path(path)?,
            description: terms::unquote(description),
            is_secret: words.len() == 4,
        },
        ["after", name] => Action::After(name),
        ["ignore", type_name] => Action::Ignore(type_name),
        ["refuse", why] => Action::Refuse(terms::unquote(why)),
        ["warn", what] => Action::Warn(terms::unquote(what)),
        ["use", name] => Action::Use(Definition { name, lines: OnceLock::new() }),
        ["also", name, "=", resource, ref repetition @ ..] => Action::Also(also(name, resource, repetition)?),
        ["await", awaited, "=", mine] => {
            let (type_name, theirs) = dotted(awaited)?;
            Action::Await { type_name, theirs, mine: terms::operand(mine)? }
        }
        [keyword @ ("read" | "predict" | "own"), ref rest @ ..] => {
            let equals = rest.iter().position(|word| *word == "=").ok_or("`=` is missing")?;
            let value = terms::formula(rest.get(equals + 1..).unwrap_or_default())?;
            let reader = match keyword {
                "predict" => Reader::Earlier,
                "own" => Reader::Itself,
                _ => Reader::Anyone,
            };
            Action::Read { attributes: rest.iter().take(equals).copied().collect(), value, reader }
        }
        ["takes", argument, ref identifiers @ ..] => {
            let argument = argument.rsplit('.').next().unwrap_or(argument);
            Action::Takes {
                argument,
                identifiers: identifiers.iter().map(|it| dotted(it)).collect::<Parsed<_>>()?,
            }
        }
        ["import", key, "=", ref value @ ..] => Action::Import { key, value: terms::formula(value)? },
        _ => return Err(format!("`{}` is not a line of a rule", words.join(" "))),
    })
}

fn also(name: &'static str, resource: &str, repetition: Words<'_>) -> Parsed<Also> {
    let (each, by) = match repetition {
        [] => (None, &[][..]),
        ["for", each] => (Some(terms::name(each)?), &[][..]),
        ["for", each, "by", by @ ..] => (Some(terms::name(each)?), by),
        _ => return Err("expected `for ARG by ARGS`".to_owned()),
    };
    let by = by.iter().map(|name| terms::name(name)).collect::<Parsed<_>>()?;
    Ok(Also { name, resource: resource_type(resource)?, each, by })
}

fn dotted(word: &'static str) -> Parsed<(&'static str, &'static str)> {
    word.split_once('.').ok_or_else(|| format!("`{word}` is not TYPE.NAME"))
}

//! Base64, URL and CSV encodings, hashes, and the functions whose result differs on every run.

use std::fmt::Write;
use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, function};
use crate::eval::functions::{facts, unify};
use crate::value::{Kind, Term, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64decode", 1, 1, base64decode),
    function("base64encode", 1, 1, base64encode),
    function("base64gunzip", 1, 1, base64gunzip),
    function("base64gzip", 1, 1, |call| {
        withheld(call, "gives bytes that depend on Terraform's compressor")
    }),
    function("base64sha256", 1, 1, |call| of_text(call, base64_digest::<Sha256>)),
    function("base64sha512", 1, 1, |call| of_text(call, base64_digest::<Sha512>)),
    function("bcrypt", 1, 2, |call| withheld(call, DIFFERS)),
    function("csvdecode", 1, 1, csvdecode),
    function("md5", 1, 1, |call| of_text(call, hex_digest::<Md5>)),
    function("plantimestamp", 0, 0, |call| withheld(call, DIFFERS)),
    function("rsadecrypt", 2, 2, |call| withheld(call, "is not evaluated")),
    function("sha1", 1, 1, |call| of_text(call, hex_digest::<Sha1>)),
    function("sha256", 1, 1, |call| of_text(call, hex_digest::<Sha256>)),
    function("sha512", 1, 1, |call| of_text(call, hex_digest::<Sha512>)),
    function("textdecodebase64", 2, 2, textdecodebase64),
    function("textencodebase64", 2, 2, textencodebase64),
    function("timestamp", 0, 0, |call| withheld(call, DIFFERS)),
    function("urldecode", 1, 1, urldecode),
    function("urlencode", 1, 1, |call| of_text(call, urlencode)),
    function("uuid", 0, 0, |call| withheld(call, DIFFERS)),
    function("uuidv5", 2, 2, uuidv5),
];

const DIFFERS: &str = "gives another value on every run";
const OTHER_ENCODING: &str = "is given a character encoding that is not supported";

/// An unknown result, which is inexpressible if an argument is.
fn withheld<'a>(call: &mut Invocation<'a, '_>, why: &str) -> Attempt<'a> {
    call.args.iter().try_for_each(|arg| call.text_of(*arg).map(drop))?;
    Err(call.unresolved(why))
}

fn of_text<'a>(call: &mut Invocation<'a, '_>, encode: fn(&[u8]) -> String) -> Attempt<'a> {
    let text = call.text(0)?;
    call.string(&encode(text.as_bytes()))
}

pub(super) fn hex_digest<D: Digest>(bytes: &[u8]) -> String {
    hex::encode(D::digest(bytes))
}

pub(super) fn base64_digest<D: Digest>(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(D::digest(bytes))
}

pub(super) fn utf8<'a>(call: &mut Invocation<'a, '_>, bytes: &[u8]) -> Attempt<'a> {
    call.string(str::from_utf8(bytes).map_err(|_| invalid("the bytes are not UTF-8"))?)
}

fn base64encode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    match call.string_of(call.arg(0))? {
        Value::String(text) => call.string(&BASE64_STANDARD.encode(text)),
        text if facts::first_choice(text).is_some() && facts::is_settled(text) => {
            of_text(call, |bytes| BASE64_STANDARD.encode(bytes))
        }
        text => Ok(call.symbol(Term::Base64(text), Kind::String)),
    }
}

fn base64decode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    if let Some(Term::Base64(text)) = call.arg(0).as_term() {
        return Ok(*text);
    }
    decoded(call).and_then(|bytes| utf8(call, &bytes))
}

/// The bytes that the first argument spells. Go skips line breaks and ignores spare bits.
fn decoded<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a, Vec<u8>> {
    let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    let text = call.text(0)?.replace(['\r', '\n'], "");
    GeneralPurpose::new(&base64::alphabet::STANDARD, config)
        .decode(text)
        .map_err(|_| invalid("the text is not Base64"))
}

fn base64gunzip<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (packed, mut bytes) = (decoded(call)?, Vec::new());
    let mut reader =
        flate2::read::MultiGzDecoder::new(&packed[..]).take(call.arena.max_weight() as u64 + 1);
    let outcome = reader.read_to_end(&mut bytes);
    call.reserve(bytes.len())?;
    outcome.map_err(|_| invalid("the bytes are not gzip"))?;
    utf8(call, &bytes)
}

fn textencodebase64<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let text = call.text(0)?;
    let bytes = match call.text(1)?.to_ascii_uppercase().as_str() {
        "UTF-8" => text.as_bytes().to_vec(),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "UTF-16" => {
            std::iter::once(0xfeff).chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect()
        }
        "ISO-8859-1" | "LATIN1" => text
            .chars()
            .map(u8::try_from)
            .collect::<Result<_, _>>()
            .map_err(|_| invalid("the encoding lacks a character"))?,
        _ => return Err(call.unresolved(OTHER_ENCODING)),
    };
    call.string(&BASE64_STANDARD.encode(bytes))
}

fn textdecodebase64<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let bytes = decoded(call)?;
    let (text, is_malformed) = match call.text(1)?.to_ascii_uppercase().as_str() {
        "UTF-8" => encoding_rs::UTF_8.decode_without_bom_handling(&bytes),
        "UTF-16LE" => encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes),
        "UTF-16BE" => encoding_rs::UTF_16BE.decode_without_bom_handling(&bytes),
        "UTF-16" if bytes.starts_with(&[0xff, 0xfe]) => {
            encoding_rs::UTF_16LE.decode_with_bom_removal(&bytes)
        }
        "UTF-16" => encoding_rs::UTF_16BE.decode_with_bom_removal(&bytes),
        "ISO-8859-1" | "LATIN1" => (encoding_rs::mem::decode_latin1(&bytes), false),
        _ => return Err(call.unresolved(OTHER_ENCODING)),
    };
    if is_malformed {
        Err(invalid("the bytes are not in that encoding"))
    } else {
        call.string(&text)
    }
}

fn urlencode(bytes: &[u8]) -> String {
    let mut out = String::new();
    for &byte in bytes {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                out.push(char::from(byte))
            }
            // Writing to a string does not fail.
            _ => _ = write!(out, "%{byte:02X}"),
        }
    }
    out
}

fn urldecode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let text = call.text(0)?.replace('+', " ");
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let escape = part
            .split_at_checked(2)
            .and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)));
        let (byte, rest) = escape.ok_or(invalid("a percent sign is not followed by two digits"))?;
        bytes.extend(byte.into_iter().chain(rest.bytes()));
    }
    utf8(call, &bytes)
}

fn uuidv5<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let namespace = match call.text(0)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => Uuid::try_parse(other).map_err(|_| invalid("the namespace is not a UUID"))?,
    };
    let name = call.text(1)?;
    Ok(Value::String(call.arena.format(Uuid::new_v5(&namespace, name.as_bytes()))))
}

fn csvdecode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let malformed = || invalid("the text is not CSV with a header of distinct names");
    let text = call.text(0)?.replace("\r\n", "\n");
    // The `csv` crate is more lenient than Go with quotes, and drops a byte order mark that Go
    // keeps.
    if !has_sound_quotes(&text) {
        return Err(malformed());
    }
    let text = if text.starts_with('\u{feff}') { format!("\u{feff}{text}") } else { text };
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder
        .has_headers(false)
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(text.as_bytes());
    let mut records = reader.records();
    let header = records.next().and_then(Result::ok).ok_or_else(malformed)?;
    let names: Vec<_> = header.iter().map(|name| call.arena.str(name)).collect();
    if names.iter().collect::<rustc_hash::FxHashSet<_>>().len() < names.len() {
        return Err(malformed());
    }
    let (mut rows, mut weight) = (Vec::new(), 0);
    for record in records {
        let record = record.map_err(|_| malformed())?;
        let entries: Vec<_> = names
            .iter()
            .zip(&record)
            .map(|(name, field)| (*name, call.arena.string(field)))
            .collect();
        let row = call.object(&entries)?;
        weight += row.summary().weight as usize;
        call.fits(weight)?;
        rows.push(row);
    }
    let mut columns: Vec<_> = names.iter().map(|name| (*name, Type::String)).collect();
    columns.sort_by_key(|(name, _)| *name);
    let rows = call.list(&rows)?;
    unify::typed(call, rows, Type::List(call.arena.alloc(Type::Object(call.arena.slice(&columns)))))
}

/// Whether each quote opens a field, closes one, or is doubled inside one.
fn has_sound_quotes(text: &str) -> bool {
    let quotes = text.matches('"').count();
    let outside = text.split('"').enumerate().step_by(2);
    quotes.is_multiple_of(2)
        && outside.filter(|(_, part)| !part.is_empty()).all(|(position, part)| {
            (position == 0 || part.starts_with([',', '\n']))
                && (position == quotes || part.ends_with([',', '\n']))
        })
}

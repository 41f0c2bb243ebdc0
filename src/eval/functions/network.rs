//! IP address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::eval::functions::invocation::{Attempt, Invocation, Stop, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::eval::functions::{facts, substitution};
use crate::value::{Attribute, Kind, Term, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("cidrcontains", 2, 2, cidrcontains),
    function("cidrhost", 2, 2, cidrhost),
    function("cidrnetmask", 1, 1, |call| match block(call)? {
        Cidr { bits: 32, host_bits, .. } => {
            let mask = Cidr { bits: 32, first: ones(32) - ones(host_bits), host_bits };
            Ok(Value::String(call.arena.format(mask.address(0))))
        }
        _ => Err(invalid("only IPv4 has netmasks")),
    }),
    function("cidrsubnet", 3, 3, cidrsubnet),
    function("cidrsubnets", 1, MANY, cidrsubnets),
];

const NO_ROOM: Stop<'static> = invalid("the range has no room for that");

#[derive(Clone, Copy)]
struct Cidr {
    /// 32 or 128.
    bits: u8,
    first: u128,
    host_bits: u8,
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let Self { bits, first, .. } = Self::of_address(address)?;
        let host_bits = bits.checked_sub(decimal(length)?)?;
        // Go takes a range of IPv4 addresses for one, even where it is written as IPv6.
        if bits == 128 && host_bits <= 32 && Ipv6Addr::from_bits(first).to_ipv4_mapped().is_some() {
            return Some(Self { bits: 32, first: first & ones(32) & !ones(host_bits), host_bits });
        }
        Some(Self { bits, first: first & !ones(host_bits), host_bits })
    }

    /// Terraform reads an octet with leading zeros as decimal, which the standard library refuses.
    fn of_address(text: &str) -> Option<Self> {
        if text.contains(':') {
            return Some(Self {
                bits: 128,
                first: text.parse::<Ipv6Addr>().ok()?.to_bits(),
                host_bits: 0,
            });
        }
        let octets: [u8; 4] =
            text.split('.').map(decimal).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some(Self { bits: 32, first: u32::from_be_bytes(octets).into(), host_bits: 0 })
    }

    fn last(self) -> u128 {
        self.first | ones(self.host_bits)
    }

    fn address(self, offset: u128) -> IpAddr {
        match u32::try_from(self.first | offset) {
            Ok(address) if self.bits == 32 => Ipv4Addr::from_bits(address).into(),
            _ => Ipv6Addr::from_bits(self.first | offset).to_canonical(),
        }
    }

    fn subnet(self, new_bits: usize, number: u128) -> Option<Self> {
        let new_bits = u8::try_from(new_bits).ok()?;
        let host_bits = self.host_bits.checked_sub(new_bits)?;
        if number > ones(new_bits) {
            return None;
        }
        Some(Self { first: self.first | number.unbounded_shl(host_bits.into()), host_bits, ..self })
    }

    fn value<'a>(self, call: &Invocation<'a, '_>) -> Value<'a> {
        Value::String(call.arena.format(format_args!(
            "{}/{}",
            self.address(0),
            self.bits - self.host_bits
        )))
    }
}

fn decimal(text: &str) -> Option<u8> {
    if text.starts_with('+') { None } else { text.parse().ok() }
}

fn ones(bits: u8) -> u128 {
    !u128::MAX.unbounded_shl(bits.into())
}

fn block<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a, Cidr> {
    Cidr::parse(call.text(0)?).ok_or(invalid("the text is not an address range"))
}

fn cidrhost<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (block, number) = (block(call)?, call.number_of(call.arg(1))?);
    let distance: u128 = number.trim_start_matches('-').parse().map_err(|_| NO_ROOM)?;
    let highest = ones(block.host_bits);
    let offset = if number.starts_with('-') {
        highest.checked_sub(distance.saturating_sub(1))
    } else {
        Some(distance)
    };
    Ok(Value::String(
        call.arena
            .format(block.address(offset.filter(|offset| *offset <= highest).ok_or(NO_ROOM)?)),
    ))
}

fn cidrsubnet<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    /// The most subnets that one symbol can list.
    const MOST_LISTED: u128 = 256;
    let new_bits = call.count(1)?;
    let number: u128 = call.number_of(call.arg(2))?.parse().map_err(|_| NO_ROOM)?;
    if let (Some(shape), Ok(index), true) =
        (shape(call), usize::try_from(number), number < MOST_LISTED)
    {
        let host_bits = shape.subnet(new_bits, number).ok_or(NO_ROOM)?.host_bits;
        let list = call
            .symbol(Term::Subnets { block: call.arg(0), count: index + 1, host_bits }, Kind::List);
        return Ok(call.symbol(Term::Select { index, list }, Kind::String));
    }
    Ok(block(call)?.subnet(new_bits, number).ok_or(NO_ROOM)?.value(call))
}

/// A range as large as the symbolic first argument, where its size is fixed.
///
/// [`Term::Subnets`] names the size of a subnet and not the bits to add. For a variable it is exact
/// only at the planned prefix length, so whoever makes that a parameter must constrain it to that.
fn shape(call: &mut Invocation<'_, '_>) -> Option<Cidr> {
    const AMAZON_IPV6_RANGE: Cidr = Cidr { bits: 128, first: 0, host_bits: 128 - 56 };
    let (value, arena) = (call.arg(0), call.arena);
    let planned = || Cidr::parse(substitution::planned(arena, value)?.as_str()?);
    match *facts::underlying(value).as_term()? {
        Term::Variable(_) => planned(),
        Term::Attribute(attribute) if attribute.path == "ipv6_cidr_block" => {
            planned().or_else(|| {
                let whole = Attribute { path: "", planned: None, configured: None, ..attribute };
                let resource = call.try_open(call.symbol(Term::Attribute(whole), Kind::Other));
                let is_generated = substitution::planned(
                    arena,
                    resource.member("assign_generated_ipv6_cidr_block"),
                );
                if is_generated == Some(Value::Bool(true)) { Some(AMAZON_IPV6_RANGE) } else { None }
            })
        }
        _ => None,
    }
}

fn cidrsubnets<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    const MOST_NEW_BITS: usize = 32;
    let block = block(call)?;
    let (mut subnets, mut free) = (Vec::new(), Some(block.first));
    for position in 1..call.args.len() {
        let new_bits =
            Some(call.count(position)?).filter(|bits| (1..=MOST_NEW_BITS).contains(bits));
        let size = new_bits.and_then(|bits| block.subnet(bits, 0)).ok_or(NO_ROOM)?;
        let aligned = free.and_then(|free| free.checked_next_multiple_of(ones(size.host_bits) + 1));
        let subnet =
            Cidr { first: aligned.filter(|first| *first <= block.last()).ok_or(NO_ROOM)?, ..size };
        free = subnet.last().checked_add(1);
        subnets.push(subnet.value(call));
    }
    call.strings(&subnets)
}

fn cidrcontains<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (outer, text) = (block(call)?, call.text(1)?);
    let inner = Cidr::parse(text)
        .or_else(|| Cidr::of_address(text))
        .filter(|inner| inner.bits == outer.bits);
    let inner = inner.ok_or(invalid("the text is not an address or range of the same family"))?;
    Ok(Value::Bool(outer.first <= inner.first && inner.last() <= outer.last()))
}

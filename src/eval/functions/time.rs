//! Timestamps in the form of RFC 3339.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, function};

pub(super) const FUNCTIONS: &[Function] = &[
    function("formatdate", 2, 2, formatdate),
    function("timeadd", 2, 2, timeadd),
    function("timecmp", 2, 2, |call| {
        let (left, right) = (moment(call, 0)?, moment(call, 1)?);
        let apart = left.local.duration_since(right.local)
            - SignedDuration::from_mins(left.offset - right.offset);
        Ok(call.arena.integer(apart.signum()))
    }),
];

const RFC_3339: &str = "YYYY-MM-DD'T'hh:mm:ssZ";

struct Moment {
    local: DateTime,
    /// Minutes east of Greenwich.
    offset: i64,
}

impl Moment {
    fn parse(text: &str) -> Option<Self> {
        let fits = |text: &str, shape: &str| {
            let matches = |(byte, wanted): (u8, u8)| {
                if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted }
            };
            text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(matches)
        };
        let (local, zone) = text.strip_suffix('Z').map_or_else(
            || text.split_at_checked(text.len().checked_sub("+00:00".len())?),
            |local| Some((local, "+00:00")),
        )?;
        let seconds = local.split_once('.').map_or(local, |(seconds, _)| seconds);
        if !fits(seconds, "0000-00-00T00:00:00")
            || seconds.ends_with("60")
            || !(fits(zone, "+00:00") || fits(zone, "-00:00"))
        {
            return None;
        }
        let (hours, minutes): (i64, i64) =
            (zone.get(1..3)?.parse().ok()?, zone.get(4..)?.parse().ok()?);
        let offset = (hours * 60 + minutes) * if zone.starts_with('-') { -1 } else { 1 };
        if hours >= 24 || minutes >= 60 {
            return None;
        }
        Some(Self { local: local.parse().ok()?, offset })
    }

    fn zone(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    /// What a run of one letter in a date format stands for.
    fn field(&self, run: &str) -> Option<String> {
        let directive = match run {
            "YYYY" => "%Y",
            "YY" => return Some(format!("{:02}", self.local.year() % 100)),
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            "Z" if self.offset == 0 => "Z",
            "ZZZ" if self.offset == 0 => "UTC",
            "Z" | "ZZZZZ" => return Some(self.zone(":")),
            "ZZZ" | "ZZZZ" => return Some(self.zone("")),
            _ => return None,
        };
        jiff::fmt::strtime::format(directive, self.local).ok()
    }

    fn format(&self, mut rest: &str) -> Option<String> {
        let mut out = String::new();
        while let Some(first) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("''") {
                out.push('\'');
                rest = after;
            } else if first == '\'' {
                // Inside quotes, a doubled quote closes one literal and opens the next.
                while let Some(quoted) = rest.strip_prefix('\'') {
                    let (literal, after) = quoted.split_once('\'')?;
                    out.extend([literal, if after.starts_with('\'') { "'" } else { "" }]);
                    rest = after;
                }
            } else {
                let (run, after) = rest.split_at(rest.find(|it| it != first).unwrap_or(rest.len()));
                out.push_str(&if first.is_ascii_alphabetic() {
                    self.field(run)?
                } else {
                    run.to_owned()
                });
                rest = after;
            }
        }
        Some(out)
    }
}

/// A timestamp as Go writes it, with no fraction of a second.
pub(super) fn respelled(text: &str) -> Option<String> {
    Moment::parse(text)?.format(RFC_3339)
}

fn moment<'a>(call: &mut Invocation<'a, '_>, position: usize) -> Attempt<'a, Moment> {
    Moment::parse(call.text(position)?).ok_or(invalid("the text is not an RFC 3339 timestamp"))
}

fn formatdate<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (format, moment) = (call.text(0)?, moment(call, 1)?);
    call.charge(format.len())?;
    call.string(&moment.format(format).ok_or(invalid("the date format is malformed"))?)
}

fn timeadd<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (start, duration) =
        (moment(call, 0)?, duration(call.text(1)?).ok_or(invalid("the text is not a duration"))?);
    let end = start.local.checked_add(duration).ok().filter(|end| end.year() >= 0);
    let written = end.and_then(|local| Moment { local, ..start }.format(RFC_3339));
    call.string(&written.ok_or_else(|| call.unresolved("gives a year that is out of range"))?)
}

/// Go's durations, such as `-1h30.5m`.
fn duration(text: &str) -> Option<SignedDuration> {
    const MOST_DECIMALS: usize = 18;
    let is_numeral = |it: char| it.is_ascii_digit() || it == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest.is_empty() {
        return None;
    }
    let mut nanoseconds = 0_i128;
    while !rest.is_empty() && (rest != "0" || text.len() > "+0".len()) {
        let (number, after) = rest.split_at(rest.find(|it| !is_numeral(it))?);
        let (unit, after) = after.split_at(after.find(is_numeral).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let decimals = decimals.get(..MOST_DECIMALS).unwrap_or(decimals);
        let scaled = [whole, decimals].concat().parse::<i128>().ok()?.checked_mul(unit)?;
        nanoseconds =
            nanoseconds.checked_add(scaled / 10_i128.pow(u32::try_from(decimals.len()).ok()?))?;
        rest = after;
    }
    let nanoseconds = i64::try_from(nanoseconds).ok()?;
    Some(SignedDuration::from_nanos(if text.starts_with('-') { -nanoseconds } else { nanoseconds }))
}

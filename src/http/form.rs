//! Cuts a `multipart/form-data` body (RFC 7578) into its fields, each a slice of it.
//!
//! The crates for this read a stream and copy what they read, which would hold a form twice.

use memchr::memmem::Finder;

const MOST_HEADERS: usize = 32;

pub(super) struct Field<'b> {
    pub(super) name: Option<&'b [u8]>,
    pub(super) content: &'b [u8],
}

pub(super) struct Malformed;

pub(super) struct Form<'b> {
    /// A line break, two dashes and the boundary.
    delimiter: Finder<'static>,
    /// From after a delimiter.
    rest: &'b [u8],
}

impl<'b> Form<'b> {
    pub(super) fn new(body: &'b [u8], boundary: &str) -> Result<Self, Malformed> {
        // The first delimiter may open the body, with no line before it.
        let (_, rest) = split(body, &Finder::new(&format!("--{boundary}")))?;
        Ok(Self { delimiter: Finder::new(&format!("\r\n--{boundary}")).into_owned(), rest })
    }

    pub(super) fn next_field(&mut self) -> Result<Option<Field<'b>>, Malformed> {
        if self.rest.starts_with(b"--") {
            return Ok(None);
        }
        let (padding, part) = split(self.rest, &Finder::new("\r\n"))?;
        if !padding.trim_ascii().is_empty() {
            return Err(Malformed);
        }
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let Ok(httparse::Status::Complete((length, headers))) =
            httparse::parse_headers(part, &mut headers)
        else {
            return Err(Malformed);
        };
        let (content, rest) = split(part.get(length..).ok_or(Malformed)?, &self.delimiter)?;
        self.rest = rest;
        let disposition =
            headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-disposition"));
        Ok(Some(Field { name: disposition.and_then(|header| name_in(header.value)), content }))
    }
}

/// What comes before the first match, and what comes after it.
fn split<'b>(bytes: &'b [u8], finder: &Finder<'_>) -> Result<(&'b [u8], &'b [u8]), Malformed> {
    let (before, from) = finder.find(bytes).map(|at| bytes.split_at(at)).ok_or(Malformed)?;
    Ok((before, from.strip_prefix(finder.needle()).ok_or(Malformed)?))
}

/// The `name` of `form-data; name="plan"; filename="a;b.json"`.
fn name_in(disposition: &[u8]) -> Option<&[u8]> {
    let mut is_quoted = false;
    let mut parameters = disposition.split(|byte| {
        is_quoted ^= *byte == b'"';
        *byte == b';' && !is_quoted
    });
    parameters.find_map(|parameter| {
        let (key, value) = split(parameter, &Finder::new("=")).ok()?;
        if !key.trim_ascii().eq_ignore_ascii_case(b"name") {
            return None;
        }
        match value.trim_ascii() {
            [b'"', name @ .., b'"'] | name => Some(name),
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fields(body: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
        let (mut form, mut fields) = (Form::new(body, "cut").ok()?, Vec::new());
        while let Some(Field { name, content }) = form.next_field().ok()? {
            fields.push((String::from_utf8_lossy(name.unwrap_or(b"?")).into(), content.to_vec()));
        }
        Some(fields)
    }

    #[test]
    fn a_field_is_named_as_clients_name_it() {
        for head in [
            "Content-Disposition: form-data; name=\"plan\"; filename=\"plän.json\"",
            "Content-Type: a/b\r\nContent-Disposition: form-data; name=plan; filename*=utf-8''p",
            "content-disposition:form-data;filename=\"a; name=b\";NAME = \"plan\"",
        ] {
            let body = format!("preamble\r\n--cut \t\r\n{head}\r\n\r\n{{}}\r\n--cut--\r\nepilogue");
            assert_eq!(fields(body.as_bytes()).unwrap(), [("plan".into(), b"{}".into())], "{head}");
        }
    }

    proptest! {
        #[test]
        fn a_whole_form_gives_its_bytes_and_a_cut_one_gives_nothing(
            contents in prop::collection::vec("(\r\n|\n|--|-cu|t|x){0,12}", 0..4),
        ) {
            prop_assume!(contents.iter().all(|content| !content.contains("\r\n--cut")));
            let head = "--cut\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n";
            let body = contents.iter().flat_map(|it| [head, it, "\r\n"]).collect::<String>() + "--cut--";
            let expected: Vec<_> = contents.into_iter().map(|it| ("n".into(), it.into())).collect();
            prop_assert_eq!(fields(body.as_bytes()), Some(expected));
            for length in 0..body.len() {
                prop_assert_eq!(fields(&body.as_bytes()[..length]), None);
            }
        }
    }
}

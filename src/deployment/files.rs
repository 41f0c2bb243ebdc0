//! A template as a file of its own. Nesting names and measures these files and `emit` writes them,
//! so both take the format from here.

use crate::request::{Format, Options, Output};
use crate::template::{self, Template};

/// `None` if the template cannot be serialised.
pub(crate) fn contents(template: &Template<'_>, options: &Options) -> Option<Vec<u8>> {
    match format(options) {
        Format::Json => template::to_json(template),
        Format::Yaml => template::to_yaml(template),
    }
}

pub(crate) fn extension(options: &Options) -> &'static str {
    match format(options) {
        Format::Json => "json",
        Format::Yaml => "yaml",
    }
}

pub(crate) fn media_type(options: &Options) -> &'static str {
    match format(options) {
        Format::Json => "application/json",
        Format::Yaml => "application/yaml",
    }
}

/// `format` counts only where the answer holds templates as files.
fn format(options: &Options) -> Format {
    match options.output {
        Output::Template | Output::Bundle => options.format,
        Output::Full | Output::Markdown => Format::Json,
    }
}

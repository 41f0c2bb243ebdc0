//! Finds and parses the module of each call, and checks that they are the plan's.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::plan::Plan;
use crate::report::{Error, ErrorCode, Warning, WarningCode};
use crate::request::Limits;
use crate::source::hcl::SyntaxError;
use crate::source::mismatch::{Mismatch, MismatchFinder};
use crate::source::module::File;
use crate::source::{Declarations, Files, Module, Name, normalise};
use crate::value::{Arena, Value, parse_json};

/// Where each module's files are.
pub(super) struct ModuleFolders<'a, 'f> {
    files: &'f Files<'a>,
    /// Terraform's manifest: the folder of each call, by the dotted names that lead to it.
    folders: FxHashMap<&'a str, &'a str>,
    is_saved_plan: bool,
    is_tofu: bool,
}

/// A call whose module is still to be read.
struct PendingCall<'a> {
    key: String,
    folder: Option<&'a str>,
    /// A position in `Plan::configs`.
    config: Option<usize>,
}

impl<'a, 'f> ModuleFolders<'a, 'f> {
    pub(super) fn of_saved_plan(arena: &'a Arena, files: &'f Files<'a>) -> Self {
        let folders = listed_folders(manifest(arena, files, "tfconfig/modules.json"));
        Self { files, folders, is_saved_plan: true, is_tofu: true }
    }

    pub(super) fn of_folder(arena: &'a Arena, files: &'f Files<'a>, is_tofu: bool) -> Self {
        let folders = listed_folders(
            manifest(arena, files, ".terraform/modules/modules.json").member("Modules"),
        );
        Self { files, folders, is_saved_plan: false, is_tofu }
    }

    fn configuration(&self, call: &PendingCall<'a>) -> Vec<File<'a>> {
        match call.folder {
            _ if self.is_saved_plan => {
                self.files.configuration(&format!("tfconfig/m-{}", call.key), true)
            }
            Some(folder) => self.files.configuration(folder, self.is_tofu),
            None => Vec::new(),
        }
    }

    /// A file of the module that is there but was not read. Without it, the others may mean
    /// something else.
    fn unread_configuration(&self, call: &PendingCall<'a>) -> Option<&'a str> {
        if self.is_saved_plan {
            None
        } else {
            self.files.unread_configuration(call.folder?, self.is_tofu)
        }
    }

    fn folder(
        &self,
        arena: &'a Arena,
        key: &str,
        caller: &str,
        source: Value<'a>,
    ) -> Option<&'a str> {
        let local = source
            .as_str()
            .filter(|it| ["./", "../", ".\\", "..\\"].iter().any(|start| it.starts_with(start)));
        let folder = match (self.folders.get(key), local) {
            (Some(listed), _) if self.is_saved_plan || local.is_none() => normalise(listed),
            _ => normalise(&format!("{caller}/{}", local?)),
        };
        Some(if folder.is_empty() { "." } else { arena.str(&folder) })
    }
}

fn manifest<'a>(arena: &'a Arena, files: &Files<'a>, path: &str) -> Value<'a> {
    let text = files.get(path).and_then(|bytes| str::from_utf8(bytes).ok());
    text.and_then(|text| parse_json(arena, text).ok()).unwrap_or(Value::NULL)
}

fn listed_folders(manifest: Value<'_>) -> FxHashMap<&str, &str> {
    manifest
        .items()
        .iter()
        .filter_map(|it| it.member("Key").as_str().zip(it.member("Dir").as_str()))
        .collect()
}

/// Reads breadth first, so a module's position is known when its call is queued.
pub(super) fn read<'a>(
    arena: &'a Arena,
    folders: &ModuleFolders<'a, '_>,
    plan: Option<&Plan<'a>>,
    limits: &Limits,
) -> Result<(Vec<Option<Module<'a>>>, Vec<Warning>), Error> {
    let (mut modules, mut warnings) = (Vec::new(), Vec::new());
    let (mut parsed, finder) = (FxHashMap::default(), plan.map(MismatchFinder::new));
    let mut queue =
        VecDeque::from([PendingCall { key: String::new(), folder: Some("."), config: Some(0) }]);
    while let Some(call) = queue.pop_front() {
        arena.budget.check()?;
        let (files, folder) = (folders.configuration(&call), call.folder.unwrap_or("."));
        let config = call.config.and_then(|position| plan?.configs.get(position));
        if let Some(path) = folders.unread_configuration(&call) {
            warnings.push(unread(&call.key, path));
            modules.push(None);
            continue;
        }
        if files.is_empty() && !folders.is_saved_plan {
            warnings.push(missing(&call.key)?);
            modules.push(None);
            continue;
        }
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        let paths: Vec<_> =
            files.iter().map(|(name, _)| arena.format(format_args!("{prefix}{name}"))).collect();
        // Many calls share one module, whose files are then the same to the byte.
        let declarations = parsed.entry(files).or_insert_with_key(|files| {
            Declarations::parse(arena, files, limits.max_hcl_depth).map(Rc::new)
        });
        let declarations = match declarations {
            Ok(declarations) => Rc::clone(declarations),
            Err((file, error)) => {
                arena.budget.check()?;
                warnings.push(unparsed(
                    &call.key,
                    paths.get(*file).unwrap_or(&folder),
                    *error,
                    limits,
                )?);
                modules.push(None);
                continue;
            }
        };
        if let Some(found) =
            call.config.and_then(|position| finder.as_ref()?.check(position, &declarations))
        {
            warnings.push(mismatch(&call.key, &found, &paths)?);
            modules.push(None);
            continue;
        }
        let mut calls = FxHashMap::default();
        for declaration in declarations.iter() {
            let Name::Call(name) = declaration.name else { continue };
            let key =
                if call.key.is_empty() { name.to_owned() } else { format!("{}.{name}", call.key) };
            let position = modules.len() + 1 + queue.len();
            // State has no configuration to compare with, so only this stops a module that calls
            // itself.
            if position > limits.max_archive_entries
                || key.matches('.').count() > limits.max_json_depth / 3
            {
                let detail = "The source has more module calls than the limit \
                              `max-archive-entries`, or nests them deeper than `max-json-depth` \
                              allows.";
                return Err(Error::new(ErrorCode::BudgetExceeded, detail));
            }
            calls.insert(name, position);
            let folder = folders.folder(arena, &key, folder, declaration.body.literal("source"));
            let config = config.and_then(|config| config.calls.get(name)).map(|it| it.module);
            queue.push_back(PendingCall { key, folder, config });
        }
        modules.push(Some(Module { folder, paths: arena.slice(&paths), declarations, calls }));
    }
    Ok((modules, warnings))
}

fn title(key: &str) -> String {
    if key.is_empty() {
        "the root module".to_owned()
    } else {
        format!("`module.{}`", key.replace('.', ".module."))
    }
}

fn mismatch(key: &str, found: &Mismatch<'_>, paths: &[&str]) -> Result<Warning, Error> {
    let site =
        found.position().and_then(|at| Some(format!(" ({}:{})", paths.get(at.file)?, at.line)));
    let finding = format!("{}, {found}{}", title(key), site.unwrap_or_default());
    let advice = "Send the saved plan that the JSON was made from.";
    // This one rests on what the plan does not say, and Terraform does not promise that list to be
    // whole.
    if let Mismatch::ReadOnlyInSource { .. } = found {
        let detail = format!("In {finding}, so that module was read by its references. {advice}");
        return Ok(Warning::new(WarningCode::SourceDiffers, detail));
    }
    let detail = format!("The source is not that of this plan: in {finding}. {advice}");
    Err(Error::new(ErrorCode::SourceMismatch, detail))
}

fn missing(key: &str) -> Result<Warning, Error> {
    if key.is_empty() {
        let detail = "No folder of `sources` holds this plan's root module. Send the checkout \
                      that was planned, or the saved plan. With `root`, a refusal says what \
                      differs.";
        return Err(Error::new(ErrorCode::InvalidSources, detail));
    }
    let detail = format!(
        "The files of {} are not in `sources`, so it was read by its references. Also send the \
         saved plan.",
        title(key)
    );
    Ok(Warning::new(WarningCode::SourceUnparsed, detail))
}

fn unread(key: &str, path: &str) -> Warning {
    let detail = format!(
        "{path} is a link that leads out of `sources`, or could not be read, so {} was read by \
         its references. Also send the saved plan, or archive the files that links lead to, as \
         `tar -h` does.",
        title(key)
    );
    Warning::new(WarningCode::SourceUnparsed, detail)
}

fn unparsed(key: &str, path: &str, error: SyntaxError, limits: &Limits) -> Result<Warning, Error> {
    let SyntaxError::Malformed { line } = error else {
        let detail = format!(
            "{path} nests deeper than {} levels, the limit `max-hcl-depth`.",
            limits.max_hcl_depth
        );
        return Err(Error::new(ErrorCode::NestingTooDeep, detail));
    };
    let detail =
        format!("{path}:{line} does not parse, so {} was read by its references.", title(key));
    Ok(Warning::new(WarningCode::SourceUnparsed, detail))
}

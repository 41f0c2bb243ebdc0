//! `tf2cfn convert`: the route's conversion, from files.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueHint};
use tf2cfn::{Cancel, ErrorCode, Input, Limits, Options, Output, Sources};

use super::accepted::AcceptedFile;
use super::{folder, print, summary, tell};
use crate::http::{LimitFlags, OPTIONS, Problem, ProblemCause, Takes, gzip};

pub(super) const AFTER_HELP: &str = "\
The answer goes to standard output and a summary to standard error.

Exit codes:
  0  converted
  1  the input was refused
  2  wrong usage
  3  --strict failed";

const REFUSED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const STRICT_FAILED: u8 = 3;

#[derive(Args)]
pub(super) struct ConvertArguments {
    /// The saved plan, or the output of `terraform show -json plan.tfplan`, gzipped or not; - is
    /// standard input
    #[arg(value_hint = ValueHint::FilePath)]
    plan: PathBuf,
    /// Beside the JSON: the saved plan. Its source gives the values that the JSON leaves unknown
    #[arg(long, value_name = "FILE")]
    tfplan: Option<PathBuf>,
    /// The checkout or the root module's folder, or a zip, tar or tar.gz of it, for the files that
    /// the configuration reads
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// JSON that fills gaps, {"<address>": {"<attribute path>": <value or intrinsic>}}, accepts
    /// findings ($accept) and patches the template ($patch, $template)
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Accept today's findings in this overrides file, which is made or added to, and convert with
    /// it. Missing guards and losses of data are left to you
    #[arg(long, value_name = "FILE")]
    write_accepted: Option<PathBuf>,
    /// With --write-accepted, remove the acceptances that match nothing
    #[arg(long, requires = "write_accepted")]
    prune: bool,
    /// What is deployed: an earlier answer or bundle, or the stack's template. The answer is then
    /// the smallest update to it, and the report lists the changes
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    /// Print no summary
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    options: OptionFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

pub(super) fn run(arguments: &ConvertArguments) -> ExitCode {
    // No later conversion will use what this one frees, so that goes back to the system at once.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let Err(problem) = convert(arguments) else { return ExitCode::SUCCESS };
    // On a terminal the summary says the same as the JSON, and would scroll away behind it.
    if !io::stdout().is_terminal() {
        print(&problem.to_json()).ok();
    }
    if let Some(report) = &problem.report
        && !arguments.quiet
    {
        tell(&summary::of(report));
    }
    tell(&format!("error: {} [{}]\n", summary::printable(&problem.detail), problem.code));
    ExitCode::from(match problem.code {
        code if code == ErrorCode::StrictFailed.as_str() => STRICT_FAILED,
        code if code == ErrorCode::InvalidOption.as_str() => WRONG_USAGE,
        _ => REFUSED,
    })
}

fn convert(arguments: &ConvertArguments) -> Result<(), Problem> {
    let options = arguments.options.to_options()?;
    if options.output == Output::Bundle && io::stdout().is_terminal() {
        let detail = "A bundle is a zip. Send standard output to a file: `> bundle.zip`.";
        return Err(Problem::invalid_option(detail));
    }
    let limits = Limits::from(&arguments.limits);
    let max_bytes = arguments.limits.max_body_bytes;
    let optional = |path: Option<&Path>| path.map(|path| read(path, max_bytes)).transpose();

    let mut plan = read(&arguments.plan, max_bytes)?;
    if plan.starts_with(gzip::MAGIC) {
        plan = gzip::inflate(&plan, max_bytes, &|| false, |_| Ok(()))?;
    }
    let tfplan = optional(arguments.tfplan.as_deref())?;
    // The first run may name a file that it is about to make.
    let is_written = arguments.overrides == arguments.write_accepted;
    let overrides = if is_written { None } else { optional(arguments.overrides.as_deref())? };
    let previous = optional(arguments.previous.as_deref())?;
    let (files, archive) = match arguments.sources.as_deref() {
        Some(path) if path.is_dir() => {
            (Some(folder::read(path, &limits).map_err(|error| unreadable(path, &error))?), None)
        }
        path => (None, optional(path)?),
    };
    if let Some(left_out @ 1..) = files.as_ref().map(|folder| folder.past_limits) {
        tell(&format!(
            "warning: {left_out} of the files in --sources are past max-archive-bytes or \
             max-archive-entries, and were left out.\n"
        ));
    }

    let mut input = Input::new(&plan);
    input.tfplan = tfplan.as_deref();
    input.unread = files.as_ref().map_or(&[], |folder| &folder.unread);
    input.overrides = overrides.as_deref();
    input.previous = previous.as_deref();
    input.sources = (files.as_ref().map(|folder| Sources::Files(&folder.files)))
        .or(archive.as_deref().map(Sources::Archive));
    let written;
    if let Some(path) = arguments.write_accepted.as_deref() {
        if path == Path::new("-") {
            return Err(Problem::invalid_option("`--write-accepted` needs the name of a file."));
        }
        let content = if path.exists() { Some(read(path, max_bytes)?) } else { None };
        let file = AcceptedFile { path, content, prunes: arguments.prune };
        written = file.write(&input, &options, &limits)?;
        input.overrides = Some(&written.overrides);
        tell(&written.account);
    }
    let conversion = tf2cfn::convert(&input, &options, &limits, &Cancel::new())?;

    print(&conversion.body).map_err(|error| {
        Problem::new(ProblemCause::Internal, format!("The answer cannot be written: {error}."))
    })?;
    if !arguments.quiet {
        let ends_line = conversion.body.ends_with(b"\n") || !io::stdout().is_terminal();
        tell(&format!("{}{}", if ends_line { "" } else { "\n" }, summary::of(&conversion.report)));
    }
    // The process is about to end, and freeing a large report piece by piece takes time.
    std::mem::forget((conversion, plan));
    Ok(())
}

fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    let most = (max_bytes as u64).saturating_add(1);
    let mut bytes = Vec::new();
    let outcome = if path == Path::new("-") {
        io::stdin().lock().take(most).read_to_end(&mut bytes)
    } else {
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let size = usize::try_from(size).ok().filter(|size| *size <= max_bytes);
        bytes.reserve_exact(size.ok_or_else(|| Problem::body_too_large(max_bytes))?);
        file.take(most).read_to_end(&mut bytes)
    };
    if outcome.map_err(|error| unreadable(path, &error))? > max_bytes {
        return Err(Problem::body_too_large(max_bytes));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    Problem::new(
        ProblemCause::UnreadableFile,
        format!("{} cannot be read: {error}.", path.display()),
    )
}

/// The route's options as flags, made from the same list as its OpenAPI parameters.
struct OptionFlags(Vec<(&'static str, String)>);

impl OptionFlags {
    fn to_options(&self) -> Result<Options, tf2cfn::Error> {
        let mut options = Options::default();
        self.0.iter().try_for_each(|(name, value)| options.set(name, value))?;
        options.validate().map(|()| options)
    }
}

impl Args for OptionFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(OPTIONS.iter().map(|option| {
            let mut flag = Arg::new(option.name)
                .long(option.flag)
                .help(option.help)
                .help_heading("Conversion");
            if option.flag != option.name {
                flag = flag.alias(option.name);
            }
            match option.takes {
                Takes::Boolean => flag
                    .value_name("BOOL")
                    .value_parser(["false", "true"])
                    .hide_possible_values(true)
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true"),
                Takes::OneOf(words) => flag
                    .value_name("WORD")
                    .value_parser(PossibleValuesParser::new(words))
                    .default_values(words.first()),
                Takes::Addresses => flag.value_name("ADDRESS").action(ArgAction::Append),
                Takes::Buckets => flag.value_name("BUCKET").action(ArgAction::Append),
                Takes::Folder => flag.value_name("FOLDER"),
                Takes::Region => flag.value_name("REGION"),
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = OPTIONS.iter().flat_map(|option| {
            let values = matches.get_many::<String>(option.name).into_iter().flatten();
            values.map(|value| (option.name, value.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

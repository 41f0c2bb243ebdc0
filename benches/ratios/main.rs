//! Times a conversion beside a generic JSON parser reading the same plan, and on shapes that could
//! make it grow faster than its input. `cargo bench` runs all; a word after `--` picks a section.

mod counted;
mod shapes;

use std::hint::black_box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use tf2cfn::{Cancel, ErrorCode, Input, Limits, Options, Sources};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Section = (&'static str, fn() -> Outcome);

fn main() -> Outcome {
    let wanted = env::args().skip(1).find(|word| !word.starts_with('-'));
    let sections: [Section; 5] = [
        ("library", library),
        ("stages", stages),
        ("process", process),
        ("growth", growth),
        ("features", features),
    ];
    sections.iter().filter(|(name, _)| wanted.as_deref().is_none_or(|it| it == *name)).try_for_each(
        |(name, run)| {
            println!("\n{name}");
            run()
        },
    )
}

fn folder(size: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/fleet").join(size)
}

fn fleet(size: &str) -> std::io::Result<(Vec<u8>, Vec<u8>)> {
    let mut plan = Vec::new();
    flate2::read::GzDecoder::new(fs::File::open(folder(size).join("plan.json.gz"))?)
        .read_to_end(&mut plan)?;
    Ok((plan, fs::read(folder(size).join("plan.tfplan"))?))
}

/// One job's milliseconds, in each round.
struct Times(Vec<f64>);

impl Times {
    fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }

    fn fastest(&self) -> f64 {
        self.0.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// The median of the rounds' own ratios, since a machine's speed drifts between rounds.
    fn over(&self, other: &Self) -> f64 {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect()).median()
    }
}

/// The jobs take turns, so that a busy machine slows all alike.
fn timed<const N: usize>(rounds: usize, jobs: [&dyn Fn(); N]) -> [Times; N] {
    let mut all = [(); N].map(|()| Times(Vec::new()));
    for _ in 0..rounds {
        for (job, times) in jobs.iter().zip(&mut all) {
            let start = Instant::now();
            job();
            times.0.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    all
}

fn convert_with(input: &Input<'_>, options: &Options) {
    let conversion = tf2cfn::convert(black_box(input), options, &Limits::default(), &Cancel::new());
    assert!(conversion.is_ok(), "{:?}", conversion.err().map(|error| error.detail));
}

fn convert(plan: &[u8], tfplan: Option<&[u8]>) {
    let mut input = Input::new(plan);
    input.tfplan = tfplan;
    convert_with(&input, &Options::default());
}

fn parse(plan: &[u8]) {
    assert!(black_box(serde_json::from_slice::<serde_json::Value>(plan)).is_ok());
}

fn library() -> Outcome {
    let ((plan, saved), (small, small_saved)) = (fleet("4501")?, fleet("451")?);
    let [value, alone, with_source, small_alone, small_with_source] = timed(
        41,
        [
            &|| parse(&plan),
            &|| convert(&plan, None),
            &|| convert(&plan, Some(&saved)),
            &|| convert(&small, None),
            &|| convert(&small, Some(&small_saved)),
        ],
    );
    println!("  serde_json::Value  {:7.1} ms", value.median());
    for (name, time, small) in
        [("JSON alone", alone, small_alone), ("saved plan", with_source, small_with_source)]
    {
        println!(
            "  {name:18} {:7.1} ms  {:.2} x Value  {:.1} x fleet/451",
            time.median(),
            time.over(&value),
            time.over(&small)
        );
    }
    Ok(())
}

/// The library has one entry, so the stages are told apart by requests that end early. Noise would
/// swamp a difference of medians, so these are the fastest rounds.
fn stages() -> Outcome {
    let (plan, saved) = fleet("4501")?;
    let option = |name, value| {
        let mut options = Options::default();
        options.set(name, value).map(|()| options)
    };
    let (unsplit, elsewhere) = (option("split", "never")?, option("region", "eu-north-1")?);
    // This is refused as soon as the plan has been read.
    let mut only_read = Input::new(&plan);
    only_read.tfplan = Some(b"no zip");
    for (name, tfplan) in [("JSON alone", None), ("saved plan", Some(saved.as_slice()))] {
        let mut input = Input::new(&plan);
        input.tfplan = tfplan;
        let [scan, read, resolved, built, whole] = timed(
            41,
            [
                &|| {
                    assert!(
                        black_box(serde_json::from_slice::<serde::de::IgnoredAny>(&plan)).is_ok()
                    )
                },
                &|| {
                    assert!(
                        tf2cfn::convert(&only_read, &unsplit, &Limits::default(), &Cancel::new())
                            .is_err()
                    )
                },
                &|| convert_with(&input, &elsewhere),
                &|| convert_with(&input, &unsplit),
                &|| convert_with(&input, &Options::default()),
            ],
        )
        .map(|times| times.fastest());
        let (resolving, settling, splitting) = (resolved - read, built - resolved, whole - built);
        println!(
            "  {name}: read {read:.1} ms (a bare scan takes {scan:.1}), resolve and report \
             {resolving:.1}, settle and write {settling:.1}, split {splitting:.1}"
        );
    }
    Ok(())
}

fn process() -> Outcome {
    let (plan, _) = fleet("4501")?;
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fleet.json");
    fs::write(&file, &plan)?;
    let (file, saved) =
        (file.display().to_string(), folder("4501").join("plan.tfplan").display().to_string());
    let binary = env!("CARGO_BIN_EXE_tf2cfn");
    let commands = [
        vec!["jq", "empty", &file],
        vec![binary, "convert", "-q", &file],
        vec![binary, "convert", "-q", &file, "--tfplan", &saved],
        vec![binary, "convert", "-q", &saved],
    ];
    let run = |words: &[&str]| {
        assert!(
            Command::new(words[0])
                .args(&words[1..])
                .stdout(Stdio::null())
                .status()
                .is_ok_and(|it| it.success()),
            "{} failed",
            words[0]
        )
    };
    let [jq, alone, with_source, saved_alone] =
        timed(
            41,
            [&|| run(&commands[0]), &|| run(&commands[1]), &|| run(&commands[2]), &|| {
                run(&commands[3])
            }],
        );
    println!("  jq empty           {:7.1} ms", jq.median());
    for (name, time, command) in [
        ("JSON alone", alone, &commands[1]),
        ("saved plan", with_source, &commands[2]),
        ("saved plan alone", saved_alone, &commands[3]),
    ] {
        let measured = Command::new("time").args(["-f", "%M"]).args(command).output()?;
        let peak = String::from_utf8(measured.stderr)?.trim().parse::<usize>()? >> 10;
        println!(
            "  {name:18} {:7.1} ms  {:.3} x jq  peak {peak} MiB",
            time.median(),
            time.over(&jq)
        );
    }
    Ok(())
}

fn growth() -> Outcome {
    let (plan, _) = fleet("4501")?;
    let element = |count| counted::element(count, "element(aws_sns_topic.a[*].arn, count.index)");
    let trials = [
        ("45,001 resources", shapes::repeated_fleet(&plan, 1)?, shapes::repeated_fleet(&plan, 10)?),
        ("chain of 5,000, first skipped", shapes::chain(500), shapes::chain(5000)),
        ("5,000 folds into one parent", shapes::folds(500), shapes::folds(5000)),
        ("modules 30 deep", shapes::nesting(3), shapes::nesting(30)),
        ("4,000 pick from 4,000 by element", element(400), element(4000)),
        ("4,000 dynamic ingress blocks", counted::ingress(400), counted::ingress(4000)),
        ("4,000 depend on 4,000", counted::depends_on(400), counted::depends_on(4000)),
        ("1,250 depend on 1,250", counted::depends_on(125), counted::depends_on(1250)),
    ];
    for (name, small, large) in &trials {
        for has_source in [false, true] {
            let is_refused = |shape: &counted::Shape| {
                let mut input = Input::new(&shape.plan);
                input.sources = has_source.then_some(Sources::Files(&shape.files));
                let outcome = tf2cfn::convert(
                    &input,
                    &Options::default(),
                    &Limits::default(),
                    &Cancel::new(),
                );
                let code = outcome.err().map(|error| error.code);
                assert!(matches!(code, None | Some(ErrorCode::MemoryExceeded)), "{code:?}");
                code.is_some()
            };
            let times = timed(9, [&|| _ = is_refused(small), &|| _ = is_refused(large)]);
            let source = if has_source { ", with source" } else { "" };
            let refusal = if is_refused(large) { ", refused" } else { "" };
            print_growth(name, &times, &[source, refusal].concat());
        }
    }
    Ok(())
}

/// The fleet from its saved plan alone, under each option that adds a stage.
fn features() -> Outcome {
    let saved = [fleet("451")?.1, fleet("4501")?.1];
    let trials: [(&str, &[(&str, &str)]); 6] = [
        ("no option", &[]),
        ("previous", &[]),
        ("stacks, custom resources", &[("stacks", "all"), ("custom_resources", "true")]),
        ("portable", &[("portable", "true")]),
        ("bundle", &[("output", "bundle")]),
        ("readable bundle", &[("output", "bundle"), ("format", "yaml"), ("style", "readable")]),
    ];
    let (limits, cancel) = (Limits::default(), Cancel::new());
    for (name, settings) in trials {
        let mut options = Options::default();
        settings.iter().try_for_each(|(option, value)| options.set(option, value))?;
        let mut previous = [None, None];
        if name == "previous" {
            for (plan, previous) in saved.iter().zip(&mut previous) {
                *previous =
                    Some(tf2cfn::convert(&Input::new(plan), &options, &limits, &cancel)?.body);
            }
        }
        let run = |size: usize| {
            let mut input = Input::new(&saved[size]);
            input.previous = previous[size].as_deref();
            convert_with(&input, &options);
        };
        print_growth(name, &timed(9, [&|| run(0), &|| run(1)]), "");
    }
    Ok(())
}

fn print_growth(name: &str, [small, large]: &[Times; 2], remark: &str) {
    let (time, growth) = (large.median(), large.over(small));
    println!("  {name:34} {time:7.1} ms  {growth:.1} x a tenth of it{remark}");
}

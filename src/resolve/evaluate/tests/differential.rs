//! Holds the evaluator against real plans: the project's own, or those in the folders of
//! `TF2CFN_PLANS`.
//!
//! Each folder that has `plan.tfplan` is read with its `plan.json` and `applied.json`, and with
//! `config` as its sources if that is there. Every configured attribute is evaluated before the
//! plan's value of it is looked at. `TF2CFN_SHOW` names the verdicts whose values are printed, and
//! `TF2CFN_PORTABLE` leaves the variables open.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::budget::Budget;
use crate::eval::host::Deferral;
use crate::request::{Input, Limits, Sources};
use crate::resolve::evaluate::tests::show;
use crate::resolve::evaluate::{PassInputs, Pins, run};
use crate::resolve::reconcile::findings::Agreement;
use crate::source::Source;
use crate::value::Arena;
use crate::{plan, resolve};

#[test]

fn differential() {
    let mut totals = BTreeMap::<Agreement, usize>::new();
    let roots: Vec<_> = match std::env::var_os("TF2CFN_PLANS") {
        Some(folders) => std::env::split_paths(&folders).collect(),
        None => ["tests/fixtures", "tests/faults", "examples"]
            .map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join(it))
            .into(),
    };
    for saved in
        roots.iter().flat_map(|root| files_under(root)).filter(|path| path.ends_with("plan.tfplan"))
    {
        for plan in ["plan.json", "applied.json"]
            .map(|name| saved.with_file_name(name))
            .iter()
            .filter(|it| it.exists())
        {
            let counts = stacker::grow(256 << 20, || verdicts(plan, &saved));
            println!("{}: {counts:?}", plan.display());
            for (verdict, count) in counts {
                *totals.entry(verdict).or_default() += count;
            }
        }
    }
    let count = |verdict| totals.get(&verdict).copied().unwrap_or_default();
    let (agreed, unevaluated) =
        (count(Agreement::Equal) + count(Agreement::Equivalent), count(Agreement::Unevaluated));
    println!(
        "{totals:?}\nagreed {agreed}, disagreed {}, not evaluated {unevaluated}",
        count(Agreement::Differs)
    );
    assert_eq!(count(Agreement::Differs), 0);
    assert!(unevaluated * 100 < agreed + unevaluated);
}

fn verdicts(plan: &Path, saved: &Path) -> BTreeMap<Agreement, usize> {
    let (plan, tfplan, folder) =
        (fs::read(plan).unwrap(), fs::read(saved).unwrap(), saved.with_file_name("config"));
    let relative = |path: &Path| path.strip_prefix(&folder).unwrap().to_string_lossy().into_owned();
    let files: Vec<_> =
        files_under(&folder).iter().map(|path| (relative(path), fs::read(path).unwrap())).collect();
    let sources = (!files.is_empty()).then_some(Sources::Files(&files));
    let input = Input { tfplan: Some(&tfplan), sources, ..Input::new(&plan) };
    let (limits, budget) = (&Limits::default(), &Budget::unlimited());
    let arena = &Arena::new(0, limits.max_value_bytes, limits.max_json_depth, budget);
    let mut plan = plan::read(arena, input.plan).unwrap();
    resolve::mark_secrets(arena, &mut plan, true, budget).unwrap();
    let plan = &plan;
    let source = &Source::read(arena, &input, plan, None, limits).unwrap().unwrap();
    assert_eq!(source.warnings, []);
    let portable = std::env::var_os("TF2CFN_PORTABLE").is_some();
    let (evaluator, _) = run(
        PassInputs {
            arena,
            plan,
            source,
            portable,
            deferral: Deferral::Never,
            now: None,
            limits,
            budget,
        },
        Pins::new(),
    )
    .unwrap();

    let shown = std::env::var("TF2CFN_SHOW").unwrap_or("Differs Unevaluated".to_owned());
    let mut counts = BTreeMap::new();
    for (subject, verdict, [ours, theirs]) in evaluator.findings.all {
        *counts.entry(verdict).or_default() += 1;
        if shown.contains(&format!("{verdict:?}")) {
            let (address, site) = (
                subject.id.map_or("output", |id| plan[id].address),
                subject.site.map(|it| it.to_string()),
            );
            println!("  {verdict:?} {address}.{} at {}", subject.name, site.unwrap_or_default());
            println!("    source: {}\n    plan:   {}", show(plan, ours), show(plan, theirs));
        }
    }
    counts
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}

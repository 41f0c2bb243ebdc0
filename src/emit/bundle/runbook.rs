//! `RUNBOOK.md`: how to run the script, what is left to do by hand, and the commands that the
//! script stands for or leaves out. The ways back from each step are never in a code block, so that
//! nobody runs one by copying the blocks in turn.

use std::collections::BTreeSet;

use crate::deployment::{GUARDS_CONSENT, Import, Release, ResourceOrigin};
use crate::emit::bundle::assets::{Upload, UploadSource};
use crate::emit::bundle::change_sets::{ChangeSet, ChangeSetKind, NESTED_FOLDER, REMOVED_FILE};
use crate::emit::bundle::parameters::{BLANK, BUCKET, BUCKET_URL};
use crate::emit::bundle::shell::quoted;
use crate::emit::bundle::stacks::{BundledStack, DEFAULT_NAME};
use crate::emit::bundle::{leftovers, partitions, publishing};
use crate::report::markdown::{code, longest_backticks, prose};
use crate::report::{ParameterReason, Report, WarningCode};
use crate::request::Options;

const STACK: &str = r#"--region "$REGION" --stack-name "$STACK""#;

pub(super) fn runbook(
    stacks: &[BundledStack<'_>],
    uploads: &[Upload<'_>],
    import: Option<&Import<'_>>,
    report: &Report,
    options: &Options,
) -> String {
    let mut book = Runbook { report, is_import: import.is_some(), blocks: Vec::new(), steps: 0 };
    book.introduce(stacks.len());
    if let Some(first) = stacks.first() {
        let needs_terraform =
            uploads.iter().any(|it| matches!(it.source, UploadSource::Terraform(_)));
        book.blocks.extend(publishing::assets(uploads, options));
        book.present_script(stacks, needs_terraform);
        book.blocks.extend(leftovers::leftovers(stacks, uploads, report));
        if first.folder.is_empty() {
            book.deploy_by_hand(first, options, needs_terraform);
        } else {
            book.prepare_for_several();
        }
        book.detect_drift();
        if let Some(import) = import {
            book.release(&import.release);
        }
        if let ([only], true) = (stacks, options.portable) {
            book.blocks.extend(publishing::template(only));
        }
    }
    book.blocks.join("\n\n") + "\n"
}

struct Runbook<'r> {
    report: &'r Report,
    is_import: bool,
    blocks: Vec<String>,
    steps: usize,
}

impl Runbook<'_> {
    fn is_update(&self) -> bool {
        !self.is_import && self.report.changes.is_some()
    }

    fn introduce(&mut self, stacks: usize) {
        let report = self.report;
        let counts = format!("{} of {}", report.mapped.len() + report.folded.len(), report.total);
        let (number, noun) =
            if stacks == 1 { ("a".to_owned(), "stack") } else { (stacks.to_string(), "stacks") };
        self.say("# Runbook");
        self.say(if stacks == 0 {
            "No resource is in the template, so there is nothing to run. `report.md` says why."
                .to_owned()
        } else if self.is_import {
            format!(
                "This moves {counts} resources from Terraform into {number} CloudFormation \
                 {noun}, and makes, changes and deletes none of them. Terraform keeps them until \
                 the last step. Let nobody run `terraform apply` in between."
            )
        } else if self.is_update() {
            format!(
                "This updates what is deployed, to {number} {noun} with {counts} resources. Use \
                 the name that it is deployed under: another name makes a second copy. \
                 `report.md` lists the changes."
            )
        } else {
            format!(
                "This makes {number} new {noun} with {counts} resources. If Terraform has built \
                 them already, convert again with `mode=import`: a second copy fails wherever a \
                 name is fixed."
            )
        });
        if let Some(shortfall) = report.shortfall() {
            self.say(format!("**The conversion is incomplete:** {shortfall}."));
        }
    }

    fn present_script(&mut self, stacks: &[BundledStack<'_>], needs_terraform: bool) {
        let mut command = format!("./deploy.sh --name {DEFAULT_NAME}");
        let providers: BTreeSet<_> = stacks.iter().filter_map(|it| it.stack.provider).collect();
        for provider in providers {
            command.extend([" --profile ", &quoted(&format!("{provider}={BLANK}"))]);
        }
        if needs_terraform {
            command.extend([" --terraform-dir ", BLANK]);
        }
        self.say("## Deploy");
        let naming = if self.is_update() { "give the deployed name" } else { "choose a name" };
        self.say(format!("Read `report.md`, {naming}, and run:"));
        // Not marked `sh`, as those blocks are the other way to deploy.
        self.show("shell", &command);
        self.say(
            "It checks the account, uploads, shows each change set, and asks before it executes \
             one. Run it again with the same name to update, or after a failure. `--help` lists \
             its options.",
        );
        if let [_, _, ..] = stacks {
            self.say("The stacks, in order:");
            let items: Vec<_> = stacks.iter().map(stack_item).collect();
            self.say(items.join("\n"));
        }
    }

    fn deploy_by_hand(&mut self, bundled: &BundledStack<'_>, options: &Options, from_tf: bool) {
        self.say("## The commands");
        self.say(
            "The script stands for the steps before \"Detect drift\". After it, run the first \
             step and go on from there. Run one block at a time, in one shell, from this folder, \
             and stop at the first error. With OpenTofu, type `tofu` for `terraform`.",
        );
        let uploads = upload_commands(bundled);
        let region = bundled.stack.region;
        self.step("Say where");
        let mut lines = vec![
            format!("REGION={}", quoted(region.unwrap_or(BLANK))),
            format!("STACK={DEFAULT_NAME}{}", bundled.name_suffix()),
        ];
        let naming = if self.is_update() { "Give the deployed" } else { "Choose the" };
        let mut advice = format!("{naming} stack's name.");
        if self.is_import || from_tf {
            advice += " `TF_DIR` is the full path of the Terraform root module.";
            lines.push(format!("TF_DIR={BLANK}"));
        }
        if !uploads.is_empty() {
            advice += " `BUCKET` is a private S3 bucket of yours in that region.";
            lines.push(format!("BUCKET={BLANK}"));
            // A portable template is meant for other regions too.
            lines.extend(partitions::bucket_url(if options.portable { None } else { region }));
        }
        self.say_where(advice, lines);
        self.upload(uploads, &bundled.change_sets);
        self.fill_in(&bundled.change_sets);
        self.help_along();
        for change_set in &bundled.change_sets {
            self.change(bundled, change_set);
        }
    }

    fn prepare_for_several(&mut self) {
        self.say("## After the script");
        self.say(
            "Run one block at a time, in one shell, from this folder, and stop at the first \
             error. With OpenTofu, type `tofu` for `terraform`.",
        );
        self.step("Say where");
        let mut lines = vec![format!("REGION={BLANK}"), format!("STACK={BLANK}")];
        let mut advice = "Run this step and the next for each stack, with the credentials of its \
                          account."
            .to_owned();
        if self.is_import {
            advice += " `TF_DIR` is the full path of the Terraform root module.";
            lines.push(format!("TF_DIR={BLANK}"));
        }
        self.say_where(advice, lines);
    }

    fn say_where(&mut self, advice: String, mut lines: Vec<String>) {
        self.say(advice + " The last command shows which account you are in.");
        lines.extend([
            r#"BUNDLE="$PWD""#.to_owned(),
            r#"aws sts get-caller-identity --region "$REGION""#.to_owned(),
        ]);
        self.run(lines);
    }

    fn upload(&mut self, mut commands: Vec<String>, change_sets: &[ChangeSet]) {
        if commands.is_empty() {
            return;
        }
        self.step("Upload");
        self.say(
            "CloudFormation reads code, nested templates and templates over 51,200 bytes from S3.",
        );
        let substitute =
            format!(r#"sed -i.orig -e "s|{BUCKET}|$BUCKET|" -e "s|{BUCKET_URL}|$BUCKET_URL|""#);
        for file in change_sets.iter().filter_map(|it| it.parameters.as_ref()) {
            commands.push(format!("{substitute} {file}"));
        }
        self.run(commands);
        self.say(if self.is_update() {
            "**To go back:** leave these objects, since the deployed stack may use some of them."
        } else {
            "**To go back:** nothing uses these objects yet, so delete them or leave them."
        });
    }

    fn fill_in(&mut self, change_sets: &[ChangeSet]) {
        let with_blanks = change_sets.iter().filter(|it| !it.blanks.is_empty());
        let open: Vec<_> =
            with_blanks.filter_map(|it| Some((it.parameters.as_ref()?, &it.blanks))).collect();
        if open.is_empty() {
            return;
        }
        self.step("Fill in the parameters");
        let current = if self.is_import { " Give the values that are in use now." } else { "" };
        self.say(format!(
            "Replace each `{BLANK}`. A parameter's description in the template says what it \
             is.{current} Keep these files out of version control."
        ));
        let listed = open.iter().map(|(file, names)| {
            format!(
                "- `{file}`: {}",
                names.iter().map(|name| code(name)).collect::<Vec<_>>().join(", ")
            )
        });
        self.say(listed.collect::<Vec<_>>().join("\n"));
        let parameters = &self.report.parameters;
        if let Some(guards) =
            parameters.iter().find(|it| it.reason == ParameterReason::MissingGuard)
        {
            self.say(format!(
                "**The template lacks guards that the Terraform has.** `report.md` lists them as \
                 `guard_missing`. Mend them and convert again. Only to deploy without them, give \
                 {} the value `{GUARDS_CONSENT}`.",
                code(&guards.name)
            ));
        }
        self.say("This must print nothing:");
        let files: Vec<_> = open.iter().map(|(file, _)| file.as_str()).collect();
        self.run([format!("! grep -l {BLANK} {}", files.join(" "))]);
    }

    fn help_along(&mut self) {
        let stalls = self.report.warnings.iter().filter(|it| it.code == WarningCode::CannotFinish);
        let items: Vec<_> = stalls.map(|it| format!("- {}", prose(&it.detail))).collect();
        if items.is_empty() {
            return;
        }
        self.step("Do what the stack cannot");
        self.say("**A new stack cannot finish by itself.** It would wait, and then roll back.");
        self.say(items.join("\n"));
        self.say(
            "A conversion with a `target` has a runbook of its own. Follow that with the same \
             `STACK`, and never for a stack that already holds more, which would lose the rest. \
             The next step is then an update: type `--change-set-type UPDATE` and \
             `stack-update-complete`.",
        );
    }

    fn change(&mut self, bundled: &BundledStack<'_>, change_set: &ChangeSet) {
        let (title, name, kind, expected) = match &change_set.kind {
            ChangeSetKind::Create if self.is_update() => (
                "Update the stack".to_owned(),
                "update".to_owned(),
                "UPDATE",
                "Each `Remove`, and each replacement, must be among the changes in `report.md`.",
            ),
            ChangeSetKind::Create => (
                "Create the stack".to_owned(),
                "create".to_owned(),
                "CREATE",
                "Every action must be `Add`.",
            ),
            ChangeSetKind::Import { step, logical_ids, .. } => (
                format!("Import {} resources", logical_ids.len()),
                format!("import-{step}"),
                "IMPORT",
                "Every action must be `Import`.",
            ),
            ChangeSetKind::AddOutputs
                if bundled.stack.origins.iter().any(ResourceOrigin::is_added) =>
            {
                (
                    "Add the outputs, and the resources of `$template`".to_owned(),
                    "outputs".to_owned(),
                    "UPDATE",
                    "Every action must be `Add`, since an import makes nothing and this changes nothing \
                 else.",
                )
            }
            ChangeSetKind::AddOutputs => (
                "Add the outputs".to_owned(),
                "outputs".to_owned(),
                "UPDATE",
                "It must list no resource, since an import cannot add outputs and this adds \
                 nothing else.",
            ),
        };
        let named = format!("{STACK} --change-set-name {name}");
        self.step(&title);
        self.say(format!("Make the change set, and review it. {expected}"));
        let arguments = self.arguments(bundled, change_set);
        let last = if self.is_update() { "Replacement" } else { "PhysicalResourceId" };
        let query =
            format!("Changes[].ResourceChange.[Action,LogicalResourceId,ResourceType,{last}]");
        self.run([
            format!(
                "aws cloudformation create-change-set {named} --change-set-type {kind} {arguments}"
            ),
            format!("aws cloudformation wait change-set-create-complete {named}"),
            format!(
                "aws cloudformation describe-change-set {named} --output table --query '{query}'"
            ),
        ]);
        self.execute(&named, kind);
    }

    /// `named` is the arguments that name the change set, and `kind` is its type.
    fn execute(&mut self, named: &str, kind: &str) {
        self.say("Then execute it.");
        // So that a first attempt that fails leaves nothing in the way of the next, whatever is
        // retained.
        let rollback = if self.is_import { "" } else { " --retain-except-on-create" };
        self.run([
            format!("aws cloudformation execute-change-set {named}{rollback}"),
            format!("aws cloudformation wait stack-{}-complete {STACK}", kind.to_ascii_lowercase()),
        ]);
        let undo = format!(
            "**To go back:** before it is executed, run `aws cloudformation delete-change-set \
             {named}`."
        );
        if self.is_update() {
            return self.say(undo + " After that, convert and deploy the earlier configuration.");
        }
        let effect = if self.is_import {
            "Every resource has `DeletionPolicy: Retain`, so it stays as it is, with Terraform."
        } else {
            "That deletes each resource and its data, unless the template retains it. What is \
             retained keeps its name and its cost until you delete it."
        };
        self.say(format!(
            "{undo} To give up the stack, run `aws cloudformation delete-stack {STACK}`. {effect}"
        ));
    }

    fn arguments(&self, bundled: &BundledStack<'_>, change_set: &ChangeSet) -> String {
        let (file, capabilities) = (&change_set.template, &self.report.capabilities);
        let mut arguments = vec![if change_set.is_uploaded {
            format!(r#"--template-url "$BUCKET_URL/{}/{file}""#, bundled.bucket_folder)
        } else {
            format!("--template-body file://{file}")
        }];
        if let ChangeSetKind::Import { identifiers, .. } = &change_set.kind {
            arguments.push(format!("--resources-to-import file://{identifiers}"));
        }
        if let Some(parameters) = &change_set.parameters {
            arguments.push(format!("--parameters file://{parameters}"));
        }
        if !capabilities.is_empty() {
            arguments.push(format!("--capabilities {}", capabilities.join(" ")));
        }
        if !bundled.stack.nested.is_empty() {
            arguments.push("--include-nested-stacks".to_owned());
        }
        arguments.join(" ")
    }

    fn detect_drift(&mut self) {
        self.step("Detect drift");
        self.say(if self.is_import {
            "An import does not compare the template with what exists, and this does. Repeat the \
             second command until it says `DETECTION_COMPLETE`. The third lists each difference: \
             mend the template before you go on, because a later update would apply it."
        } else {
            "Repeat the second command until it says `DETECTION_COMPLETE`. The third lists each \
             difference between the template and what exists. A nested stack needs a detection of \
             its own."
        });
        self.run([
            format!(
                "DETECTION=$(aws cloudformation detect-stack-drift {STACK} --query \
                 StackDriftDetectionId --output text)"
            ),
            "aws cloudformation describe-stack-drift-detection-status --region \"$REGION\" \
             --stack-drift-detection-id \"$DETECTION\""
                .to_owned(),
            format!(
                "aws cloudformation describe-stack-resource-drifts {STACK} \
                 --stack-resource-drift-status-filters MODIFIED DELETED"
            ),
        ]);
        self.say(
            "That list leaves out what was not checked: CloudFormation cannot detect drift in \
             every type, and a detection that ends in `DETECTION_FAILED` has skipped some. This \
             lists those as `NOT_CHECKED` or `UNKNOWN`. Compare each with the template yourself. \
             No detection sees a secret, or a property that the template does not set.",
        );
        let status = "DriftInformation.StackResourceDriftStatus";
        let columns = format!("LogicalResourceId,ResourceType,{status}");
        let query = format!(r#""StackResourceSummaries[?{status}!='IN_SYNC'].[{columns}]""#);
        self.run([format!(
            "aws cloudformation list-stack-resources {STACK} --output table --query {query}"
        )]);
        self.say("**To go back:** this changes nothing.");
    }

    fn release(&mut self, release: &Release<'_>) {
        let (has_blocks, copy) = (!release.removed_blocks.is_empty(), "tf2cfn_removed.tf");
        self.step("Release from Terraform");
        self.say(
            "This releases the resources of one state. **Every other workspace, or other state, \
             that is planned from these files gets the same edits**: its next apply would destroy \
             what is no longer declared, and forget what a `removed` block names though no stack \
             holds it. `terraform workspace list` shows the workspaces. Take each through a \
             runbook of its own up to this step, edit once, and then run this step in each. Keep \
             one that is to stay with Terraform on a copy of the files as they are now.",
        );
        self.say(
            "Only now, edit the configuration. Change no file outside `$TF_DIR`, or that another \
             root module uses.",
        );
        self.say(edits(release).join("\n"));
        self.say(
            "Then save the state, which holds secrets, and plan. If you run this again, it keeps \
             the first backup; leave out the `state rm` lines that have succeeded.",
        );
        let backup = r#""$BUNDLE/before-release.tfstate""#;
        let mut commands = vec![
            // In a subshell, the first error stops the rest even where the block is pasted whole.
            r#"cd "$TF_DIR" && ("#.to_owned(),
            "set -e".to_owned(),
            format!("if [ ! -s {backup} ]; then"),
            r#"  (umask 077 && terraform state pull > "$BUNDLE/pulled.tfstate")"#.to_owned(),
            format!(r#"  mv "$BUNDLE/pulled.tfstate" {backup}"#),
            "fi".to_owned(),
        ];
        if has_blocks {
            commands.push(format!(r#"cp "$BUNDLE/{REMOVED_FILE}" {copy}"#));
        }
        commands.extend(
            release
                .state_rm
                .iter()
                .map(|address| format!("terraform state rm {}", quoted(address))),
        );
        commands.extend(["terraform plan -out=release.tfplan".to_owned(), ")".to_owned()]);
        self.run(commands);
        self.say(
            "Apply it only if it destroys nothing, and creates none of the imported resources \
             again.",
        );
        self.run(["terraform apply release.tfplan".to_owned()]);
        self.say(format!(
            "**To go back:** restore the configuration from version control, with no `{copy}`, \
             and run `terraform state push -force \"$BUNDLE/before-release.tfstate\"`. Then delete \
             each stack, which keeps every resource."
        ));
    }

    fn step(&mut self, title: &str) {
        self.steps += 1;
        self.blocks.push(format!("### {}. {title}", self.steps));
    }

    fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(text.into());
    }

    fn run(&mut self, commands: impl IntoIterator<Item = String>) {
        self.show("sh", &commands.into_iter().collect::<Vec<_>>().join("\n"));
    }

    fn show(&mut self, language: &str, script: &str) {
        let fence = "`".repeat(longest_backticks(script).max(2) + 1);
        self.blocks.push(format!("{fence}{language}\n{script}\n{fence}"));
    }
}

fn stack_item(bundled: &BundledStack<'_>) -> String {
    let stack = bundled.stack;
    let name = format!("{DEFAULT_NAME}{}", bundled.name_suffix());
    let mut item = format!("1. {}, deployed as {}", code(bundled.label()), code(&name));
    item.extend(stack.region.map(|region| format!(" in {}", code(region))));
    item.extend(stack.provider.map(|it| format!(", in the account of {}", code(it))));
    let sources: BTreeSet<_> = stack.inputs.values().map(|input| code(input.stack)).collect();
    if !sources.is_empty() {
        item.extend([". It takes outputs of ", &Vec::from_iter(sources).join(", ")]);
    }
    item + "."
}

fn upload_commands(bundled: &BundledStack<'_>) -> Vec<String> {
    let copy = r#"aws s3 cp --region "$REGION""#;
    let mut commands = Vec::new();
    commands.extend(bundled.uploads.iter().map(|upload| upload.command()));
    let destination = format!("s3://$BUCKET/{}", bundled.bucket_folder);
    if !bundled.stack.nested.is_empty() {
        commands.push(format!(r#"{copy} --recursive {NESTED_FOLDER} "{destination}/""#));
    }
    for change_set in bundled.change_sets.iter().filter(|it| it.is_uploaded) {
        let file = &change_set.template;
        commands.push(format!(r#"{copy} {file} "{destination}/{file}""#));
    }
    commands
}

/// The edits of the configuration, as the items of a list.
fn edits(release: &Release<'_>) -> Vec<String> {
    let item = |address: &String| format!("  - {}", code(address));
    let mut lines = Vec::new();
    if !release.blocks_to_delete.is_empty() {
        lines.push(
            "- Delete these blocks. Of a `module`, delete the call and leave its files alone."
                .to_owned(),
        );
        lines.extend(release.blocks_to_delete.iter().map(item));
    }
    if !release.modules_to_copy.is_empty() {
        lines.push(
            "- Do not edit the modules of these calls, since others may use them. Unless its \
             inputs can switch the released resources off, give each call a copy of its module, \
             and of those that it calls, inside `$TF_DIR`. Point its `source` there, run \
             `terraform init`, and edit the copy."
                .to_owned(),
        );
        lines.extend(release.modules_to_copy.iter().map(item));
    }
    if !release.state_rm.is_empty() {
        lines.push(
            "- Stop declaring the instances that `state rm` names below, and keep the keys of the \
             others."
                .to_owned(),
        );
    }
    lines.push(
        "- Mend what still refers to a released resource. `report.md` lists that as \
         `released_still_referenced`."
            .to_owned(),
    );
    lines
}

//! What one AWS `provider` block says of its account and region.
//!
//! In go the block as the plan's JSON has it, and its evaluated arguments if the source was sent.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::address::{Reference, Step, Subject};
use crate::plan::{Body, Expression, ModuleId, Plan};
use crate::provider::accounts::{CREDENTIALS, ROLE_BLOCKS, account_id, account_in_arn};
use crate::value::{InstanceId, Value};

/// The key that the plan gives a `provider` block, and the key of one of the providers that
/// OpenTofu's `for_each` makes of it, if it makes several.
pub(super) type ProviderId<'a> = (&'a str, Option<&'a str>);

/// What the source says of the providers.
#[derive(Default)]
pub(crate) struct EvaluatedProviders<'a> {
    /// By [`ProviderId`], each as an object with no secret marks.
    pub(crate) arguments: FxHashMap<ProviderId<'a>, Value<'a>>,
    /// For an instance whose provider's block has `for_each`, which of its providers it uses.
    pub(crate) chosen: FxHashMap<InstanceId, &'a str>,
}

impl<'a> EvaluatedProviders<'a> {
    /// The block's key is empty for state.
    pub(super) fn provider_of(&self, plan: &Plan<'a>, id: InstanceId) -> ProviderId<'a> {
        (provider_key(plan, id), self.chosen.get(&id).copied())
    }
}

/// Empty for state.
pub(super) fn provider_key<'a>(plan: &Plan<'a>, id: InstanceId) -> &'a str {
    plan.config(id).map_or("", |config| config.provider)
}

#[derive(Default)]
pub(super) struct ProviderSettings<'a> {
    /// Equal for providers whose credentials are, or are written alike. It may hold secrets.
    pub(super) credentials: String,
    /// Some are told only by what they refer to.
    pub(super) has_hidden_credentials: bool,
    /// They read `each`, so the block stands for several providers.
    pub(super) credentials_vary: bool,
    pub(super) account: Option<&'a str>,
    /// From the one variable that a role's ARN refers to. The JSON does not show what was done to
    /// it.
    pub(super) likely_account: Option<&'a str>,
    pub(super) region: Option<&'a str>,
    pub(super) constant_region: Option<&'a str>,
    pub(super) likely_region: Option<&'a str>,
    /// How a region that has no value is written. Empty if it is not.
    pub(super) region_spelling: String,
    pub(super) region_varies: bool,
}

enum Setting<'a> {
    Unset,
    Known(Value<'a>),
    Hidden {
        /// What it refers to.
        spelling: String,
        /// The value of the variable, if that is all that it refers to.
        variable: Option<Value<'a>>,
        reads_each: bool,
    },
}

struct ProviderBlock<'a, 'p> {
    plan: &'p Plan<'a>,
    key: &'a str,
    /// The module that has the block.
    module: ModuleId,
    body: Option<&'p Body<'a>>,
    evaluated: Option<Value<'a>>,
}

impl<'a> ProviderSettings<'a> {
    /// `user` is any instance that uses the provider.
    pub(super) fn read(
        plan: &Plan<'a>,
        key: &'a str,
        user: Option<InstanceId>,
        evaluated: Option<Value<'a>>,
    ) -> Self {
        let block = ProviderBlock::new(plan, key, user, evaluated);
        let mut settings = Self::default();
        for name in CREDENTIALS {
            let setting = block.argument(name);
            if let ("allowed_account_ids", Setting::Known(allowed)) = (name, &setting)
                && let [only] = allowed.items()
            {
                settings.account = only.as_text();
            }
            settings.add_credential(name, &setting);
        }
        for name in ROLE_BLOCKS {
            let role = block.last_role(name);
            match role {
                Setting::Known(arn) => {
                    settings.account = arn.as_str().and_then(account_in_arn);
                    settings.credentials_vary = false;
                }
                Setting::Hidden { variable, .. } => {
                    let text = variable.and_then(Value::as_text);
                    settings.likely_account =
                        text.and_then(|it| account_in_arn(it).or(account_id(it)));
                }
                Setting::Unset => {}
            }
            settings.add_credential(name, &role);
        }
        match block.argument("region") {
            Setting::Known(region) if region_name(region).is_some() => {
                settings.region = region.as_str()
            }
            Setting::Known(other) => spell(other, &mut settings.region_spelling),
            Setting::Hidden { spelling, variable, reads_each } => {
                settings.likely_region = variable.and_then(region_name);
                (settings.region_spelling, settings.region_varies) = (spelling, reads_each);
            }
            Setting::Unset => {}
        }
        settings.constant_region =
            block.expression("region").and_then(|it| region_name(it.constant?));
        settings
    }

    fn add_credential(&mut self, name: &str, setting: &Setting<'a>) {
        match setting {
            Setting::Unset => return,
            Setting::Known(value) => spell(*value, &mut self.credentials),
            Setting::Hidden { spelling, reads_each, .. } => {
                self.credentials += spelling;
                self.has_hidden_credentials = true;
                self.credentials_vary |= reads_each;
            }
        }
        self.credentials.extend([" as ", name, "\n"]);
    }
}

impl<'a, 'p> ProviderBlock<'a, 'p> {
    fn new(
        plan: &'p Plan<'a>,
        key: &'a str,
        user: Option<InstanceId>,
        evaluated: Option<Value<'a>>,
    ) -> Self {
        let mut block =
            Self { plan, key, module: ModuleId::ROOT, body: plan.provider_named(key), evaluated };
        let (Some((calls, _)), Some(user)) = (key.rsplit_once(':'), user) else { return block };
        if block.body.is_some() {
            let depth = calls.split('.').filter(|word| *word != "module").count();
            let mut around =
                std::iter::successors(Some(plan[user].module), |module| plan[*module].parent);
            block.module =
                around.find(|module| plan[*module].path.len() <= depth).unwrap_or(ModuleId::ROOT);
        } else if evaluated.is_none() {
            block.body = plan.provider(user);
        }
        block
    }

    fn expression(&self, name: &str) -> Option<&'p Expression<'a>> {
        self.body?.expression(name)
    }

    fn argument(&self, name: &str) -> Setting<'a> {
        self.setting(self.expression(name), self.evaluated.map(|arguments| arguments.member(name)))
    }

    /// The `awscc` provider has an object where `aws` has blocks, and the JSON leaves out dynamic
    /// blocks.
    fn last_role(&self, name: &str) -> Setting<'a> {
        let blocks = self.body.map_or(&[][..], |body| body.blocks(name));
        let written = blocks.iter().rev().find_map(|block| block.expression("role_arn"));
        match (self.evaluated.map(|arguments| arguments.member(name)), self.expression(name)) {
            (Some(evaluated), _) if !evaluated.is_null() => match last_role_arn(evaluated) {
                arn if arn.is_known() => Setting::of(arn),
                arn => self.setting(written, Some(arn)),
            },
            (_, Some(Expression { constant: Some(object), references }))
                if references.is_empty() =>
            {
                Setting::of(last_role_arn(*object))
            }
            (evaluated, object) => self.setting(written.or(object), evaluated),
        }
    }

    fn setting(
        &self,
        written: Option<&Expression<'a>>,
        evaluated: Option<Value<'a>>,
    ) -> Setting<'a> {
        // In the JSON syntax a template is listed as a constant too, beside its references.
        let constant = written.filter(|it| it.references.is_empty()).and_then(|it| it.constant);
        match (constant, evaluated, written) {
            (Some(value), ..) => Setting::of(value),
            (_, Some(value), _) if value.is_known() => Setting::of(value),
            (_, None, None) => Setting::Unset,
            (.., Some(expression)) if !expression.references.is_empty() => {
                self.traced(self.module, expression)
            }
            _ => {
                Setting::Hidden { spelling: self.key.to_owned(), variable: None, reads_each: false }
            }
        }
    }

    /// Follows a variable up through the calls. Recursion is bounded by the nesting of modules.
    fn traced(&self, module: ModuleId, expression: &Expression<'a>) -> Setting<'a> {
        let (plan, references) = (self.plan, expression.references.as_slice());
        let mut variable = None;
        if let [Reference { subject: Subject::Variable(name), steps }] = references {
            let argument = plan.call_config(module).and_then(|call| call.body.expression(name));
            let whole = match (plan[module].parent, argument) {
                (Some(parent), Some(argument))
                    if argument.constant.is_none() && steps.is_empty() =>
                {
                    return self.traced(parent, argument);
                }
                (Some(_), Some(argument)) => argument.constant,
                (Some(_), None) => {
                    plan.module_config(module).and_then(|it| it.variable(name).get("default"))
                }
                (None, _) => plan.variables.get(name),
            };
            variable = steps.iter().fold(whole, |value, step| match step {
                Step::Attribute(name) => value?.get(name),
                Step::Index(_) | Step::Splat => None,
            });
        }
        if variable.is_some_and(Value::is_null) {
            return Setting::Unset;
        }
        let reads_each =
            references.iter().any(|it| matches!(it.subject, Subject::EachKey | Subject::EachValue));
        Setting::Hidden {
            spelling: format!("{references:?} in {}", module.0),
            variable,
            reads_each,
        }
    }
}

impl<'a> Setting<'a> {
    fn of(value: Value<'a>) -> Self {
        if value.is_blank() { Self::Unset } else { Self::Known(value) }
    }
}

/// Of a list of blocks, or of one object. Unknown if the blocks are.
fn last_role_arn(blocks: Value<'_>) -> Value<'_> {
    if let Value::Unknown(_) = blocks {
        return blocks;
    }
    let blocks = blocks.as_items().unwrap_or(std::slice::from_ref(&blocks));
    blocks
        .iter()
        .map(|block| block.member("role_arn"))
        .rfind(|arn| !arn.is_blank())
        .unwrap_or(Value::NULL)
}

/// A text, or a list of them.
fn spell(value: Value<'_>, spelling: &mut String) {
    for item in value.as_items().unwrap_or(std::slice::from_ref(&value)) {
        // Writing to a string does not fail.
        let _ = write!(spelling, "{:?}", item.as_text().unwrap_or_default());
    }
}

fn region_name(value: Value<'_>) -> Option<&str> {
    value.as_str().filter(|text| text.is_ascii() && text.matches('-').count() >= 2)
}

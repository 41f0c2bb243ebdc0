//! Gives custom resources what they need to run.
//!
//! A deployment goes in that is cut into stacks, and not yet nested. Each stack that has custom
//! resources comes out with a function for each of their types, and with roles. A function's own
//! role may only log, look at its stack, and assume the role that each resource names.
//!
//! An update changes a function before it deletes what was removed. So each type has a function of
//! its own, which stays for as long as one of its resources does.

mod function;
mod nodes;
mod role;
mod secrets;

use rustc_hash::FxHashSet;

use crate::address::Address;
use crate::deployment::capabilities::MACROS;
use crate::deployment::{Deployment, Stack, names};
use crate::passes::Inputs;
use crate::passes::custom::function::Handler;
use crate::passes::custom::nodes::Nodes;
use crate::report::Error;
use crate::schema::custom;
use crate::template::Node;

/// Lambda's longest run, and time for its queue.
const SERVICE_TIMEOUT: &str = "1200";

pub(crate) fn add_handlers<'a>(
    deployment: &mut Deployment<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    if !inputs.options.custom_resources {
        return Ok(());
    }
    for stack in &mut deployment.stacks {
        add_to_stack(stack, inputs)?;
        let capabilities = &mut deployment.report.capabilities;
        if !stack.handlers.is_empty() && capabilities.iter().all(|it| it == MACROS) {
            capabilities.insert(0, "CAPABILITY_IAM".to_owned());
        }
    }
    Ok(())
}

fn add_to_stack<'a>(stack: &mut Stack<'a>, inputs: &Inputs<'a, '_>) -> Result<(), Error> {
    let nodes = Nodes(inputs.arena);
    let handler = Handler::of(stack.id_suffix, nodes);
    let (mut added, mut added_names) = (Vec::new(), FxHashSet::default());
    for (resource, &origin) in stack.template.resources.iter_mut().zip(&stack.origins) {
        let Some(custom) = custom::get(resource.type_name) else { continue };
        // A patch may bring its own function, or set what is added here.
        let written = resource.properties;
        let is_written = |name| written.iter().any(|(key, _)| *key == name);
        if is_written("ServiceToken") {
            continue;
        }
        inputs.budget.check()?;
        let function = handler.function_id(custom);
        if added_names.insert(function) {
            let mut shared = if added.is_empty() { handler.log_and_role() } else { Vec::new() };
            shared.push(handler.function(custom));
            stack.handlers.extend(shared.iter().map(|it| it.logical_id));
            added.extend(shared.into_iter().map(|it| (it, origin)));
        }

        let mut properties = vec![
            ("ServiceToken", nodes.arn_of(function)),
            ("ServiceTimeout", Node::Number(SERVICE_TIMEOUT)),
        ];
        let pointers = secrets::lift(resource, nodes);
        // A role stays in its module, so that it joins no nested stacks.
        let named_as = Address::parse(origin.carrier_named_as);
        let address = named_as.unwrap_or_else(|| inputs.plan.address(origin.carrier));
        let module = names::of_nested_stack(&address, inputs.options.logical_ids);
        if let Some(role) = role::role(resource, custom, &pointers, &handler, &module) {
            properties.push(("HandlerRole", nodes.arn_of(role.logical_id)));
            if added_names.insert(role.logical_id) {
                added.push((role, origin));
            }
        }
        properties.extend(secrets::property(&pointers, nodes));
        properties.retain(|(name, _)| !is_written(*name));
        properties.extend(resource.properties);
        resource.properties = inputs.arena.slice(&properties);
    }

    added_names.extend(stack.handlers.iter().copied());
    let taken = stack.template.resources.iter().map(|it| it.logical_id);
    let mut taken = taken.chain(stack.template.parameters.keys().copied());
    if let Some(name) = taken.find(|name| added_names.contains(name)) {
        return Err(names::collision(
            name,
            "The handler of custom resources",
            "a part of the plan",
        ));
    }
    for (resource, origin) in added {
        stack.template.resources.push(resource);
        stack.origins.push(origin);
    }
    Ok(())
}

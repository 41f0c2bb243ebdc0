//! State has no configuration, so what the user wrote is told from the values and the schema.

use rustc_hash::FxHashSet;

use super::{Inference, is_unset};
use crate::plan::Plan;
use crate::resolve::Origin;
use crate::resolve::generated::is_generated_name;
use crate::schema::provider::Attribute;
use crate::value::{InstanceId, Value};

/// Attributes that also show what separate resources added: the type, the attribute, and those resources.
const MIRRORS: &[(&str, &str, &[&str])] = &[
    ("aws_security_group", "ingress", &["aws_security_group_rule", "aws_vpc_security_group_ingress_rule"]),
    ("aws_security_group", "egress", &["aws_security_group_rule", "aws_vpc_security_group_egress_rule"]),
    ("aws_route_table", "route", &["aws_route"]),
    ("aws_route_table", "propagating_vgws", &["aws_vpn_gateway_route_propagation"]),
    ("aws_network_acl", "ingress", &["aws_network_acl_rule"]),
    ("aws_network_acl", "egress", &["aws_network_acl_rule"]),
    ("aws_network_acl", "subnet_ids", &["aws_network_acl_association"]),
    ("aws_internet_gateway", "vpc_id", &["aws_internet_gateway_attachment"]),
    ("aws_iam_role", "inline_policy", &["aws_iam_role_policy"]),
    ("aws_iam_role", "managed_policy_arns", &["aws_iam_role_policy_attachment", "aws_iam_policy_attachment"]),
    ("aws_sqs_queue", "policy", &["aws_sqs_queue_policy"]),
    ("aws_sqs_queue", "redrive_policy", &["aws_sqs_queue_redrive_policy"]),
    ("aws_sqs_queue", "redrive_allow_policy", &["aws_sqs_queue_redrive_allow_policy"]),
    ("aws_sns_topic", "policy", &["aws_sns_topic_policy"]),
    ("aws_kms_key", "policy", &["aws_kms_key_policy"]),
    ("aws_secretsmanager_secret", "policy", &["aws_secretsmanager_secret_policy"]),
    ("aws_api_gateway_rest_api", "policy", &["aws_api_gateway_rest_api_policy"]),
    ("aws_eip", "instance", &["aws_eip_association"]),
    ("aws_eip", "network_interface", &["aws_eip_association", "aws_nat_gateway"]),
    ("aws_instance", "ebs_block_device", &["aws_volume_attachment"]),
    ("aws_s3_bucket", "policy", &["aws_s3_bucket_policy"]),
    ("aws_s3_bucket", "acl", &["aws_s3_bucket_acl"]),
    ("aws_s3_bucket", "cors_rule", &["aws_s3_bucket_cors_configuration"]),
    ("aws_s3_bucket", "lifecycle_rule", &["aws_s3_bucket_lifecycle_configuration"]),
    ("aws_s3_bucket", "logging", &["aws_s3_bucket_logging"]),
    ("aws_s3_bucket", "object_lock_configuration", &["aws_s3_bucket_object_lock_configuration"]),
    ("aws_s3_bucket", "replication_configuration", &["aws_s3_bucket_replication_configuration"]),
    (
        "aws_s3_bucket",
        "server_side_encryption_configuration",
        &["aws_s3_bucket_server_side_encryption_configuration"],
    ),
    ("aws_s3_bucket", "versioning", &["aws_s3_bucket_versioning"]),
    ("aws_s3_bucket", "website", &["aws_s3_bucket_website_configuration"]),
];

/// Each such separate resource's type, with its direction if the type has two, and each text that may name its owner.
pub(super) struct Mirrored<'a>(FxHashSet<(&'a str, Option<&'a str>, &'a str)>);

impl<'a> Mirrored<'a> {
    fn new(plan: &Plan<'a>) -> Self {
        let mut texts = FxHashSet::default();
        for (_, instance) in plan.managed() {
            let type_name = instance.resource.type_name;
            if type_name == "aws_network_interface"
                || MIRRORS.iter().any(|(_, _, separate)| separate.contains(&type_name))
            {
                let direction = match (type_name, instance.values.member("egress")) {
                    ("aws_security_group_rule", _) => instance.values.member("type").as_str(),
                    ("aws_network_acl_rule", egress) => {
                        Some(if egress == Value::Bool(true) { "egress" } else { "ingress" })
                    }
                    _ => None,
                };
                let own = instance
                    .values
                    .entries()
                    .iter()
                    .filter(|(name, _)| !name.ends_with("_security_group_id"));
                let values = own.flat_map(|(_, value)| std::iter::once(value).chain(value.items()));
                texts.extend(values.filter_map(|value| Some((type_name, direction, value.as_str()?))));
            }
        }
        Self(texts)
    }
}

impl<'a> Inference<'a, '_> {
    pub(super) fn origin_in_state(
        &self,
        id: InstanceId,
        siblings: Value<'a>,
        (name, value): (&str, Value<'a>),
        attribute: Option<&Attribute>,
    ) -> Origin {
        if is_generated_name(siblings, name, value) || self.is_mirror(id, name) {
            Origin::Computed
        } else if is_unset(name, value, attribute) || attribute.is_none_or(|it| it.computed) {
            Origin::Default
        } else {
            Origin::Written
        }
    }

    /// Whether an attribute of what exists shows the doing of separate resources in the plan.
    pub(super) fn is_mirror(&self, id: InstanceId, name: &str) -> bool {
        let instance = &self.plan[id];
        // Every instance shows its first interface. One that Terraform did not make only repeats `subnet_id`.
        if (instance.resource.type_name, name) == ("aws_instance", "primary_network_interface") {
            let interface = instance.values.at("primary_network_interface[0].network_interface_id");
            let key = ("aws_network_interface", None, interface.and_then(Value::as_str).unwrap_or_default());
            return key.2.is_empty()
                || !self.mirrored.get_or_init(|| Mirrored::new(self.plan)).0.contains(&key);
        }
        let mirrors = MIRRORS
            .iter()
            .filter(|(owner, mirror, _)| (*owner, *mirror) == (instance.resource.type_name, name));
        let own_id = instance.values.member("id").as_str().unwrap_or_default();
        mirrors.flat_map(|(_, _, separate)| *separate).any(|type_name| {
            let mirrored = self.mirrored.get_or_init(|| Mirrored::new(self.plan));
            [None, Some(name)].iter().any(|direction| mirrored.0.contains(&(type_name, *direction, own_id)))
        })
    }
}

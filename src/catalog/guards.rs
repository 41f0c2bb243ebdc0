//! Which Terraform types guard other resources, beyond those whose rules say so with `protects` or
//! `guard`. A type's name goes in, and what it would guard comes out.

/// A type that gives identities a policy. It is a guard if that policy denies something, or may.
pub(crate) struct IdentityPolicy {
    pub(crate) type_name: &'static str,
    /// The arguments that name the identities.
    pub(crate) holders: &'static [(&'static str, IamIdentity)],
    pub(crate) policy: Policy,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum IamIdentity {
    Role,
    User,
    Group,
    PermissionSet,
}

#[derive(Clone, Copy)]
pub(crate) enum Policy {
    /// This argument is the document.
    Document(&'static str),
    /// This argument is the ARN of a managed policy, or a list of them.
    Managed(&'static str),
    /// It comes through a group or by a name, so the arguments do not show it.
    Unseen,
}

const fn gives(
    type_name: &'static str,
    holders: &'static [(&'static str, IamIdentity)],
    policy: Policy,
) -> IdentityPolicy {
    IdentityPolicy { type_name, holders, policy }
}

pub(crate) const IDENTITY_POLICIES: &[IdentityPolicy] = {
    use IamIdentity::{Group, PermissionSet, Role, User};
    use Policy::{Document, Managed, Unseen};
    const ALL: &[(&str, IamIdentity)] = &[("roles", Role), ("users", User), ("groups", Group)];
    const SET: &[(&str, IamIdentity)] = &[("permission_set_arn", PermissionSet)];
    &[
        gives("aws_iam_role_policy", &[("role", Role)], Document("policy")),
        gives("aws_iam_user_policy", &[("user", User)], Document("policy")),
        gives("aws_iam_group_policy", &[("group", Group)], Document("policy")),
        gives("aws_iam_role_policy_attachment", &[("role", Role)], Managed("policy_arn")),
        gives("aws_iam_user_policy_attachment", &[("user", User)], Managed("policy_arn")),
        gives("aws_iam_group_policy_attachment", &[("group", Group)], Managed("policy_arn")),
        gives("aws_iam_policy_attachment", ALL, Managed("policy_arn")),
        gives(
            "aws_iam_role_policy_attachments_exclusive",
            &[("role_name", Role)],
            Managed("policy_arns"),
        ),
        gives(
            "aws_iam_user_policy_attachments_exclusive",
            &[("user_name", User)],
            Managed("policy_arns"),
        ),
        gives(
            "aws_iam_group_policy_attachments_exclusive",
            &[("group_name", Group)],
            Managed("policy_arns"),
        ),
        gives("aws_iam_user_group_membership", &[("user", User)], Unseen),
        gives("aws_iam_group_membership", &[("users", User)], Unseen),
        gives("aws_ssoadmin_managed_policy_attachment", SET, Unseen),
        gives("aws_ssoadmin_managed_policy_attachments_exclusive", SET, Unseen),
        gives("aws_ssoadmin_customer_managed_policy_attachment", SET, Unseen),
        gives("aws_ssoadmin_customer_managed_policy_attachments_exclusive", SET, Unseen),
        gives("awscc_iam_role_policy", &[("role_name", Role)], Document("policy_document")),
        gives("awscc_iam_user_policy", &[("user_name", User)], Document("policy_document")),
        gives("awscc_iam_group_policy", &[("group_name", Group)], Document("policy_document")),
        gives("awscc_iam_managed_policy", ALL, Document("policy_document")),
    ]
};

/// The types that are a managed policy, with the argument that is its document.
pub(crate) const MANAGED_POLICIES: [(&str, &str); 2] =
    [("aws_iam_policy", "policy"), ("awscc_iam_managed_policy", "policy_document")];

impl IamIdentity {
    pub(crate) fn types(self) -> &'static [&'static str] {
        match self {
            Self::Role => &["aws_iam_role", "awscc_iam_role"],
            Self::User => &["aws_iam_user", "awscc_iam_user"],
            Self::Group => &["aws_iam_group", "awscc_iam_group"],
            Self::PermissionSet => &["aws_ssoadmin_permission_set", "awscc_sso_permission_set"],
        }
    }
}

const DISKS: &[&str] =
    &["AWS::EC2::Volume", "AWS::EC2::Instance", "AWS::AutoScaling::AutoScalingGroup"];
const CATALOG: &[&str] = &["AWS::Glue::Database", "AWS::Glue::Table", "AWS::Glue::Connection"];

/// Settings of an account or a region. They name nothing, and guard every resource of these types,
/// which are CloudFormation's, or Terraform's for what is only a part of a resource there.
pub(crate) const ACCOUNT_GUARDS: &[(&str, &[&str])] = &[
    ("aws_cloudwatch_log_account_policy", &["AWS::Logs::LogGroup"]),
    ("aws_ebs_default_kms_key", DISKS),
    ("aws_ebs_encryption_by_default", DISKS),
    (
        "aws_ec2_instance_metadata_defaults",
        &["AWS::EC2::Instance", "AWS::AutoScaling::AutoScalingGroup"],
    ),
    ("aws_emr_block_public_access_configuration", &["AWS::EMR::Cluster"]),
    ("aws_glue_data_catalog_encryption_settings", CATALOG),
    ("aws_glue_resource_policy", CATALOG),
    ("aws_iam_account_password_policy", &["aws_iam_user_login_profile"]),
    ("aws_quicksight_ip_restriction", &["AWS::QuickSight::Dashboard", "AWS::QuickSight::Analysis"]),
    ("aws_s3_account_public_access_block", &["AWS::S3::Bucket"]),
    ("aws_vpc_block_public_access_options", &["AWS::EC2::VPC"]),
];

/// Those of them that hold in every region, whichever one their provider has.
pub(crate) const GLOBAL_GUARDS: [&str; 2] =
    ["aws_iam_account_password_policy", "aws_s3_account_public_access_block"];

/// Whether a type that has no curated rule is a guard, by its name. Doubt counts as yes.
pub(crate) fn is_named_as_guard(type_name: &str) -> bool {
    const GUARDING: [&str; 10] = [
        "policy",
        "policies",
        "acl",
        "acls",
        "ports",
        "firewall",
        "restriction",
        "lock",
        "encryption",
        "boundary",
    ];
    // A policy of one of these kinds restricts nothing. An exclusive list only removes what others
    // have added.
    const OTHER: [&str; 12] = [
        "autoscaling",
        "exclusive",
        "lifecycle",
        "logging",
        "metering",
        "protocol",
        "resiliency",
        "routing",
        "scaling",
        "scheduling",
        "stickiness",
        "traffic",
    ];
    let has = |words: &[&str]| type_name.split('_').any(|word| words.contains(&word));
    (has(&GUARDING) || type_name.contains("public_access")) && !has(&OTHER)
}

/// Whether an argument of such a type may name what it guards, and is not its own name or its
/// content.
pub(crate) fn may_name_guarded(argument: &str) -> bool {
    let is_document = argument.ends_with("policy") || argument.ends_with("document");
    !is_document
        && !matches!(argument, "id" | "name" | "description" | "region" | "tags" | "tags_all")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{cloudformation, provider};

    #[test]
    fn every_name_is_in_the_schemas() {
        for entry in IDENTITY_POLICIES {
            let policy = match entry.policy {
                Policy::Document(argument) | Policy::Managed(argument) => Some(argument),
                Policy::Unseen => None,
            };
            for argument in entry.holders.iter().map(|(argument, _)| *argument).chain(policy) {
                let in_aws = provider::resource(entry.type_name)
                    .is_some_and(|it| it.get(argument).is_some());
                let in_awscc = cloudformation::awscc_resource(entry.type_name).is_some_and(|it| {
                    crate::catalog::convention::property(it.properties(), None, argument).is_some()
                });
                assert!(in_aws || in_awscc, "{} {argument}", entry.type_name);
            }
        }
        for (guard, guarded) in ACCOUNT_GUARDS {
            assert!(provider::resource(guard).is_some(), "{guard}");
            let exists = |name: &&str| {
                cloudformation::resource(name).is_some() || provider::resource(name).is_some()
            };
            assert!(guarded.iter().all(exists), "{guard}");
        }
    }
}

//! Differences between the two conversions that are no wrong guess, each under its reason.

use std::sync::LazyLock;

use regex::RegexSet;

/// The two mean the same.
const EXCUSED: &[&str] = &[
    // An asset's key and a version's ID follow the content, which only the source shows.
    r#"\.(S3Key|SourceKey) is "[0-9a-f]{8}/"#,
    r#"is "«[^»]*Version[0-9A-F]{8}\|\w+»", and the source gives "«[^»]*Version[0-9A-F]{8}\|\w+»"$"#,
    // The provider adds the certificate's own domain, as ACM does.
    r#"\.SubjectAlternativeNames is (\[|"[^"]*", and the source gives null)"#,
    // The provider's default, written out.
    r#"\.DefaultRouteTable(Association|Propagation) is "enable", and the source gives null"#,
    r#"\.(DelaySeconds|ReceiveMessageWaitTimeSeconds) is "0", and the source gives null"#,
    // A function's ARN, where the source cuts its name out of that ARN. Lambda takes either.
    r#"\.FunctionName is "«[^»]*\|Arn»", and the source gives \{"Fn::Select":\["6","#,
    // A name that the stack makes up, in place of one that the report lists as lost.
    r#"Name is "[^"]*«AWS::StackName»"#,
    // The same subnet, given through the primary interface.
    r#"\.NetworkInterfaces is \{"DeviceIndex":"0","SubnetId":"subnet-\w+"\}, and the source gives null"#,
    // The same value, spelled from its parts.
    r#"is "[^"]*\|Ref»\.execute-api\..*, and the source gives .*\|ApiEndpoint»"#,
    r#"\.TargetKeyId is "«([^»]*)\|Ref»", and the source gives \{"Fn::Select":\["1","#,
    r#"/state: .* is "arn:«AWS::Partition»:s3:::[\w-]+", and the source gives "«aws_s3_bucket\."#,
    // A bucket's ARN, where the source spells it out to break a cycle.
    r#"\.SourceArn is "«[^»]*aws_s3_bucket\.[^»]*\|Arn»", and the source gives "arn:«AWS::Partition»:s3:::[\w-]+«[^»]*random_"#,
    // Only the source shows that this one's ID is read. It holds no value without that.
    r"null_resource\.\w+\.Type is ",
    // State holds the subnets in two forms, a target's generated ID, and the tags and subnets that
    // the provider and AWS added.
    r"/state: .*\.(SubnetMappings|TagSpecifications|Targets\.Id) is ",
    r"/state: aws_default_network_acl\.\w+\.Properties\.SubnetIds is ",
    // This state is behind its plan, which has an update pending.
    r"/buckets/state: aws_s3_bucket\.uploads\.Properties\.(Inventory|Notification)Configuration",
];

/// What exists is copied as it is where it holds no ID or ARN, though a new stack may get another
/// value. `docs/inputs.md` states these limits.
const COPIED: &[&str] = &[
    // This fixture applies every kind of function to an ID.
    r"/expressions/(applied\.json|state): aws_ssm_parameter\.(impossible_|replace|split_|trimprefix)",
    r"/expressions/(applied\.json|state): output Impossible",
    // AWS chose this database's port.
    r#"/containers/(applied\.json|state): .* is "5432", and the source gives "«.*\|Endpoint\.Port»""#,
    // State has no references, and these results are too short to be searched for.
    r#"/state: .*, and the source gives "«[^»]*\|(Version|PrivateIp|CidrBlock|CanonicalHostedZoneID)»"$"#,
];

pub(super) fn is_copied(difference: &str) -> bool {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(COPIED).unwrap());
    SET.is_match(difference)
}

pub(super) fn is_excused(difference: &str) -> bool {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(EXCUSED).unwrap());
    SET.is_match(difference)
}

//! Turns a Terraform or OpenTofu plan into an AWS CloudFormation template, with a report of all
//! that the template does not carry.
//!
//! ```
//! use tf2cfn::{Cancel, Input, Limits, Options};
//!
//! let plan = br#"{"format_version": "1.2", "resource_changes": [{
//!     "address": "aws_sns_topic.news", "mode": "managed", "type": "aws_sns_topic", "name": "news",
//!     "change": {"actions": ["create"], "after": {"name": "news"}}}]}"#;
//! let conversion = tf2cfn::convert(&Input::new(plan), &Options::default(), &Limits::default(), &Cancel::new())?;
//! assert_eq!(conversion.report.mapped[0].address, "aws_sns_topic.news");
//! # Ok::<(), tf2cfn::Error>(())
//! ```

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod address;
mod budget;
mod catalog;
mod convert;
mod deployment;
mod emit;
mod eval;
#[cfg(fuzzing)]
pub mod fuzzing;
mod graph;
mod link;
mod map;
mod passes;
mod place;
mod plan;
mod previous;
mod provider;
mod report;
mod request;
mod resolve;
mod saved_plan;
mod schema;
mod source;
mod template;
mod value;

/// Wraps a program's global allocator, so that [`Limits::max_memory_bytes`] is counted.
pub use alloc_metrics::MetricAlloc as MeteredAllocator;
pub use budget::Cancel;
pub use convert::{Conversion, ResourceType, convert, resource_types};
pub use report::acceptance::acceptable;
pub use report::{
    AcceptItem, Asset, Assumed, Change, ChangeAction, Error, ErrorCode, Folded, LossReason, Lost,
    Mapped, Move, Parameter, ParameterReason, Patch, Report, SkipReason, Skipped, Support, Use,
    Verdict, Warning, WarningCode,
};
pub use request::{
    Assets, Data, Defaults, Format, Input, Limits, LogicalIds, Mode, OnUnresolved, Options, Output,
    Secrets, Sources, Split, Stacks, Style,
};

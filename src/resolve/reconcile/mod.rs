//! Joins what the configuration gives with what the plan holds.
//!
//! A configured block goes in, and its resolved fields come out. A symbol stays if the plan bears
//! it out. Otherwise the plan wins, and the difference is a finding. Nothing here evaluates an
//! expression: it reaches the evaluator through [`host::ReconcileHost`].

pub(crate) mod blocks;
mod candidates;
pub(super) mod configured;
pub(crate) mod findings;
pub(crate) mod host;
pub(crate) mod merge;
pub(crate) mod pairing;
pub(crate) mod tags;

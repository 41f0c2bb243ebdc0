//! Passes over a deployment. Each changes it, or adds findings to its report.
//!
//! A pass reads the deployment, the [`Inputs`] and the facts that it is handed. It reads no rule
//! and no draft, and imports no other pass. `convert::finish` has their order.

pub(crate) mod accept;
pub(crate) mod answer_size;
pub(crate) mod assets;
pub(crate) mod cautions;
mod crossing;
pub(crate) mod custom;
pub(crate) mod exports;
pub(crate) mod guards;
pub(crate) mod import;
pub(crate) mod nest;
pub(crate) mod partition;
pub(crate) mod patch;
mod resource_graph;
pub(crate) mod retention;
pub(crate) mod stalls;
mod surveys;
pub(crate) mod update;
pub(crate) mod verdict;
pub(crate) mod waits;

pub(crate) use self::surveys::Surveys;
use crate::budget::Budget;
use crate::plan::Plan;
use crate::previous::Previous;
use crate::request::Options;
use crate::source::Source;
use crate::value::Arena;

/// What a pass may read besides the deployment.
pub(crate) struct Inputs<'a, 'p> {
    pub(crate) arena: &'a Arena,
    pub(crate) plan: &'p Plan<'a>,
    pub(crate) source: Option<&'p Source<'a>>,
    pub(crate) previous: Option<&'p Previous<'a>>,
    pub(crate) options: &'p Options,
    pub(crate) budget: &'p Budget,
    pub(crate) surveys: Surveys<'a>,
}

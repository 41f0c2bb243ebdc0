//! Writes the answer.

pub(crate) mod answer;
pub(crate) mod bundle;

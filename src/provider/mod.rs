//! What providers do that their schemas do not say, as data.

pub(crate) mod computed_blocks;
pub(crate) mod secrets;

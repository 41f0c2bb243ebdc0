//! What a draft reads.

pub(crate) type View<'a, 'p> = crate::map::model::Model<'a, 'p>;

//! Writes a choice between values, each in the shape that the schema wants.

use crate::map::choices;
use crate::map::draft::Drafter;
use crate::map::draft::put::Manner;
use crate::map::draft::tree::{Filling, Form, SlotId};
use crate::map::gap::Gap;
use crate::template::Node;
use crate::value::Value;

impl<'a> Drafter<'a, '_> {
    pub(super) fn put_choice(
        &mut self,
        slot: SlotId,
        choice: [Value<'a>; 3],
        manner: Manner<'a>,
    ) -> Result<(), Gap> {
        let (form, holder) = (self.tree[slot].form, self.tree[slot].holder);
        let is_one_item = matches!(form, Form::List(_)) && choice.iter().all(|it| !is_collection(*it));
        if is_one_item
            && let Some(item) = self.tree.turn(slot, crate::map::draft::tree::Turn::NewItem, manner.place)
        {
            return self.put_choice(item, choice, manner);
        }
        if !self.tree.members(slot).is_empty() {
            return Err(Gap::inexpressible(
                "a choice cannot be added to what another argument gives the same property",
            ));
        }
        let (name, then, otherwise) = self.lowering(manner.place, holder).named_choice(choice)?;
        let mut branch = |value| {
            let scratch = self.tree.add(form, holder, manner.place);
            self.try_put(scratch, value, manner).map(|()| self.ready_node(scratch))
        };
        let node = match (branch(then)?, branch(otherwise)?) {
            (None, None) => return Ok(()),
            (then, otherwise) => Node::If(self.cx.arena.alloc((
                name,
                then.unwrap_or(Node::NO_VALUE),
                otherwise.unwrap_or(Node::NO_VALUE),
            ))),
        };
        let slot = &mut self.tree[slot];
        (slot.content, slot.place, slot.is_written) = (Filling::Leaf(node), manner.place, manner.is_written);
        Ok(())
    }

    /// An entry of a map that is written as a list of pairs. If its value may be null, the whole pair is the choice.
    pub(super) fn optional_pair(
        &self,
        names: [&'a str; 2],
        key: &'a str,
        member: Value<'a>,
    ) -> Option<Value<'a>> {
        let (arena, mut may_be_null) = (self.cx.arena, false);
        choices::choice(member)?;
        let pair = choices::distribute(arena, member, &mut |it| {
            may_be_null |= it.is_null();
            if it.is_null() { it } else { arena.object(&[(names[0], Value::String(key)), (names[1], it)]) }
        });
        may_be_null.then_some(pair)
    }
}

fn is_collection(value: Value<'_>) -> bool {
    match value {
        Value::Symbol(symbol) => matches!(symbol.kind, crate::value::Kind::List | crate::value::Kind::Other),
        _ => matches!(value, Value::List(_) | Value::Set(_) | Value::Object(_)),
    }
}

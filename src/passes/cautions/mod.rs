//! What Terraform does around its resources, and a stack does not. The plan, the source and the
//! assembled stack go in, and warnings come out. Nothing here changes the template.

mod absent;
mod lifecycle;
mod moves;

pub(crate) use self::absent::absent_block;
use crate::address::Call;
use crate::link::Stack;
use crate::map::model::Model;
use crate::source::{Module, Source};

pub(crate) fn add<'a>(cx: &Model<'a, '_>, source: Option<&Source<'a>>, stack: &mut Stack<'a>) {
    moves::add(cx, source, stack);
    stack.report.warnings.extend(lifecycle::warnings(cx, source));
}

/// The source of the module that a path of calls leads to, if it was sent and still has those calls.
fn module_at<'a, 's>(source: Option<&'s Source<'a>>, path: &[Call<'_>]) -> Option<&'s Module<'a>> {
    let source = source?;
    path.iter().try_fold(source.root()?, |caller, call| source.called(caller, call.name))
}

//! The budget may run out at any point of any stage.

use std::alloc::System;

use tf2cfn::{ErrorCode, MeteredAllocator};

use crate::harness::Case;

#[global_allocator]
static ALLOCATOR: MeteredAllocator<System> = MeteredAllocator::new(System);

#[test]
fn a_budget_gives_the_whole_answer_or_a_refusal_and_nothing_between() {
    let case = Case::fixture("modules");
    let saved = Case::of(case.tfplan.clone().unwrap());
    for mut case in [
        case.clone().json_only(),
        case.clone().option("portable", "true"),
        case.clone().option("stacks", "all").option("custom_resources", "true"),
        case.clone().option("split", "always").previous(case.body()),
        Case::applied("modules").option("mode", "import"),
        saved.option("output", "bundle"),
    ] {
        let (whole, mut refusals) = (case.body(), 0);
        case.limits.max_memory_bytes = 4096;
        let body = loop {
            match case.run() {
                Ok(conversion) => break conversion.body,
                Err(error) => assert_eq!(error.code, ErrorCode::MemoryExceeded),
            }
            refusals += 1;
            case.limits.max_memory_bytes += case.limits.max_memory_bytes / 24;
        };
        assert!(body == whole && refusals > 20, "after {refusals} refusals");
    }
}

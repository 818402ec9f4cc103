//! The real binary on small projects, judged by the real runners. One executable, as each is slow to link.

/// Makes a vitest test and a pytest test of each named function, which takes a `Stack`.
macro_rules! on_each_stack {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn vitest() {
                super::$test(crate::stack::Stack::Vitest);
            }

            #[test]
            fn pytest() {
                super::$test(crate::stack::Stack::Pytest);
            }
        }
    )+};
}

mod generation;
mod stack;

mod aiming;
mod bad_input;
mod check;
mod data;
mod example;
mod gate;
mod hard_code;
mod hazards;
mod interrupt;
mod learning;
mod limits;
mod living;
mod llm;
mod mcp;
mod packs;
mod placeholders;
mod placement;
mod property;
mod readable;
mod recording;
mod reports;
mod settings;
mod shards;
mod sources;
mod steadiness;
mod store;
mod styles;
mod tdd;
mod test_types;
mod tools;
mod workspaces;

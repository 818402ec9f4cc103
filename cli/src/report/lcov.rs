//! Coverage as an lcov tracefile. A count is 1 or 0: how often a place ran is not measured.

use itertools::Itertools;
use precedent_engine::{Explanation, MarkKind, ModuleMap, Reach};

pub fn records(explanation: &Explanation) -> String {
    format!("TN:{}\n{}", super::MAKER, explanation.modules.iter().map(record).join(""))
}

fn record(module: &ModuleMap) -> String {
    let count = |reach: Reach| usize::from(reach != Reach::None);
    let (lines, branches) =
        (module.lines(), module.marks.iter().filter(|mark| mark.kind == MarkKind::Branch).collect_vec());
    let mut entries = vec![format!("SF:{}", crate::terminal::line(&module.source_file))];
    for on_line in branches.chunk_by(|left, right| left.line == right.line) {
        entries.extend((0..).zip(on_line).map(|(at, mark)| format!("BRDA:{},0,{at},{}", mark.line, count(mark.reach))));
    }
    entries.push(format!(
        "BRF:{}\nBRH:{}",
        branches.len(),
        branches.iter().map(|mark| count(mark.reach)).sum::<usize>()
    ));
    entries.extend(lines.iter().map(|(line, reach)| format!("DA:{line},{}", count(*reach))));
    entries.push(format!("LF:{}\nLH:{}", lines.len(), lines.values().copied().map(count).sum::<usize>()));
    entries.join("\n") + "\nend_of_record\n"
}

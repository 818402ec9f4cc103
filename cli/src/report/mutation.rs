//! The mutants, in version 2 of the mutation-testing-report schema.

use precedent_engine::{Explanation, MarkKind, ModuleMap, Reach};
use serde_json::{Map, Value, json};

pub fn document(explanation: &Explanation) -> String {
    let files: Map<_, _> = explanation.modules.iter().map(|it| (it.source_file.to_string(), file(it))).collect();
    let framework = json!({ "name": super::MAKER, "version": env!("CARGO_PKG_VERSION") });
    let document = json!({ "framework": framework, "schemaVersion": "2", "thresholds": { "high": 80, "low": 60 }, "files": files });
    format!("{document}\n")
}

fn file(module: &ModuleMap) -> Value {
    let text = &module.text;
    let starts: Vec<_> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    // The viewer counts in JavaScript's units, from 1.
    let position = |offset: usize| {
        let line = starts.partition_point(|&start| start <= offset);
        json!({ "line": line, "column": text[starts[line - 1]..offset].encode_utf16().count() + 1 })
    };
    let mutants = module.marks.iter().enumerate().filter_map(|(at, mark)| {
        let MarkKind::Mutant { patch, is_caught } = &mark.kind else { return None };
        Some(json!({
            "id": format!("{}:{at}", module.source_file),
            "mutatorName": "Mutant",
            "replacement": patch.text,
            "location": { "start": position(patch.range.start), "end": position(patch.range.end) },
            "status": match (is_caught, mark.reach) {
                (true, _) => "Killed",
                (false, Reach::None) => "NoCoverage",
                (false, _) => "Survived",
            },
        }))
    });
    let language = match module.source_file.extension() {
        Some("py") => "python",
        Some("ts" | "tsx" | "mts" | "cts") => "typescript",
        _ => "javascript",
    };
    json!({ "language": language, "source": text, "mutants": mutants.collect::<Vec<_>>() })
}

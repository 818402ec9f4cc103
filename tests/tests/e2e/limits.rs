//! What is past a limit of size or nesting is refused, within little memory and processor time.

use precedent_tests::Project;

/// 512 MiB, most of which the threads' stacks reserve, and 10 seconds.
const CAPS: &str = "export RAYON_NUM_THREADS=2; ulimit -d 524288; ulimit -t 10";
const HUGE: u64 = 8 << 30;
const DEEP: usize = 100_000;

fn refuses(project: &Project, command: &str, code: i32, cause: &str) {
    let output = project.precedent_after(CAPS, &command.split(' ').collect::<Vec<_>>());
    assert!(output.assert_code(code).to_string().contains(cause), "{output}");
}

/// It takes no room on the disk.
fn write_huge(project: &Project, path: &str) {
    project.write(path, "");
    fs_err::OpenOptions::new().write(true).open(project.path(path)).unwrap().set_len(HUGE).unwrap();
}

#[test]
fn code_that_is_too_large_or_too_deep() {
    let project = Project::pytest(&[("src/fine.py", "def one():\n    return 1\n")]);
    let nested = format!("def test_deep():\n    return {}{}\n", "[".repeat(DEEP), "]".repeat(DEEP));
    for stem in ["src/", "tests/test_"] {
        project.write(&format!("{stem}deep.py"), &nested);
        write_huge(&project, &format!("{stem}huge.py"));
    }
    for (source, cause) in [("src/deep.py", "400 levels"), ("src/huge.py", "2 MiB")] {
        refuses(&project, &format!("generate-tests {source}"), 1, cause);
        refuses(&project, "learn-patterns", 0, cause);
    }
}

#[test]
fn documents_that_are_too_large_or_too_deep() {
    let project = Project::pytest(&[("src/fine.py", "def one():\n    return 1\n")]);
    let nested = format!("{}{}", "[".repeat(DEEP), "]".repeat(DEEP));
    for extension in ["json", "yaml"] {
        project.write(&format!("deep.{extension}"), format!("{{\"const\": {nested}}}"));
        write_huge(&project, &format!("huge.{extension}"));
        refuses(&project, &format!("generate-data --schema deep.{extension}"), 2, "deep.");
        refuses(&project, &format!("generate-data --schema huge.{extension}"), 2, "MiB");
    }
    project.write("many.json", r#"{"type": "array", "contains": true, "minContains": 18446744073709551615}"#);
    refuses(&project, "generate-data --schema many.json", 2, "many.json");
    for command in ["pack add", "generate-tests src --coverage"] {
        refuses(&project, &format!("{command} deep.json"), 2, "deep.json");
        refuses(&project, &format!("{command} huge.json"), 2, "MiB");
    }
    project.write("precedent.toml", format!("packs = {nested}\n"));
    refuses(&project, "generate-tests src", 2, "precedent.toml");
    write_huge(&project, "precedent.toml");
    refuses(&project, "generate-tests src", 2, "MiB");
}

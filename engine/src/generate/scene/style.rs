//! The house style for one test file.

use precedent_corpus::mine::{Style, Suite};
use precedent_corpus::workspace::{Role, Workspace};

use crate::generate::plan::Target;
use crate::generate::plan::borrow::is_borrowed;
use crate::runner::ToolKind;

pub fn house_style(workspace: &Workspace, Target { kit, test_file, .. }: &Target) -> Style {
    let is_test = |suite: &&Suite| {
        suite.tests > 0 && workspace.file(&suite.path).map_or(is_borrowed(suite), |file| file.role == Role::Test)
    };
    let mut style = Style::of_most(kit.suites.iter().filter(is_test).map(|suite| &suite.style));
    // mypy passes over a function without annotations, or refuses it.
    style.annotates = style.annotates.or_else(|| Some(kit.runner.has_tool(ToolKind::Mypy, test_file)));
    style
}

//! The main job.

use crate::{GenerateOptions, GenerateReport, Progress, Result};

pub fn generate_tests(_options: &GenerateOptions, _progress: &dyn Progress) -> Result<GenerateReport> {
    todo!()
}

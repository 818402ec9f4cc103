//! A property: a case with domains in its holes, and a relation for its oracle.

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Step};

use crate::generate::domain::Domain;

#[derive(Clone)]
pub struct Property {
    /// The function or the class under which it stands.
    pub subject: String,
    pub title: String,
    pub params: Vec<(String, Domain)>,
    pub steps: Vec<Step>,
    pub claim: Claim,
    /// It says so much that it is worth a test beside others that catch the same faults, and a near miss is news.
    pub is_law: bool,
}

#[derive(Clone)]
pub enum Claim {
    Equal(Expr, Expr),
    Holds(Expr),
}

impl Property {
    /// Its steps, and last its assertion.
    pub fn test_steps(&self, is_python: bool) -> Vec<Step> {
        let (actual, check) = match self.claim.clone() {
            Claim::Equal(actual, expected) => (actual, Check::Equal(expected)),
            Claim::Holds(condition) if is_python => (condition, Check::Truthy(true)),
            Claim::Holds(condition) => (condition, Check::Same(Expr::Bool(true))),
        };
        self.steps.iter().cloned().chain([Step::Expect { actual, check }]).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.params.iter().map(|(name, _)| name.clone()).collect_vec()
    }
}

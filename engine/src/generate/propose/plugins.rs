//! Tests what a subject makes where the team's tests plug in others of its kind: `createRetryPlugin()` under `plugins`.

use itertools::Itertools;
use precedent_corpus::case::Expr;
use precedent_corpus::mine::{Suite, words};

use super::{Access, Proposer, slots};
use crate::generate::draft::{Builder, Draft};

const HOSTS_PER_SUBJECT: usize = 6;

impl Proposer<'_> {
    /// Each ends with the call that takes the subject's product. The search goes on from what that gives.
    pub fn plugged_in(&mut self, suites: &[(u8, &Suite)]) -> Vec<Draft> {
        let mut found = Vec::new();
        for (index, subject) in self.subjects.iter().enumerate() {
            let (Access::Call(callee), [_, .., kind]) = (&subject.access, &words(&subject.function.name)[..]) else {
                continue;
            };
            let is_socket = |(key, value): &(Expr, Expr)| {
                key.as_text().is_some_and(|key| key.strip_suffix('s').unwrap_or(key) == kind)
                    && (matches!(value, Expr::Seq(_, items) if !items.iter().any(Expr::is_literal))
                        || value.is_function())
            };
            let has_socket = |expr: &Expr| matches!(expr, Expr::Map(entries) if entries.iter().any(is_socket));
            let cases = suites.iter().flat_map(|(_, suite)| &suite.examples).map(|example| &example.case.steps);
            let hosts = cases.filter_map(|steps| {
                let at =
                    steps.iter().position(|step| step.bound_name().is_some() && step.exprs()[0].any(&has_socket))?;
                super::replay::split(steps, at, &|_| false).filter(|host| host.steps.last() == Some(&steps[at]))
            });
            let size = |host: &Draft| host.steps.iter().map(|step| step.exprs()[0].size()).sum::<usize>();
            for mut host in
                hosts.unique_by(|host| host.steps.clone()).k_smallest_by_key(HOSTS_PER_SUBJECT, size).collect_vec()
            {
                let Some(slot) = slots::find(&host.steps, &|expr, _| has_socket(expr)).pop() else { continue };
                let mut builder = Builder::before(&host, slot.step);
                builder.guess(0);
                let product =
                    Expr::Call(Box::new(callee.clone()), self.arguments(&mut builder, &subject.function.params, 0));
                if let Expr::Map(entries) = slot.get_mut(&mut host.steps) {
                    let sockets = entries.iter_mut().filter(|entry| is_socket(entry));
                    sockets.for_each(|(_, value)| *value = Expr::list(vec![product.clone()]));
                }
                builder.insert(&mut host);
                host.looks.clear();
                host.prune();
                found.push(Draft { subject: Some(index), ..host });
            }
        }
        found
    }
}

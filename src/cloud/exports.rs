//! What each attribute of a resource has become.

use crate::maps::IndexMap;
use crate::model::Expr;

/// Each is said as the source's own arguments would say it, and may read resources of the old vocabulary. A gap stands
/// for a part that is lost.
#[derive(Default)]
pub struct Exports {
    /// The instance that has the renamed attributes.
    successor: Option<Expr>,
    /// Old names and new ones. Few are ever read, so their expressions are made on demand.
    renamed: Vec<(&'static str, &'static str)>,
    computed: IndexMap<String, Expr>,
}

impl Exports {
    /// Of two with one old name, the first counts.
    pub fn renaming(successor: Expr, renamed: impl Iterator<Item = (&'static str, &'static str)>) -> Self {
        Self { successor: Some(successor), renamed: renamed.collect(), computed: IndexMap::default() }
    }

    pub fn get(&self, name: &str) -> Option<Expr> {
        self.computed.get(name).cloned().or_else(|| {
            let (_, new) = self.renamed.iter().find(|(old, _)| *old == name)?;
            Some(self.successor.clone()?.attribute(new))
        })
    }

    pub fn set(&mut self, name: &str, value: Option<Expr>) {
        self.renamed.retain(|(old, _)| *old != name);
        match value {
            Some(value) => self.computed.insert(name.to_owned(), value),
            None => self.computed.shift_remove(name),
        };
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, Expr)> {
        let names = self.renamed.iter().map(|(old, _)| *old).chain(self.computed.keys().map(String::as_str));
        names.filter_map(|name| Some((name, self.get(name)?)))
    }
}

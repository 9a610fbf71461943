//! The losses of many templates, by kind.

use stackport::diagnostics::{Code, Severity, StandIn};
use stackport::maps::{IndexMap, IndexSet};

use super::Checked;

/// One kind of loss, and the templates that it blocks.
pub struct Obstacle {
    pub code: Code,
    pub stand_in: Option<StandIn>,
    /// Places in the list of what was checked.
    pub templates: IndexSet<usize>,
    pub example: String,
}

/// The most common first.
pub fn obstacles(checked: &[Checked]) -> Vec<Obstacle> {
    let mut obstacles = IndexMap::default();
    for (place, each) in checked.iter().enumerate() {
        for loss in each.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Loss) {
            let (code, stand_in) = (loss.code, loss.stand_in);
            // Which types are missing is what decides a migration, so each has a line of its own.
            let kind = (code, stand_in, (code == Code::UnsupportedType).then_some(&loss.cause));
            let first = || Obstacle { code, stand_in, templates: IndexSet::default(), example: loss.cause.clone() };
            obstacles.entry(kind).or_insert_with(first).templates.insert(place);
        }
    }
    obstacles.sort_by(|_, left, _, right| right.templates.len().cmp(&left.templates.len()));
    obstacles.into_values().collect()
}

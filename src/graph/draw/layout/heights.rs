//! Moves cells up and down, in their order, until the lines are as level as they can be.

use super::columns::{Cell, Grid, Pin};
use crate::maps::HashMap;

const ROUNDS: u32 = 60;

/// A run of cells that touch, and so move as one.
struct Run {
    cells: usize,
    weight: f64,
    /// Where the column would start if all of it were packed against this run.
    start: f64,
}

/// Gives the bottom of the lowest cell. The highest starts at `top`.
pub fn settle(grid: &mut Grid, top: f64) -> f64 {
    let mut ties: HashMap<usize, Vec<(f64, Pin)>> = HashMap::default();
    for hop in grid.hops.iter().filter(|hop| hop.from.block != hop.to.block) {
        ties.entry(hop.from.block).or_default().push((hop.from.drop, hop.to));
        ties.entry(hop.to.block).or_default().push((hop.to.drop, hop.from));
    }
    grid.cells.iter_mut().for_each(|cell| cell.top = 0.0);
    let columns = grid.columns.clone();
    for round in 0..ROUNDS {
        let slack = (400.0 * 0.88_f64.powf(f64::from(round))).max(0.2);
        for column in columns.iter().chain(columns.iter().rev()) {
            level(grid, column, &ties, slack);
        }
    }

    let placed = || columns.iter().flatten().map(|cell| grid.cell(*cell));
    let highest = placed().map(|cell| cell.top).fold(f64::MAX, f64::min);
    let bottom = placed().map(|cell| cell.top + cell.size.height - highest + top).fold(top, f64::max);
    grid.cells.iter_mut().for_each(|cell| cell.top = (cell.top - highest + top).round());
    bottom.ceil()
}

/// Finds the weighted least squares of one column by pooling neighbours that collide. A line that is within `slack` of
/// level pulls hardest, so that many lines end up straight, and not all of them a little bent.
fn level(grid: &mut Grid, column: &[usize], ties: &HashMap<usize, Vec<(f64, Pin)>>, slack: f64) {
    let mut runs: Vec<Run> = Vec::new();
    let mut offsets = Vec::new();
    let mut above: Option<(Cell, f64)> = None;
    for place in column {
        let cell = grid.cell(*place);
        let offset = above.map_or(0.0, |(above, offset)| offset + above.size.height + gap(above, cell));
        let (mut weight, mut sum) = (f64::EPSILON, 0.0);
        for (drop, other) in ties.get(place).into_iter().flatten() {
            let wanted = grid.height_of(*other) - drop;
            let stiffness = if cell.is_lane() && grid.cell(other.block).is_lane() { 3.0 } else { 1.0 };
            let pull = stiffness / (wanted - cell.top).abs().max(slack);
            (weight, sum) = (weight + pull, sum + pull * wanted);
        }
        let mut run = Run { cells: 1, weight, start: sum / weight - offset };
        while let Some(last) = runs.pop_if(|last| last.start > run.start) {
            let weight = last.weight + run.weight;
            let start = (last.start * last.weight + run.start * run.weight) / weight;
            run = Run { cells: last.cells + run.cells, weight, start };
        }
        runs.push(run);
        offsets.push(offset);
        above = Some((cell, offset));
    }
    let starts = runs.iter().flat_map(|run| std::iter::repeat_n(run.start, run.cells));
    for ((place, offset), start) in column.iter().zip(offsets).zip(starts) {
        if let Some(cell) = grid.cells.get_mut(*place) {
            cell.top = start + offset;
        }
    }
}

fn gap(above: Cell, below: Cell) -> f64 {
    match (above.is_lane(), below.is_lane()) {
        (true, true) => 9.0,
        (false, false) => 14.0,
        _ => 12.0,
    }
}

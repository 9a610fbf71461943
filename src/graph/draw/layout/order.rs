//! Orders each column so that few lines cross.

use super::columns::{Grid, Hop, Pin};
use crate::maps::HashMap;

const SWEEPS: usize = 12;
/// Larger grids get fewer fresh starts, so that the work stays near this many hops in all.
const EFFORT: usize = 3000;
const MOST_STARTS: usize = 12;

/// The hops of each gutter, by the column on its left.
type Gutters = HashMap<usize, Vec<Hop>>;

pub fn untangle(grid: &mut Grid) {
    let mut gutters = Gutters::default();
    for hop in grid.hops.iter().filter(|hop| grid.cell(hop.from.block).column != grid.cell(hop.to.block).column) {
        gutters.entry(grid.cell(hop.from.block).column).or_default().push(*hop);
    }
    let written = grid.columns.clone();
    let mut best = (usize::MAX, written.clone());
    for start in 0..(EFFORT / grid.hops.len().max(1)).clamp(1, MOST_STARTS) {
        grid.columns.clone_from(&written);
        if start > 0 {
            // A fixed scramble: the same graph always gives the same picture.
            let scramble = |cell: &usize| ((*cell as u64 + 1) * (start as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            grid.columns.iter_mut().for_each(|column| column.sort_by_key(scramble));
        }
        (0..grid.columns.len()).for_each(|column| stack(grid, column));
        for sweep in 0..SWEEPS {
            self::sweep(grid, &gutters, (sweep + start) % 2 == 0);
            let crossings = gutters.values().map(|hops| crossings(grid, hops)).sum();
            if crossings < best.0 {
                best = (crossings, grid.columns.clone());
            }
        }
    }
    grid.columns = best.1;
}

/// Sorts each column by where its cells' neighbours are in the column that was sorted before it.
fn sweep(grid: &mut Grid, gutters: &Gutters, is_rightwards: bool) {
    let count = grid.columns.len();
    for step in 1..count {
        let (column, gutter) = if is_rightwards { (step, step - 1) } else { (count - 1 - step, count - 1 - step) };
        let mut pulls: HashMap<usize, (f64, f64)> = HashMap::default();
        for hop in gutters.get(&gutter).into_iter().flatten() {
            let (own, other): (Pin, Pin) = if is_rightwards { (hop.to, hop.from) } else { (hop.from, hop.to) };
            let (sum, count) = pulls.entry(own.block).or_default();
            (*sum, *count) = (*sum + grid.height_of(other), *count + 1.0);
        }
        let Some(cells) = grid.columns.get_mut(column) else { continue };
        // A cell with no neighbour on that side stays below the one above it.
        let mut key = f64::MIN;
        let keyed = |cell: &usize| {
            key = pulls.get(cell).map_or(key, |(sum, count)| sum / count);
            (key, *cell)
        };
        let mut sorted: Vec<_> = cells.iter().map(keyed).collect();
        sorted.sort_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
        *cells = sorted.into_iter().map(|(_, cell)| cell).collect();
        stack(grid, column);
    }
}

/// Puts a column's cells one below the other, so that their heights tell their order.
fn stack(grid: &mut Grid, column: usize) {
    let mut top = 0.0;
    for place in grid.columns.get(column).into_iter().flatten() {
        if let Some(cell) = grid.cells.get_mut(*place) {
            cell.top = top;
            top += cell.size.height + 20.0;
        }
    }
}

fn crossings(grid: &Grid, hops: &[Hop]) -> usize {
    let mut ends: Vec<_> = hops.iter().map(|hop| (grid.height_of(hop.from), grid.height_of(hop.to))).collect();
    ends.sort_by(|left, right| left.0.total_cmp(&right.0).then(left.1.total_cmp(&right.1)));
    let mut seen: Vec<f64> = Vec::new();
    let cross = |(_, end): (f64, f64)| {
        let above = seen.partition_point(|other| *other <= end);
        seen.insert(above, end);
        seen.len() - 1 - above
    };
    ends.into_iter().map(cross).sum()
}

//! Lays out blocks in columns, with a lane through each column for every line that passes it.

use super::{Piece, Point, Shape, Size, Strand, heights, order, ranks};
use crate::maps::{HashMap, IndexSet};

const LEAST_GUTTER: f64 = 44.0;
const WIDEST_GUTTER: f64 = 170.0;
/// How much a gutter widens with the height that its steepest line climbs.
const GUTTER_SLOPE: f64 = 0.2;
const ARROW_LENGTH: f64 = 8.0;
const SHELF_GAP: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub size: Size,
    /// The border on which it lies, if it is a gate.
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// A point on a block's side, `drop` below its top.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub block: usize,
    pub drop: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub from: Pin,
    pub to: Pin,
    pub strand: Strand,
    /// The shape of its last piece.
    pub last: Shape,
}

/// The room to leave round the blocks.
#[derive(Clone, Copy)]
pub struct Frame {
    pub top: f64,
    pub padding: f64,
    pub least_width: f64,
}

pub struct Placed {
    pub size: Size,
    pub corners: Vec<Point>,
    pub pieces: Vec<Piece>,
}

/// A block, or a lane, which has no size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub column: usize,
    pub size: Size,
    pub top: f64,
}

/// Joins a cell to one in the next column, or for a turn to one in its own.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub from: Pin,
    pub to: Pin,
    shape: Shape,
    strand: Strand,
}

/// The blocks come first among the cells, in their order.
pub struct Grid {
    pub cells: Vec<Cell>,
    /// The cells of each column, from the top.
    pub columns: Vec<Vec<usize>>,
    pub hops: Vec<Hop>,
}

impl Cell {
    pub fn is_lane(&self) -> bool {
        self.size.height == 0.0
    }
}

impl Grid {
    fn new(blocks: &[Block], connections: &[Connection], ranks: &HashMap<usize, usize>) -> Self {
        let rank = |block: usize| ranks.get(&block).copied().unwrap_or_default();
        let cell = |(place, block): (usize, &Block)| Cell { column: rank(place), size: block.size, top: 0.0 };
        let mut cells: Vec<_> = blocks.iter().enumerate().map(cell).collect();
        let (mut lanes, mut known, mut hops) = (HashMap::default(), IndexSet::default(), Vec::new());
        for &Connection { from, to, strand, last } in connections {
            let mut lane = |column: usize| {
                let block = *lanes.entry((from.block, from.drop.to_bits(), strand, column)).or_insert_with(|| {
                    cells.push(Cell { column, ..Cell::default() });
                    cells.len() - 1
                });
                Pin { block, drop: 0.0 }
            };
            let mut hop = |from: Pin, to: Pin, shape: Shape| {
                if known.insert((from.block, from.drop.to_bits(), to.block, to.drop.to_bits(), shape, strand)) {
                    hops.push(Hop { from, to, shape, strand });
                }
            };
            let (start, end) = (rank(from.block), rank(to.block));
            let passed: Vec<_> = if start < end { start + 1..end } else { end..start + 1 }.map(&mut lane).collect();
            passed.iter().zip(passed.iter().skip(1)).for_each(|(left, right)| hop(*left, *right, Shape::Onward));
            match (passed.first(), passed.last()) {
                (Some(&leftmost), Some(&rightmost)) if start >= end => {
                    hop(from, rightmost, Shape::TurnOnRight);
                    hop(leftmost, to, Shape::TurnOnLeft);
                    hop(to, to, last);
                }
                (Some(&leftmost), Some(&rightmost)) => {
                    hop(from, leftmost, Shape::Onward);
                    hop(rightmost, to, last);
                }
                _ => hop(from, to, last),
            }
        }
        let mut columns = vec![Vec::new(); ranks.values().max().map_or(0, |last| last + 1)];
        for (place, cell) in cells.iter().enumerate() {
            if let Some(column) =
                columns.get_mut(cell.column).filter(|_| place >= blocks.len() || ranks.contains_key(&place))
            {
                column.push(place);
            }
        }
        Self { cells, columns, hops }
    }

    pub fn cell(&self, place: usize) -> Cell {
        self.cells.get(place).copied().unwrap_or_default()
    }

    pub fn height_of(&self, pin: Pin) -> f64 {
        self.cell(pin.block).top + pin.drop
    }

    /// The left and right edge of each column.
    fn extents(&self, padding: f64) -> Vec<(f64, f64)> {
        let mut gutters: HashMap<usize, f64> = HashMap::default();
        for hop in &self.hops {
            let climb = (self.height_of(hop.from) - self.height_of(hop.to)).abs();
            let before = self.cell(hop.to.block).column + usize::from(hop.shape == Shape::TurnOnRight);
            let gutter = gutters.entry(before).or_default();
            *gutter = gutter.max((LEAST_GUTTER + climb * GUTTER_SLOPE).min(WIDEST_GUTTER));
        }
        let mut right = 0.0;
        let mut extents = Vec::new();
        for place in 0..=self.columns.len() {
            let cells = self.columns.get(place).into_iter().flatten();
            let width = cells.map(|cell| self.cell(*cell).size.width).fold(0.0, f64::max);
            let left = right + gutters.get(&place).copied().unwrap_or(if width > 0.0 { padding } else { 0.0 });
            right = left + width;
            extents.push((left, right));
        }
        extents
    }
}

pub fn place(blocks: &[Block], connections: &[Connection], frame: Frame) -> Placed {
    let ranks = ranks::ranks(blocks, connections);
    let mut grid = Grid::new(blocks, connections, &ranks);
    order::untangle(&mut grid);
    let height = heights::settle(&mut grid, frame.top);

    let mut extents = grid.extents(frame.padding);
    let has_exits = blocks.iter().any(|block| block.side == Some(Side::Right));
    let used = extents.last().map_or(0.0, |(_, right)| *right) + if has_exits { 0.0 } else { frame.padding };
    let corner = |cell: &Cell| Point { x: extents.get(cell.column).map_or(0.0, |(left, _)| *left), y: cell.top };
    let mut corners: Vec<_> = grid.cells.iter().take(blocks.len()).map(corner).collect();

    let loose = corners.iter_mut().zip(blocks).enumerate().filter(|(place, _)| !ranks.contains_key(place));
    let above = Size { width: used, height: if ranks.is_empty() { frame.top - SHELF_GAP } else { height + SHELF_GAP } };
    let shelves = shelve(loose.map(|(_, (corner, block))| (corner, block.size)).collect(), above, frame.padding);
    let size = Size {
        width: used.max(shelves.width).max(frame.least_width),
        height: height.max(shelves.height) + frame.padding,
    };
    if let Some(exits) = extents.iter_mut().rev().nth(1).filter(|_| has_exits) {
        *exits = (size.width, size.width);
    }
    Placed { size, corners, pieces: pieces(&grid, &extents) }
}

/// Puts the blocks that have no connection in rows below the others, and gives the bottom right corner of the rows.
fn shelve(blocks: Vec<(&mut Point, Size)>, above: Size, padding: f64) -> Size {
    let area: f64 = blocks.iter().map(|(_, size)| (size.width + SHELF_GAP) * (size.height + SHELF_GAP)).sum();
    let widest = above.width.max((area * 3.0).sqrt());
    let mut next = Point { x: padding, y: above.height + SHELF_GAP };
    let mut used = Size::default();
    for (corner, size) in blocks {
        if next.x > padding && next.x + size.width + padding > widest {
            next = Point { x: padding, y: used.height + SHELF_GAP };
        }
        *corner = next;
        used = Size {
            width: used.width.max(next.x + size.width + padding),
            height: used.height.max(next.y + size.height),
        };
        next.x += size.width + SHELF_GAP;
    }
    used
}

/// A line bends in the gutters alone, so that it never runs over a block.
fn pieces(grid: &Grid, extents: &[(f64, f64)]) -> Vec<Piece> {
    let extent = |pin: Pin| extents.get(grid.cell(pin.block).column).copied().unwrap_or_default();
    let at = |x: f64, pin: Pin| Point { x, y: grid.height_of(pin) };
    let mut pieces = Vec::new();
    for &Hop { from, to, shape, strand } in &grid.hops {
        let mut add = |from: Point, to: Point, shape: Shape| {
            pieces.extend((from != to).then_some(Piece { from, to, shape, strand }));
        };
        let ((start_left, start_right), (end_left, _)) = (extent(from), extent(to));
        let start = at(start_left + grid.cell(from.block).size.width, from);
        let (before_arrow, end) = (at(end_left - ARROW_LENGTH, to), at(end_left, to));
        match shape {
            _ if from.block == to.block => add(before_arrow, end, shape),
            Shape::Onward | Shape::Arrow => {
                add(start, at(start_right, from), Shape::Onward);
                add(at(start_right, from), before_arrow, Shape::Onward);
                add(before_arrow, end, shape);
            }
            Shape::TurnOnRight => {
                add(start, at(start_right, from), Shape::Onward);
                add(at(start_right, from), at(start_right, to), shape);
                add(end, at(start_right, to), Shape::Onward);
            }
            Shape::TurnOnLeft => {
                add(at(before_arrow.x, from), start, Shape::Onward);
                add(at(before_arrow.x, from), before_arrow, shape);
            }
        }
    }
    pieces
}

//! A picture that needs no other program. It has no script, link or style sheet, so any viewer shows it.

use unicode_width::UnicodeWidthStr;

use super::layout::{HEADER, Layout, Piece, Point, Shape, Size, Strand, layout};
use super::{Caption, Spell, Stroke, colours, one_line};
use crate::graph::{Graph, Kind, Node, NodeId};
use crate::maps::{HashMap, IndexMap, IndexSet};
use crate::model::Repetition;

/// The lanes of a layout can grow with the square of this.
pub const MOST_SVG_NODES: usize = 1500;

/// The letters of a fixed-width font have a known width, whichever one the viewer has.
const FONT: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const LETTER_WIDTH: f64 = 0.605;
const NAME_SIZE: f64 = 13.0;
const SMALL_SIZE: f64 = 10.5;
const LINE: f64 = 14.0;
const INSET: f64 = 10.0;
const MARGIN: f64 = 24.0;
const LEGEND_HEIGHT: f64 = 40.0;
const TURN: f64 = 28.0;
const INK: &str = "#0f172a";
const PALE_INK: &str = "#475569";
const LINE_INKS: [&str; 6] = ["#3f6fb5", "#2f8f83", "#8a63b8", "#b07d2b", "#5b6778", "#6b9440"];
const COUNT_INK: &str = "#6d28d9";

/// `None` if the graph has more than [`MOST_SVG_NODES`].
pub fn svg(graph: &Graph, spell: Spell) -> Option<String> {
    if graph.nodes.len() > MOST_SVG_NODES {
        return None;
    }
    let prefix = common_prefix(graph);
    let caption = |(id, node)| {
        let mut caption = Caption::of(node, spell);
        if let Some(short) = prefix.and_then(|prefix| caption.type_name.strip_prefix(prefix)) {
            caption.type_name = short.to_owned();
        }
        (id, caption)
    };
    let captions: HashMap<NodeId, Caption> = graph.entries().map(caption).collect();
    let Layout { size, frames, pieces } =
        layout(graph, &|id, node| captions.get(&id).map_or_else(Size::default, |caption| measure(node, caption)));

    let (mut boxes, mut cards) = (Vec::new(), Vec::new());
    for (id, (corner, size)) in frames {
        if let (Some(node), Some(caption)) = (graph.node(id), captions.get(&id)) {
            let drawn = if node.kind == Kind::Module { &mut boxes } else { &mut cards };
            drawn.push(card(node, caption, corner, size));
        }
    }
    let (legend, legend_width) = legend(graph, prefix, size.height + LEGEND_HEIGHT - INSET);
    let (width, height) =
        ((size.width.max(legend_width) + 2.0 * MARGIN).ceil(), size.height + LEGEND_HEIGHT + 2.0 * MARGIN);
    let body = [boxes, lines(&pieces), cards, legend].concat().join("\n");
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONT}">
<rect width="{width}" height="{height}" fill="#fff"/>
<g transform="translate({MARGIN} {MARGIN})">
{body}
</g>
</svg>
"##
    ))
}

/// The provider's name, where most types start with it. The picture is a fifth narrower without.
fn common_prefix<'g>(graph: &'g Graph) -> Option<&'g str> {
    let typed = graph.nodes.iter().filter(|node| matches!(node.kind, Kind::Resource | Kind::Lookup));
    let mut counts: IndexMap<&str, usize> = IndexMap::default();
    for prefix in typed.clone().filter_map(|node| node.type_name.split_inclusive('_').next()) {
        *counts.entry(prefix).or_default() += 1;
    }
    let half = typed.count() / 2;
    counts.into_iter().find(|(prefix, count)| prefix.ends_with('_') && *count > half.max(3)).map(|(prefix, _)| prefix)
}

fn text_width(text: &str, font_size: f64) -> f64 {
    (text.width() as f64 * font_size * LETTER_WIDTH).ceil()
}

fn measure(node: &Node, caption: &Caption) -> Size {
    let name = text_width(&caption.name, NAME_SIZE);
    let small = caption.lines().skip(1).map(|line| text_width(line, SMALL_SIZE));
    match node.kind {
        Kind::Module => {
            Size { width: name + small.map(|width| width + INSET).sum::<f64>() + 2.0 * INSET, height: HEADER }
        }
        Kind::Resource | Kind::Lookup | Kind::Unconverted => Size {
            width: small.fold(name, f64::max) + 2.0 * INSET,
            height: caption.lines().count() as f64 * LINE + 12.0,
        },
    }
}

fn card(node: &Node, caption: &Caption, corner: Point, size: Size) -> String {
    let Point { x, y } = corner;
    let mut parts = vec![format!("<g><title>{}</title>", escape(&one_line(&node.address, usize::MAX)))];
    if *node.repetition != Repetition::Once && !caption.count.as_ref().is_some_and(|count| count.starts_with("if ")) {
        parts.push(rectangle(node.kind, Point { x: x + 3.0, y: y + 3.0 }, size));
    }
    parts.push(rectangle(node.kind, corner, size));
    let name = Point { x: x + INSET, y: y + if node.kind == Kind::Module { 19.5 } else { 17.0 } };
    parts.push(text(&caption.name, name, &format!(r#"font-size="{NAME_SIZE}" font-weight="bold" fill="{INK}""#)));
    let count_at = if node.kind == Kind::Module {
        Point { x: name.x + text_width(&caption.name, NAME_SIZE) + INSET, ..name }
    } else {
        parts.push(small_text(&caption.type_name, Point { y: name.y + LINE, ..name }, PALE_INK));
        Point { y: y + size.height - 9.0, ..name }
    };
    parts.extend(caption.count.iter().map(|count| small_text(count, count_at, COUNT_INK)));
    parts.concat() + "</g>"
}

fn rectangle(kind: Kind, Point { x, y }: Point, Size { width, height }: Size) -> String {
    let colours = colours(kind);
    let (radius, dashes) = match kind {
        Kind::Resource => (4, ""),
        Kind::Module => (8, ""),
        Kind::Lookup => (12, ""),
        Kind::Unconverted => (4, r#" stroke-dasharray="4 2""#),
    };
    format!(
        r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="{radius}" fill="{}" stroke="{}"{dashes}/>"#,
        colours.fill, colours.border
    )
}

fn text(content: &str, Point { x, y }: Point, attributes: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y:.0}" {attributes}>{}</text>"#, escape(content))
}

fn small_text(content: &str, at: Point, ink: &str) -> String {
    text(content, at, &format!(r#"font-size="{SMALL_SIZE}" fill="{ink}""#))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// One path for the lines from each node, in a colour that its neighbours do not have, so that the eye can follow it.
fn lines(pieces: &[Piece]) -> Vec<String> {
    let mut strands: IndexMap<Strand, Vec<&Piece>> = IndexMap::default();
    for piece in pieces {
        strands.entry(piece.strand).or_default().push(piece);
    }
    let start = |pieces: &[&Piece]| pieces.iter().map(|piece| (piece.from.x as i64, piece.from.y as i64)).min();
    strands.sort_by_cached_key(|_, pieces| start(pieces));
    let mut inks = HashMap::default();
    let mut palette = LINE_INKS.into_iter().cycle();
    let mut draw = |(&(source, stroke), pieces): (&Strand, &Vec<&Piece>)| {
        let ink = match stroke {
            Stroke::Cycle => stroke.colour(),
            Stroke::Value | Stroke::Order => *inks.entry(source).or_insert_with(|| palette.next().unwrap_or(INK)),
        };
        path(pieces.iter().map(|piece| (piece.from, piece.to, piece.shape)), stroke, ink)
    };
    strands.iter().map(&mut draw).collect()
}

fn path(pieces: impl Iterator<Item = (Point, Point, Shape)>, stroke: Stroke, ink: &str) -> String {
    let (mut drawn, mut heads) = (IndexSet::default(), IndexSet::default());
    let (mut data, mut pen) = (String::new(), None);
    for (from, to, shape) in pieces {
        let (start, step) = (format!("M{:.0} {:.0}", from.x, from.y), step(from, to, shape));
        heads.extend((shape == Shape::Arrow).then(|| format!("M{:.0} {:.0}l-8 -3.5v7z", to.x, to.y)));
        if drawn.insert(format!("{start}{step}")) {
            data += if pen == Some(from) { "" } else { &start };
            data += &step;
            pen = Some(to);
        }
    }
    let style = match stroke {
        Stroke::Value => r#"stroke-width="1.3""#,
        Stroke::Order => r#"stroke-width="1.1" stroke-dasharray="4 4""#,
        Stroke::Cycle => r#"stroke-width="2.2""#,
    };
    let heads: String = heads.into_iter().collect();
    format!(r#"<path d="{data}" fill="none" stroke="{ink}" {style}/><path d="{heads}" fill="{ink}"/>"#)
}

fn step(from: Point, to: Point, shape: Shape) -> String {
    let bend = match shape {
        Shape::TurnOnRight => from.x + TURN,
        Shape::TurnOnLeft => from.x - TURN,
        Shape::Onward | Shape::Arrow if from.y == to.y => return format!("H{:.0}", to.x),
        Shape::Onward | Shape::Arrow => f64::midpoint(from.x, to.x),
    };
    format!("C{bend:.0} {:.0} {bend:.0} {:.0} {:.0} {:.0}", from.y, to.y, to.x, to.y)
}

/// Explains what this picture has, and gives its own width.
fn legend(graph: &Graph, prefix: Option<&str>, y: f64) -> (Vec<String>, f64) {
    const SAMPLE: f64 = 30.0;
    let (mut parts, mut x) = (Vec::new(), 0.0);
    let mut add = |sample: &dyn Fn(f64) -> String, room: f64, words: &str| {
        parts.push(sample(x) + &small_text(words, Point { x: x + room, y: y + 4.0 }, PALE_INK));
        x += room + text_width(words, SMALL_SIZE) + MARGIN;
    };
    for (kind, words) in [(Kind::Resource, "resource"), (Kind::Lookup, "look-up"), (Kind::Unconverted, "not converted")]
    {
        if graph.nodes.iter().any(|node| node.kind == kind) {
            let sample = |x| rectangle(kind, Point { x, y: y - 7.0 }, Size { width: SAMPLE, height: 14.0 });
            add(&sample, SAMPLE + 6.0, words);
        }
    }
    for (stroke, words) in
        [(Stroke::Value, "gives a value to"), (Stroke::Order, "comes before"), (Stroke::Cycle, "cycle")]
    {
        if graph.edges.iter().any(|edge| Stroke::of(edge) == stroke) {
            let arrow = |x| (Point { x, y }, Point { x: x + SAMPLE, y }, Shape::Arrow);
            add(&|x| path(std::iter::once(arrow(x)), stroke, stroke.colour()), SAMPLE + 6.0, words);
        }
    }
    if let Some(prefix) = prefix {
        add(&|_| String::new(), 0.0, &format!("types are shown without {}", one_line(prefix, usize::MAX)));
    }
    (parts, x)
}

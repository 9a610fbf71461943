//! The top of the page: the totals, and what stands between them and a whole migration.

use maud::{Markup, html};
use stackport::diagnostics::StandIn;

use super::{Page, VERDICTS, class, label, prose, template};
use crate::cli::check::obstacles::Obstacle;
use crate::cli::check::prospect::{Prospect, Verdict};
use crate::cli::draw::counted;

const OBSTACLES_IN_VIEW: usize = 10;

pub fn totals(prospects: &[Prospect]) -> Markup {
    let count = |verdict| prospects.iter().filter(|prospect| prospect.verdict == verdict).count();
    let present: Vec<_> = VERDICTS.into_iter().map(|it| (it, count(it))).filter(|(_, count)| *count > 0).collect();
    html! {
        section {
            p.lead { (count(Verdict::Converts)) " of " (counted(prospects.len(), "template", "templates")) " convert now." }
            div.bar {
                @for (verdict, count) in &present { span class=(class(*verdict)) style={ "flex:" (count) } {} }
            }
            nav.totals {
                @for (verdict, count) in &present {
                    a class=(class(*verdict)) href={ "#" (class(*verdict)) } { b { (count) } (label(*verdict)) }
                }
            }
        }
    }
}

/// The templates that one option helps.
struct Unlock {
    option: String,
    effect: &'static str,
    alone: Vec<usize>,
    with_others: Vec<usize>,
}

pub fn unlocks(page: &Page) -> Markup {
    let those = |test: &dyn Fn(&Prospect) -> bool| {
        page.entries().filter(|(.., prospect)| test(prospect)).map(|(place, ..)| place).collect()
    };
    let of_stand_in = |stand_in: StandIn| Unlock {
        option: format!("--allow {}", stand_in.name()),
        effect: stand_in.effect(),
        alone: those(&|it| it.stand_ins == [stand_in]),
        with_others: those(&|it| it.stand_ins.len() > 1 && it.stand_ins.contains(&stand_in)),
    };
    let mut unlocks: Vec<_> = StandIn::ALL.into_iter().map(of_stand_in).collect();
    unlocks.sort_by_key(|it| std::cmp::Reverse((it.alone.len() + it.with_others.len(), it.alone.len())));
    unlocks.push(Unlock {
        option: "--keep-in-heat".to_owned(),
        effect: "loses nothing: what does not convert stays in a Heat stack that Terraform manages",
        alone: those(&|it| it.converts_with_heat),
        with_others: Vec::new(),
    });
    unlocks.retain(|it| !it.alone.is_empty() || !it.with_others.is_empty());
    html! {
        @if !unlocks.is_empty() {
            section #unlocks {
                h2 { "What each option would unlock" }
                table {
                    thead { tr { th { "Option" } th { "What it does" } th { "Unlocks by itself" } th { "With other names" } } }
                    tbody {
                        @for unlock in &unlocks {
                            tr {
                                td { code { (unlock.option) } }
                                td { (prose(unlock.effect)) }
                                td { (links(page, &unlock.alone)) }
                                td { (links(page, &unlock.with_others)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub fn without_stand_in(page: &Page, obstacles: &[Obstacle]) -> Markup {
    let obstacles: Vec<_> = obstacles.iter().filter(|obstacle| obstacle.stand_in.is_none()).collect();
    let (common, rare) = obstacles.split_at(obstacles.len().min(OBSTACLES_IN_VIEW));
    html! {
        @if !common.is_empty() {
            section #obstacles {
                h2 { "Losses with no stand-in" }
                (obstacle_table(page, common))
                @if !rare.is_empty() {
                    details.more {
                        summary { (counted(rare.len(), "rarer kind", "rarer kinds")) }
                        (obstacle_table(page, rare))
                    }
                }
            }
        }
    }
}

fn obstacle_table(page: &Page, obstacles: &[&Obstacle]) -> Markup {
    html! {
        table {
            thead { tr { th { "Kind" } th { "For example" } th { "Blocks" } } }
            tbody {
                @for obstacle in obstacles {
                    tr {
                        td { code { (obstacle.code.name()) } }
                        td { (prose(&obstacle.example)) }
                        td { (links(page, &Vec::from_iter(obstacle.templates.iter().copied()))) }
                    }
                }
            }
        }
    }
}

/// A count of templates, which opens to links.
fn links(page: &Page, places: &[usize]) -> Markup {
    html! {
        @if places.is_empty() { span.faint { "none" } } @else {
            details {
                summary { (counted(places.len(), "template", "templates")) }
                ul {
                    @for (place, checked) in places.iter().filter_map(|place| Some((*place, page.checked.get(*place)?))) {
                        li { a href={ "#" (template::anchor(place)) } { (template::name(checked)) } }
                    }
                }
            }
        }
    }
}

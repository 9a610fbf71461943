//! Names for the conditions that stand in place, so that each is written once, in the `conditions` section.

use crate::hot::template::Template;
use crate::model::{Comments, Expr, ExprKind, HeatFunction as Heat};

const LONGEST_WORD: usize = 30;
const LONGEST_NAME: usize = 50;
const RELATIONS: [(&str, &str); 4] = [(">", "above"), (">=", "at_least"), ("<", "below"), ("<=", "at_most")];

pub struct Conditions(pub Vec<(String, Expr, Comments)>);

impl Conditions {
    pub fn of(template: &Template) -> Self {
        let entries = template.conditions.iter();
        Self(
            entries
                .map(|(name, condition)| (name.clone(), condition.value.clone(), condition.comments.clone()))
                .collect(),
        )
    }

    pub fn name(&mut self, condition: &Expr) -> String {
        if let Some((name, ..)) = self.0.iter().find(|(_, known, _)| known == condition) {
            return name.clone();
        }
        let wanted = described(condition, true).filter(|name| name.len() <= LONGEST_NAME).unwrap_or_else(|| {
            condition.descendants().find_map(parameter).map_or("condition".to_owned(), |name| name + "_condition")
        });
        let mut names = std::iter::once(wanted.clone()).chain((2_usize..).map(|number| format!("{wanted}_{number}")));
        let name = names.find(|name| self.0.iter().all(|(taken, ..)| taken != name)).unwrap_or(wanted);
        self.0.push((name.clone(), condition.clone(), Comments::new()));
        name
    }
}

/// Says that the condition holds, or that it does not.
fn described(condition: &Expr, holds: bool) -> Option<String> {
    let ExprKind::Heat(function, arguments) = &condition.kind else { return None };
    let not = if holds { "" } else { "not_" };
    match (function, arguments.as_slice()) {
        (Heat::GetParam, _) => Some(format!("{not}{}", parameter(condition)?)),
        (Heat::Not, [inner]) => described(inner, !holds),
        (Heat::Contains, [item, all]) => {
            Some(format!("{}_{not}in_{}", word(item)?, parameter(all).unwrap_or("list".to_owned())))
        }
        (Heat::Yaql, [expression, _]) => {
            let [name, sign, bound] = *expression.as_text()?.strip_prefix("$.data.")?.split(' ').collect::<Vec<_>>()
            else {
                return None;
            };
            let (_, relation) = RELATIONS.iter().find(|(known, _)| *known == sign)?;
            Some(format!("{}_{not}{relation}_{}", word(&Expr::text(name))?, word(&Expr::text(bound))?))
        }
        (Heat::Equals, [left, right])
            if right.is_null()
                || right.as_text() == Some("")
                || right.as_list() == Some(&[])
                || right.as_map() == Some(&[]) =>
        {
            Some(format!("{}_{}", if holds { "no" } else { "has" }, parameter(left)?))
        }
        (Heat::Equals, [left, right]) => Some(format!("{}_is_{not}{}", parameter(left)?, word(right)?)),
        (Heat::And, [left, right]) if holds => {
            Some(format!("{}_and_{}", described(left, true)?, described(right, true)?))
        }
        (Heat::Or, [left, right]) if holds => {
            Some(format!("{}_or_{}", described(left, true)?, described(right, true)?))
        }
        _ => None,
    }
}

fn parameter(expr: &Expr) -> Option<String> {
    let ExprKind::Heat(Heat::GetParam, path) = &expr.kind else { return None };
    Some(path.iter().filter_map(Expr::as_text).collect::<Vec<_>>().join("_"))
}

fn word(expr: &Expr) -> Option<String> {
    let word = match &expr.kind {
        ExprKind::Text(text) => text.to_lowercase(),
        ExprKind::Number(number) => number.to_string(),
        ExprKind::Bool(value) => value.to_string(),
        _ => parameter(expr)?,
    };
    let is_word =
        word.len() <= LONGEST_WORD && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_word.then_some(word)
}

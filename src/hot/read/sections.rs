//! One template: its sections, conditions and outputs.

use std::path::Path;

use super::latent::{Guards, Latent, Owner};
use super::loader::{Loader, Location};
use super::nested::{Library, Use};
use super::recognise::{self, Content, VERSION_KEY};
use super::registry::Registry;
use super::{parameter, shape, version};
use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::hot::template::Version::{Icehouse, Newton};
use crate::hot::template::{Condition, Output, Template, Version};
use crate::maps::IndexMap;
use crate::model::{Comments, Expr};
use crate::yaml::{Field, Map, Node, Tree};

const SECTIONS: [(&str, Version); 7] = [
    (VERSION_KEY, Icehouse),
    ("description", Icehouse),
    ("parameter_groups", Icehouse),
    ("parameters", Icehouse),
    ("resources", Icehouse),
    ("outputs", Icehouse),
    ("conditions", Newton),
];

const OUTPUT_KEYS: [(&str, Version); 3] = [("description", Icehouse), ("value", Icehouse), ("condition", Newton)];

/// A template before any values are given to it.
pub struct Draft {
    pub template: Template,
    pub latent: Vec<Latent>,
    pub uses: Vec<Use>,
}

/// The state of reading one template.
pub struct Reader<'a, 'l> {
    pub loader: &'a mut Loader<'l>,
    pub library: &'a mut Library,
    pub root: &'a Node,
    pub folder: Location,
    pub version: Version,
    pub registry: &'a Registry,
    pub guards: Guards,
    pub latent: Vec<Latent>,
    pub uses: Vec<Use>,
}

pub fn read(
    tree: &Tree,
    path: &Path,
    registry: &Registry,
    library: &mut Library,
    loader: &mut Loader<'_>,
) -> Option<Draft> {
    let root = &tree.root;
    let Some((map, version)) = root.as_map().and_then(|map| Some((map, map.get(VERSION_KEY)?))) else {
        loader.diagnostics.push(not_a_template(root));
        return None;
    };
    let version = version::read(version, loader.diagnostics);
    version::only_keys(map, "a template", &SECTIONS, version, loader.diagnostics);
    let folder = Location::folder_of(path);
    let (guards, latent, uses) = Default::default();
    let mut reader = Reader { loader, library, root, folder, version, registry, guards, latent, uses };
    let groups = map.get("parameter_groups").filter(|groups| shape::is_truthy(&groups.value));
    let template = Template {
        path: path.to_owned(),
        version,
        comments: head_comments(map),
        description: shape::prose(map, "description"),
        parameter_groups: groups.map(|groups| parameter::groups(groups, reader.loader.diagnostics)).unwrap_or_default(),
        parameters: reader.section(map, "parameters", Reader::parameter),
        conditions: reader.section(map, "conditions", Reader::named_condition),
        resources: reader.section(map, "resources", Reader::resource),
        outputs: reader.section(map, "outputs", Reader::output),
        kept: None,
    };
    Some(Draft { template, latent: reader.latent, uses: reader.uses })
}

fn not_a_template(root: &Node) -> Diagnostic {
    let first = root.as_map().and_then(Map::first);
    let start = root.span.range().start;
    let span = first.map_or(Span::new(root.span.file, start..start), |(_, field)| field.key);
    let (cause, cure) = match recognise::content_of(root) {
        Content::Environment => {
            ("this is an environment, not a template", "name a template, and pass this file with `-e`")
        }
        Content::CloudFormation => {
            ("this is a CloudFormation template, which stackport does not read", "rewrite it in HOT")
        }
        Content::Tosca => ("this is a TOSCA template, and not HOT", "leave out `--from`, and do not nest it in HOT"),
        Content::Template | Content::Other => {
            let misspelt = root.as_map().into_iter().flatten().find(|(key, _)| nearest(key, [VERSION_KEY]).is_some());
            if let Some((key, field)) = misspelt {
                return shape::unknown_key(key, field.key, "a template", &[VERSION_KEY]);
            }
            let cause = if root.is_null() { "this file is empty" } else { "this file has no `heat_template_version`" };
            (cause, "a HOT template opens with a line such as `heat_template_version: 2021-04-16`")
        }
    };
    Diagnostic::error(Code::UnknownDialect, span, cause).cure(cure)
}

/// The comments above the first key, and on the keys that have no entries to carry them.
fn head_comments(map: &Map) -> Comments {
    let is_head =
        |index, name: &str, field: &Field| index == 0 || name == "description" || first_entry(field).is_none();
    let heads = map.iter().enumerate().filter(|(index, (name, field))| is_head(*index, name, field));
    heads.flat_map(|(_, (_, field))| field.comments.clone()).collect()
}

fn first_entry(section: &Field) -> Option<&Field> {
    section.value.as_map()?.values().next()
}

/// The comments in a definition, but for those inside the keys whose expressions carry their own.
pub fn definition_comments(own: Comments, map: &Map, expression_key: &str) -> Comments {
    let inner = map.iter().flat_map(|(key, field)| {
        let below = if key == expression_key { Comments::new() } else { field.value.inner_comments() };
        [field.comments.clone(), below].concat()
    });
    own.into_iter().chain(inner).collect()
}

impl Reader<'_, '_> {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.loader.diagnostics.push(diagnostic);
    }

    fn section<T>(
        &mut self,
        map: &Map,
        name: &str,
        read: fn(&mut Self, &str, &Field, Comments) -> T,
    ) -> IndexMap<String, T> {
        // Heat lets any section be empty but `conditions`.
        let found = map.get_full(name).filter(|(.., section)| shape::is_truthy(&section.value) || name == "conditions");
        let Some((position, _, section)) = found else { return IndexMap::default() };
        let mut heading = if position == 0 { Comments::new() } else { section.comments.clone() };
        let entries = shape::map(section, &format!("`{name}`"), self.loader.diagnostics).into_iter().flatten();
        entries
            .map(|(name, field)| {
                let comments = [std::mem::take(&mut heading), field.comments.clone()].concat().into();
                (name.clone(), read(self, name, field, comments))
            })
            .collect()
    }

    fn named_condition(&mut self, name: &str, field: &Field, comments: Comments) -> Condition {
        let value = if field.value.as_text().is_some() || field.value.is_null() {
            let what = format!("condition `{name}`");
            self.report(shape::mismatch(&what, "a boolean or a function", field.value.describe(), shape::place(field)));
            Expr::gap().at(field.value.span)
        } else {
            self.condition(&field.value)
        };
        Condition { span: field.key, value, comments: [comments, field.value.inner_comments()].concat().into() }
    }

    fn output(&mut self, name: &str, field: &Field, comments: Comments) -> Output {
        let owner = format!("output `{name}`");
        let gap = Expr::gap().at(field.key);
        let Some(map) = shape::map(field, &owner, self.loader.diagnostics) else {
            return Output { span: field.key, description: None, value: gap, condition: None, comments };
        };
        version::only_keys(map, "an output", &OUTPUT_KEYS, self.version, self.loader.diagnostics);
        let condition = field.value.get("condition").filter(|node| !node.is_null()).map(|node| self.condition(node));
        self.guards = Guards { parsed_if: condition.iter().cloned().collect(), owner: Owner::Output };
        let value = shape::required(map, "value", &owner, field.key, self.loader.diagnostics);
        let mut value = value.map_or(gap, |value| self.expression(&value.value));
        self.guards = Guards::default();
        let comments =
            [definition_comments(comments, map, "value"), std::mem::take(&mut value.comments)].concat().into();
        Output { span: field.key, description: shape::prose(map, "description"), value, condition, comments }
    }
}

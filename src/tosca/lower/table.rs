//! Applies the rows of the catalog to a node's properties.

use std::sync::LazyLock;

use super::element::Draft;
use super::inputs::Supplied;
use super::scope::Scope;
use super::values::Want;
use crate::catalog::Constant;
use crate::catalog::huawei::{Absent, Property, Target};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::lowering::checks::listed;
use crate::maps::IndexMap;
use crate::model::{Body, BodyItem, Expr, Function, Type};
use crate::tosca::schema::{self, Evidence, Form, Kind};
use crate::tosca::template::{Call, Pseudo, Term};
use crate::yaml::{Field, Map};

static EMPTY: LazyLock<Map> = LazyLock::new(Map::default);

/// A node's properties, or one map in a list of them.
#[derive(Clone)]
pub struct Site<'a> {
    pub node: &'a str,
    /// What the names of the inputs that it asks for start with.
    pub stem: String,
    pub span: Span,
    pub ty: &'static schema::Type,
    pub fields: &'a Map,
}

/// Whether AOS takes the value for a property that is left out.
fn is_blank(term: &Term) -> bool {
    term.is_null()
        || matches!(term.as_text(), Some("" | "unset"))
        || term.as_list().is_some_and(<[Term]>::is_empty)
        || Call::of(term).and_then(|call| Pseudo::of(call.input()?)) == Some(Pseudo::NoValue)
}

impl<'a> Site<'a> {
    /// The property at a path, unless it is blank.
    pub fn get(&self, path: &str) -> Option<&'a Field> {
        let mut names = path.split('.');
        let first = self.fields.get(names.next()?);
        names.try_fold(first?, |field, name| field.value.as_map()?.get(name)).filter(|field| !is_blank(&field.value))
    }

    pub fn form(&self, path: &str) -> Form {
        self.ty.property(path).map_or(Kind::Any.one(), |property| property.form)
    }

    fn inner(&self, path: &str, stem: String, fields: &'a Map, span: Span) -> Option<Self> {
        Some(Self { node: self.node, stem, span, ty: self.ty.property(path)?.data_type()?, fields })
    }
}

/// Sets the argument at a path, and adds the blocks on the way to it.
pub fn set(body: &mut Body, path: &str, value: Expr) {
    match path.split_once('.') {
        Some((block, name)) if !value.is_null() => body.set_in(block, name, value),
        _ => body.set_before_blocks(path, value),
    }
}

impl<'a> Scope<'a> {
    pub fn property(&mut self, site: &Site, path: &str) -> Option<Expr> {
        self.property_reading(site, path, None)
    }

    /// `instead` is that of a [`Want`].
    pub fn property_reading(
        &mut self,
        site: &Site,
        path: &str,
        instead: Option<(&'static str, &'static str)>,
    ) -> Option<Expr> {
        let (field, key) = (site.get(path)?, path.rsplit('.').next()?);
        if site.ty.property(path).is_some_and(|property| property.evidence == Evidence::Assumed) {
            self.note(
                field.key,
                format!("`{key}` is not in the known part of Huawei's reference, and is read by its name"),
            );
        }
        let value = self.value(&field.value, Want { key, instead, ..Want::of(site.form(path)) });
        let inner = Call::of(&field.value).map(|_| field.value.inner_comments()).unwrap_or_default();
        Some(value.commented([field.comments.clone(), inner].concat()))
    }

    /// A new input, for an argument that Terraform needs.
    pub fn ask(&mut self, site: &Site, argument: &str, form: Form) -> Expr {
        let name = format!("{}_{}", site.stem, argument.replace('.', "_"));
        let cause =
            format!("Terraform needs `{argument}`, which the blueprint does not say, so the input `{name}` takes it");
        self.diagnostics.push(Diagnostic::note(Code::MissingProperty, site.span, cause));
        self.inputs.ask(name, form, &format!("{argument} of {}", site.node))
    }

    pub fn needed(&mut self, site: &Site, path: &str, argument: &str) -> Expr {
        self.property(site, path).unwrap_or_else(|| self.ask(site, argument, site.form(path)))
    }

    pub fn body(&mut self, site: &Site<'a>, rows: &[Property]) -> Body {
        self.unlisted(site.fields, "", &rows.iter().map(|row| row.name).collect::<Vec<_>>());
        let mut body = Body::default();
        let mut documents: IndexMap<&str, Vec<(&str, Expr)>> = IndexMap::default();
        for row in rows {
            let field = site.get(row.name);
            if let Some((field, note)) = field.zip(row.note) {
                self.note(field.key, note);
            }
            match (row.target, field) {
                (Target::Argument(path), _) => set(&mut body, path, self.argument(site, row, rows, path)),
                (Target::Json(argument, key), _) => {
                    let value = self.argument(site, row, rows, key);
                    documents.entry(argument).or_default().extend((!value.is_null()).then_some((key, value)));
                }
                (Target::Blocks(block, fields), _) => {
                    let mut items = self.items(site, row.name, block);
                    if field.is_none() && matches!(row.absent, Absent::Asked) {
                        items.extend(site.inner(row.name, format!("{}_{block}", site.stem), &EMPTY, site.span));
                    }
                    for item in items {
                        body.add_block(block, self.body(&item, fields));
                    }
                }
                (Target::Only(values), Some(field)) => self.only(site, row.name, field, values),
                (Target::Handling(why), Some(field)) => {
                    self.note(field.key, format!("`{}` is left out: {why}", row.name))
                }
                _ => {}
            }
        }
        for (argument, entries) in documents {
            set(&mut body, argument, Expr::object(entries).through(Function::JsonEncode));
        }
        body
    }

    /// Null where nothing is written.
    fn argument(&mut self, site: &Site, row: &Property, rows: &[Property], argument: &str) -> Expr {
        let is_due = row.with.is_none_or(|other| site.get(other).is_some())
            && row.without.is_none_or(|other| site.get(other).is_none());
        let Some(value) = self.converted(site, row, rows) else {
            return if is_due { self.absent(site, row, rows, argument) } else { Expr::null() };
        };
        // An input that may be blank falls back as a property that is left out does.
        let is_set = self.inputs.is_set(&value);
        match row.absent {
            _ if !is_due || is_set.as_bool() == Some(true) => value,
            Absent::GeneratedName | Absent::Default(_) | Absent::StackNamespace | Absent::StackCluster => {
                let fallback = self.absent(site, row, rows, argument);
                if self.inputs.known(&value).contains(&"unset".into()) || value.ty().non_null() != &Type::Text {
                    is_set.choose(value, fallback)
                } else {
                    Expr::call(Function::Coalesce, [value, fallback])
                }
            }
            Absent::Nothing | Absent::Asked | Absent::Noted(_) => value,
        }
    }

    fn absent(&mut self, site: &Site, row: &Property, rows: &[Property], argument: &str) -> Expr {
        match row.absent {
            Absent::Nothing => Expr::null(),
            Absent::Default(value) => self.convert(value.into(), site, row, rows),
            Absent::GeneratedName => {
                let cause = format!("AOS would make up `{}`; here it is the stack's name and the node's", row.name);
                self.diagnostics.push(Diagnostic::note(Code::GeneratedName, site.span, cause));
                self.generated_name(site)
            }
            Absent::Asked => self.ask_for(site, row, argument),
            Absent::StackCluster => self.inputs.supply(Supplied::Cluster),
            Absent::StackNamespace => self.inputs.supply(Supplied::Namespace),
            Absent::Noted(note) => {
                self.note(site.span, note);
                Expr::null()
            }
        }
    }

    pub fn generated_name(&mut self, site: &Site) -> Expr {
        Expr::template([self.inputs.supply(Supplied::StackName), Expr::text(format!("-{}", site.node))])
    }

    fn only(&mut self, site: &Site, path: &str, field: &Field, values: &[Constant]) {
        let allowed: Vec<_> = values.iter().filter_map(|value| Expr::from(*value).literal()).collect();
        let Some(value) = self.property(site, path) else { return };
        let cause = format!("the provider has no `{path}`, and always builds what {} asks for", listed(&allowed));
        if !self.inputs.restrict(&value, &allowed) {
            let loss = Diagnostic::loss(Code::UnsupportedValue, field.key, cause).cure("remove it");
            self.diagnostics.push(loss.stand_in(StandIn::DropProperties));
        } else if value.literal().is_none() {
            let cause = format!("{cause}, so the input takes nothing else");
            self.diagnostics.push(Diagnostic::note(Code::RestrictedValue, field.key, cause));
        }
    }

    /// The maps that a property holds: one, or a list of them. `word` names them in inputs.
    pub fn items<'s>(&mut self, site: &Site<'s>, path: &str, word: &str) -> Vec<Site<'s>> {
        let Some(field) = site.get(path) else { return Vec::new() };
        let items = field.value.as_list().unwrap_or(std::slice::from_ref(&field.value));
        let sites = items.iter().zip(1..).filter(|(item, _)| !is_blank(item)).filter_map(|(item, number)| {
            let stem =
                if number == 1 { format!("{}_{word}", site.stem) } else { format!("{}_{word}_{number}", site.stem) };
            site.inner(path, stem, self.written_map(item, path)?, field.key)
        });
        sites.collect()
    }

    pub fn written_map<'t>(&mut self, term: &'t Term, path: &str) -> Option<&'t Map> {
        if Call::of(term).is_none() {
            return term.as_map();
        }
        let cause = format!("`{path}` is computed as a whole, and each of its parts goes to another argument");
        let loss = Diagnostic::loss(Code::UnsupportedValue, term.span, cause);
        self.diagnostics.push(loss.cure("write its keys in place, with functions for their values"));
        None
    }

    /// Reports the properties that are not among the listed paths.
    pub fn unlisted(&mut self, fields: &Map, parent: &str, listed: &[&str]) {
        for (name, field) in fields.iter().filter(|(_, field)| !is_blank(&field.value)) {
            let path = format!("{parent}{name}");
            let inside = format!("{path}.");
            if listed.iter().any(|listed| listed.starts_with(&inside)) {
                if let Some(inner) = self.written_map(&field.value, &path) {
                    self.unlisted(inner, &inside, listed);
                }
            } else if !listed.contains(&path.as_str()) || name.contains('.') {
                let cause = format!("`{path}` has no known counterpart in Terraform");
                let loss = Diagnostic::loss(Code::UnsupportedProperty, field.key, cause).cure("remove it");
                self.diagnostics.push(loss.stand_in(StandIn::DropProperties));
            }
        }
    }

    /// The resources that the maps in a property become. One whose first field is `unset` stands for none.
    pub fn companions(&mut self, draft: &mut Draft<'a>, rows: &[Property]) {
        for row in rows {
            let Target::Resources { provider, owner, fields } = row.target else { continue };
            let word = provider.rsplit('_').next().unwrap_or(provider);
            for item in self.items(&draft.site.clone(), row.name, word) {
                let first = fields.first().and_then(|first| item.fields.get(first.name));
                if first.is_some_and(|first| is_blank(&first.value)) {
                    continue;
                }
                let mut body = Body::default();
                body.set(owner, draft.own("id"));
                body.0.extend(self.body(&item, fields).0);
                let is_wanted = match body.0.get(1) {
                    Some(BodyItem::Argument(first)) => self.inputs.is_set(&first.value),
                    _ => Expr::bool(true),
                };
                draft.accompany(provider, &self.taken_labels.claim(&item.stem), draft.repetition_if(is_wanted), body);
            }
        }
    }
}

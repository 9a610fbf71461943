//! Expressions and types.

use super::Writer;
use super::json::Json;
use crate::diagnostics::Span;
use crate::model::{Address, Expr, ExprKind, Presence, Reference, Type};
use crate::native::words::{self, word};

impl Writer<'_> {
    /// `within` is the nearest location round it, which stands for its own if that tells no more.
    pub fn expr(&self, expr: &Expr, within: Span) -> Json {
        let is_scalar =
            matches!(expr.kind, ExprKind::Null | ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::Number(_));
        let is_implied = match self.places.start(expr.span).zip(self.places.start(within)) {
            Some(((file, own), (outer_file, outer))) if file == outer_file => {
                own == outer || own.0 == outer.0 && (is_scalar || expr.as_list().is_some())
            }
            _ => false,
        };
        let span = if is_implied { Span::NONE } else { expr.span };
        let at = self.places.location(span, within);
        let is_bare = at.is_none() && expr.declared.is_none() && expr.comments.is_empty();
        let tree = match self.tree(expr, self.places.inside(span, within)) {
            tree @ Json::Object(_) => tree,
            bare if is_bare => return bare,
            bare => Json::of(if is_scalar { "literal" } else { "list" }, bare),
        };
        tree.maybe("type", expr.declared.as_ref().map(ty)).filled("comments", &expr.comments).maybe("at", at)
    }

    pub fn exprs(&self, exprs: &[Expr], within: Span) -> Json {
        exprs.iter().map(|expr| self.expr(expr, within)).collect()
    }

    fn tree(&self, expr: &Expr, within: Span) -> Json {
        let part = |part: &Expr| self.expr(part, within);
        let call = |name: &str, arguments: &[Expr]| Json::of("call", name).with("with", self.exprs(arguments, within));
        let operation = |operator: &str| {
            Json::of("operator", operator).with("with", expr.parts().into_iter().map(part).collect::<Json>())
        };
        match &expr.kind {
            ExprKind::Number(number) if !number.as_f64().is_finite() => Json::of("gap", true),
            ExprKind::Heat(..) | ExprKind::Gap => Json::of("gap", true),
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {
                expr.literal().iter().map(Json::from).next().unwrap_or(Json::of("gap", true))
            }
            ExprKind::List(items) => self.exprs(items, within),
            ExprKind::Map(entries) => {
                let pairs = entries.iter().map(|entry| Json::List(vec![part(&entry.key), part(&entry.value)]));
                Json::of("map", pairs.collect::<Json>())
            }
            ExprKind::Template(parts) => Json::of("join", self.exprs(parts, within)),
            ExprKind::File(file) => {
                let key = self.embed(file);
                Json::of("file", &key).maybe("path", (key != file.path).then_some(&file.path))
            }
            ExprKind::TemplateFile(file) => Json::of("template_file", &file.path)
                .with("variables", Json::object(file.variables.iter().map(|(name, value)| (name, part(value)))))
                .with("content", part(&file.template)),
            ExprKind::Reference(named) => reference(named),
            ExprKind::Attribute(base, name) => Json::of("attribute", name).with("of", part(base)),
            ExprKind::Index(base, key) => Json::of("index", part(key)).with("of", part(base)),
            ExprKind::Splat(base, chain) => Json::of("splat", part(chain)).with("of", part(base)),
            ExprKind::Call(function, arguments) => call(function.name(), arguments),
            ExprKind::SpreadCall(function, arguments) => call(function.name(), arguments).with("spread", true),
            ExprKind::ProviderCall(called) => call(&called.function, &called.arguments)
                .with("provider", &called.provider.join("."))
                .flag("spread", called.spread),
            ExprKind::Unary(operator, _) => operation(word(words::UNARY, operator)),
            ExprKind::Binary(operator, ..) => operation(word(words::BINARY, operator)),
            ExprKind::Conditional(test, then, otherwise) => {
                Json::of("if", part(test)).with("then", part(then)).with("else", part(otherwise))
            }
            ExprKind::For(each) => Json::of("for", &each.item)
                .maybe("position", each.index.as_ref())
                .with("in", part(&each.source))
                .maybe("where", each.filter.as_ref().map(part))
                .maybe("key", each.key.as_ref().map(part))
                .with("value", part(&each.value))
                .flag("grouped", each.grouped),
        }
    }
}

pub fn address(address: &Address) -> Json {
    Json::of(word(words::MODES, &address.mode), &format!("{}.{}", address.type_name, address.label))
}

pub fn reference(reference: &Reference) -> Json {
    match reference {
        Reference::Input(name) => Json::of("input", name),
        Reference::Local(name) => Json::of("local", name),
        Reference::Module(name) => Json::of("module", name),
        Reference::Bound(name) => Json::of("bound", name),
        Reference::Resource(named) => address(named),
        Reference::CountIndex
        | Reference::EachKey
        | Reference::EachValue
        | Reference::SplatItem
        | Reference::Path(_)
        | Reference::Workspace
        | Reference::SelfValue => Json::of("context", word(words::CONTEXT, reference)),
    }
}

pub fn ty(whole: &Type) -> Json {
    match whole {
        Type::Any | Type::Null | Type::Bool | Type::Number | Type::Text | Type::Id | Type::Config => {
            word(words::PLAIN_TYPES, whole).into()
        }
        Type::List(item) => Json::of("list", ty(item)),
        Type::Set(item) => Json::of("set", ty(item)),
        Type::Map(item) => Json::of("map", ty(item)),
        Type::Nullable(inner) => Json::of("nullable", ty(inner)),
        Type::Tuple(items) => Json::of("tuple", items.iter().map(ty).collect::<Json>()),
        Type::Object(fields) => {
            let optional = fields.iter().filter_map(|(name, field)| match &field.presence {
                Presence::Required => None,
                Presence::Optional(default) => Some((name, default.into())),
            });
            Json::of("object", Json::object(fields.iter().map(|(name, field)| (name, ty(&field.ty)))))
                .filled("optional", Json::object(optional))
        }
    }
}

//! Expressions and types.

use std::rc::Rc;

use super::Reader;
use super::json::{Fields, Json, Read, is_name};
use super::scope::Scope;
use crate::diagnostics::Span;
use crate::maps::IndexMap;
use crate::model::{
    Address, EmbeddedFile, Entry, Expr, ExprKind, Field, For, Function, Presence, ProviderCall, Reference,
    TemplateFile, Type,
};
use crate::native::words;

const KINDS: [&str; 22] = [
    "literal",
    "list",
    "map",
    "join",
    "file",
    "template_file",
    "attribute",
    "index",
    "splat",
    "call",
    "operator",
    "if",
    "for",
    "gap",
    "input",
    "local",
    "module",
    "bound",
    "context",
    "resource",
    "data",
    "ephemeral",
];

impl Reader<'_> {
    pub fn expr<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Expr> {
        let expr = self.part(json, within)?;
        self.scope.borrow().iter().try_for_each(|scope| scope.check(&expr)).map_err(|cause| json.damage(cause))?;
        Ok(expr)
    }

    /// An expression that names an object, as in `depends_on`.
    pub fn object<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Expr> {
        match self.expr(json, within)? {
            expr if expr.root_reference().is_some() || expr.has_gap() => Ok(expr),
            _ => Err(json.damage("this should be a reference")),
        }
    }

    /// An argument's name, or a way into its value.
    pub fn path<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Expr> {
        match self.part(json, within)? {
            expr if matches!(expr.references().collect::<Vec<_>>()[..], [Reference::Bound(_)])
                && expr.root_reference().is_some() =>
            {
                Ok(expr)
            }
            _ => Err(json.damage("this should name an argument, with `bound`")),
        }
    }

    /// Reads with more variables in scope.
    pub fn seeing<'v, T>(&self, variables: impl IntoIterator<Item = &'v str>, read: impl FnOnce() -> T) -> T {
        let inner = self.scope.borrow().as_ref().map(|outer| outer.with(variables));
        self.in_scope(inner, read)
    }

    /// Reads settings, whose bare words are Terraform's own.
    pub fn without_scope<T>(&self, read: impl FnOnce() -> T) -> T {
        self.in_scope(None, read)
    }

    fn in_scope<T>(&self, scope: Option<Scope>, read: impl FnOnce() -> T) -> T {
        let outer = self.scope.replace(scope);
        let result = read();
        self.scope.replace(outer);
        result
    }

    fn part<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Expr> {
        if json.is_list() {
            return Ok(Expr::from(ExprKind::List(self.exprs(json, within)?)).at(within));
        } else if !json.is_object() {
            return Ok(Expr::from(scalar(json)?).at(within));
        }
        let mut fields = json.fields()?;
        let span = self.location(fields.take("at"), within)?.or(within);
        let kind = self.tree(&mut fields, span)?;
        let expr = Expr { kind, span, declared: fields.optional("type", ty)?, comments: fields.comments()? };
        fields.done(expr)
    }

    fn exprs<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Vec<Expr>> {
        json.each(|item| self.part(item, within))
    }

    fn tree<'a>(&self, fields: &mut Fields<'a>, span: Span) -> Read<'a, ExprKind> {
        let part = |json: Json<'a>| self.part(json, span);
        let boxed = |json: Json<'a>| part(json).map(Box::new);
        let (kind, head) = fields.kind(&KINDS)?;
        Ok(match kind {
            "literal" => scalar(head)?,
            "list" => ExprKind::List(self.exprs(head, span)?),
            "map" => ExprKind::Map(head.each(|pair| match pair.items()?.as_slice() {
                [key, value] => Ok(Entry { key: part(*key)?, value: part(*value)? }),
                _ => Err(pair.damage("this should be a key and a value")),
            })?),
            "join" => ExprKind::Template(self.exprs(head, span)?),
            "file" => self.file(head, fields)?,
            "template_file" => {
                let variables = fields.entries("variables")?.into_iter().map(|(name, value)| Ok((name, part(value)?)));
                let (variables, template) = (variables.collect::<Read<_>>()?, part(fields.need("content")?)?);
                ExprKind::TemplateFile(Box::new(TemplateFile { path: head.text()?, template, variables }))
            }
            "attribute" => ExprKind::Attribute(boxed(fields.need("of")?)?, head.text()?),
            "index" => ExprKind::Index(boxed(fields.need("of")?)?, boxed(head)?),
            "splat" => ExprKind::Splat(boxed(fields.need("of")?)?, boxed(head)?),
            "call" => self.function_call(head, fields, span)?,
            "operator" => match fields.need("with")?.items()?.as_slice() {
                [only] => ExprKind::Unary(head.word(words::UNARY)?, boxed(*only)?),
                [left, right] => ExprKind::Binary(head.word(words::BINARY)?, boxed(*left)?, boxed(*right)?),
                _ => return Err(head.damage("an operator takes one operand or two")),
            },
            "if" => ExprKind::Conditional(boxed(head)?, boxed(fields.need("then")?)?, boxed(fields.need("else")?)?),
            "for" => self.comprehension(head, fields, span)?,
            "gap" => {
                self.gaps.borrow_mut().push(span);
                ExprKind::Gap
            }
            _ => ExprKind::Reference(reference(kind, head)?),
        })
    }

    fn file<'a>(&self, head: Json<'a>, fields: &mut Fields<'a>) -> Read<'a, ExprKind> {
        let key = head.text()?;
        let path = fields.text("path")?.unwrap_or_else(|| key.clone());
        let mut embedded = self.embedded.borrow_mut();
        if let Some(known) = embedded.get(&key).filter(|known| known.path == path) {
            return Ok(ExprKind::File(Rc::clone(known)));
        }
        let content = self.carried.files.get(&key).and_then(|file| String::from_utf8(file.bytes.clone()).ok());
        let content = content.ok_or_else(|| head.damage("`files` has no text of this name"))?;
        let file = Rc::new(EmbeddedFile { path, content });
        embedded.insert(key, Rc::clone(&file));
        Ok(ExprKind::File(file))
    }

    fn function_call<'a>(&self, head: Json<'a>, fields: &mut Fields<'a>, span: Span) -> Read<'a, ExprKind> {
        let (name, arguments) = (head.name()?, self.exprs(fields.need("with")?, span)?);
        let spread = fields.flag("spread")?;
        if spread && arguments.is_empty() {
            return Err(head.damage("this has no argument to spread"));
        }
        if let Some(provider) = fields.optional("provider", dotted)? {
            return Ok(ExprKind::ProviderCall(Box::new(ProviderCall { provider, function: name, arguments, spread })));
        }
        let function = Function::from_name(&name).ok_or_else(|| head.damage("there is no such function"))?;
        Ok(if spread { ExprKind::SpreadCall(function, arguments) } else { ExprKind::Call(function, arguments) })
    }

    fn comprehension<'a>(&self, item: Json<'a>, fields: &mut Fields<'a>, span: Span) -> Read<'a, ExprKind> {
        let part = |json| self.part(json, span);
        Ok(ExprKind::For(Box::new(For {
            index: fields.optional("position", Json::name)?,
            item: item.name()?,
            source: part(fields.need("in")?)?,
            key: fields.optional("key", part)?,
            value: part(fields.need("value")?)?,
            grouped: fields.flag("grouped")?,
            filter: fields.optional("where", part)?,
        })))
    }
}

fn scalar(json: Json<'_>) -> Read<'_, ExprKind> {
    if json.is_list() || json.is_object() {
        return Err(json.damage("this should be text, a number, true, false or null"));
    }
    Ok(Expr::from(json.value()?).kind)
}

fn dotted(json: Json<'_>) -> Read<'_, Vec<String>> {
    let names: Vec<_> = json.text()?.split('.').map(str::to_owned).collect();
    if names.iter().all(|name| is_name(name)) { Ok(names) } else { Err(json.damage("these are not names")) }
}

pub fn address<'a>(kind: &str, json: Json<'a>) -> Read<'a, Address> {
    let mode = words::MODES.iter().find(|(word, _)| *word == kind).map(|(_, mode)| *mode);
    match (mode, <[String; 2]>::try_from(dotted(json)?)) {
        (Some(mode), Ok([type_name, label])) => Ok(Address::new(mode, type_name, label)),
        _ => Err(json.damage("this should be a type and a name, with a dot between them")),
    }
}

pub fn reference<'a>(kind: &str, json: Json<'a>) -> Read<'a, Reference> {
    Ok(match kind {
        "input" => Reference::Input(json.name()?),
        "local" => Reference::Local(json.name()?),
        "module" => Reference::Module(json.name()?),
        "bound" => Reference::Bound(json.name()?),
        "context" => json.word(words::CONTEXT)?,
        _ => Reference::Resource(address(kind, json)?),
    })
}

pub fn ty(json: Json<'_>) -> Read<'_, Type> {
    if !json.is_object() {
        return json.word(words::PLAIN_TYPES);
    }
    let mut fields = json.fields()?;
    let whole = match fields.kind(&["list", "set", "map", "nullable", "tuple", "object"])? {
        ("list", item) => Type::list(ty(item)?),
        ("set", item) => Type::set(ty(item)?),
        ("map", item) => Type::map(ty(item)?),
        ("nullable", inner) => Type::Nullable(Rc::new(ty(inner)?)),
        ("tuple", items) => Type::tuple(items.each(ty)?),
        (_, members) => {
            let mut optional = fields.optional("optional", Json::fields)?;
            let mut read = IndexMap::default();
            for (name, member) in members.entries()? {
                let default = optional.as_mut().and_then(|optional| optional.take(&name)).map(Json::value);
                let presence = default.transpose()?.map_or(Presence::Required, Presence::Optional);
                read.insert(name, Field { ty: ty(member)?, presence });
            }
            optional.map_or(Ok(()), |optional| optional.done(()))?;
            Type::Object(Rc::new(read))
        }
    };
    fields.done(whole)
}

//! What a provider says that its configuration and its objects hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::value::{self, Path, Step};
use crate::eval::{self, Val};
use crate::model::{Field, Presence, Type, Value};

pub struct Schema {
    /// That of the stored form, which the provider upgrades.
    pub version: i64,
    pub shape: Shape,
}

/// The members of an object: a resource, a block or a nested attribute.
pub struct Shape {
    pub members: BTreeMap<String, Member>,
    pub ty: Type,
    has_sensitive: bool,
}

pub struct Member {
    pub ty: Type,
    pub form: Form,
    pub traits: Traits,
}

pub enum Form {
    Plain,
    /// An argument whose objects have members with traits of their own.
    Nested(Nested),
    Block(Nested, Bounds),
}

/// A block has none of these.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    /// Sent with the configuration, and null in every plan and state.
    pub write_only: bool,
}

pub struct Nested {
    pub nesting: Nesting,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    Single,
    /// A single block that is empty, not null, when absent.
    Group,
    List,
    Set,
    Map,
}

/// How many blocks there may be.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub least: usize,
    pub most: Option<usize>,
}

impl Shape {
    pub fn new(members: impl IntoIterator<Item = (String, Member)>) -> Self {
        let members: BTreeMap<_, _> = members.into_iter().collect();
        let ty = Type::object(members.iter().map(|(name, member)| (name.clone(), member.ty.clone())));
        let has_sensitive = members
            .values()
            .any(|member| member.traits.sensitive || member.nested().is_some_and(|nested| nested.shape.has_sensitive));
        Self { members, ty, has_sensitive }
    }

    /// The object with this value for each member.
    pub fn object(&self, mut value: impl FnMut(&str, &Member) -> Val) -> Val {
        Val::object(self.members.iter().map(|(name, member)| (name.clone(), value(name, member))))
    }

    /// What an empty body gives.
    pub fn empty(&self) -> Val {
        self.object(|_, member| member.absent())
    }

    pub fn null(&self) -> Val {
        Val::null_of(&self.ty)
    }

    /// The object with each member changed. Null and unknown stay as they are.
    pub fn changed(&self, object: &Val, change: impl Fn(&Member, &Val) -> Val) -> Val {
        value::with_parts(object, |step, part| {
            step.name()
                .and_then(|name| self.members.get(name))
                .map_or_else(|| part.clone(), |member| change(member, part))
        })
    }

    /// The object with the marks that the schema asks for.
    pub fn marked(&self, object: &Val) -> Val {
        if !self.has_sensitive {
            return object.clone();
        }
        self.changed(object, |member, part| match member.nested() {
            Some(nested) if !member.traits.sensitive => nested.each(part, |_, inner| nested.shape.marked(inner)),
            _ => part.clone().sensitive_if(member.traits.sensitive),
        })
    }

    /// The innermost member on a path.
    pub fn member_at(&self, path: &Path) -> Option<&Member> {
        let mut names = path.0.iter().filter(|step| matches!(step, Step::Attribute(_))).filter_map(Step::name);
        let mut member = self.members.get(names.next()?)?;
        while let (Some(nested), Some(name)) = (member.nested(), names.next()) {
            member = nested.shape.members.get(name)?;
        }
        Some(member)
    }
}

impl Member {
    pub fn plain(ty: Type, traits: Traits) -> Self {
        Self { ty, form: Form::Plain, traits }
    }

    pub fn nested_attribute(nested: Nested, traits: Traits) -> Self {
        Self { ty: nested.nesting.holding(nested.shape.ty.clone()), form: Form::Nested(nested), traits }
    }

    pub fn block(nested: Nested, bounds: Bounds) -> Self {
        // Blocks with a dynamic attribute may differ in type, so they are a tuple or an object.
        let ty = match matches!(nested.nesting, Nesting::List | Nesting::Map) && eval::has_any(&nested.shape.ty) {
            true => Type::Any,
            false => nested.nesting.holding(nested.shape.ty.clone()),
        };
        Self { ty, form: Form::Block(nested, bounds), traits: Traits::default() }
    }

    pub fn nested(&self) -> Option<&Nested> {
        match &self.form {
            Form::Plain => None,
            Form::Nested(nested) | Form::Block(nested, _) => Some(nested),
        }
    }

    pub fn as_block(&self) -> Option<&Nested> {
        if let Form::Block(nested, _) = &self.form { Some(nested) } else { None }
    }

    /// Whether only the provider sets it.
    pub fn is_read_only(&self) -> bool {
        self.traits.computed && !self.traits.optional && !self.traits.required
    }

    /// Its value where the configuration does not name it.
    pub fn absent(&self) -> Val {
        match self.as_block().map(|nested| (nested.nesting, &nested.shape)) {
            None | Some((Nesting::Single, _)) => Val::null_of(&self.ty),
            Some((Nesting::Group, shape)) => shape.empty(),
            Some((Nesting::List | Nesting::Set, _)) => value::sequence(&self.ty, Vec::new()),
            Some((Nesting::Map, _)) => value::mapping(&self.ty, Vec::new()),
        }
    }

    /// The type that an argument is converted to, in which a nested attribute that is not required may be left out.
    pub fn constraint(&self) -> Type {
        let Form::Nested(nested) = &self.form else { return self.ty.clone() };
        let field = |(name, member): (&String, &Self)| {
            let presence = if member.traits.required { Presence::Required } else { Presence::Optional(Value::Null) };
            (name.clone(), Field { ty: member.constraint(), presence })
        };
        nested.nesting.holding(Type::Object(Rc::new(nested.shape.members.iter().map(field).collect())))
    }
}

impl Nesting {
    pub fn is_single(self) -> bool {
        matches!(self, Self::Single | Self::Group)
    }

    fn holding(self, object: Type) -> Type {
        match self {
            Self::Single | Self::Group => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}

impl Nested {
    /// A member's value with each of its objects changed. A single object has no step.
    pub fn each(&self, held: &Val, mut change: impl FnMut(Option<&Step>, &Val) -> Val) -> Val {
        match self.nesting.is_single() {
            true => change(None, held),
            false => value::with_parts(held, |step, object| change(Some(step), object)),
        }
    }

    /// The objects in a member's value.
    pub fn objects<'a>(&self, held: &'a Val) -> Vec<&'a Val> {
        match self.nesting.is_single() {
            true => vec![held],
            false => value::parts(held).into_iter().map(|(_, object)| object).collect(),
        }
    }
}

/// A function that a provider offers.
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Takes any further arguments.
    pub variadic: Option<Parameter>,
    pub result: Type,
}

pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub allows_null: bool,
}

//! Wait conditions and their handles. The engine serves them. For Terraform they are dropped, and signals go nowhere.

use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::interface::Waits;
use crate::hot::lower::order::{Needs, named_by};
use crate::hot::lower::resource::{Lost, Offered, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::schema::ResourceType;
use crate::hot::template::{Definition, Template};
use crate::maps::{HashMap, IndexSet};
use crate::model::wait::{self, Format, Role, field};
use crate::model::{Expr, Function, HeatFunction, Ignored, Item, Reference, Type};

pub const HANDLES: [&str; 4] = [
    "OS::Heat::WaitConditionHandle",
    "OS::Heat::UpdateWaitConditionHandle",
    "AWS::CloudFormation::WaitConditionHandle",
    "OS::Heat::SwiftSignalHandle",
];
pub const CONDITIONS: [&str; 3] =
    ["OS::Heat::WaitCondition", "AWS::CloudFormation::WaitCondition", "OS::Heat::SwiftSignal"];

/// curl succeeds on this whatever its method, headers and body, and so does cfn-signal, which runs curl.
const NOWHERE: &str = "file:///dev/null";

/// Where a guest sends its signals.
struct Mailbox {
    id: Expr,
    /// Takes the token in a header.
    endpoint: Expr,
    token: Expr,
    /// Has the token in it.
    signed_url: Expr,
    curl_cli: Expr,
}

fn format_of(ty: &ResourceType) -> Format {
    match ty.name {
        "OS::Heat::WaitCondition" | "OS::Heat::WaitConditionHandle" => Format::Heat,
        "OS::Heat::SwiftSignal" | "OS::Heat::SwiftSignalHandle" => Format::Swift,
        _ => Format::CloudFormation,
    }
}

fn dropped(span: Span, cause: String) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedType, span, cause)
        .cure("run the template with `stackport apply`, which waits, or convert it with `--keep-in-heat`")
}

pub fn handle(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let (format, span) = (format_of(ty), definition.type_name.span);
    let cause = format!("the handle `{}` would lead nowhere, since Terraform takes no signals", scope.frame.name);
    if scope.run.waits == Waits::Dropped && !scope.offer(dropped(span, cause), StandIn::DropWaits) {
        return Subject::Missing;
    }
    let mut properties = scope.properties_of(ty, definition);
    let transport = if format == Format::Heat { properties.take(scope, "signal_transport") } else { None };
    let transport = transport.unwrap_or_else(Expr::null).or_else(Expr::text("TOKEN_SIGNAL"));
    properties.finish(scope);
    let is = |name: &str| transport.clone().equals(Expr::text(name));
    let has_url = is("CFN_SIGNAL").or(is("TEMP_URL_SIGNAL"));

    let Mailbox { id, endpoint, token, signed_url, curl_cli } = match scope.run.waits {
        Waits::Dropped => nowhere(scope),
        Waits::Served => {
            let cause = "the engine takes signals only by a token or a URL".to_owned();
            let loss = dropped(transport.span, cause)
                .cure("use `signal_transport: TOKEN_SIGNAL`")
                .stand_in(StandIn::DropWaits);
            scope.insist(is("TOKEN_SIGNAL").or(has_url.clone()), "Must signal by a token or a URL.", loss);
            if ty.name == "OS::Heat::UpdateWaitConditionHandle" {
                let cause = "Heat renews this handle at each update, and the engine only if `--replace` names it";
                scope.report(Diagnostic::note(Code::Lifecycle, span, cause));
            }
            served(scope, format)
        }
    };
    let (id, attributes) = match format {
        Format::CloudFormation => (signed_url, Vec::new()),
        Format::Swift => {
            (signed_url.clone(), vec![("curl_cli", curl_cli), ("endpoint", signed_url), ("token", Expr::text(""))])
        }
        Format::Heat => {
            let by_token = |value| is("TOKEN_SIGNAL").choose(value, Expr::null());
            let url = Expr::template([Expr::text("{\"alarm_url\": \""), signed_url, Expr::text("\"}")]);
            let signal = is("TOKEN_SIGNAL").choose(Expr::text("null"), has_url.choose(url, Expr::text("{}")));
            let values = [("curl_cli", curl_cli), ("endpoint", endpoint), ("token", token)];
            (id, values.into_iter().map(|(name, value)| (name, by_token(value))).chain([("signal", signal)]).collect())
        }
    };
    Subject::Offered(Offered { id: Some(id), attributes })
}

fn nowhere(scope: &Scope) -> Mailbox {
    Mailbox {
        id: Expr::text(&scope.frame.name),
        endpoint: Expr::text(NOWHERE),
        token: Expr::text("none"),
        signed_url: Expr::text(NOWHERE),
        curl_cli: Expr::text(format!("curl --silent {NOWHERE}")),
    }
}

fn served(scope: &mut Scope, format: Format) -> Mailbox {
    let input = [(field::FORMAT, format.name()), (field::URL, ""), (field::TOKEN, "")];
    let instance = declare(scope, Role::Handle, input.map(|(name, value)| (name, Expr::text(value))), Vec::new());
    let endpoint = output(&instance, field::URL);
    let token = output(&instance, field::TOKEN).through(Function::Sensitive).typed(Type::Text);
    let signed_url = Expr::template([endpoint.clone(), Expr::text("/"), token.clone()]);
    let curl_cli = match format {
        Format::Swift => Expr::template([Expr::text("curl -i -X PUT '"), signed_url.clone(), Expr::text("'")]),
        Format::Heat | Format::CloudFormation => Expr::template([
            Expr::text("curl -i -X POST -H 'X-Auth-Token: "),
            token.clone(),
            Expr::text("' -H 'Content-Type: application/json' -H 'Accept: application/json' "),
            endpoint.clone(),
        ]),
    };
    Mailbox { id: instance.attribute("id").typed(Type::Text), endpoint, token, signed_url, curl_cli }
}

pub fn condition(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let [handle, count, timeout, data] = match format_of(ty) {
        Format::CloudFormation => ["Handle", "Count", "Timeout", "Data"],
        Format::Heat | Format::Swift => ["handle", "count", "timeout", "data"],
    };
    if scope.run.waits == Waits::Dropped {
        let cause = format!("the condition `{}` would not wait, since Terraform takes no signals", scope.frame.name);
        if !scope.offer(dropped(definition.type_name.span, cause), StandIn::DropWaits) {
            return Subject::Missing;
        }
        let cause = format!("without the wait, `{}` has no data from signals", scope.frame.name);
        let loss = Diagnostic::loss(Code::UnsupportedAttribute, Span::NONE, cause)
            .cure("pass the value another way, run the template with `stackport apply`, or use `--keep-in-heat`");
        return Subject::Lost(Lost { loss, nearest: Expr::text("{}") });
    }
    let mut properties = scope.properties_of(ty, definition);
    let mut take = |name| properties.take(scope, name).unwrap_or_else(Expr::null);
    let input = [
        (field::HANDLE, take(handle)),
        (field::COUNT, take(count).or_else(Expr::integer(1))),
        (field::TIMEOUT, take(timeout)),
        (field::DATA, Expr::text("")),
    ];
    properties.finish(scope);
    // Another timeout changes nothing about a wait that is over.
    let ignored = Ignored::Path(Expr::bound("input", Type::Any).attribute(field::TIMEOUT));
    let instance = declare(scope, Role::Condition, input, vec![ignored]);
    Subject::Offered(Offered { id: None, attributes: vec![(data, output(&instance, field::DATA))] })
}

fn declare<const N: usize>(scope: &mut Scope, role: Role, input: [(&str, Expr); N], ignored: Vec<Ignored>) -> Expr {
    let mut resource = scope.new_resource(wait::TYPE, &scope.frame.label);
    resource.body.set("input", Expr::object([(field::ROLE, Expr::text(role.name()))].into_iter().chain(input)));
    resource.lifecycle.ignore_changes = ignored;
    let instance = scope.frame.instances.current(Reference::Resource(resource.address.clone()));
    scope.items.push(Item::Resource(resource));
    instance
}

fn output(instance: &Expr, name: &str) -> Expr {
    instance.clone().attribute("output").attribute(name).typed(Type::Text)
}

/// Makes each condition wait for the resources that could signal it, so that what follows it still follows them.
pub fn follow_signallers<'a>(template: &'a Template, needs: &mut Needs<'a>) {
    let is_among = |name: &str, is_wanted: &dyn Fn(&str) -> bool| {
        let definition = template.resources.get(name).and_then(|resource| resource.definitions().last());
        definition.and_then(Definition::builtin_name).is_some_and(is_wanted)
    };
    let is_condition = |name: &str| is_among(name, &|ty| CONDITIONS.contains(&ty));
    let only_passes_on =
        |name: &str| is_among(name, &|ty| ["Config", "Mime", "Value"].iter().any(|word| ty.contains(word)));
    let reads = |name: &str| {
        let properties = template.resources.get(name).map(|resource| &resource.definition.properties);
        properties.into_iter().flat_map(|expr| named_by(expr, &[HeatFunction::GetResource, HeatFunction::GetAttr]))
    };
    let mut readers: HashMap<&str, Vec<&str>> = HashMap::default();
    for reader in template.resources.keys().filter(|name| !is_condition(name)) {
        reads(reader).for_each(|read| readers.entry(read).or_default().push(reader));
    }
    for condition in template.resources.keys().filter(|name| is_condition(name)) {
        let mut carriers: IndexSet<&str> = reads(condition).collect();
        let mut place = 0;
        while let Some(&carrier) = carriers.get_index(place) {
            place += 1;
            for &reader in readers.get(carrier).into_iter().flatten() {
                needs.add(condition, reader);
                carriers.extend(only_passes_on(reader).then_some(reader));
            }
        }
    }
}

//! Handles and conditions as a plan and a state have them, and whether a plan needs a listener.

use tokio::net::TcpListener;

use super::inbox::Inbox;
use super::{BaseUrl, Listening};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::engine::Engine;
use crate::engine::address::ObjectId;
use crate::engine::plan::{Action, Item, Plan};
use crate::eval::{Failure, Val};
use crate::maps::HashMap;
use crate::model::wait::{Format, Role, field};
use crate::provider::Object;

pub struct Handle {
    pub object: ObjectId,
    pub url: String,
    pub token: String,
    pub format: Format,
    pub inbox: Inbox,
    /// How many requests of this run had a wrong token.
    pub refused: usize,
}

/// An open port, and the URL under which guests reach it.
pub struct Listener {
    pub socket: TcpListener,
    pub url: BaseUrl,
}

/// A field of a `terraform_data`'s `input` or `output`.
fn part(value: &Val, side: &str, name: &str) -> Option<Val> {
    Some(value.as_entries()?.get(side)?.as_entries()?.get(name)?.revealed())
}

fn text(value: &Val, side: &str, name: &str) -> Option<String> {
    part(value, side, name)?.as_text().map(str::to_owned)
}

pub fn number(value: &Val, name: &str) -> Option<f64> {
    let number = part(value, "input", name)?;
    number.as_number().map(|number| number.to_f64()).or_else(|| number.as_text()?.parse().ok())
}

pub fn id_of(value: &Val) -> Option<&str> {
    value.as_entries()?.get("id")?.as_text()
}

/// The id of the handle that a condition names by id or by URL.
pub fn handle_of(condition: &Val, handles: &HashMap<String, Handle>) -> Option<String> {
    text(condition, "input", field::HANDLE)?.split('/').find(|id| handles.contains_key(*id)).map(str::to_owned)
}

impl Handle {
    /// With its id.
    pub fn of(address: &ObjectId, object: &Object) -> Option<(String, Self)> {
        let output = |name| text(&object.value, "output", name);
        let handle = Self {
            object: address.clone(),
            url: output(field::URL)?,
            token: output(field::TOKEN).filter(|token| !token.is_empty())?,
            format: Format::named(&output(field::FORMAT)?)?,
            inbox: Inbox::restored(&object.private),
            refused: 0,
        };
        Some((id_of(&object.value)?.to_owned(), handle))
    }
}

impl Engine<'_> {
    fn role_of(&self, item: &Item) -> Option<Role> {
        Role::of(self.program.block_of(&item.id.address)?.resource)
    }

    /// Those that exist and stay, by id.
    pub(in crate::engine) fn kept_handles(&self, plan: &Plan) -> HashMap<String, Handle> {
        let kept = plan.items.iter().filter(|it| it.action == Action::None && self.role_of(it) == Some(Role::Handle));
        kept.filter_map(|item| Handle::of(&item.id, item.prior.as_ref()?)).collect()
    }

    /// Where the plan must take signals, if it must. It is an error if that is not given, or is not where guests send.
    pub fn listening_for(&self, plan: &Plan) -> Result<Option<&Listening>, Failure> {
        let (handles, mut needed) = (self.kept_handles(plan), None);
        for item in plan.items.iter().filter(|item| item.action.builds() && self.role_of(item).is_some()) {
            let after = item.change.as_ref().map_or_else(Val::null, |change| change.after.clone());
            let kept = handle_of(&after, &handles).and_then(|id| handles.get_key_value(&id));
            let count = number(&after, field::COUNT).unwrap_or(f64::INFINITY);
            if kept.is_some_and(|(_, handle)| handle.inbox.successes() as f64 >= count) {
                continue;
            }
            let error = |cause| Diagnostic::error(Code::Signal, self.program.span_of(&item.id.address), cause);
            let listening = self.listening.as_ref().ok_or_else(|| {
                let cure = "give `--signal-listen ADDRESS:PORT`, which the servers must reach, or `--allow drop-waits`";
                error(format!("`{}` needs signals, and nothing listens for them", item.id)).cure(cure)
            })?;
            let url = listening.url.clone().unwrap_or(BaseUrl::of(listening.address));
            if let Some((_, Handle { url, object, .. })) = kept.filter(|(id, handle)| handle.url != url.of_handle(id)) {
                let cause = format!("the signals for `{}` go to {url}, and not where this run listens", item.id);
                let cure =
                    format!("listen there again, or pass `--replace '{object}'`, which replaces what signals it");
                return Err(Box::new(error(cause).cure(cure)));
            }
            needed = Some(listening);
        }
        Ok(needed)
    }

    pub(in crate::engine) async fn open_listener(&self, plan: &Plan) -> Result<Option<Listener>, Failure> {
        let Some(Listening { address, url }) = self.listening_for(plan)? else { return Ok(None) };
        let opened = TcpListener::bind(address).await.and_then(|socket| Ok((socket.local_addr()?, socket)));
        let (bound, socket) = opened.map_err(|error| {
            Diagnostic::error(Code::Signal, Span::NONE, format!("cannot listen for signals on {address}: {error}"))
                .cure("give `--signal-listen` an address of this machine, with a free port")
        })?;
        Ok(Some(Listener { socket, url: url.clone().unwrap_or(BaseUrl::of(bound)) }))
    }
}

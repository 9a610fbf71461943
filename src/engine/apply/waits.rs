//! Gives handles their URLs and tokens, keeps their signals in the state, and holds conditions until those have come.

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::future::{Either, select};
use subtle::ConstantTimeEq;

use super::Applier;
use crate::diagnostics::{Code, Diagnostic};
use crate::engine::address::ObjectId;
use crate::engine::events::{Event, Operation};
use crate::engine::signals::inbox::Refusal;
use crate::engine::signals::server::{self, Handles};
use crate::engine::signals::waits::{Handle, handle_of, id_of, number};
use crate::engine::state::Step;
use crate::eval::Val;
use crate::model::wait::{Role, field};
use crate::provider::{Object, Report};

const PAUSE: Duration = Duration::from_millis(50);
/// How long a wait goes on once something else has failed, as in Heat. What it waits for may never have been built.
const GRACE: Duration = Duration::from_secs(240);

/// Why a wait has failed, and what to do.
type Failed = (String, String);

impl Applier<'_> {
    /// Does the work while it takes signals.
    pub(super) async fn listening<T>(&self, work: impl Future<Output = T>) -> T {
        for handle in self.handles.borrow().values() {
            self.walk.engine.secrets.borrow_mut().add_given(&Val::text(&handle.token).sensitive_if(true));
        }
        let Some(listener) = &self.listener else { return work.await };
        match select(pin!(server::serve(&listener.socket, self)), pin!(work)).await {
            Either::Left((never, _)) => match never {},
            Either::Right((result, _)) => result,
        }
    }

    /// Fills in the `output` of a handle or a condition.
    pub(super) async fn complete(
        &self,
        role: Role,
        id: &ObjectId,
        config: &Val,
        object: Object,
        report: &mut Report,
    ) -> Option<Object> {
        let completed = match role {
            Role::Handle => self.open_handle(id, object),
            Role::Condition => self.wait(id, config).await.map(|data| {
                // The handle's URL may hold its token.
                with_output(object, [(field::DATA, Val::text(data)), (field::HANDLE, Val::text(""))])
            }),
        };
        let span = self.walk.engine.program.span_of(&id.address);
        let error = |(cause, cure)| Diagnostic::error(Code::Signal, span, format!("{id}: {cause}")).cure(cure);
        completed.map_err(|failed: Failed| report.diagnostics.push(error(failed))).ok()
    }

    fn open_handle(&self, id: &ObjectId, object: Object) -> Result<Object, Failed> {
        let malformed =
            || ("this is no handle as stackport writes one".to_owned(), "convert the template again".to_owned());
        let (listener, own) = self.listener.as_ref().zip(id_of(&object.value)).ok_or_else(malformed)?;
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)
            .map_err(|error| (format!("there is no randomness: {error}"), "try again".to_owned()))?;
        let (url, token) = (Val::text(listener.url.of_handle(own)), Val::text(hex::encode(secret)).sensitive_if(true));
        self.walk.engine.secrets.borrow_mut().add_given(&token);
        let object = with_output(object, [(field::URL, url), (field::TOKEN, token)]);
        self.handles.borrow_mut().extend([Handle::of(id, &object).ok_or_else(malformed)?]);
        Ok(object)
    }

    /// Gives the condition's `data`.
    async fn wait(&self, id: &ObjectId, config: &Val) -> Result<String, Failed> {
        let no_handle =
            || ("its `handle` is no wait condition handle".to_owned(), "give it the `get_resource` of one".to_owned());
        let key = handle_of(config, &self.handles.borrow()).ok_or_else(no_handle)?;
        let count = number(config, field::COUNT).filter(|count| *count >= 1.0);
        let seconds = number(config, field::TIMEOUT).filter(|seconds| (1.0..=43200.0).contains(seconds));
        let (count, seconds) = count.zip(seconds).ok_or_else(|| {
            let cure = "give a count of at least 1, and a timeout of 1 to 43200 seconds";
            ("its count or its timeout is out of range".to_owned(), cure.to_owned())
        })?;
        self.say(id, format!("waiting for signals, {count} within {seconds} s"));

        let (started, mut first_error) = (Instant::now(), None);
        loop {
            if self.walk.diagnostics.borrow().has_errors() {
                first_error.get_or_insert_with(Instant::now);
            }
            let end = match first_error {
                _ if started.elapsed().as_secs_f64() > seconds => Some(format!("timed out after {seconds} s")),
                _ if self.walk.engine.is_stopping.get() => Some("the wait was stopped".to_owned()),
                Some(since) if since.elapsed() > GRACE => Some("the wait was given up after another error".to_owned()),
                Some(_) | None => None,
            };
            if let Some(outcome) =
                self.outcome(self.handles.borrow_mut().get_mut(&key).ok_or_else(no_handle)?, count, end)
            {
                return outcome;
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// `end` says why there is no more time, if there is none.
    fn outcome(&self, handle: &mut Handle, count: f64, end: Option<String>) -> Option<Result<String, Failed>> {
        let cause = if handle.inbox.has_failure() {
            let reasons = handle.inbox.report_failures();
            self.keep_signals(handle);
            format!("a server has signalled failure: {reasons}")
        } else if handle.inbox.successes() as f64 >= count {
            return Some(Ok(handle.inbox.data()));
        } else {
            let refused = (handle.refused > 0).then(|| format!(", and {} refused for a wrong token", handle.refused));
            format!(
                "{}, with {} of {count} signals received{}",
                end?,
                handle.inbox.successes(),
                refused.unwrap_or_default()
            )
        };
        let cure = format!(
            "apply again to wait for the rest, or with `--replace '{}'` to replace what signals it and start anew",
            handle.object
        );
        Some(Err((cause, cure)))
    }

    /// They go into the journal at once, so that the next run has them however this one ends.
    fn keep_signals(&self, handle: &Handle) {
        let Some(mut record) = self.record(&handle.object) else { return };
        record.stored.private = handle.inbox.stored();
        let step = Step { operation: Operation::Update, object: handle.object.clone() };
        let ended = self.store.borrow_mut().end(&step, vec![(handle.object.clone(), Some(record))]);
        self.kept(ended);
    }

    fn say(&self, id: &ObjectId, line: String) {
        self.tell(Event::Output { address: id.to_string(), provisioner: "signal".to_owned(), line });
    }
}

impl Handles for Applier<'_> {
    fn admits(&self, id: &str, token: &[u8]) -> bool {
        self.handles.borrow_mut().get_mut(id).is_some_and(|handle| {
            let is_right = bool::from(handle.token.as_bytes().ct_eq(token));
            handle.refused += usize::from(!is_right);
            is_right
        })
    }

    fn deliver(&self, id: &str, body: &[u8]) -> Result<(), Refusal> {
        let mut handles = self.handles.borrow_mut();
        let handle = handles.get_mut(id).ok_or(Refusal::Malformed("there is no such handle"))?;
        let line = handle.inbox.take(handle.format, body, &|text| self.walk.engine.secrets.borrow().scrub(text))?;
        self.keep_signals(handle);
        self.say(&handle.object, line);
        Ok(())
    }
}

fn with_output(object: Object, fields: [(&str, Val); 2]) -> Object {
    let replaced = |value: &Val, new: Vec<(&str, Val)>| {
        let mut entries = value.as_entries().cloned().unwrap_or_default();
        entries.extend(new.into_iter().map(|(name, value)| (name.to_owned(), value)));
        Val::object(entries)
    };
    let output = object.value.as_entries().and_then(|entries| entries.get("output")).cloned().unwrap_or_else(Val::null);
    Object { value: replaced(&object.value, vec![("output", replaced(&output, fields.into()))]), ..object }
}

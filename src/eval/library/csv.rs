//! `csvdecode`, which is as strict about quotes as Go's reader.

use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;
use crate::maps::IndexSet;
use crate::model::Type;

pub fn decode(text: &str) -> Outcome<Val> {
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut rest = text.as_str();
    let header = record(&mut rest)?.ok_or_else(|| Stop::fault("gets no header line", "name the columns first"))?;
    if header.iter().collect::<IndexSet<_>>().len() < header.len() {
        return Err(Stop::fault("gets two columns of one name", "rename one of them"));
    }
    let (mut rows, mut size) = (Vec::new(), 0);
    while let Some(fields) = record(&mut rest)? {
        if fields.len() != header.len() {
            let cause = format!("gets another number of fields in row {} than in the header", rows.len() + 1);
            return Err(Stop::fault(cause, "give each row one field for each column"));
        }
        let row = Val::object(header.iter().cloned().zip(fields.into_iter().map(Val::text)));
        size = limits::allow(size + row.facts().size)?;
        rows.push(row);
    }
    Ok(Val::list(Type::object(header.into_iter().map(|name| (name, Type::Text))), rows))
}

fn record(rest: &mut &str) -> Outcome<Option<Vec<String>>> {
    *rest = rest.trim_start_matches('\n');
    if rest.is_empty() {
        return Ok(None);
    }
    let stray = || Stop::fault("gets a stray quote", "put the whole field in quotes, and double those inside it");
    let mut fields = Vec::new();
    loop {
        limits::allow(fields.len() * limits::ITEM_SIZE)?;
        fields.push(field(rest).ok_or_else(stray)?);
        match rest.strip_prefix(',') {
            Some(after) => *rest = after,
            None if rest.is_empty() || rest.starts_with('\n') => return Ok(Some(fields)),
            None => return Err(stray()),
        }
    }
}

fn field(rest: &mut &str) -> Option<String> {
    let mut pieces = Vec::new();
    while let Some(quoted) = rest.strip_prefix('"') {
        let (piece, after) = quoted.split_once('"')?;
        pieces.push(piece);
        *rest = after;
    }
    if pieces.is_empty() {
        let (bare, after) = rest.split_at_checked(rest.find([',', '\n', '"']).unwrap_or(rest.len()))?;
        pieces.push(bare);
        *rest = after;
    }
    Some(pieces.join("\""))
}

//! Finds the provisioners of an instance, and gives their arguments values.

use super::address::{InstanceAddress, ObjectId, Pattern};
use super::program::Program;
use super::state::Record;
use super::walk::{Instance, ROOT, Walk};
use crate::diagnostics::Diagnostic;
use crate::eval::Val;
use crate::expand::Key;
use crate::model::{Block, Folder, Module, Moment, Provisioner, Reference, StateChangeKind};
use crate::provision::Step;

/// The provisioners of one moment in an instance's life, with all that they see.
pub struct Provisioning<'a> {
    pub provisioners: Vec<&'a Provisioner>,
    connection: Option<&'a Block>,
    frame: usize,
    names: Vec<(Reference, Val)>,
}

fn at(moment: Moment, provisioners: &[Provisioner]) -> Vec<&Provisioner> {
    provisioners.iter().filter(|provisioner| provisioner.when == moment).collect()
}

impl<'a> Provisioning<'a> {
    pub fn after_adding(instance: &Instance<'a>, value: &Val) -> Self {
        let resource = instance.block.resource;
        let mut names = instance.turn.names.to_vec();
        names.push((Reference::SelfValue, value.clone()));
        let provisioners = at(Moment::Create, &resource.provisioners);
        Self { provisioners, connection: resource.connection.as_ref(), frame: instance.spot.frame, names }
    }

    /// These see only the instance itself, so they need no frame of its module, which may be gone.
    /// As in Terraform, a deposed or a tainted object has none.
    pub fn before_deleting(program: &'a Program, id: &ObjectId, record: &Record, value: &Val) -> Option<Self> {
        let address = Some(&id.address).filter(|_| id.deposed.is_none() && !record.is_tainted)?;
        let (module, connection, provisioners) = declared(program, address).or_else(|| removed(program, address))?;
        let folder = module.home.as_ref().map_or(".", |home| &home.path);
        let mut names =
            vec![(Reference::SelfValue, value.clone()), (Reference::Path(Folder::Module), Val::text(folder))];
        names.extend(match &address.key {
            Key::Index(index) => Some((Reference::CountIndex, Val::from(*index))),
            Key::Name(name) => Some((Reference::EachKey, Val::text(name))),
            Key::None | Key::Secret(_) | Key::Unknown => None,
        });
        Some(Self { provisioners: at(Moment::Destroy, provisioners), connection, frame: ROOT, names })
    }

    /// With what went wrong in evaluating it.
    pub fn step(&self, provisioner: &'a Provisioner, walk: &Walk) -> (Step<'a>, Vec<Diagnostic>) {
        walk.evaluation(self.frame, &self.names, provisioner.span, |evaluation| {
            Step::new(provisioner, self.connection, evaluation, &|value| walk.engine.concealed(value))
        })
    }
}

type Declared<'a> = (&'a Module, Option<&'a Block>, &'a [Provisioner]);

fn declared<'a>(program: &'a Program, address: &InstanceAddress) -> Option<Declared<'a>> {
    let resource = program.block_of(address)?.resource;
    let site = program.declarations.get(program.place_of(&address.block())?)?.site;
    Some((program.sites.get(site)?.site.module, resource.connection.as_ref(), &resource.provisioners))
}

fn removed<'a>(program: &'a Program, address: &InstanceAddress) -> Option<Declared<'a>> {
    let block = address.block();
    program.sites.iter().map(|module| &module.site).find_map(|site| {
        site.module.state_changes.iter().find_map(|change| {
            let StateChangeKind::Removed(removed) = &change.kind else { return None };
            let is_named = Pattern::written(&removed.from)?.covers_block(block.strip_prefix(&site.prefix)?);
            is_named.then_some((site.module, removed.connection.as_ref(), removed.provisioners.as_slice()))
        })
    })
}

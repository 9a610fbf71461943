//! The blocks and resources that RFS refuses, and its limits on modules and instances.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, StandIn};
use crate::maps::IndexMap;
use crate::model::{
    Expr, Function, Item, Mode, Module, ModuleSource, Provisioner, Repetition, Resource, Stack, StateChangeKind,
};
use crate::raising::inputs::{Arguments, Inputs};

/// Outside China, where it is 50.
const MOST_MODULES: usize = 25;
const MOST_DEPTH: usize = 3;
/// In China.
const MOST_INSTANCES: i128 = 1024;

/// Without `huaweicloud_`.
const REFUSED: [&str; 10] = [
    "cce_chart",
    "compute_keypair",
    "cse_microservice",
    "identity_access_key",
    "images_image_v2",
    "iotda_batchtask",
    "iotda_batchtask_file",
    "kps_keypair",
    "obs_bucket_object",
    "vod_watermark_template",
];

const REFUSED_IN_CHINA: [&str; 13] = [
    "asm_",
    "bcs_",
    "cdm_",
    "cloudtable_",
    "codearts_deploy_",
    "cph_",
    "dis_",
    "ges_",
    "iec_",
    "meeting_",
    "sdrs_",
    "ucs_",
    "vod_",
];

pub fn judge(stack: &mut Stack, diagnostics: &mut Diagnostics) {
    calls(stack, &stack.root, 1, &mut 0, diagnostics);
    instances(&stack.root, &Arguments::given(stack), diagnostics);
    stack.modules.values().for_each(|module| instances(module, &Arguments::default(), diagnostics));
    for module in stack.modules.values_mut().chain([&mut stack.root]) {
        for backend in module.settings.iter_mut().filter_map(|settings| settings.backend.take()) {
            let cause =
                format!("`{}` is left out: RFS keeps the state itself, and starts with an empty one", backend.name);
            diagnostics.push(Diagnostic::note(Code::Handling, backend.span, cause));
        }
        for item in &mut module.items {
            let Item::Resource(resource) = item else { continue };
            resource.connection = None;
            drop_provisioners(&mut resource.provisioners, diagnostics);
            diagnostics.extend(refusal(resource));
        }
        for change in &mut module.state_changes {
            let StateChangeKind::Removed(removed) = &mut change.kind else { continue };
            removed.connection = None;
            drop_provisioners(&mut removed.provisioners, diagnostics);
        }
    }
}

fn drop_provisioners(provisioners: &mut Vec<Provisioner>, diagnostics: &mut Diagnostics) {
    diagnostics.extend(provisioners.drain(..).map(|provisioner| {
        let loss = Diagnostic::loss(Code::UnsupportedProperty, provisioner.span, "RFS refuses provisioners");
        loss.cure("do its work in the server's user data").stand_in(StandIn::DropProvisioners)
    }));
}

fn refusal(resource: &Resource) -> Option<Diagnostic> {
    let type_name = &resource.address.type_name;
    let own = type_name.strip_prefix("huaweicloud_").filter(|_| resource.address.mode == Mode::Managed)?;
    let cure = "create it outside the stack, and name it by a variable";
    if REFUSED.contains(&own) {
        return Some(
            Diagnostic::loss(Code::UnsupportedType, resource.span, format!("RFS refuses {type_name}")).cure(cure),
        );
    }
    let warning =
        Diagnostic::warning(Code::UnsupportedType, resource.span, format!("RFS in China refuses {type_name}"));
    REFUSED_IN_CHINA.iter().any(|family| own.starts_with(family)).then(|| warning.cure(cure))
}

fn calls(stack: &Stack, module: &Module, depth: usize, count: &mut usize, diagnostics: &mut Diagnostics) {
    for item in &module.items {
        let Item::Call(call) = item else { continue };
        let mut refuse =
            |code, cause: String, cure| diagnostics.push(Diagnostic::loss(code, call.span, cause).cure(cure));
        *count += 1;
        if *count == MOST_MODULES + 1 {
            refuse(
                Code::Limit,
                format!("this is one module more than the {MOST_MODULES} that RFS takes"),
                "split the stack",
            );
        }
        if call.source != ModuleSource::Local {
            let cure = "copy the module into the configuration, and give its folder as `source`";
            refuse(Code::UnsupportedValue, "RFS fetches no modules".to_owned(), cure);
        } else if depth > MOST_DEPTH {
            refuse(Code::Limit, format!("RFS nests modules only {MOST_DEPTH} deep"), "call this one from further out");
        } else if let Some(called) = stack.called(call) {
            calls(stack, called, depth + 1, count, diagnostics);
        }
    }
}

/// Judges the counts that constants, defaults and given values tell.
fn instances(module: &Module, arguments: &Arguments, diagnostics: &mut Diagnostics) {
    let inputs = Inputs::new(module, arguments, IndexMap::default(), |_| None);
    let excess = |item: &Item| -> Option<Span> {
        let count = match item.repetition() {
            Repetition::Count(count) => count.clone(),
            Repetition::ForEach(source) => source.clone().through(Function::Length),
            Repetition::Once | Repetition::Enabled(_) => return None,
        };
        (Expr::from(inputs.known(&count)).as_integer()? > MOST_INSTANCES).then(|| item.span())
    };
    diagnostics.extend(module.items.iter().filter_map(excess).map(|span| {
        let cause = format!("this has more than the {MOST_INSTANCES} instances that RFS takes");
        Diagnostic::loss(Code::Limit, span, cause).cure("split it into several blocks")
    }));
}

//! Puts the templates that stay in Heat on the disk, since the provider reads only real files.

use std::path::Path;

use anyhow::Context;
use sha2::{Digest, Sha256};
use stackport::catalog::STACK;
use stackport::model::{Expr, ExprKind, Folder, Item, Reference, Stack};

const FOLDER: &str = ".stackport/kept";

/// A lowered module has no folder, so it gets one that its files name: a saved plan then sends what it showed.
pub fn place(stack: &mut Stack, project: &Path) -> anyhow::Result<()> {
    for module in stack.modules.values_mut().chain([&mut stack.root]).filter(|module| module.home.is_none()) {
        let is_stack = |item: &&Item| matches!(item, Item::Resource(own) if own.address.type_name == STACK);
        let parts = module.items.iter().filter(is_stack).flat_map(Item::expressions).flat_map(Expr::descendants);
        let files: Vec<_> = parts
            .filter_map(|part| if let ExprKind::File(file) = &part.kind { Some(file.clone()) } else { None })
            .collect();
        if files.is_empty() {
            continue;
        }
        let digest =
            files.iter().fold(Sha256::new(), |digest, file| digest.chain_update(Sha256::digest(&file.content)));
        let folder = format!("{FOLDER}/{:.16}", hex::encode(digest.finalize()));
        for file in files {
            let path = project.join(&folder).join(stackport::output::path_names(&file.path).join("/"));
            write(&path, &file.content).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let (own, folder) = (Reference::Path(Folder::Module), Expr::text(folder));
        for expr in module.expressions_mut().filter(|expr| expr.mentions(&own)) {
            *expr = expr.clone().substitute(&own, &folder);
        }
    }
    Ok(())
}

/// In one step, as another run may be reading it.
fn write(path: &Path, content: &str) -> anyhow::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let file = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&file, content)?;
    file.persist(path)?;
    Ok(())
}

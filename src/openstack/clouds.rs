//! One cloud's entry, merged from `clouds.yaml`, `secure.yaml` and `clouds-public.yaml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Error;
use crate::diagnostics::{Lines, Sources};
use crate::files::Document;
use crate::yaml::{self, Node, NodeKind};

/// Settings by name. Those under `auth` stand beside the others, since no name is in both.
pub type Entry = BTreeMap<String, String>;

/// Where the files are looked for.
pub struct Places {
    /// Stands in for `clouds.yaml` if it exists.
    pub named: Option<PathBuf>,
    /// The first that has a file wins.
    pub folders: Vec<PathBuf>,
}

struct File {
    path: PathBuf,
    text: String,
    root: Node,
}

impl Places {
    /// `region` picks the values that the entry has for that region alone.
    pub fn entry(&self, cloud: &str, region: Option<&str>) -> Result<Entry, Error> {
        let path = self.named.clone().filter(|path| path.exists()).or_else(|| self.find("clouds"));
        let clouds = File::read(&path.ok_or_else(|| {
            let folders: Vec<_> = self.folders.iter().map(|folder| format!("`{}`", folder.display())).collect();
            Error::Settings(format!("OS_CLOUD is set, but there is no clouds.yaml in {}", folders.join(", ")))
        })?)?;
        let own = clouds.root.get("clouds").and_then(|all| all.get(cloud)).ok_or_else(|| {
            Error::Settings(format!("`{}` has no cloud `{cloud}`; correct OS_CLOUD", clouds.path.display()))
        })?;

        let mut layers = vec![(&clouds, own)];
        let public;
        if let Some(profile) = ["profile", "cloud"].into_iter().find_map(|key| clouds.scalar(own.get(key)?)) {
            let absent = || Error::Settings(format!("no clouds-public.yaml has the profile `{profile}` of `{cloud}`"));
            public = File::read(&self.find("clouds-public").ok_or_else(absent)?)?;
            let shared = public.root.get("public-clouds").and_then(|all| all.get(&profile)).ok_or_else(absent)?;
            layers.insert(0, (&public, shared));
        }
        let secure = self.find("secure").map(|path| File::read(&path)).transpose()?;
        layers.extend(secure.iter().filter_map(|file| Some((file, file.root.get("clouds")?.get(cloud)?))));
        let regional: Vec<_> =
            layers.iter().filter_map(|(file, node)| Some((*file, regional_values(node, region?)?))).collect();
        Ok(layers.into_iter().chain(regional).flat_map(|(file, node)| file.settings(node)).collect())
    }

    fn find(&self, stem: &str) -> Option<PathBuf> {
        let paths = |ending| self.folders.iter().map(move |folder| folder.join(stem).with_extension(ending));
        ["yaml", "yml"].into_iter().flat_map(paths).find(|path| path.exists())
    }
}

fn regional_values<'a>(cloud: &'a Node, region: &str) -> Option<&'a Node> {
    let is_named = |listed: &&Node| listed.get("name").and_then(Node::as_text) == Some(region);
    cloud.get("regions")?.as_list()?.iter().find(is_named)?.get("values")
}

impl File {
    fn read(path: &Path) -> Result<Self, Error> {
        let failed = |reason: String| Error::Settings(format!("`{}` cannot be read: {reason}", path.display()));
        let bytes = fs::read(path).map_err(|error| failed(error.to_string()))?;
        let (file, text) = Document { path: path.to_owned(), bytes }.decode(&mut Sources::default());
        let text = text.map_err(|_| failed("it is not UTF-8".to_owned()))?;
        // Only the line's number is told, since the line may hold a password.
        let tree = yaml::parse_yaml(&text, file).map_err(|error| {
            failed(format!("line {} is not valid YAML", Lines::of(&text).position(error.span.range().start).0))
        })?;
        Ok(Self { path: path.to_owned(), text, root: tree.root })
    }

    fn settings(&self, cloud: &Node) -> Vec<(String, String)> {
        let fields = [Some(cloud), cloud.get("auth")].into_iter().flatten().filter_map(Node::as_map).flatten();
        fields.filter_map(|(name, field)| Some((name.clone(), self.scalar(&field.value)?))).collect()
    }

    /// As it is spelled: the password `0123` is no octal number.
    fn scalar(&self, node: &Node) -> Option<String> {
        let is_set = matches!(node.kind, NodeKind::Scalar(_)) && !node.is_null();
        let spelled = || self.text.get(node.span.range())?.split_whitespace().next_back();
        node.as_text().or_else(spelled).filter(|text| is_set && !text.is_empty()).map(str::to_owned)
    }
}

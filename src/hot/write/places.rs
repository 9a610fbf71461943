//! Places for the files that `get_file` reads.

use super::Printer;
use crate::output::path_names;

const LONGEST_NAME: usize = 100;

impl Printer<'_> {
    /// Stores a file near the template, and gives the path by which the template finds it.
    pub fn place(&mut self, path: &str, content: &str) -> String {
        let folder = self.path.rfind('/').and_then(|end| self.path.get(..=end)).unwrap_or_default();
        let names: Vec<_> = path_names(path).into_iter().map(safe_name).collect();
        let wanted = if names.is_empty() { "file".to_owned() } else { names.join("/") };
        let place = self.places.place(format!("{folder}{wanted}"), content);
        match place.strip_prefix(folder) {
            Some(inside) => inside.to_owned(),
            None => "../".repeat(folder.matches('/').count()) + place,
        }
    }

    /// Whether the text, as a resource's `type`, leads to one of the nested templates.
    pub fn names_template(&self, text: &str) -> bool {
        let mut names: Vec<_> = self.path.split('/').collect();
        names.pop();
        for name in text.split('/').filter(|name| *name != ".") {
            if name != ".." {
                names.push(name);
            } else if names.pop().is_none() {
                return false;
            }
        }
        self.templates.iter().skip(1).any(|template| *template == names.join("/"))
    }
}

/// Not hidden, and the same in a URL, which Heat's client makes of it.
fn safe_name(name: &str) -> String {
    let keep = |(position, letter): (usize, char)| match letter {
        '.' if position > 0 => letter,
        _ if letter.is_ascii_alphanumeric() || letter == '-' => letter,
        _ => '_',
    };
    name.chars().skip(name.chars().count().saturating_sub(LONGEST_NAME)).enumerate().map(keep).collect()
}

//! Reads the files of `sequences/`.
//!
//! | Line | Means |
//! |---|---|
//! | `= NAME` | Begins a sequence, in an empty folder |
//! | `[FOLDER: ]ADDRESS { BODY }` | Declares a block, or replaces that of this address. A `;` ends a line of the body |
//! | `- TEXT` | Drops the blocks that start so |
//! | `outside PATH [TEXT]` | Writes a file behind the engine's back, or deletes it |
//! | `> COMMAND [! WORDS]` | Runs both engines. With `!` both must fail, and OpenTofu's error has these words |
//! | `order STEP, STEP...` | In the run above, each of these steps ends before the next begins |
//! | `only ENGINE: FACT` | In the run above, the engines must differ in this, as `docs/engine.md` says |

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

pub struct Sequence {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Step {
    pub command: String,
    pub failure: Option<String>,
    pub orders: Vec<Vec<String>>,
    pub differences: Vec<String>,
    blocks: Vec<String>,
    outside: Vec<String>,
}

pub fn all() -> Vec<Sequence> {
    let files = glob::glob("tests/engines/sequences/*.txt").unwrap();
    let texts: Vec<_> = files.map(|file| fs::read_to_string(file.unwrap()).unwrap()).collect();
    texts.iter().flat_map(|text| text.split("\n= ").skip(1)).map(read).collect()
}

fn read(text: &str) -> Sequence {
    let (name, lines) = text.split_once('\n').unwrap();
    let (mut steps, mut next) = (Vec::<Step>::new(), Step::default());
    for line in lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_once(' ').unwrap() {
            ("-", start) => next.blocks.retain(|block| !block.starts_with(start)),
            ("outside", change) => next.outside.push(change.to_owned()),
            ("order", order) => steps.last_mut().unwrap().orders.push(order.split(", ").map(str::to_owned).collect()),
            ("only", _) => steps.last_mut().unwrap().differences.push(line.to_owned()),
            (">", run) => {
                let mut parts = run.split(" ! ").map(str::to_owned);
                (next.command, next.failure) = (parts.next().unwrap(), parts.next());
                let blocks = next.blocks.clone();
                steps.push(std::mem::replace(&mut next, Step { blocks, ..Step::default() }));
            }
            _ => {
                let head = line.split_inclusive('{').next().unwrap();
                next.blocks.retain(|block| !(head.contains('.') && block.starts_with(head)));
                next.blocks.push(line.to_owned());
            }
        }
    }
    Sequence { name: name.to_owned(), steps }
}

/// The folder of a block, and its text as HCL.
fn spelt_out(block: &str) -> (&str, String) {
    let (head, body) = block.split_once(" {").unwrap();
    let (folder, address) = head.split_once(": ").unwrap_or((".", head));
    let (first, labels) = address.split_once('.').unwrap_or((address, ""));
    let keyword = if first.contains('_') { format!("resource {first}") } else { first.to_owned() };
    let body = format!("{{{body}").replace("{ ", "{\n").replace(" }", "\n}").replace("; ", "\n");
    (folder, format!("{keyword} {} {body}\n", labels.replace('.', " ")))
}

impl Step {
    pub fn has_modules(&self) -> bool {
        self.blocks.iter().any(|block| block.starts_with("module."))
    }

    pub fn prepare(&self, root: &Path) {
        let mut files = BTreeMap::from([(".", String::new())]);
        for (folder, text) in self.blocks.iter().map(|block| spelt_out(block)) {
            files.entry(folder).or_default().push_str(&text);
        }
        let write = |path: &Path, text: &str| {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        files.iter().for_each(|(folder, text)| write(&root.join(folder).join("main.tf"), text));
        for change in &self.outside {
            match change.split_once(' ') {
                Some((path, text)) => write(&root.join(path), text),
                None => fs::remove_file(root.join(change)).unwrap(),
            }
        }
    }
}

//! SIGKILL at seeded moments of an apply that adds, updates, replaces and deletes.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::outcome::{Run, objects, state_in};
use crate::tools::{Engine, Tools};
use crate::{in_parallel, items, text};

const SERIES: usize = 20;
const KILLS_IN_A_SERIES: usize = 5;
/// About as many lines as the shortest apply prints.
const EVENTS: u32 = 24;

/// The files show what was built, whatever the engine says.
const STACK: &str = r#"
variable "round" { type = number }
resource "terraform_data" "base" {
  count            = 3
  triggers_replace = var.round
  lifecycle { create_before_destroy = true }
}
resource "local_file" "file" {
  count    = 3
  filename = "out/${var.round}-${count.index}"
  content  = terraform_data.base[count.index].id
}
resource "terraform_data" "reader" {
  count = 3 + var.round % 2
  input = local_file.file[count.index % 3].content
}
output "read" { value = slice(terraform_data.reader[*].output, 0, 3) }
"#;

struct Series<'a> {
    tools: &'a Tools,
    folder: &'a Path,
    seed: usize,
    round: usize,
}

impl Series<'_> {
    fn draw(&self, purpose: &str, below: u32) -> u32 {
        let digest = Sha256::digest(format!("{} {} {purpose}", self.seed, self.round));
        u32::from_le_bytes(digest[..4].try_into().unwrap()) % below
    }

    /// The processes that work in the folder.
    fn processes(&self) -> usize {
        let folders = fs::read_dir("/proc").unwrap().flatten().flat_map(|own| fs::read_link(own.path().join("cwd")));
        folders.filter(|folder| folder == self.folder).count()
    }

    fn files(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder.join("out")).into_iter().flatten().flatten();
        files.map(|file| format!("out/{}", file.file_name().display())).collect()
    }

    fn run(&self, verb: &str) -> Run {
        let output = self.tools.command(Engine::Stackport, verb, self.folder).output().unwrap();
        let run = Run::of(Engine::Stackport, &output);
        assert!(run.is_ok, "{verb} fails: {}", run.errors);
        run
    }

    /// What the apply had printed, whether it was still running, and whether a plugin was.
    fn kill(&self) -> (Vec<Value>, bool, bool) {
        let mut command = self.tools.command(Engine::Stackport, "apply", self.folder);
        let mut child = command.arg("--parallelism=3").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        // Counting events spreads the kills over the run on a machine of any speed. Some come before the first.
        let awaited = self.draw("events", EVENTS * (1 + u32::from(self.round > 0)) + 4).saturating_sub(4);
        let mut printed: Vec<_> = lines.by_ref().take(awaited.min(1) as usize).collect();
        let has_plugin = self.processes() > 1;
        printed.extend(lines.by_ref().take(awaited.saturating_sub(1) as usize));
        sleep(Duration::from_micros(self.draw("delay", if awaited == 0 { 100_000 } else { 3_000 }).into()));
        child.kill().unwrap();
        let was_running = child.wait().unwrap().signal().is_some();
        let deadline = Instant::now() + Duration::from_secs(10);
        while self.processes() > 0 {
            assert!(Instant::now() < deadline, "a plugin is left running");
            sleep(Duration::from_millis(10));
        }
        printed.extend(lines);
        (printed.iter().flat_map(|line| serde_json::from_str(line)).collect(), was_running, has_plugin)
    }

    fn nothing_is_forgotten(&self, printed: &[Value]) {
        let warnings = self.run("plan").errors;
        let state = state_in(self.folder);
        let stored: HashMap<_, _> = objects(&state).map(|(address, _, own)| (address, &own["attributes"])).collect();
        for event in printed.iter().filter(|event| event["event"] == "done") {
            let (address, id) = (text(&event["address"]), &event["id"]);
            if event["operation"] == "delete" {
                let mut here = stored.iter().filter(|(own, _)| own.split(' ').next() == address.split(' ').next());
                assert!(here.all(|(_, own)| own["id"] != *id), "the state has not seen {event}");
            } else {
                assert_eq!(stored.get(address).map(|own| &own["id"]), Some(id), "the state has not seen {event}");
            }
        }
        for file in self.files().iter().filter(|file| stored.values().all(|own| own["filename"] != **file)) {
            let address = format!("local_file.file[{}]", file.split_once('-').unwrap().1);
            assert!(warnings.contains(&address), "{file} is neither in the state nor reported: {warnings}");
        }
    }

    fn converges(&self) {
        self.run("apply");
        assert_eq!(self.run("plan").planned, [""; 0]);
        let state = state_in(self.folder);
        assert_eq!((objects(&state).count(), self.files().len()), (9 + self.round % 2, 3));
        let content = |index| fs::read_to_string(self.folder.join(format!("out/{}-{index}", self.round))).unwrap();
        assert_eq!(items(&state["outputs"]["read"]["value"]), [0, 1, 2].map(content));
    }
}

/// Tells for each kill whether a plugin was seen before it.
fn series(tools: &Tools, seed: usize) -> Vec<bool> {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, mut kills) = (&scratch.path().canonicalize().unwrap(), Vec::new());
    fs::write(folder.join("main.tf"), STACK).unwrap();
    for round in 0..10 * KILLS_IN_A_SERIES {
        println!("seed {seed}, round {round}");
        fs::write(folder.join("terraform.tfvars"), format!("round = {round}")).unwrap();
        let series = Series { tools, folder, seed, round };
        let (printed, was_running, has_plugin) = series.kill();
        series.nothing_is_forgotten(&printed);
        series.converges();
        kills.extend(was_running.then_some(has_plugin));
        if kills.len() == KILLS_IN_A_SERIES {
            break;
        }
    }
    kills
}

#[test]
#[ignore = "needs $TOFU and $STACKPORT_TEST_PLUGINS"]
fn a_kill_forgets_nothing_and_the_next_apply_converges() {
    let tools = Tools::find().unwrap();
    let kills = in_parallel(0..SERIES, |seed| series(&tools, seed)).concat();
    assert_eq!(kills.len(), 100);
    assert!(kills.contains(&true), "no plugin was ever seen, so one that stayed would not be either");
}

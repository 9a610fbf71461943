//! How plugins start and end.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use stackport::diagnostics::Span;
use stackport::provider::{Finder, Provider, Report};
use walkdir::WalkDir;

use super::support::{Bench, add_script, real_mirror, requirement, run};

const PLACE: &str = "example.test/hashicorp/time/1.0.0";

fn start(mirror: &Path) -> Report {
    let package =
        Finder { plugin_dirs: vec![mirror.into()], root: mirror.into() }.find(&requirement("time", "")).unwrap();
    let mut report = Report::new("it", Span::NONE);
    assert!(run(Provider::start(&package, mirror, &mut report)).is_none());
    report
}

fn eventually<T>(probe: impl Fn() -> Option<T>) -> T {
    (0..3000).find_map(|_| probe().or_else(|| (thread::sleep(Duration::from_millis(20)), None).1)).unwrap()
}

/// The process group, unless the process has ended.
fn group_of(id: &str) -> Option<String> {
    let output = Command::new("ps").args(["-o", "stat=,pgid=", "-p", id]).output().unwrap().stdout;
    let text = String::from_utf8(output).unwrap();
    text.trim().split_once(' ').filter(|(state, _)| !state.starts_with('Z')).map(|(_, group)| group.trim().to_owned())
}

#[test]
fn a_start_that_fails_says_why() {
    for (script, said) in [
        ("echo no library >&2; exit 3", "it ended with exit status: 3, and said: no library"),
        ("echo '{\"log\": \"secret\"}' >&2; echo 'panic: nil map' >&2", "and said: panic: nil map"),
        ("echo '1|4|unix|/x|netrpc'; exec sleep 60", "it speaks protocol 4"),
        ("echo usage", "it is no plugin, and said: usage"),
        ("echo \"1|5|unix|$TMPDIR/absent|grpc|\"", "No such file"),
    ] {
        let mirror = tempfile::tempdir().unwrap();
        add_script(mirror.path(), PLACE, script);
        let cause = start(mirror.path()).diagnostics.remove(0).cause;
        assert!(cause.contains(said) && !cause.contains("secret"), "{cause}");
    }
}

/// The test runs itself again, as the process that is killed.
#[test]
fn a_plugin_is_out_of_the_terminals_reach_and_ends_when_we_are_killed() {
    const ROLE: &str = "STACKPORT_TEST_VICTIM";
    if let Some(mirror) = env::var_os(ROLE) {
        start(mirror.as_ref());
        return;
    }
    let mirror = tempfile::tempdir().unwrap();
    add_script(mirror.path(), PLACE, "trap '' TERM; sleep 100 & echo $$ $! \"$TMPDIR\" >new; mv new started; wait");
    let mut victim = Command::new(env::current_exe().unwrap());
    victim.arg("ends_when_we_are_killed").env(ROLE, mirror.path()).process_group(0).stdout(Stdio::null());
    let mut victim = victim.spawn().unwrap();

    let started = eventually(|| fs::read_to_string(mirror.path().join("started")).ok());
    let [plugin, helper, folder] = started.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{started}") };
    let (group, had_folder) = (group_of(plugin), Path::new(folder).is_dir());
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(had_folder && group.unwrap() != victim.id().to_string());
    eventually(|| [plugin, helper].into_iter().all(|id| group_of(id).is_none()).then_some(()));
    assert!(!Path::new(folder).exists());
}

/// The real `time`, and the id of its process.
async fn watched() -> (Bench, String) {
    let mut files = WalkDir::new(real_mirror()).into_iter().flatten();
    let real = files.find(|file| file.file_name().to_string_lossy().starts_with("terraform-provider-time")).unwrap();
    let mirror = tempfile::tempdir().unwrap();
    add_script(mirror.path(), PLACE, &format!("echo $$ >id; exec '{}'", real.path().canonicalize().unwrap().display()));
    let mut bench = Bench::from_mirrors("time", vec![mirror.path().into()]).await;
    bench.configure("").await;
    let id = fs::read_to_string(bench.folder.path().join("id")).unwrap().trim().to_owned();
    (bench, id)
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn a_plugin_ends_when_closed_or_dropped() {
    run(async {
        let ((closed, first), (dropped, second)) = (watched().await, watched().await);
        assert!(group_of(&first).is_some() && group_of(&second).is_some());
        closed.provider.close().await;
        drop(dropped);
        assert_eq!((group_of(&first), group_of(&second)), (None, None));
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn a_call_in_flight_ends_when_the_plugin_is_interrupted_or_dies() {
    const BODY: &str = "create_duration = \"100s\"";
    run(tokio::task::LocalSet::new().run_until(async {
        for (is_killed, said) in
            [(false, "context canceled"), (true, "failed in ApplyResourceChange: it ended with signal: 9")]
        {
            let (mut bench, id) = watched().await;
            let (change, provider) = (bench.change("time_sleep", BODY, None).await, bench.provider.clone());
            let disturbance = tokio::task::spawn_local(async move {
                loop {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                    if is_killed {
                        break Command::new("sh").args(["-c", "kill -9 $0", &id]).status().unwrap();
                    }
                    provider.interrupt().await;
                }
            });
            assert!(!bench.apply("time_sleep", BODY, None, &change).await.succeeded);
            disturbance.abort();
            bench.expect(said);
        }
    }));
}

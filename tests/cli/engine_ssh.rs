//! `remote-exec` and `file`, against an `sshd` that each test starts on a loopback port, with keys of its own.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::engine::source;
use crate::{Project, Run};

/// A process that a test has started.
struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

struct Site {
    project: Project,
    port: u16,
    server: Option<Started>,
}

fn output(command: &mut Command) -> String {
    Run::from(command.output().unwrap()).exits(0).stdout.trim().to_owned()
}

impl Site {
    fn new() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut site = Self { project: Project::with(&[("remote/.keep", "")]), port, server: None };
        for name in ["host", "other", "user", "authority"] {
            site.keygen(&["-t", "ed25519", "-N", "", "-f", name]);
        }
        site.serve("host", "");
        site
    }

    fn keygen(&self, arguments: &[&str]) {
        output(Command::new("ssh-keygen").args(arguments).current_dir(self.project.path("")));
    }

    /// `settings` win over the usual ones.
    fn serve(&mut self, key: &str, settings: &str) {
        self.server = None;
        let (top, port) = (self.project.path("").display().to_string(), self.port);
        let usual = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {top}{key}\nAuthorizedKeysFile {top}user.pub\nStrictModes no\n\
             TrustedUserCAKeys {top}authority.pub\nPidFile none\nPasswordAuthentication no\n\
             KbdInteractiveAuthentication no\nPermitRootLogin yes\nPermitOpen 127.0.0.1:{port}\n"
        );
        self.project.write("sshd_config", &format!("{settings}\n{usual}"));
        // `sshd` needs it only when it runs as root, who can make it.
        let _ = fs::create_dir_all("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        let mut server = Started(
            sshd.args(["-D", "-E", &format!("{top}sshd.log"), "-f", &format!("{top}sshd_config")]).spawn().unwrap(),
        );
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.0.try_wait().unwrap().is_none(), "{}", self.project.read("sshd.log"));
            std::thread::sleep(Duration::from_millis(20));
        }
        self.server = Some(server);
    }

    /// `REMOTE` stands for a folder that plays the host's.
    fn write(&self, connection: &str, provisioners: &str) {
        let user = output(Command::new("id").arg("-un"));
        let usual =
            format!("host = \"127.0.0.1\";port = {};user = \"{user}\";script_path = \"REMOTE/%RAND% s.sh\"", self.port);
        let stack = source(&format!("a {{;connection {{;{usual};{connection};}};{provisioners};}}"));
        self.project.write("main.tf", &stack.replace("REMOTE", &self.project.path("remote").to_string_lossy()));
    }

    /// No agent but the test's own is within its reach.
    fn run(&self, command: &str) -> Run {
        let mut command = self.project.command(&format!("{command} . --auto-approve --format json"));
        fs::create_dir_all(self.project.path("t t")).unwrap();
        command.env("SSH_AUTH_SOCK", self.project.path("agent")).env("TMPDIR", self.project.path("t t"));
        let run = command.output().unwrap().into();
        assert_eq!(self.project.names("t t"), [""; 0]);
        run
    }

    /// Builds it anew, and runs one command.
    fn greet(&self, connection: &str) -> Run {
        let _ = fs::remove_file(self.project.path("terraform.tfstate"));
        self.write(connection, r#"provisioner "remote-exec" { inline = ["echo hello"] }"#);
        self.run("apply")
    }

    #[track_caller]
    fn lets_in(&self, connection: &str) {
        assert_eq!(self.greet(connection).exits(0).printed().last().unwrap(), "hello");
    }

    #[track_caller]
    fn refuses(&self, connection: &str, told: &str) {
        let run = self.greet(connection).exits(1);
        assert!(run.stderr.contains(told) && !run.printed().contains(&"hello".to_owned()), "{}", run.stderr);
    }
}

const KEY: &str = "private_key = file(\"user\")";

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn scripts_run_in_order_on_a_terminal_and_are_emptied() {
    let site = Site::new();
    site.project.write("one.sh", "echo one >&2\n");
    site.project.write("two.sh", "#!/bin/bash\necho ${BASH##*/}\nexit 7\n");
    site.write(
        KEY,
        r#"provisioner "remote-exec" { inline = ["false", "test -t 1 && echo terminal"] }
        provisioner "remote-exec" { scripts = ["one.sh", "two.sh", "one.sh"] }"#,
    );
    let run = site.run("apply").exits(1);
    let printed: Vec<_> = run.printed().into_iter().filter(|line| !line.starts_with("(connecting")).collect();
    assert_eq!(printed, ["terminal", "one", "bash"]);
    assert!(run.stderr.contains("exited with status 7"), "{}", run.stderr);
    let left = site.project.names("remote").into_iter().map(|name| site.project.read(&format!("remote/{name}")));
    assert_eq!(Vec::from_iter(left), [""; 4]);
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn files_and_folders_go_where_terraform_puts_them() {
    let site = Site::new();
    let large = "0123456789".repeat(30_000);
    [("conf/a", "a"), ("conf/deep/b", &large), ("conf/z", "")]
        .iter()
        .for_each(|(name, text)| site.project.write(name, text));
    site.project.write("remote/flat/.keep", "");
    let file = |from: &str, to: &str| format!("provisioner \"file\" {{;{from};destination = \"REMOTE/{to}\";}};");
    let steps = [
        file("content = \"text\"", "it's $(here)"),
        file("source = \"conf/a\"", "one"),
        file("source = \"conf\"", ""),
        file("source = \"conf/\"", "flat"),
        file("content = \"\"", "missing/x"),
    ];
    site.write(KEY, &steps.concat());
    assert!(site.run("apply").exits(1).stderr.contains("No such file or directory"));
    let read = |name| site.project.read(&format!("remote/{name}"));
    assert_eq!(
        ["it's $(here)", "one", "conf/a", "conf/z", "flat/a", "flat/z"].map(read),
        ["text", "a", "a", "", "a", ""]
    );
    assert!(read("conf/deep/b") == large && read("flat/deep/b") == large);
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_changed_host_key_is_refused_until_the_instance_is_new() {
    let mut site = Site::new();
    let both = r#"provisioner "remote-exec" { inline = ["true"] }
        provisioner "remote-exec" {;when = destroy;inline = ["touch REMOTE/left"];}"#;
    site.write(KEY, both);
    site.run("apply").exits(0);
    // The key stays with the object when its address changes.
    site.write(KEY, &format!("count = 1;{both}"));
    site.run("apply").exits(0);
    site.serve("other", "");
    let said = site.run("destroy").exits(1).stderr;
    assert!(said.contains("has changed since the first login") && said.contains("tfstate.hostkeys"), "{said}");
    assert!(!site.project.path("remote/left").exists());

    site.serve("host", "");
    site.run("destroy").exits(0);
    assert!(site.project.path("remote/left").exists());
    site.serve("other", "");
    site.run("apply").exits(0);
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_stated_host_key_is_the_hosts_own_or_its_authoritys() {
    let mut site = Site::new();
    site.lets_in(&format!("{KEY};host_key = file(\"host.pub\")"));
    site.refuses(&format!("{KEY};host_key = file(\"other.pub\")"), "another key than `host_key`");
    site.keygen(&["-s", "authority", "-I", "host", "-h", "-n", "127.0.0.1", "host.pub"]);
    site.serve("host", &format!("HostCertificate {}", site.project.path("host-cert.pub").display()));
    site.lets_in(&format!("{KEY};host_key = file(\"authority.pub\")"));
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_login_takes_a_key_a_certificate_or_the_agent() {
    let site = Site::new();
    site.lets_in("private_key = replace(trimspace(file(\"user\")), \"\\n\", \"\\r\\n\")");
    site.refuses("private_key = file(\"user.pub\")", "is not a private key");
    site.refuses("private_key = file(\"other\");timeout = \"4s\"", "Permission denied");
    site.keygen(&["-s", "authority", "-I", "user", "-n", &output(Command::new("id").arg("-un")), "other.pub"]);
    site.lets_in("private_key = file(\"other\");certificate = file(\"other-cert.pub\")");

    let socket = site.project.path("agent");
    let mut agent = Started(Command::new("ssh-agent").arg("-Da").arg(&socket).stdout(Stdio::piped()).spawn().unwrap());
    BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    output(Command::new("ssh-add").arg(site.project.path("user")).env("SSH_AUTH_SOCK", socket));
    site.lets_in("agent_identity = \"user\"");
    site.refuses("agent = false;timeout = \"1s\"", "no login to");
    let sees_agent =
        |expected| format!("provisioner \"remote-exec\" {{ inline = [\"test {expected} \\\"$SSH_AUTH_SOCK\\\"\"] }}");
    for (connection, expected) in [("agent = true", "-n"), ("", "-z")] {
        site.write(connection, &sees_agent(expected));
        site.run("apply --replace terraform_data.a").exits(0);
    }
}

/// A real password would need an account on this machine, so this shows only that the server is given one.
#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_password_is_sent_and_never_shown() {
    let mut site = Site::new();
    site.serve("host", "PasswordAuthentication yes\nDenyUsers *");
    let run = site.greet("password = \"hunter2\";timeout = \"5s\"").exits(1);
    assert!(!run.stdout.contains("hunter2") && site.project.read("sshd.log").contains("Failed password"));
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_bastion_leads_to_the_host_and_has_its_key_checked() {
    let site = Site::new();
    site.lets_in(&format!("{KEY};bastion_host = \"127.0.0.1\";bastion_host_key = file(\"host.pub\")"));
    assert_eq!(site.project.read("sshd.log").matches("Accepted publickey").count(), 2);
    site.refuses(
        &format!("{KEY};bastion_host = \"127.0.0.1\";bastion_host_key = file(\"other.pub\")"),
        "bastion_host_key",
    );
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_host_that_comes_up_late_is_waited_for() {
    let mut site = Site::new();
    site.server = None;
    site.write(&format!("{KEY};agent = false"), r#"provisioner "remote-exec" { inline = ["true"] }"#);
    let mut child = site.project.command("apply . --auto-approve").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Connection refused")));
    site.serve("host", "");
    assert!(child.wait().unwrap().success());
}

#[test]
#[ignore = "needs OpenSSH's server and client"]
fn a_proxy_leads_to_the_host() {
    let site = Site::new();
    let request = format!("CONNECT 127.0.0.1:{0} HTTP/1.1\r\nHost: 127.0.0.1:{0}\r\n", site.port);
    let http = vec![(request + "Proxy-Authorization: Basic bWU6cHc=\r\n\r\n").into_bytes()].into_iter();
    let http = http.zip([&b"HTTP/1.1 200 OK\r\n\r\n"[..]]).collect::<Vec<_>>();
    let socks = vec![
        (vec![5, 2, 0, 2], &[5, 2][..]),
        (b"\x01\x02me\x02pw".to_vec(), &[1, 0]),
        ([b"\x05\x01\x00\x03\x09127.0.0.1", &site.port.to_be_bytes()[..]].concat(), &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]),
    ];
    for (scheme, dialogue) in [("http", http), ("socks5", socks)] {
        let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), ("127.0.0.1", site.port));
        let port = listener.local_addr().unwrap().port();
        let proxy = std::thread::spawn(move || {
            let (mut near, mut far) = (listener.accept().unwrap().0, TcpStream::connect(server).unwrap());
            for (expected, answer) in dialogue {
                let mut heard = vec![0; expected.len()];
                near.read_exact(&mut heard).unwrap();
                assert_eq!(heard, expected);
                near.write_all(answer).unwrap();
            }
            let (mut from, mut to) = (far.try_clone().unwrap(), near.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            let _ = std::io::copy(&mut near, &mut far);
            let _ = far.shutdown(Shutdown::Both);
        });
        let user = "proxy_user_name = \"me\";proxy_user_password = \"pw\";timeout = \"20s\"";
        site.lets_in(&format!(
            "{KEY};proxy_scheme = \"{scheme}\";proxy_host = \"127.0.0.1\";proxy_port = {port};{user}"
        ));
        proxy.join().unwrap();
    }
}

//! Keystone, Heat and a little of Neutron on loopback, which fail on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use stackport::adopt::release::{Released, Way};
use stackport::openstack::{Client, Error, Settings};

use crate::Adoption;
use crate::heat::{Heat, error};

pub const PASSWORD: &str = "open-sesame";
/// Each token is this and a number.
pub const TOKEN: &str = "token-number-";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Answers 500 and does nothing.
    Error,
    /// Does what is asked, and hangs up.
    LostAnswer,
    /// Every token so far stops being valid.
    Expiry,
    /// So does the password.
    Lockout,
}

#[derive(Default)]
pub struct World {
    pub heat: Heat,
    /// The method and path of each request so far.
    pub requests: Vec<String>,
    /// At the request of this number.
    pub fault: Option<(usize, Fault)>,
    pub is_locked_out: bool,
    /// Whether a stack was deleted while any resource of any stack was not retained.
    pub has_deleted_early: bool,
    generation: u32,
}

pub struct Mock {
    url: String,
    world: Arc<Mutex<World>>,
}

/// A network, a random string, and a group of one nested template with a server and a volume.
pub fn shop() -> Heat {
    shop_with(json!({"type": "OS::Heat::RandomString"}))
}

pub fn shop_with(extra: Value) -> Heat {
    let member = json!({"type": "node.yaml", "properties": {"net": {"get_attr": ["net", "name"]}}});
    let group = json!({"type": "OS::Heat::ResourceGroup", "properties": {"count": 1, "resource_def": member}});
    let disk = json!({"type": "OS::Cinder::Volume", "deletion_policy": "Snapshot"});
    let node = json!({"resources": {"server": {"type": "OS::Nova::Server"}, "disk": disk}});
    Heat::new(json!({"net": {"type": "OS::Neutron::Net"}, "nodes": group, "extra": extra}), node)
}

impl Mock {
    pub fn start(heat: Heat) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let world = Arc::new(Mutex::new(World { heat, ..World::default() }));
        let mock = Self { url: url.clone(), world: world.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                let (url, world) = (url.clone(), world.clone());
                thread::spawn(move || serve(&stream, &url, &world));
            }
        });
        mock
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn reset(&self, heat: Heat, fault: Option<(usize, Fault)>) {
        *self.world() = World { heat, fault, ..World::default() };
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let fixed = [("OS_USERNAME", "ann"), ("OS_PASSWORD", PASSWORD), ("OS_PROJECT_NAME", "retail")];
        fixed
            .map(|(name, value)| (name, value.to_owned()))
            .into_iter()
            .chain([("OS_AUTH_URL", self.url.clone())])
            .collect()
    }

    /// The given variables win over the usual ones.
    pub fn connect_with(&self, given: &[(&str, &str)]) -> Result<Client, Error> {
        let usual = self.variables();
        let all: Vec<_> = given.iter().copied().chain(usual.iter().map(|(name, value)| (*name, &**value))).collect();
        let variable = |name: &str| all.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
        Client::connect(&Settings::new(&variable, Vec::new())?)
    }

    pub fn connect(&self) -> Client {
        self.connect_with(&[]).unwrap()
    }

    pub fn release(&self, adoption: &Adoption, way: Option<Way>) -> Result<Released, String> {
        let cloud = self.connect_with(&[]).map_err(|error| error.to_string())?;
        adoption.release_with(&cloud, way, adoption.script(&|| self.world().heat.harm.first().cloned()))
    }
}

fn serve(stream: &TcpStream, url: &str, world: &Mutex<World>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        let line: Vec<_> = head.first()?.split(' ').collect();
        let (body, token) = (serde_json::from_slice(&body).unwrap_or_default(), header("x-auth-token"));
        let mut world = world.lock().unwrap();
        let (status, answer) = world.handle(url, (line[0], line[1]), token, &body)?;
        let answer = answer.to_string();
        let headers = format!("x-subject-token: {}\r\ncontent-length: {}", world.token(), answer.len());
        reader.get_mut().write_all(format!("HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{answer}").as_bytes()).ok()?;
    }
}

impl World {
    fn token(&self) -> String {
        format!("{TOKEN}{}", self.generation)
    }

    pub fn writes(&self) -> Vec<&String> {
        self.requests.iter().filter(|request| is_write(request)).collect()
    }

    fn handle(&mut self, url: &str, line: (&str, &str), token: Option<&str>, body: &Value) -> Option<(u16, Value)> {
        let (method, (path, query)) = (line.0, line.1.split_once('?').unwrap_or((line.1, "")));
        let fault = self.fault.filter(|(at, _)| *at == self.requests.len()).map(|(_, fault)| fault);
        self.requests.push(format!("{method} {path}"));
        self.generation += u32::from(matches!(fault, Some(Fault::Expiry | Fault::Lockout)));
        self.is_locked_out |= fault == Some(Fault::Lockout);
        let password = &body["auth"]["identity"]["password"]["user"]["password"];
        let is_known = token == Some(&self.token()) || (password == PASSWORD && !self.is_locked_out);
        let answer = match path.split('/').collect::<Vec<_>>().as_slice() {
            _ if fault == Some(Fault::Error) => error(500, &format!("it broke\non {token:?} and {password}")),
            _ if !is_known => error(401, "The request you have made requires authentication."),
            ["", "v3", "auth", "tokens"] => (201, issued(url)),
            ["", "heat", "stacks", rest @ ..] => {
                self.has_deleted_early |= method == "DELETE" && rest.len() == 2 && !self.heat.is_all_retained();
                self.heat.answer(method, rest, query, body)
            }
            ["", "neutron", "v2.0", "ports"] => (200, ports(query)),
            _ => error(404, "nothing is here"),
        };
        (fault != Some(Fault::LostAnswer)).then_some(answer)
    }
}

pub fn is_write(request: &str) -> bool {
    request.starts_with("PATCH") || request.starts_with("DELETE")
}

fn issued(url: &str) -> Value {
    let at =
        |region: &str, path: &str| json!({"interface": "public", "region": region, "url": format!("{url}/{path}")});
    json!({"token": {"project": {"id": "p", "name": "retail"}, "catalog": [
        {"type": "orchestration", "endpoints": [at("north", "heat")]},
        {"type": "network", "endpoints": [at("south", "elsewhere"), at("north", "neutron/")]},
    ]}})
}

/// Three pages, linked by a path that is not served.
fn ports(query: &str) -> Value {
    let page: u32 = query.strip_prefix("marker=").map_or(0, |page| page.parse().unwrap());
    let next = (page < 2).then(|| json!({"rel": "next", "href": format!("/behind-a-proxy?marker={}", page + 1)}));
    json!({"ports": [page], "ports_links": Vec::from_iter(next)})
}

//! The variables and files that the cases see, both here and in OpenTofu.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use stackport::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use stackport::eval::{Answer, Failure, Scope, Val};
use stackport::model::{Expr, Function, Reference, Type};
use stackport::terraform::read;

pub const SECRET: &str = "hunter2";

const FILES: [(&str, &[u8]); 8] = [
    ("data/a.txt", "héllo\r\n".as_bytes()),
    ("data/b.bin", &[0xff, 0, 1]),
    ("data/.hidden", b""),
    ("data/deep/c.txt", b"c"),
    ("data/deep/er/d.yaml", b"d: 1"),
    ("data/list.tftpl", b"%{ for item in items ~}\n- ${upper(item)}\n%{ endfor ~}\n"),
    ("data/value.tftpl", b"${value}"),
    ("data/outer.tftpl", b"<${templatefile(\"data/value.tftpl\", { value = inner })}>"),
];

pub fn parse(source: &str) -> Expr {
    let mut diagnostics = Diagnostics::default();
    let expr = read::expression(source, Span::NONE, &mut diagnostics);
    assert!(!diagnostics.has_errors(), "{source}: {:?}", diagnostics.iter().collect::<Vec<_>>());
    expr.unwrap()
}

pub struct World {
    /// Variables without a value, which the console takes for unknown.
    unknowns: Vec<(&'static str, &'static str, Type)>,
}

impl World {
    pub fn new() -> Self {
        let unknowns = vec![
            ("any", "any", Type::Any),
            ("text", "string", Type::Text),
            ("number", "number", Type::Number),
            ("flag", "bool", Type::Bool),
            ("list", "list(string)", Type::list(Type::Text)),
            ("set", "set(string)", Type::set(Type::Text)),
            ("map", "map(string)", Type::map(Type::Text)),
            ("object", "object({ a = number })", Type::object([("a".to_owned(), Type::Number)])),
        ];
        Self { unknowns }
    }

    pub fn write(&self, folder: &Path) {
        let variables = self.unknowns.iter().map(|(name, ty, _)| format!("variable {name} {{ type = {ty} }}\n"));
        let secret = format!("variable secret {{\n default = \"{SECRET}\"\n sensitive = true\n}}\n");
        fs::write(
            folder.join("main.tf"),
            variables.collect::<String>() + &secret + "locals { planned = plantimestamp() }\n",
        )
        .unwrap();
        for (path, content) in FILES {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), content).unwrap();
        }
    }
}

fn failure(cause: String) -> Failure {
    Box::new(Diagnostic::error(Code::FailedFunction, Span::NONE, cause).cure("correct it"))
}

impl Scope for World {
    fn lookup(&self, reference: &Reference, _: Span) -> Result<Val, Failure> {
        let unknown = self.unknowns.iter().find(|(name, ..)| *reference == Reference::Input((*name).to_owned()));
        Ok(unknown.map_or(Val::text(SECRET).sensitive_if(true), |(name, _, ty)| Val::root(&format!("var.{name}"), ty)))
    }

    fn read_file(&self, path: &str, _: Span) -> Answer<Vec<u8>> {
        let file = FILES.iter().find(|(name, _)| *name == path);
        file.map(|(_, content)| Some(content.to_vec())).ok_or_else(|| failure(format!("there is no file `{path}`")))
    }

    fn file_exists(&self, path: &str, span: Span) -> Answer<bool> {
        Ok(Some(self.read_file(path, span).is_ok()))
    }

    fn files_under(&self, folder: &str, _: Span) -> Answer<Vec<String>> {
        let start = format!("{folder}/");
        Ok(Some(FILES.iter().filter_map(|(path, _)| path.strip_prefix(&start).map(String::from)).collect()))
    }

    fn template(&self, text: &str, _: Option<&str>, _: Span) -> Answer<Rc<Expr>> {
        let mut diagnostics = Diagnostics::default();
        let template = read::template(text, Span::NONE, &mut diagnostics).filter(|_| !diagnostics.has_errors());
        template.map(|template| Some(Rc::new(template))).ok_or_else(|| failure(format!("`{text}` is no template")))
    }

    fn working_folder(&self) -> Option<String> {
        Some("/project".to_owned())
    }

    fn home_folder(&self) -> Option<String> {
        Some("/home/user".to_owned())
    }

    fn impure(&self, function: Function, arguments: &[Val], _: Span) -> Answer<Val> {
        let answer = Val::text(format!("{} of {arguments:?}", function.name()));
        Ok((function != Function::PlanTimestamp).then_some(answer))
    }
}

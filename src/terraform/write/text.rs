//! Text as HCL writes it: in quotes, as a heredoc, or in a template file.

use unicode_segmentation::UnicodeSegmentation;

use super::doc::{Doc, Heredoc, Margin, seq};
use super::page;

#[derive(Clone, Debug)]
enum Piece {
    Literal(String),
    Hole(Doc),
    /// What stands in `%{...}`.
    Directive(Doc),
}

/// Literal text and interpolations. No literal is empty, and no two stand side by side.
#[derive(Clone, Debug, Default)]
pub struct Text(Vec<Piece>);

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Code,
    /// A default, a description or a given value, where Terraform refuses calls.
    Constant,
}

pub fn quote(literal: &str) -> Doc {
    Text::from(literal).quoted()
}

impl From<&str> for Text {
    fn from(literal: &str) -> Self {
        let mut text = Self::default();
        text.push_literal(literal);
        text
    }
}

impl Text {
    pub fn push_literal(&mut self, literal: &str) {
        match self.0.last_mut() {
            Some(Piece::Literal(last)) => last.push_str(literal),
            _ if literal.is_empty() => {}
            _ => self.0.push(Piece::Literal(literal.to_owned())),
        }
    }

    pub fn push_hole(&mut self, value: Doc) {
        self.set_apart('$');
        self.0.push(Piece::Hole(value));
    }

    pub fn push_directive(&mut self, inside: Doc) {
        self.set_apart('%');
        self.0.push(Piece::Directive(inside));
    }

    /// A `$` would turn the `${` after it into an escape, so it gets an interpolation of its own. So does a `%`.
    fn set_apart(&mut self, sign: char) {
        if let Some(Piece::Literal(last)) = self.0.last_mut()
            && last.ends_with(sign)
        {
            let signs = last.split_off(last.trim_end_matches(sign).len());
            self.0.pop_if(|piece| matches!(piece, Piece::Literal(last) if last.is_empty()));
            if sign == '%' {
                self.set_apart('$')
            }
            self.0.push(Piece::Hole(quote(&signs)));
        }
    }

    pub fn quoted(&self) -> Doc {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(literal) => escape_in_quotes(literal).into(),
            Piece::Hole(value) => interpolation(value.clone()),
            Piece::Directive(inside) => directive(inside, ""),
        };
        seq!["\"", Doc::Sequence(self.0.iter().map(piece).collect()), "\""]
    }

    /// A heredoc if the text has several lines and one can hold it, else quoted.
    pub fn readable(&self, setting: Setting) -> Doc {
        match self.tall(setting) {
            Some(tall) => Doc::Tall { tall: Box::new(tall), quoted: Box::new(self.quoted()) },
            None => self.quoted(),
        }
    }

    /// The content of a file for `templatefile`, which has no backslash escapes.
    pub fn template_file(&self) -> String {
        let mut safe = Self::default();
        for piece in &self.0 {
            match piece {
                Piece::Hole(value) => safe.push_hole(value.clone()),
                Piece::Directive(inside) => safe.push_directive(inside.clone()),
                Piece::Literal(literal) => {
                    for grapheme in literal.graphemes(true) {
                        if grapheme != "\r\n" && grapheme.contains(needs_escape) {
                            safe.push_hole(quote(grapheme));
                        } else {
                            safe.push_literal(grapheme);
                        }
                    }
                }
            }
        }
        safe.unquoted()
    }

    fn unquoted(&self) -> String {
        let mut source = String::new();
        for (position, piece) in (1..).zip(&self.0) {
            let stands_alone = source.is_empty() || source.ends_with('\n') || position == self.0.len();
            source += &match piece {
                Piece::Literal(literal) => escape_markers(literal),
                Piece::Hole(value) => page::one_line(&interpolation(value.clone())),
                Piece::Directive(inside) if stands_alone => page::one_line(&directive(inside, "~")) + "\n",
                Piece::Directive(inside) => page::one_line(&directive(inside, "")),
            };
        }
        source
    }

    fn tall(&self, setting: Setting) -> Option<Doc> {
        let has = |wanted: fn(char) -> bool| {
            self.0.iter().any(|piece| matches!(piece, Piece::Literal(literal) if literal.contains(wanted)))
        };
        if !has(|character| character == '\n') || has(needs_escape) {
            return None;
        }
        let source = self.unquoted();
        let filled_lines = source.lines().filter(|line| !line.trim().is_empty()).count();
        let mut heredoc = heredoc(&source);
        // Terraform does not dedent the line after a strip marker.
        if self.0.iter().any(|piece| matches!(piece, Piece::Directive(_))) {
            heredoc.margin = Margin::Flush;
        }
        let heredoc = Doc::Heredoc(heredoc);
        match self.0.last()? {
            Piece::Directive(_) => Some(heredoc),
            Piece::Literal(last) if last.ends_with('\n') => (filled_lines >= 2).then_some(heredoc),
            _ if setting == Setting::Constant || filled_lines < 3 => None,
            Piece::Literal(_) => Some(seq!["chomp", heredoc.parenthesised()]),
            // `chomp` would also take the line ends of the value.
            Piece::Hole(_) => Some(seq!["trimsuffix", seq![heredoc, ", ", quote("\n")].parenthesised()]),
        }
    }
}

fn heredoc(source: &str) -> Heredoc {
    let mut terminator = "EOT".to_owned();
    for number in 2.. {
        if !source.lines().any(|line| line.trim_start().starts_with(&terminator)) {
            break;
        }
        terminator = format!("EOT{number}");
    }
    // `<<-` removes all the indentation that the lines share, counted in whole characters as a reader sees them. A
    // combining mark would go with the last space.
    let firsts = || source.lines().filter(|line| !line.trim().is_empty()).filter_map(|line| line.chars().next());
    let joins_a_space = |first: char| format!(" {first}").graphemes(true).count() == 1;
    let survives = firsts().any(|first| !first.is_whitespace()) && !firsts().any(joins_a_space);
    let margin = if survives { Margin::Indented } else { Margin::Flush };
    Heredoc { terminator, lines: source.lines().map(str::to_owned).collect(), margin }
}

fn directive(inside: &Doc, strip: &'static str) -> Doc {
    // `terraform fmt` puts a space between two braces.
    let gap = if page::one_line(inside).ends_with('}') { " " } else { "" };
    seq![Doc::Open("%{"), inside.clone().flat(), gap, strip, Doc::Close("}")]
}

fn interpolation(value: Doc) -> Doc {
    // `terraform fmt` puts a space after this minus, and between two braces.
    let is_delicate = matches!(value.first(), Some('-' | '{')) || page::one_line(&value).ends_with('}');
    seq![Doc::Open("${"), if is_delicate { value.parenthesised() } else { value }, Doc::Close("}")]
}

pub fn escape_markers(literal: &str) -> String {
    literal.replace("${", "$${").replace("%{", "%%{")
}

/// Whether a character is one that editors hide, drop or change.
fn needs_escape(character: char) -> bool {
    let is_invisible = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    is_invisible || character.is_control() && !matches!(character, '\n' | '\t')
}

fn escape_in_quotes(literal: &str) -> String {
    let mut escaped = String::with_capacity(literal.len());
    for character in literal.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => escaped.extend(character.escape_default()),
            _ if needs_escape(character) => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    if escaped.contains('{') { escape_markers(&escaped) } else { escaped }
}

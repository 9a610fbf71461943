//! From text to a tree.

use std::sync::LazyLock;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::syntax::{Arithmetic, CURRENT, Node, Order};
use super::{Error, Outcome, unsupported};
use crate::model::{Number, Value};

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/yaql.pest"]
struct Grammar;

const MAX_BRACKETS: usize = 24;
/// Counts the operators of an expression and of those around it, which bounds the depth of the tree.
const MAX_OPERATORS: usize = 100;

/// Methods that may also be called as functions of their receiver.
const EXTENSION_METHODS: [&str; 7] = ["all", "any", "append", "distinct", "enumerate", "isEmpty", "len"];

/// Loosest first, as in yaql's `language/factory.py`.
static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    let order = left(Rule::less) | left(Rule::less_or_equal) | left(Rule::greater) | left(Rule::greater_or_equal);
    PrattParser::new()
        .op(Op::infix(Rule::arrow, Assoc::Right))
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(order | left(Rule::equal) | left(Rule::not_equal) | left(Rule::within))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply) | left(Rule::divide) | left(Rule::modulo))
        .op(left(Rule::matches) | left(Rule::mismatches))
        .op(Op::prefix(Rule::positive) | Op::prefix(Rule::negative))
        .op(Op::postfix(Rule::index))
        .op(left(Rule::dot) | left(Rule::safe_dot))
});

pub fn parse(source: &str) -> Outcome<Node> {
    if bracket_depth(source) > MAX_BRACKETS {
        return unsupported(format!("brackets nested more than {MAX_BRACKETS} deep"));
    }
    let mut pairs = Grammar::parse(Rule::statement, source).map_err(|error| {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        unexpected(source, offset)
    })?;
    Ok(expression(pairs.next().ok_or_else(|| unexpected(source, 0))?, 0)?.into())
}

fn unexpected(source: &str, offset: usize) -> Error {
    Error::Syntax(match source.split_at_checked(offset) {
        Some((before, rest)) if !rest.trim().is_empty() => {
            format!("the expression cannot be read from character {}", before.chars().count() + 1)
        }
        _ => "the expression ends too early".to_owned(),
    })
}

fn bracket_depth(source: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0_usize, 0, None);
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"' | '`') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// A bare word or a call means something else after `.`, or before `=>` or `->`.
enum Operand {
    Word(String),
    Call(String, Arguments),
    Node(Node),
}

#[derive(Default)]
struct Arguments {
    positional: Vec<Node>,
    named: Vec<(Operand, Node)>,
}

fn unknown(form: &str) -> Node {
    Node::Unsupported(form.to_owned())
}

fn pairs(named: Vec<(Operand, Node)>) -> Vec<(Node, Node)> {
    named.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

impl From<Operand> for Node {
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Word(word) => Self::Literal(Value::Text(word)),
            Operand::Call(name, arguments) => function(name, arguments),
            Operand::Node(node) => node,
        }
    }
}

fn expression(pair: Pair<Rule>, operators_around: usize) -> Outcome<Operand> {
    let operators = operators_around + pair.clone().into_inner().filter(|part| !is_primary(part.as_rule())).count();
    if operators > MAX_OPERATORS {
        return unsupported(format!("a chain of more than {MAX_OPERATORS} operators"));
    }
    PRECEDENCE
        .map_primary(|pair| primary(pair, operators))
        .map_prefix(|operator, operand| {
            let operand = Box::new(operand?.into());
            Ok(Operand::Node(match operator.as_rule() {
                Rule::not => Node::Not(operand),
                Rule::negative => Node::Negate(operand),
                _ => Node::Negate(Box::new(Node::Negate(operand))),
            }))
        })
        .map_postfix(|base, brackets| Ok(Operand::Node(index(base?.into(), arguments(brackets, operators)?))))
        .map_infix(|left, operator, right| Ok(Operand::Node(infix(left?, operator.as_rule(), right?))))
        .parse(pair.into_inner())
}

fn is_primary(rule: Rule) -> bool {
    use Rule::{call, expression, list, map, number, text, variable, verbatim, word};
    [call, expression, list, map, number, text, variable, verbatim, word].contains(&rule)
}

fn primary(pair: Pair<Rule>, operators: usize) -> Outcome<Operand> {
    let source = pair.as_str();
    let quoted = || source.get(1..source.len().saturating_sub(1)).unwrap_or_default();
    Ok(Operand::Node(match (pair.as_rule(), source) {
        (Rule::word, "null") => Node::Literal(Value::Null),
        (Rule::word, "true" | "false") => Node::Literal(Value::Bool(source == "true")),
        (Rule::word, _) => return Ok(Operand::Word(source.to_owned())),
        (Rule::call, _) => {
            let name = source.split('(').next().unwrap_or_default();
            return Ok(Operand::Call(name.to_owned(), arguments(pair, operators)?));
        }
        (Rule::number, _) => {
            let float = || source.parse().ok().filter(|_| source.contains('.')).map(Number::Float);
            let number = source.parse().ok().map(Number::Integer).or_else(float);
            number.map_or_else(|| unknown("a number of this size or script"), |n| Node::Literal(Value::Number(n)))
        }
        (Rule::text, _) => unescape(quoted())?,
        (Rule::verbatim, _) => Node::Literal(Value::Text(quoted().replace("\\`", "`"))),
        (Rule::variable, "$") => Node::Variable(CURRENT.to_owned()),
        (Rule::variable, _) => Node::Variable(source.trim_start_matches('$').to_owned()),
        (Rule::list, _) => match arguments(pair, operators)? {
            Arguments { positional, named } if named.is_empty() => Node::List(positional),
            _ => unknown("`=>` in a list"),
        },
        (Rule::map, _) => match arguments(pair, operators)? {
            Arguments { positional, named } if positional.is_empty() => Node::Map(pairs(named)),
            _ => unknown("an entry of a map without `=>`"),
        },
        _ => expression(pair, operators)?.into(),
    }))
}

/// Reads the arguments between the brackets of `owner`.
fn arguments(owner: Pair<Rule>, operators: usize) -> Outcome<Arguments> {
    let misplaced = unexpected(owner.get_input(), owner.as_span().end().saturating_sub(1));
    let written: Vec<_> = owner.into_inner().flat_map(Pair::into_inner).collect();
    let is_single = written.len() == 1;
    let mut all = Arguments::default();
    let mut omitted = 0;
    for argument in written {
        let mut parts = argument.into_inner().map(|part| expression(part, operators));
        match (parts.next().transpose()?, parts.next().transpose()?) {
            (None, _) if is_single => {}
            (Some(key), Some(value)) if omitted == 0 || (omitted == 1 && all.positional.len() > 1) => {
                omitted = 0;
                all.named.push((key, value.into()));
            }
            (Some(_), Some(_)) => return Err(misplaced),
            _ if !all.named.is_empty() => return Err(misplaced),
            (Some(value), None) => {
                omitted = 0;
                all.positional.push(value.into());
            }
            (None, _) => {
                omitted += 1;
                all.positional.push(unknown("an omitted argument"));
            }
        }
    }
    if omitted == 0 { Ok(all) } else { Err(misplaced) }
}

/// Python's escapes. A backslash before any other character stays.
fn unescape(mut rest: &str) -> Outcome<Node> {
    let mut text = String::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        let code = |digits: &str, radix| match u32::from_str_radix(digits, radix) {
            Ok(code) if !digits.starts_with('+') => Ok(char::from_u32(code)),
            _ => Err(Error::Syntax("an escape in a text needs hexadecimal digits".to_owned())),
        };
        let hexadecimal = |length: usize| match escape.chars().skip(1).take(length).collect::<String>() {
            digits if digits.chars().count() < length || digits.contains('\n') => Ok((Some('\\'), 0)),
            digits => Ok((code(&digits, 16)?, length + 1)),
        };
        let (character, length) = match escape.chars().next() {
            Some('x') => hexadecimal(2)?,
            Some('u') => hexadecimal(4)?,
            Some('U') => hexadecimal(8)?,
            Some('0'..='7') => {
                let digits: String = escape.chars().take(3).take_while(|digit| digit.is_digit(8)).collect();
                (code(&digits, 8)?, digits.len())
            }
            Some('N') if escape.starts_with("N{") => (None, 0),
            letter => {
                let mut known = "\\'\"abfnrtv".chars().zip("\\'\"\x07\x08\x0c\n\r\t\x0b".chars());
                known.find(|(name, _)| Some(*name) == letter).map_or((Some('\\'), 0), |(_, meant)| (Some(meant), 1))
            }
        };
        let Some(character) = character else { return Ok(unknown("an escape by name, or of no character")) };
        text.push(character);
        rest = escape.get(length..).unwrap_or_default();
    }
    Ok(Node::Literal(Value::Text(text + rest)))
}

fn index(base: Node, mut arguments: Arguments) -> Node {
    if arguments.positional.len() == 2 {
        return method(base, "get".to_owned(), arguments);
    }
    match arguments.positional.pop() {
        Some(key) if arguments.positional.is_empty() && arguments.named.is_empty() => {
            Node::Index(Box::new(base), Box::new(key))
        }
        _ => unknown("an index that is not one value"),
    }
}

fn function(name: String, Arguments { mut positional, named }: Arguments) -> Node {
    match name.as_str() {
        "dict" if positional.is_empty() => Node::Map(pairs(named)),
        "switch" if positional.is_empty() => Node::Switch(pairs(named)),
        _ if !named.is_empty() => unknown(&format!("`{name}` with named arguments")),
        _ if EXTENSION_METHODS.contains(&name.as_str()) && !positional.is_empty() => {
            Node::Method(Box::new(positional.remove(0)), name, positional)
        }
        _ => Node::Function(name, positional),
    }
}

fn method(receiver: Node, name: String, Arguments { positional, named }: Arguments) -> Node {
    match name.as_str() {
        _ if named.is_empty() => Node::Method(Box::new(receiver), name, positional),
        "set" if positional.is_empty() => Node::Method(Box::new(receiver), name, vec![Node::Map(pairs(named))]),
        _ => unknown(&format!("`{name}` with named arguments")),
    }
}

fn member(receiver: Node, member: Operand) -> Node {
    match member {
        Operand::Word(name) => Node::Field(Box::new(receiver), name),
        Operand::Call(name, arguments) => method(receiver, name, arguments),
        Operand::Node(_) => unknown("`.` before something other than a name or a call"),
    }
}

/// `receiver?.member`, with a variable that no expression can name.
fn member_unless_null(receiver: Node, wanted: Operand) -> Node {
    let (held, null) = (|| Node::Variable("?".to_owned()), || Node::Literal(Value::Null));
    let is_null = Node::Equal(Box::new(held()), Box::new(null()));
    let cases = vec![(is_null, null()), (Node::Literal(Value::Bool(true)), member(held(), wanted))];
    Node::Let(vec![("?".to_owned(), receiver)], Box::new(Node::Switch(cases)))
}

fn binding(context: Operand, body: Node) -> Node {
    let Operand::Call(name, Arguments { positional, named }) = context else {
        return unknown("`->` after something other than `let`");
    };
    let numbered = positional.into_iter().zip(1_usize..).map(|(value, number)| Some((number.to_string(), value)));
    let named = named.into_iter().map(|(key, value)| match key {
        Operand::Word(name) => Some((name, value)),
        _ => None,
    });
    match numbered.chain(named).collect() {
        Some(variables) if name == "let" => Node::Let(variables, Box::new(body)),
        _ => unknown(&format!("`->` after this call of `{name}`")),
    }
}

fn infix(left: Operand, operator: Rule, right: Operand) -> Node {
    let (left, right) = match operator {
        Rule::dot => return member(left.into(), right),
        Rule::safe_dot => return member_unless_null(left.into(), right),
        Rule::arrow => return binding(left, right.into()),
        _ => (Box::new(left.into()), Box::new(right.into())),
    };
    match operator {
        Rule::or => Node::Or(left, right),
        Rule::and => Node::And(left, right),
        Rule::equal => Node::Equal(left, right),
        Rule::not_equal => Node::Not(Box::new(Node::Equal(left, right))),
        Rule::within => Node::In(left, right),
        Rule::less => Node::Order(Order::Less, left, right),
        Rule::less_or_equal => Node::Order(Order::LessOrEqual, left, right),
        Rule::greater => Node::Order(Order::Greater, left, right),
        Rule::greater_or_equal => Node::Order(Order::GreaterOrEqual, left, right),
        Rule::add => Node::Arithmetic(Arithmetic::Add, left, right),
        Rule::subtract => Node::Arithmetic(Arithmetic::Subtract, left, right),
        Rule::multiply => Node::Arithmetic(Arithmetic::Multiply, left, right),
        Rule::divide => Node::Arithmetic(Arithmetic::Divide, left, right),
        Rule::modulo => Node::Arithmetic(Arithmetic::Modulo, left, right),
        _ => unknown("a match with `=~` or `!~`"),
    }
}

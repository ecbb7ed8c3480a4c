//! The table's filter, such as `health < 5, ammo = Fire`.

use std::cmp::Ordering;

use crate::value::{Key, Number, Path, Value, path_name};

pub const HELP: &str = "Conditions with commas between, each a column, one of  < <= = != >= > ~  \
                        and a value. ~ means \"contains\". A word alone is looked for in every column.";

/// An entity passes if it meets all of the conditions.
#[derive(Default)]
pub struct Filter(Vec<Condition>);

struct Condition {
    subject: Subject,
    operator: Operator,
    /// In lower case.
    operand: String,
}

enum Subject {
    Id,
    Field(Path),
    EveryField,
}

#[derive(Clone, Copy)]
enum Operator {
    Contains,
    Differs,
    Compares(fn(Ordering) -> bool),
}

/// Longer spellings come before those that they start with.
const OPERATORS: [(&str, Operator); 8] = [
    ("<=", Operator::Compares(Ordering::is_le)),
    (">=", Operator::Compares(Ordering::is_ge)),
    ("==", Operator::Compares(Ordering::is_eq)),
    ("!=", Operator::Differs),
    ("<", Operator::Compares(Ordering::is_lt)),
    (">", Operator::Compares(Ordering::is_gt)),
    ("=", Operator::Compares(Ordering::is_eq)),
    ("~", Operator::Contains),
];

impl Filter {
    pub fn parse(text: &str, columns: &[Path]) -> Result<Self, String> {
        let terms = split_outside_quotes(text).map(str::trim);
        let conditions =
            (terms.filter(|it| !it.is_empty())).map(|it| Condition::parse(it, columns));
        conditions.collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `read` gives the part of the entity at a path.
    pub fn passes(&self, id_bits: u64, read: impl Fn(&[Key]) -> Value) -> bool {
        self.0.iter().all(|condition| match &condition.subject {
            Subject::Id => condition.holds(&Value::Number(Number::Integer(id_bits.into()))),
            Subject::Field(path) => condition.holds(&read(path)),
            Subject::EveryField => condition.holds(&read(&[])),
        })
    }
}

fn split_outside_quotes(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |letter| {
        is_quoted ^= letter == '"';
        letter == ',' && !is_quoted
    })
}

impl Condition {
    fn parse(term: &str, columns: &[Path]) -> Result<Self, String> {
        let new = |subject, operator, operand: &str| Self {
            subject,
            operator,
            operand: operand.trim_matches('"').to_lowercase(),
        };
        let Some(at) = term
            .find(['<', '>', '=', '!', '~'])
            .filter(|_| !term.starts_with('"'))
        else {
            return Ok(new(Subject::EveryField, Operator::Contains, term));
        };
        let (name, rest) = (term[..at].trim(), &term[at..]);
        let Some(&(sign, operator)) = OPERATORS.iter().find(|it| rest.starts_with(it.0)) else {
            return Err("`!` must be followed by `=`".into());
        };
        let subject = match columns.iter().find(|path| path_name(path) == name) {
            Some(path) => Subject::Field(path.clone()),
            None if name == "id" => Subject::Id,
            None => {
                let names = Vec::from_iter(columns.iter().map(|path| path_name(path))).join(", ");
                return Err(format!(
                    "there is no column `{name}`; there are id, {names}"
                ));
            }
        };
        match rest[sign.len()..].trim() {
            "" => Err(format!("`{name} {sign}` needs a value")),
            operand => Ok(new(subject, operator, operand)),
        }
    }

    fn holds(&self, value: &Value) -> bool {
        match self.operator {
            Operator::Contains => self.is_in(value),
            Operator::Differs => self.compare(value) != Some(Ordering::Equal),
            Operator::Compares(accepts) => self.compare(value).is_some_and(accepts),
        }
    }

    fn is_in(&self, value: &Value) -> bool {
        match value {
            Value::Compound(it) => {
                it.name.to_lowercase().contains(&self.operand)
                    || it.members.iter().any(|member| self.is_in(&member.1))
            }
            _ => spelling(value).contains(&self.operand),
        }
    }

    fn compare(&self, value: &Value) -> Option<Ordering> {
        let Value::Number(number) = *value else {
            let is_number = || self.operand.parse::<f64>().is_ok();
            let is_comparable = matches!(value, Value::Text(_)) || !is_number();
            return is_comparable.then(|| spelling(value).cmp(&self.operand));
        };
        // Read as the field's own type, so that `= 0.1` finds an `f32`.
        let operand = match (number, self.operand.parse()) {
            (Number::Integer(_), Ok(integer)) => Number::Integer(integer),
            (Number::F32(_), _) => Number::F32(self.operand.parse().ok()?),
            _ => Number::F64(self.operand.parse().ok()?),
        };
        (number.is_nan() == operand.is_nan()).then(|| number.cmp(&operand))
    }
}

/// What a person would type for a value. For a variant, that is its name.
fn spelling(value: &Value) -> String {
    match value {
        Value::Text(text) => text.to_lowercase(),
        Value::Compound(it) if !it.name.is_empty() => it.name.to_lowercase(),
        _ => value.to_string().to_lowercase(),
    }
}

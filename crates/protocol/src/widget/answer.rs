//! Whether an answer is one that a tree offers.

use serde_json::{Map, Value};

use super::{CLOSE, Field, Grid, Input, Root, Selection, Widget};
use crate::{Code, Refusal};

/// The largest whole number that a script holds exactly.
const MAX_EXACT: f64 = ((1_u64 << 53) - 1) as f64;

/// What a field or a command's argument takes.
#[derive(Debug, Clone, Copy)]
pub struct Number {
    pub is_whole: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

fn bad(label: &str, problem: impl std::fmt::Display) -> Refusal {
    Refusal::new(Code::BadRequest, format!("{label:.64} {problem}"))
}

impl Number {
    pub fn check(self, label: &str, value: &Value) -> Result<(), Refusal> {
        let fits = |number: f64| {
            (!self.is_whole || number.fract() == 0.0 && number.abs() <= MAX_EXACT)
                && self.min.is_none_or(|min| number >= min)
                && self.max.is_none_or(|max| number <= max)
        };
        if value.as_f64().is_some_and(fits) {
            return Ok(());
        }
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" of at least {min}"),
            (None, Some(max)) => format!(" of at most {max}"),
            (None, None) => String::new(),
        };
        Err(bad(label, format_args!("must be a {}number{range}", if self.is_whole { "whole " } else { "" })))
    }
}

pub fn check_text(label: &str, value: &Value, max_chars: usize) -> Result<(), Refusal> {
    match value.as_str() {
        Some(text) if text.chars().count() > max_chars => {
            Err(bad(label, format_args!("may have {max_chars} characters")))
        }
        Some(text) if !text.contains(char::is_control) => Ok(()),
        _ => Err(bad(label, "must be one line of text")),
    }
}

fn not_offered(what: impl std::fmt::Display) -> Refusal {
    Refusal::new(Code::NotOffered, format!("{what} is not on offer now"))
}

impl Root {
    /// One that can be pressed.
    #[doc(hidden)]
    pub fn has_close_button(&self) -> bool {
        self.widgets()
            .any(|it| matches!(it, Widget::Button { action, disabled: false, .. } if action == CLOSE))
    }

    /// Gives the values for the rules: one for each input that has any. `has_item` says whether a grid shows an item.
    #[doc(hidden)]
    pub fn check_answer(
        &self,
        action: &str,
        mut given: Map<String, Value>,
        mut has_item: impl FnMut(&Grid, &str) -> bool,
    ) -> Result<Map<String, Value>, Refusal> {
        let (mut values, mut is_offered) = (Map::new(), false);
        for widget in self.widgets() {
            let value = match widget.input_name() {
                Some(name) => value_of(widget, given.remove(name).filter(|it| !it.is_null()), &mut has_item)?,
                None => None,
            };
            is_offered |= widget.action() == Some(action)
                && match widget {
                    Widget::Button { disabled, .. } => !disabled,
                    Widget::Field(_) => true,
                    _ => value.is_some(),
                };
            values.extend(widget.input_name().map(String::from).zip(value));
        }
        match given.keys().next() {
            _ if !is_offered => Err(not_offered("that")),
            Some(name) => Err(not_offered(format_args!("the input {name:.64}"))),
            None => Ok(values),
        }
    }
}

/// Text and a checkbox that the answer leaves out are as they were shown. A number, or what is picked, may be absent.
fn value_of(
    widget: &Widget,
    given: Option<Value>,
    has_item: &mut impl FnMut(&Grid, &str) -> bool,
) -> Result<Option<Value>, Refusal> {
    let Some(given) = given else {
        return Ok(match widget {
            Widget::Field(Field { input: Input::Text, value, .. }) => {
                Some(value.clone().unwrap_or("".into()))
            }
            &Widget::Checkbox { value, .. } => Some(value.into()),
            _ => None,
        });
    };
    match widget {
        &Widget::Field(Field { ref name, ref label, ref value, input, max_length, min, max, .. }) => {
            // A value that the rules have put there themselves must not block every button.
            let label = label.as_ref().unwrap_or(name);
            if input == Input::Text {
                if value.as_ref() != Some(&given) {
                    check_text(label, &given, max_length.into())?;
                }
            } else if let Err(refusal) =
                (Number { is_whole: input == Input::Integer, min, max }).check(label, &given)
            {
                let is_as_shown =
                    given.is_number() && value.as_ref().and_then(Value::as_f64) == given.as_f64();
                return if is_as_shown { Ok(None) } else { Err(refusal) };
            }
        }
        Widget::Checkbox { label, .. } if !given.is_boolean() => {
            return Err(bad(label, "must be true or false"));
        }
        Widget::Choice(Selection { options, value, .. }) | Widget::List(Selection { options, value, .. }) => {
            match options.iter().find(|option| given == option.value) {
                Some(option) if !option.disabled => {}
                // It was shown as selected, and the player has not picked another.
                Some(option) if value.as_ref() == Some(&option.value) => return Ok(None),
                _ => return Err(not_offered("that option")),
            }
        }
        Widget::Items(grid) if !given.as_str().is_some_and(|item| has_item(grid, item)) => {
            return Err(not_offered("that item"));
        }
        _ => {}
    }
    Ok(Some(given))
}

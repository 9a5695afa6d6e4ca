//! What a table answers: a kind of table, and the terms that it was asked with.
//!
//! Tables merge when their questions are equal, and a saved table holds its question. The title
//! is written from the question each time, and so is free to change between releases.
//!
//! Both are written from a template. There `{range}` stands for the value of that term, and
//! `{grace? with grace}` for the words after the mark, if the term is set.

use std::fmt::Display;

use super::Shape;

#[derive(Clone)]
pub(in crate::query) struct Question {
    pub shape: &'static Shape,
    terms: Vec<(&'static str, String)>,
    /// What options add to the wording. Saved tables hold it, so released words never change.
    pub qualifier: String,
    /// They are any text, and so are kept apart from the wording.
    pub step_names: Vec<String>,
}

#[derive(Clone, Copy)]
enum Phrase {
    Words(&'static str),
    Term(&'static str),
    If { term: &'static str, words: &'static str },
}

impl Question {
    pub fn new(shape: &'static Shape) -> Self {
        Self { shape, terms: Vec::new(), qualifier: String::new(), step_names: Vec::new() }
    }

    /// The value's text is saved, and so must stay the same in every release.
    pub fn with(mut self, term: &'static str, value: impl Display) -> Self {
        self.terms.push((term, value.to_string()));
        self
    }

    pub fn qualified(mut self, words: impl Display) -> Self {
        self.qualifier += &words.to_string();
        self
    }

    pub fn with_flag(self, term: &'static str, is_set: bool) -> Self {
        if is_set { self.with(term, "") } else { self }
    }

    /// The same terms, asked of another kind of table.
    pub fn for_shape(&self, shape: &'static Shape) -> Self {
        Self { shape, ..self.clone() }
    }

    pub fn term(&self, name: &str) -> Option<&str> {
        self.terms.iter().find(|(term, _)| *term == name).map(|(_, value)| value.as_str())
    }

    pub fn title(&self) -> String {
        self.fill(self.shape.title) + &self.qualifier
    }

    pub fn saved(&self) -> String {
        self.fill(self.shape.saved_as)
    }

    /// Undoes [`saved`](Self::saved).
    pub fn read(shape: &'static Shape, saved: &str) -> Option<Self> {
        let phrases = phrases(shape.saved_as);
        let mut question = Self::new(shape);
        let mut rest = saved;
        for (index, &phrase) in phrases.iter().enumerate() {
            match phrase {
                Phrase::Words(words) => rest = rest.strip_prefix(words)?,
                Phrase::If { term, words } => {
                    question = question.with_flag(term, rest.starts_with(words));
                    rest = rest.strip_prefix(words).unwrap_or(rest);
                }
                Phrase::Term(term) => {
                    let (value, later) = rest.split_at(value_len(rest, &phrases[index + 1..]));
                    question = question.with(term, value);
                    rest = later;
                }
            }
        }
        rest.is_empty().then_some(question)
    }

    fn fill(&self, template: &'static str) -> String {
        let text_of = |phrase| match phrase {
            Phrase::Words(words) => Some(words),
            Phrase::Term(term) => self.term(term),
            Phrase::If { term, words } => self.term(term).and(Some(words)),
        };
        phrases(template).into_iter().filter_map(text_of).collect()
    }
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        self.shape.kind == other.shape.kind
            && self.saved() == other.saved()
            && self.qualifier == other.qualifier
            && self.step_names == other.step_names
    }
}

impl Eq for Question {}

/// Every second piece of a template is between braces.
fn phrases(template: &'static str) -> Vec<Phrase> {
    let phrase = |(index, piece): (usize, &'static str)| match piece.split_once('?') {
        _ if index % 2 == 0 => Phrase::Words(piece),
        Some((term, words)) => Phrase::If { term, words },
        None => Phrase::Term(piece),
    };
    let pieces = template.split(['{', '}']).enumerate();
    pieces.filter(|(_, piece)| !piece.is_empty()).map(phrase).collect()
}

/// A term's value runs up to the first of the words that may come next.
fn value_len(text: &str, later: &[Phrase]) -> usize {
    let mut len = text.len();
    for phrase in later {
        match phrase {
            Phrase::If { words, .. } => len = len.min(text.find(words).unwrap_or(len)),
            Phrase::Words(words) => return len.min(text.find(words).unwrap_or(len)),
            Phrase::Term(_) => break,
        }
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::metrics::SHAPES;

    #[test]
    fn a_new_title_changes_neither_what_is_saved_nor_what_is_equal() {
        let released = SHAPES.iter().find(|shape| shape.kind == "lifecycle").unwrap();
        let retitled = Box::leak(Box::new(Shape { title: "Who came each {period}", ..**released }));
        let saved = "Lifecycle by week from Sunday, 2026-05-01 to 2026-05-31";
        let question = Question::read(retitled, saved).unwrap();
        assert_eq!(question.title(), "Who came each week from Sunday");
        assert_eq!(question.saved(), saved);
        assert!(Some(question) == Question::read(released, saved));
    }
}

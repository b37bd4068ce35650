//! The Python dictionary at the start of an npy file. It is read in one pass, with no recursion.

use std::string::String;
use std::vec::Vec;

use super::descriptor;
use crate::io::entry::Entry;

/// `offset` is where the data starts.
pub(super) fn parse(text: &str, offset: u64) -> Option<Entry> {
    let mut tokens = Tokens(text);
    let (mut elements, mut column_major, mut dims) = (None, None, None);
    tokens.list('{', '}', |tokens| {
        let key = tokens.next()?;
        tokens.take(':')?;
        match key {
            Token::Text("descr") => {
                elements = Some(match tokens.value()? {
                    Token::Text(text) => (descriptor::dtype(text), descriptor::is_big_endian(text)),
                    Token::Mark('[' | '(') => (Err(descriptor::RECORDS.into()), false),
                    _ => return None,
                });
            }
            Token::Text("fortran_order") => {
                column_major = Some(match tokens.next()? {
                    Token::Word("True") => true,
                    Token::Word("False") => false,
                    _ => return None,
                });
            }
            Token::Text("shape") => {
                let dims = dims.insert(Vec::new());
                tokens.list('(', ')', |tokens| tokens.length().map(|len| dims.push(len)))?;
            }
            _ => _ = tokens.value()?,
        }
        Some(())
    })?;
    let (dtype, big_endian) = elements.filter(|_| tokens.rest().is_empty())?;
    Some(Entry { name: String::new(), dtype, dims: dims?, big_endian, column_major: column_major?, offset })
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// What is between a string's quotes. No key or type that we know needs an escape, so those stay as they are.
    Text(&'a str),
    /// A number or a name.
    Word(&'a str),
    Mark(char),
}

/// The text that is still to be read.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    /// Skips white space and comments.
    fn rest(&mut self) -> &'a str {
        loop {
            self.0 = self.0.trim_start();
            let Some(comment) = self.0.strip_prefix('#') else { return self.0 };
            self.0 = comment.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }

    fn next(&mut self) -> Option<Token<'a>> {
        let text = self.rest();
        let after_word = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        let word = &text[..text.len() - after_word.len()];
        let mut chars = after_word.chars();
        let token;
        (token, self.0) = match (word, chars.next()) {
            ("" | "u" | "U" | "r" | "R" | "b" | "B", Some(quote @ ('\'' | '"'))) => {
                let mut escaped = false;
                let (inside, rest) = chars.as_str().split_once(|c| {
                    let ends = c == quote && !escaped;
                    escaped = c == '\\' && !escaped;
                    ends
                })?;
                (Token::Text(inside), rest)
            }
            ("", mark) => (Token::Mark(mark?), chars.as_str()),
            _ => (Token::Word(word), after_word),
        };
        Some(token)
    }

    /// Skips `mark`, if it comes next.
    fn take(&mut self, mark: char) -> Option<()> {
        self.rest().strip_prefix(mark).map(|rest| self.0 = rest)
    }

    /// Reads items between brackets. A comma follows each, and is optional after the last.
    fn list(&mut self, open: char, close: char, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.take(open)?;
        while self.take(close).is_none() {
            item(self)?;
            if self.take(',').is_none() {
                return self.take(close);
            }
        }
        Some(())
    }

    /// Skips a value of any depth, and gives its first token.
    fn value(&mut self) -> Option<Token<'a>> {
        let first = self.next()?;
        let (mut token, mut depth) = (first, 0usize);
        loop {
            match token {
                Token::Mark('(' | '[' | '{') => depth += 1,
                Token::Mark(')' | ']' | '}') => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(first);
            }
            token = self.next()?;
        }
    }

    fn length(&mut self) -> Option<usize> {
        let Token::Word(word) = self.next()? else { return None };
        // Python 2 wrote long integers as `3L`.
        let number = word.strip_suffix('L').unwrap_or(word).replace('_', "");
        let (digits, radix) = match number.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            Some(("0o" | "0O", digits)) => (digits, 8),
            Some(("0b" | "0B", digits)) => (digits, 2),
            _ => (&*number, 10),
        };
        usize::from_str_radix(digits, radix).ok()
    }
}

//! Sketches from the interfaces in a TypeScript declaration file.
//!
//! It reads the few forms that types generated from a JSON Schema have, and fails on any other.

use anyhow::{Context, bail, ensure};

use super::sketch::{Field, Object, Scalar, Sketch, quoted_words};

/// The sketch of the interface `name` in `source`.
pub(super) fn interface(source: &str, name: &str) -> anyhow::Result<Sketch> {
    let (_, rest) = source
        .split_once(&format!("interface {name} "))
        .with_context(|| format!("the types have no interface {name}"))?;
    Parser { source, rest, comment: "" }.union().with_context(|| format!("cannot read {name}"))
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    /// The last comment that was passed.
    comment: &'a str,
}

impl<'a> Parser<'a> {
    fn union(&mut self) -> anyhow::Result<Sketch> {
        let mut sketch = self.array()?;
        while self.eat("|") {
            sketch.unite(self.array()?);
        }
        Ok(sketch)
    }

    fn array(&mut self) -> anyhow::Result<Sketch> {
        let mut sketch = self.single()?;
        while self.eat("[]") {
            sketch = Sketch { items: Some(Box::new(sketch)), ..Sketch::default() };
        }
        Ok(sketch)
    }

    fn single(&mut self) -> anyhow::Result<Sketch> {
        let mut sketch = Sketch::default();
        if self.eat("(") {
            sketch = self.union()?;
            self.expect(")")?;
        } else if self.eat("{") {
            sketch.objects.push(self.object()?);
        } else if self.eat("[") {
            // A tuple counts as an array of its first type.
            sketch.items = Some(Box::new(self.union()?));
            while self.eat(",") {
                self.eat("...");
                self.union()?;
            }
            self.expect("]")?;
        } else if let Some(word) = self.quoted() {
            sketch.words.push(word.to_owned());
        } else {
            match self.name()? {
                "string" => sketch.scalars.push(Scalar::Text),
                "boolean" | "true" | "false" => sketch.scalars.push(Scalar::Boolean),
                "unknown" | "null" => {}
                name if name == "number" || name.parse::<u64>().is_ok() => {
                    sketch.scalars.push(Scalar::Number);
                }
                name => sketch = interface(self.source, name)?,
            }
        }
        Ok(sketch)
    }

    fn object(&mut self) -> anyhow::Result<Object> {
        let mut object = Object::default();
        while !self.eat("}") {
            let hints = quoted_words(std::mem::take(&mut self.comment));
            if self.eat("[") {
                self.name()?;
                for token in [":", "string", "]", ":"] {
                    self.expect(token)?;
                }
                object.others = Some(self.union()?);
            } else {
                let name = self.quoted().map_or_else(|| self.name(), Ok)?.to_owned();
                let is_required = !self.eat("?");
                self.expect(":")?;
                object.fields.push(Field {
                    name,
                    is_required,
                    sketch: Sketch { hints, ..self.union()? },
                });
            }
            self.eat(";");
        }
        Ok(object)
    }

    fn quoted(&mut self) -> Option<&'a str> {
        self.skip_blank();
        let (word, rest) = self.rest.strip_prefix('\'')?.split_once('\'')?;
        self.rest = rest;
        Some(word)
    }

    fn name(&mut self) -> anyhow::Result<&'a str> {
        self.skip_blank();
        let is_in_name = |char: char| char.is_alphanumeric() || char == '_' || char == '$';
        let (name, rest) =
            self.rest.split_at(self.rest.find(|char| !is_in_name(char)).unwrap_or(0));
        if name.is_empty() {
            bail!("expected a name before `{}`", self.next_line());
        }
        self.rest = rest;
        Ok(name)
    }

    fn expect(&mut self, token: &str) -> anyhow::Result<()> {
        ensure!(self.eat(token), "expected `{token}` before `{}`", self.next_line());
        Ok(())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blank();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blank(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some((comment, rest)) =
            self.rest.strip_prefix("/*").and_then(|it| it.split_once("*/"))
        {
            (self.comment, self.rest) = (comment, rest.trim_start());
        }
    }

    fn next_line(&self) -> &str {
        self.rest.lines().next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::interface;

    #[test]
    fn unions_tuples_and_references_are_read() {
        let source =
            "interface A { /** or 'old' */ mode: 'on' | 'off'; list: [B, ...B[]]; n?: 0 | number }
                      interface B { on: boolean; [k: string]: unknown; }";
        let sketch = interface(source, "A").unwrap();
        assert_eq!(sketch.example("x"), json!({"mode": "on", "list": [{"on": false}]}));
        assert_eq!(sketch.field("mode").unwrap().hints, ["old"]);
    }

    #[test]
    fn a_form_that_is_not_known_is_an_error() {
        assert!(interface("interface A { a: () => void }", "A").is_err());
    }
}

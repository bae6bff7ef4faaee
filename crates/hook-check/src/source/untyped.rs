//! TypeScript without its types, for a Node.js that cannot read them.

use std::ops::Range;

use tree_sitter::Node;

use super::{Language, MAX_DEPTH};
use crate::text::is_among;

const TYPES: &str = "type_annotation type_arguments type_parameters interface_declaration \
    type_alias_declaration type_predicate_annotation asserts_annotation accessibility_modifier \
    implements_clause ambient_declaration function_signature readonly override_modifier";

/// `text` with its types blanked out, so that each line keeps its number. There is none if it has
/// an enum or the like, which would have to be compiled.
pub(crate) fn without_types(text: &str) -> Option<String> {
    let tree = Language::TypeScript.parse(text).filter(|tree| !tree.root_node().has_error())?;
    let mut blanks = Vec::new();
    collect(tree.root_node(), text, 0, &mut blanks)?;
    let mut bytes = text.as_bytes().to_vec();
    for blank in blanks {
        for byte in bytes[blank].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    String::from_utf8(bytes).ok()
}

fn collect(node: Node<'_>, text: &str, depth: usize, blanks: &mut Vec<Range<usize>>) -> Option<()> {
    let source = &text[node.byte_range()];
    let declares_type = ["import type ", "export type ", "export interface "]
        .iter()
        .any(|start| source.starts_with(start) && node.kind().ends_with("_statement"));
    let parent = node.parent().map_or("", |parent| parent.kind());
    match node.kind() {
        _ if depth == MAX_DEPTH => return None,
        "enum_declaration" | "internal_module" | "abstract_class_declaration" => return None,
        kind if is_among(kind, TYPES) || declares_type => blanks.push(node.byte_range()),
        "?" if is_among(parent, "optional_parameter public_field_definition") => {
            blanks.push(node.byte_range());
        }
        "import_specifier" if source.starts_with("type ") => {
            let comma = node.next_sibling().filter(|next| next.kind() == ",");
            blanks.push(node.start_byte()..comma.unwrap_or(node).end_byte());
        }
        "as_expression" | "satisfies_expression" | "non_null_expression" => {
            let value = node.named_child(0)?;
            blanks.push(value.end_byte()..node.end_byte());
            collect(value, text, depth + 1, blanks)?;
        }
        _ => {
            for child in node.children(&mut node.walk()) {
                collect(child, text, depth + 1, blanks)?;
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::without_types;

    #[test]
    fn types_go_and_lines_stay() {
        let typed = "interface A {\n b: string }\nfunction f(a?: A): B { return g<A>(a!) as B }";
        let untyped = without_types(typed).unwrap();
        let words: Vec<_> = untyped.split_whitespace().collect();
        assert_eq!(words.join(" "), "function f(a ) { return g (a ) }");
        assert_eq!(untyped.lines().count(), 3);
        assert_eq!(without_types("enum A { B }"), None);
    }
}

//! The snapshot of a library's public API, read from its source so that it needs no build.
//!
//! The `unreachable_pub` lint makes `pub` mean public. Items are sorted and private modules are
//! not named, so moving code changes nothing. Auto traits such as `Send` are not seen.

mod outline;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Context;
use syn::{Attribute, Ident, Item, UseTree};

use self::outline::{declaration, is_public};

/// The paths and the declarations of the library whose root file is `root`.
pub(super) fn render(root: &Path) -> anyhow::Result<String> {
    let mut library = Library::default();
    let directory = root.parent().context("the root is not a file")?;
    library.add(parse(root)?, directory, Some("crate"), &[])?;
    let paths: String = library.paths.into_iter().collect();
    Ok(format!("{paths}\n{}", outline::render(library.items)))
}

#[derive(Default)]
struct Library {
    /// A line for each name that a user can import.
    paths: BTreeSet<String>,
    /// The items of all modules, public or not.
    items: Vec<Item>,
}

impl Library {
    /// Adds a module. It has a `path` if it is public, and is compiled under `conditions`.
    fn add(
        &mut self,
        items: Vec<Item>,
        directory: &Path,
        path: Option<&str>,
        conditions: &[Attribute],
    ) -> anyhow::Result<()> {
        // A private type may share its name with a public one of another module.
        let private: Vec<_> = items.iter().filter_map(private_name).cloned().collect();
        for mut item in items.into_iter().filter(|item| !implements_any(item, &private)) {
            if let Some(attributes) = outline::attributes(&mut item) {
                if attributes.iter().any(|it| is_for_tests(it) || is_hidden(it)) {
                    continue;
                }
                attributes.extend_from_slice(conditions);
            }
            if let Some(path) = path {
                self.paths.extend(exports(&item).iter().map(|name| format!("{path}::{name}\n")));
            }
            match item {
                Item::Mod(module) => self.add_child(module, directory, path)?,
                other => self.items.push(other),
            }
        }
        Ok(())
    }

    fn add_child(
        &mut self,
        mut module: syn::ItemMod,
        parent_directory: &Path,
        parent_path: Option<&str>,
    ) -> anyhow::Result<()> {
        let name = module.ident.to_string();
        let directory = parent_directory.join(&name);
        let items = match (module.content, module.attrs.iter().find_map(explicit_file)) {
            (Some((_, items)), _) => items,
            (None, Some(file)) => parse(&parent_directory.join(file))?,
            (None, None) if directory.join("mod.rs").exists() => parse(&directory.join("mod.rs"))?,
            (None, None) => parse(&directory.with_extension("rs"))?,
        };
        let path =
            parent_path.filter(|_| is_public(&module.vis)).map(|path| format!("{path}::{name}"));
        module.attrs.retain(|attribute| attribute.path().is_ident("cfg"));
        self.add(items, &directory, path.as_deref(), &module.attrs)
    }
}

fn parse(file: &Path) -> anyhow::Result<Vec<Item>> {
    let read = || anyhow::Ok(syn::parse_file(&fs::read_to_string(file)?)?.items);
    read().with_context(|| format!("cannot read {}", file.display()))
}

fn private_name(item: &Item) -> Option<&Ident> {
    declaration(item).filter(|(visibility, _)| !is_public(visibility)).map(|(_, name)| name)
}

/// Whether `item` is an `impl` block of one of `types`.
fn implements_any(item: &Item, types: &[Ident]) -> bool {
    let Item::Impl(block) = item else { return false };
    let syn::Type::Path(subject) = &*block.self_ty else { return false };
    subject.path.segments.first().is_some_and(|segment| types.contains(&segment.ident))
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<Ident>().is_ok_and(|it| it == "test" || it == "doctest")
}

fn is_hidden(attribute: &Attribute) -> bool {
    attribute.path().is_ident("doc")
        && attribute.parse_args::<Ident>().is_ok_and(|it| it == "hidden")
}

/// The file that `#[path = "…"]` names.
fn explicit_file(attribute: &Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("path"))?;
    match &pair.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(file), .. }) => Some(file.value()),
        _ => None,
    }
}

/// The public names that `item` adds to its module.
fn exports(item: &Item) -> Vec<String> {
    match (item, declaration(item)) {
        (Item::Use(import), _) if is_public(&import.vis) => imported(&import.tree),
        (_, Some((visibility, name))) if is_public(visibility) => vec![name.to_string()],
        _ => Vec::new(),
    }
}

fn imported(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => imported(&path.tree),
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Rename(rename) => vec![rename.rename.to_string()],
        UseTree::Glob(_) => vec!["*".to_owned()],
        UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_users_can_name_is_listed_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().join("lib.rs");
        let library = r#"
            #[cfg(feature = "doors")] mod inner;
            #[cfg(test)] mod tests;
            #[doc(hidden)] pub mod chores { pub fn sweep() {} }
            mod shed { struct Door; impl Clone for Door {} }
            pub use inner::Door;
            pub mod keys { pub const COUNT: u8 = 3; }"#;
        let inner = "
            /// A door.
            #[derive(Debug)] pub struct Door { pub width: u8, secret: u8 }
            impl Door { pub fn open(&self) -> u8 { self.secret } pub(crate) fn oil(&self) {} }
            impl Drop for Door { fn drop(&mut self) { slam() } }
            struct Hinge;
            impl From<Hinge> for Door {}
            impl Drop for Hinge {}";
        fs::write(&root, library).unwrap();
        fs::write(root.with_file_name("inner.rs"), inner).unwrap();
        let expected = r#"crate::Door
crate::keys
crate::keys::COUNT

pub const COUNT: u8 = _;

#[derive(Debug)]
#[cfg(feature = "doors")]
/// Has private fields.
pub struct Door {
    pub width: u8,
}

#[cfg(feature = "doors")]
impl Door {
    pub fn open(&self) -> u8 {}
}

#[cfg(feature = "doors")]
impl Drop for Door {}
"#;
        assert_eq!(render(&root).unwrap(), expected);
    }
}

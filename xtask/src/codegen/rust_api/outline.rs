//! Cuts items down to what their users can depend on.

use std::collections::BTreeSet;

use syn::{Attribute, Fields, Ident, ImplItem, Item, TraitItem, Visibility, parse_quote};

/// The attributes that change what a user may write, or what is stored.
const PROMISES: &[&str] =
    &["cfg", "default", "deprecated", "derive", "must_use", "non_exhaustive", "repr", "serde"];

/// The public ones of `items`, without bodies, each type followed by its `impl` blocks.
pub(super) fn render(items: Vec<Item>) -> String {
    let names = Names::of(&items);
    let mut outlines = Vec::new();
    for mut item in items {
        let Some(subject) = names.public_subject(&item) else { continue };
        cut(&mut item);
        let rank = match &item {
            Item::Impl(block) if block.trait_.is_some() => 2,
            Item::Impl(block) if block.items.is_empty() => continue,
            Item::Impl(_) => 1,
            _ => 0,
        };
        outlines.push((subject, rank, source(&item)));
    }
    outlines.sort();
    outlines.into_iter().map(|(_, _, text)| text).collect::<Vec<_>>().join("\n")
}

/// The names that the library declares.
#[derive(Default)]
struct Names {
    public: BTreeSet<String>,
    private: BTreeSet<String>,
    /// The macros that write public items. Their calls stand in for those items.
    macros: BTreeSet<String>,
}

impl Names {
    fn of(items: &[Item]) -> Self {
        let mut names = Self::default();
        for item in items {
            if let Some((visibility, name)) = declaration(item) {
                let set =
                    if is_public(visibility) { &mut names.public } else { &mut names.private };
                set.insert(name.to_string());
            } else if let Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) = item
                && ["pub fn ", "pub struct ", "pub enum "]
                    .iter()
                    .any(|start| mac.tokens.to_string().contains(start))
            {
                names.macros.insert(name.to_string());
            }
        }
        names.private.retain(|name| !names.public.contains(name));
        names
    }

    /// The name under which `item` is listed, if it is public.
    fn public_subject(&self, item: &Item) -> Option<String> {
        match item {
            Item::Impl(block) => {
                let words = header_words(block);
                let is_hidden = words.iter().any(|word| {
                    word.starts_with(char::is_uppercase) && self.private.contains(word)
                });
                words.into_iter().rfind(|word| self.public.contains(word)).filter(|_| !is_hidden)
            }
            Item::Macro(call) => {
                Some(call.mac.path.get_ident()?.to_string()).filter(|it| self.macros.contains(it))
            }
            _ => declaration(item).filter(|it| is_public(it.0)).map(|it| it.1.to_string()),
        }
    }
}

/// The names in the trait and in the type of an `impl` block.
fn header_words(block: &syn::ItemImpl) -> Vec<String> {
    let header = syn::ItemImpl { attrs: Vec::new(), items: Vec::new(), ..block.clone() };
    source(&Item::Impl(header)).split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

fn cut(item: &mut Item) {
    if let Some(attributes) = attributes(item) {
        keep_promises(attributes);
    }
    match item {
        Item::Const(constant) => *constant.expr = parse_quote!(_),
        Item::Static(value) => *value.expr = parse_quote!(_),
        Item::Fn(function) => function.block.stmts.clear(),
        Item::Struct(record) => cut_struct(record),
        Item::Enum(choice) => {
            for variant in &mut choice.variants {
                keep_promises(&mut variant.attrs);
                variant.fields.iter_mut().for_each(|field| keep_promises(&mut field.attrs));
            }
        }
        Item::Trait(contract) => contract.items.iter_mut().for_each(cut_trait_member),
        Item::Impl(block) => block.items.retain_mut(cut_impl_member),
        _ => {}
    }
}

fn cut_struct(record: &mut syn::ItemStruct) {
    if record.fields.iter().any(|field| !is_public(&field.vis)) {
        record.attrs.push(parse_quote!(#[doc = " Has private fields."]));
    }
    record.fields.iter_mut().for_each(|field| keep_promises(&mut field.attrs));
    let public = record.fields.iter().filter(|field| is_public(&field.vis)).cloned().collect();
    match &mut record.fields {
        Fields::Named(fields) => fields.named = public,
        Fields::Unnamed(fields) => fields.unnamed = public,
        Fields::Unit => {}
    }
}

fn cut_trait_member(member: &mut TraitItem) {
    match member {
        TraitItem::Fn(function) => {
            keep_promises(&mut function.attrs);
            function.default.iter_mut().for_each(|body| body.stmts.clear());
        }
        TraitItem::Const(constant) => keep_promises(&mut constant.attrs),
        TraitItem::Type(alias) => keep_promises(&mut alias.attrs),
        _ => {}
    }
}

/// Returns whether the member says anything that the block's header does not.
fn cut_impl_member(member: &mut ImplItem) -> bool {
    match member {
        ImplItem::Fn(function) => {
            keep_promises(&mut function.attrs);
            function.block.stmts.clear();
            is_public(&function.vis)
        }
        ImplItem::Const(constant) => {
            keep_promises(&mut constant.attrs);
            constant.expr = parse_quote!(_);
            is_public(&constant.vis)
        }
        ImplItem::Type(alias) => {
            keep_promises(&mut alias.attrs);
            true
        }
        _ => false,
    }
}

fn keep_promises(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| PROMISES.iter().any(|name| attribute.path().is_ident(name)));
}

fn source(item: &Item) -> String {
    prettyplease::unparse(&parse_quote!(#item))
}

pub(super) fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// The visibility and the name of an item that has both.
pub(super) fn declaration(item: &Item) -> Option<(&Visibility, &Ident)> {
    Some(match item {
        Item::Const(it) => (&it.vis, &it.ident),
        Item::Enum(it) => (&it.vis, &it.ident),
        Item::Fn(it) => (&it.vis, &it.sig.ident),
        Item::Mod(it) => (&it.vis, &it.ident),
        Item::Static(it) => (&it.vis, &it.ident),
        Item::Struct(it) => (&it.vis, &it.ident),
        Item::Trait(it) => (&it.vis, &it.ident),
        Item::Type(it) => (&it.vis, &it.ident),
        _ => return None,
    })
}

pub(super) fn attributes(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    Some(match item {
        Item::Const(it) => &mut it.attrs,
        Item::Enum(it) => &mut it.attrs,
        Item::Fn(it) => &mut it.attrs,
        Item::Impl(it) => &mut it.attrs,
        Item::Mod(it) => &mut it.attrs,
        Item::Static(it) => &mut it.attrs,
        Item::Struct(it) => &mut it.attrs,
        Item::Trait(it) => &mut it.attrs,
        Item::Type(it) => &mut it.attrs,
        _ => return None,
    })
}

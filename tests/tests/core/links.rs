//! Every relative link in the manual leads to a file, and every anchor to a heading.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The anchors that GitHub gives to the headings of `page`.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut text = String::new();
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|char| char.is_alphanumeric() || " -_".contains(char));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|text| anchors(&text).iter().any(|it| it == anchor))
}

fn broken_links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut broken = Vec::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && !dest_url.contains("://")
            && !leads_somewhere(page, &dest_url)
        {
            broken.push(dest_url.into_string());
        }
    }
    broken
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut pages = Vec::new();
    for folder in ["", "docs", "docs/harnesses"] {
        pages.extend(fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path()));
    }
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
}

#[test]
fn the_manual_has_no_broken_link() {
    let mut broken: Vec<_> = pages().into_iter().map(|page| (broken_links(&page), page)).collect();
    broken.retain(|(links, _)| !links.is_empty());
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a.md");
    let text = "# Is `check --live` safe?\n\n```sh\n# comment [x](code.md)\n```\n\n\
                [a](#is-check---live-safe) [b](a.md) [c](https://example.invalid) \
                [d](gone.md) [e](a.md#comment)";
    fs::write(&page, text).unwrap();
    assert_eq!(broken_links(&page), ["gone.md", "a.md#comment"]);
}

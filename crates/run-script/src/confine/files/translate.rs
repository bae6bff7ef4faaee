//! Moving the paths in a text into a mirror, and back out.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use memchr::{memchr_iter, memmem};

use crate::Entry;

/// Puts the mirror's own path in front of the paths that it mirrors, and takes it away again.
#[derive(Debug)]
pub(crate) struct Translator {
    prefix: Vec<u8>,
    /// Longest first, each with whether it is mirrored or stays where it is.
    roots: Vec<(Vec<u8>, bool)>,
}

impl Translator {
    /// Paths under `mirrored` move to `mirror`, unless a longer match is in `kept`.
    pub(crate) fn new<'a>(
        mirror: &'a Path,
        mirrored: impl IntoIterator<Item = &'a Path>,
        kept: impl IntoIterator<Item = &'a Path>,
    ) -> Self {
        let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
        let mirrored = mirrored.into_iter().map(|path| (bytes(path), true));
        let kept = kept.into_iter().chain([mirror]).map(|path| (bytes(path), false));
        let mut roots: Vec<_> = mirrored.chain(kept).collect();
        roots.sort_by_key(|(root, _)| std::cmp::Reverse(root.len()));
        Self { prefix: bytes(mirror), roots }
    }

    pub(crate) fn inward(&self, text: &[u8]) -> Vec<u8> {
        let mut translated = Vec::with_capacity(text.len());
        let (mut copied, mut matched) = (0, 0);
        for start in memchr_iter(b'/', text) {
            if start < matched || !starts_a_path(&text[..start]) {
                continue;
            }
            let rest = &text[start..];
            let is_root = |root: &[u8]| rest.strip_prefix(root).is_some_and(ends_a_name);
            let Some((root, mirrored)) = self.roots.iter().find(|(root, _)| is_root(root)) else {
                continue;
            };
            matched = start + root.len();
            if *mirrored {
                translated.extend_from_slice(&text[copied..start]);
                translated.extend_from_slice(&self.prefix);
                copied = start;
            }
        }
        translated.extend_from_slice(&text[copied..]);
        translated
    }

    pub(crate) fn outward(&self, text: &[u8]) -> Vec<u8> {
        let mut translated = Vec::with_capacity(text.len());
        let mut copied = 0;
        for start in memmem::find_iter(text, &self.prefix) {
            translated.extend_from_slice(&text[copied..start]);
            copied = start + self.prefix.len();
            // The mirror itself stands for the root.
            if text.get(copied) != Some(&b'/') {
                translated.push(b'/');
            }
        }
        translated.extend_from_slice(&text[copied..]);
        translated
    }

    pub(crate) fn inward_os(&self, text: impl AsRef<OsStr>) -> OsString {
        OsString::from_vec(self.inward(text.as_ref().as_bytes()))
    }
}

/// Applies `translate` to a link's target, or to a file's content unless it is binary, whose
/// offsets would break.
pub(super) fn translate_entry(entry: &Entry, translate: impl Fn(&[u8]) -> Vec<u8>) -> Entry {
    match entry {
        Entry::File { content, mode } if !content.contains(&0) => {
            Entry::File { content: translate(content), mode: *mode }
        }
        Entry::Symlink(target) => Entry::Symlink(PathBuf::from(OsString::from_vec(translate(
            target.as_os_str().as_bytes(),
        )))),
        Entry::File { .. } | Entry::Directory => entry.clone(),
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-+@".contains(&byte)
}

/// Whether a `/` after `before` is the root, and not the middle of `src/tmp` or `$HOME/tmp`.
fn starts_a_path(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b':', b'-'] => true,
        [.., b'/'] => before.ends_with(b"file://"),
        // A quote that follows a name closes a string, as in `"$HOME"/tmp`.
        [.., inner, b'\\', b'"'] | [.., inner, b'"' | b'\''] => {
            !is_in_name(*inner) && !b"})".contains(inner)
        }
        [.., last] => !is_in_name(*last) && !b"})~*".contains(last),
    }
}

fn ends_a_name(after: &[u8]) -> bool {
    after.first().is_none_or(|&next| !is_in_name(next))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn translator() -> Translator {
        let mirrored = ["/tmp", "/home/me", "/home/me/my /tmp"].map(Path::new);
        Translator::new(Path::new("/tmp/m1"), mirrored, [Path::new("/home/me/.pyenv")])
    }

    #[test]
    fn only_whole_paths_move() {
        for (text, expected) in [
            ("cat /tmp/a >/tmp", "cat /tmp/m1/tmp/a >/tmp/m1/tmp"),
            (
                r#"{"cwd":"/home/me","a":"x\n/tmp/b"}"#,
                r#"{"cwd":"/tmp/m1/home/me","a":"x\n/tmp/m1/tmp/b"}"#,
            ),
            (
                "/bin:/home/me/bin:/home/me/.pyenv/bin",
                "/bin:/tmp/m1/home/me/bin:/home/me/.pyenv/bin",
            ),
            ("${TMPDIR:-/tmp} file:///tmp/a", "${TMPDIR:-/tmp/m1/tmp} file:///tmp/m1/tmp/a"),
            ("/home/me/my /tmp/a", "/tmp/m1/home/me/my /tmp/a"),
        ] {
            assert_eq!(translator().inward_os(text), expected);
        }
        for text in
            [r#"/tmpfile /var/tmp ./tmp ~/tmp "$A"/tmp ${A}/tmp $(pwd)/tmp"#, "http://tmp/a"]
        {
            assert_eq!(translator().inward_os(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn outward_undoes_inward(text in r#"(/tmp|/home/me|/\.pyenv|[/ "a:\\é]){0,24}"#) {
            let translator = translator();
            prop_assert_eq!(translator.outward(&translator.inward(text.as_bytes())), text.as_bytes());
        }
    }
}

//! Finding the hooks for a tool without looking at the others.

use std::collections::HashMap;

/// Hooks in the order of their config, filed by how the names of their tools begin.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ToolIndex<T> {
    hooks: Vec<T>,
    by_prefix: HashMap<Vec<u8>, Vec<usize>>,
    longest_prefix: usize,
}

impl<T> Default for ToolIndex<T> {
    fn default() -> Self {
        Self { hooks: Vec::new(), by_prefix: HashMap::new(), longest_prefix: 0 }
    }
}

impl<T> ToolIndex<T> {
    /// Adds a hook that admits only tools which match one of `patterns`, or all if there is none.
    pub(crate) fn push(&mut self, hook: T, patterns: impl Fn(&T) -> Vec<&str>) {
        let mut patterns = patterns(&hook);
        if patterns.is_empty() {
            patterns.push("*");
        }
        for pattern in patterns {
            let prefix = pattern.split(['*', '?']).next().unwrap_or_default();
            self.longest_prefix = self.longest_prefix.max(prefix.len());
            self.by_prefix.entry(prefix.into()).or_default().push(self.hooks.len());
        }
        self.hooks.push(hook);
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.hooks
    }

    /// The hooks that may admit `tool`, in order. No other does.
    pub(crate) fn candidates(&self, tool: Option<&str>) -> impl Iterator<Item = &T> {
        let tool = tool.unwrap_or_default().as_bytes();
        let prefixes = (0..=tool.len().min(self.longest_prefix)).map(|length| &tool[..length]);
        let filed = prefixes.filter_map(|prefix| self.by_prefix.get(prefix));
        let mut positions: Vec<usize> = filed.flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|position| &self.hooks[position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hook_that_could_match_comes_once_and_in_order() {
        let mut index = ToolIndex::default();
        for hook in ["write wr*", "read", "", "?rite", "writer", "é*", "w*e"] {
            index.push(hook, |hook| hook.split_whitespace().collect());
        }
        let found = |tool| index.candidates(tool).copied().collect::<Vec<_>>();
        assert_eq!(found(Some("write")), ["write wr*", "", "?rite", "w*e"]);
        assert_eq!(found(Some("éditer")), ["", "?rite", "é*"]);
        assert_eq!(found(None), ["", "?rite"]);
    }
}

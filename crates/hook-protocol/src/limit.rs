/// How much of a text a harness passes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct TextLimit {
    unit: Unit,
    max: usize,
    head: usize,
    tail: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Unit {
    Utf8,
    Utf16,
}

impl TextLimit {
    /// No limit at all.
    pub const NONE: Self = Self::utf8(usize::MAX);

    /// At most `max` UTF-8 bytes.
    pub const fn utf8(max: usize) -> Self {
        Self { unit: Unit::Utf8, max, head: max, tail: 0 }
    }

    /// At most `max` UTF-16 code units.
    pub const fn utf16(max: usize) -> Self {
        Self { unit: Unit::Utf16, ..Self::utf8(max) }
    }

    /// Sets how much of each end of a longer text is kept.
    pub const fn keeping(self, head: usize, tail: usize) -> Self {
        Self { head, tail, ..self }
    }

    /// The largest size that is passed on whole.
    pub fn max(&self) -> usize {
        self.max
    }

    /// The size of `text` in the unit of this limit.
    pub fn measure(&self, text: &str) -> usize {
        match self.unit {
            Unit::Utf8 => text.len(),
            Unit::Utf16 => text.encode_utf16().count(),
        }
    }

    /// What is left of `text`, or `None` if it is passed on whole.
    pub fn cut(&self, text: &str) -> Option<String> {
        if self.measure(text) <= self.max {
            return None;
        }
        let (head, rest) = text.split_at(self.bytes_within(self.head, text.chars()));
        let tail = &rest[rest.len() - self.bytes_within(self.tail, rest.chars().rev())..];
        Some(format!("{head}…{tail}"))
    }

    /// The length in bytes of as many of `chars` as fit in `budget`.
    fn bytes_within(&self, budget: usize, chars: impl Iterator<Item = char>) -> usize {
        chars
            .scan(budget, |left, char| {
                *left = left.checked_sub(match self.unit {
                    Unit::Utf8 => char.len_utf8(),
                    Unit::Utf16 => char.len_utf16(),
                })?;
                Some(char.len_utf8())
            })
            .sum()
    }
}

impl std::fmt::Display for TextLimit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.unit {
            Unit::Utf8 => write!(f, "{} bytes", self.max),
            Unit::Utf16 => write!(f, "{} UTF-16 units", self.max),
        }
    }
}

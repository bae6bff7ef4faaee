//! What a piece of a hook's output is for, judged by its wording.
//!
//! A run shows that text is lost. Only its wording shows whether anyone was meant to read it.

use crate::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    /// It reports on the hook's own progress.
    Log,
    /// It says that something may not be done.
    Refusal,
    /// It tells its reader what to do.
    Instruction,
    /// It says that something is wrong.
    Complaint,
    /// It is none of these.
    Neutral,
}

impl Tone {
    pub(super) fn of(text: &str) -> Self {
        let lines = text.lines().take(40).map(Self::of_line);
        let rank = |tone: &Self| {
            [Self::Refusal, Self::Instruction, Self::Complaint, Self::Neutral, Self::Log]
                .iter()
                .position(|other| other == tone)
        };
        lines.min_by_key(rank).unwrap_or(Self::Log)
    }

    fn of_line(line: &str) -> Self {
        if !line.contains(char::is_alphabetic) || is_trace(line) {
            Self::Log
        } else if is_refusal(line) {
            Self::Refusal
        } else if is_instruction(line) {
            Self::Instruction
        } else if is_progress(line) {
            Self::Log
        } else if is_complaint(line) {
            Self::Complaint
        } else if line.split_whitespace().count() < 2 {
            Self::Log
        } else {
            Self::Neutral
        }
    }

    /// Whether it speaks to a reader.
    pub(super) fn is_addressed(self) -> bool {
        matches!(self, Self::Refusal | Self::Instruction)
    }
}

fn is_trace(line: &str) -> bool {
    let trace = pattern!(
        r"(?i)^\W*(\d\S*\W+)?(\[[^\]]*\] *)?(debug|trace|verbose|info|log|audit)\b",
        r"|\bskipp(ed|ing)\b|not (installed|configured|available|enabled|set|a git)|unavailable",
        r"|disabled|falling back|\bno [\w .-]* found|nothing to|Experimental|Deprecation",
    );
    trace.is_match(line)
}

fn is_refusal(line: &str) -> bool {
    let refusal = pattern!(
        r"(?i)\b(block(ed|ing)|den(y|ied)|refus\w+|forbid\w*|not (allowed|permitted)|prohibited",
        r"|rejected|disallowed|may not|must not|protected|read-only|off.limits)\b|⛔|🚫",
    );
    refusal.is_match(line)
}

fn is_instruction(line: &str) -> bool {
    let advises = pattern!(
        r"(?i)\b(you|your|please|must|should|remember|reminder|don't|do not|never|always|avoid",
        r"|instead|make sure|be sure|ensure|consider|needs? to",
        r"|before (continuing|finishing|committing|going|stopping))\b",
        r"|\b(important|warning|tip|hint|note)\W*:",
    );
    let commands = pattern!(
        r"(?i)(^\W*|[.:;!,] +|[-—] )(add|ask|bump|call|change|check|commit|declare|delete|describe",
        r"|document|edit|explain|fix|follow|give|include|keep|leave|list|mention|move|prefer|put",
        r"|re-?run|read|rebuild|record|regenerate|remove|rename|replace|restart|review|run|say",
        r"|split|start|stash|tell|update|use|verify|write) [\w`'/.-]+[ .]",
    );
    advises.is_match(line) || commands.is_match(line)
}

fn is_progress(line: &str) -> bool {
    let progress = pattern!(
        r"(?i)\b((re)?formatt(ed|ing)|running|checking|scann(ed|ing)|logg(ed|ing)|record(ed|ing)",
        r"|sav(ed|ing)|wrote|written|creat(ed|ing)|updat(ed|ing)|done|ok|pass(ed|es)?|success\w*",
        r"|complete[d]?|finished|start(ed|ing)|load(ed|ing)|initiali[sz]\w+|unchanged|clean(ed)?",
        r"|fixed|sorted|stripped|trimmed|backed up|snapshot|tracked|allowed|approved|ready|took",
        r"|fired|triggered|called|ended|no (issues|problems|errors|changes))\b|\d ?ms\b|✓|✔|✅",
    );
    progress.is_match(line) && !pattern!(r"(?i)\bfail|\S:\d+:").is_match(line)
}

fn is_complaint(line: &str) -> bool {
    let complaint = pattern!(
        r"(?i)\b(errors?|fail\w*|violat\w+|problems?|issues?|invalid|missing|detected|found",
        r"|contains|exceeds|too \w+|deprecated|unused|out of date|stale)\b|\S:\d+:|⚠|❌",
    );
    complaint.is_match(line)
}

/// Whether `text` is an order that only the model could carry out, and not news for the user.
pub(super) fn orders_the_model(text: &str) -> bool {
    let order = pattern!(
        r"(?i)\b(you (must|are an?|should|need to)|claude[,:]|claude (must|should)|always \w+",
        r"|never \w+|do not|before (you|continuing|finishing|going on)",
        r"|(context|guidelines|conventions|instructions|rules):\s*\S)\b",
    );
    order.is_match(text)
}

/// Whether JSON, or something like it, tries to stop an action.
pub(super) fn json_refuses(stdout: &str) -> bool {
    let refusal = pattern!(
        r#"(?i):\s*["']?(deny|denied|block|blocked|ask|reject|rejected)["']?\s*[,}]"#,
        r#"|["']?\b(block|blocked|deny|abort)["']?\s*:\s*true"#,
        r#"|["']?\b(continue|allow|allowed|ok|approved?|proceed)["']?\s*:\s*"?false"#,
    );
    refusal.is_match(stdout)
}

/// The sentences in the strings of JSON, or of something like it.
pub(super) fn json_prose(stdout: &str) -> String {
    let strings = pattern!(r#""((?:[^"\\]|\\.)*)"|'([^']*)'"#).captures_iter(stdout);
    let texts = strings
        .filter_map(|found| found.get(1).or(found.get(2)))
        .map(|text| text.as_str().replace("\\n", "\n"));
    texts.filter(|text| text.split_whitespace().count() >= 3).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::Tone;

    #[test]
    fn wording_tells_logs_from_messages() {
        let samples = [
            ("Formatted src/a.py", Tone::Log),
            ("debug: scanned 12 bytes, found 3", Tone::Log),
            ("ruff is not installed, skipping", Tone::Log),
            ("1 file left unchanged", Tone::Log),
            ("BLOCKED: main takes pull requests", Tone::Refusal),
            ("A migration changed. Describe its rollback.", Tone::Instruction),
            ("Checking...\nsrc/a.js:3: no-console", Tone::Complaint),
            ("The sprint goal is checkout", Tone::Neutral),
        ];
        for (text, tone) in samples {
            assert_eq!(Tone::of(text), tone, "{text}");
        }
    }
}

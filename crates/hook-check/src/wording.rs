//! What English wording says of a hook's text.
//!
//! A trace shows whether the event chose a text. Wording only settles what a trace leaves open,
//! and wording that we cannot read settles nothing.

use crate::text::{contains_any, has_any_phrase, is_among, words};

/// What a text is for. The most telling comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tone {
    /// It says that something may not be done.
    Refusal,
    /// It tells its reader what to do.
    Instruction,
    /// It says that something is wrong.
    Complaint,
    /// Its wording shows nothing.
    Neutral,
    /// It reports on the hook's own progress.
    Log,
}

const LOG_LEVELS: &str = "debug trace verbose info log audit";
const SKIPPING: &str = "skipp*|not installed|not configured|not available|not enabled|not set|\
    not a git|unavailable|falling back|nothing to|experimental*|deprecationwarning|\
    is disabled,|hook disabled|hooks disabled";
const REFUSING: &str = "blocked|blocking|deny|denied|refus*|forbid*|not allowed|not permitted|\
    prohibited|rejected|disallowed|may not|must not|protected|read-only|off limits|off-limits|⛔|🚫";
const ADVISING: &str = "you|your|please|must|should|remember|reminder|don't|do not|never|always|\
    avoid|instead|make sure|be sure|ensure|consider|need to|needs to|before continuing|\
    before finishing|before committing|before going|before stopping|important:|warning:|tip:|\
    hint:|note:";
const ORDERS: &str = "add ask bump call change check commit declare delete describe document edit \
    explain fix follow give include keep leave list mention move open prefer put re-run rerun read \
    rebuild record regenerate remove rename replace restart review run say split start stash tell \
    update use verify write";
const PROGRESS: &str = "formatt*|reformatt*|running|checking|scanned|scanning|linting|logged|\
    logging|recorded|recording|saved|saving|wrote|written|created|creating|updated|updating|done|ok|\
    pass|passed|passes|success*|complete|completed|finished|started|starting|loaded|loading|\
    initiali*|unchanged|clean|cleaned|fixed|sorted|stripped|trimmed|backed up|snapshot|tracked|\
    allowed|allowing|approved|ready|took|fired|triggered|called|ended|ms|no issues|no problems|no errors|\
    no changes|✓|✔|✅";
const COMPLAINING: &str = "error|errors|fail*|violat*|problem|problems|issue|issues|invalid|\
    missing|detected|found|contains|exceeds|too|deprecated|unused|out of date|stale|⚠|❌";

impl Tone {
    pub(crate) fn of(text: &str) -> Self {
        text.lines().take(40).map(Self::of_line).min().unwrap_or(Self::Log)
    }

    fn of_line(line: &str) -> Self {
        let line = crate::text::shortened(line, 400).to_lowercase();
        if !line.contains(char::is_alphabetic) || is_trace(&line) {
            Self::Log
        } else if has_any_phrase(&line, REFUSING) {
            Self::Refusal
        } else if has_any_phrase(&line, ADVISING) || starts_a_clause_with_an_order(&line) {
            Self::Instruction
        } else if has_any_phrase(&line, PROGRESS) && !line.contains("fail") && !has_place(&line) {
            Self::Log
        } else if has_any_phrase(&line, COMPLAINING) || has_place(&line) {
            Self::Complaint
        } else if line.is_ascii() && line.split_whitespace().count() < 2 {
            Self::Log
        } else {
            Self::Neutral
        }
    }

    /// Whether it speaks to a reader.
    pub(crate) fn is_addressed(self) -> bool {
        self <= Self::Instruction
    }
}

fn is_trace(line: &str) -> bool {
    let mut lead = words(line).filter(|word| !word.starts_with(|first: char| first.is_numeric()));
    // A sentence may start with a word such as "audit" too.
    let is_sentence = line.starts_with("audit ") || line.starts_with("log ");
    let has_level = (lead.next().is_some_and(|word| is_among(word, LOG_LEVELS)) && !is_sentence)
        || (line.starts_with('[')
            && lead.next().is_some_and(|word| is_among(word, LOG_LEVELS) && word != "log"));
    let finds_nothing =
        line.split_once(" found").is_some_and(|(lead, _)| has_any_phrase(lead, "no"))
            && !has_any_phrase(line, "reminder|remember|consider|you should|you must");
    let untagged = line.strip_prefix('[').and_then(|it| it.split_once("] ")).map(|it| it.1);
    let is_record = untagged.is_some_and(|rest| {
        rest.starts_with("{\"") || rest.split_whitespace().all(|word| word.contains('='))
    });
    has_level || is_record || finds_nothing || has_any_phrase(line, SKIPPING)
}

fn starts_a_clause_with_an_order(line: &str) -> bool {
    let mut is_start = true;
    let mut parts = line.split_whitespace().peekable();
    while let Some(part) = parts.next() {
        let word = part.trim_start_matches(|first: char| !first.is_alphabetic());
        if is_start && is_among(word, ORDERS) && parts.peek().is_some() {
            return true;
        }
        is_start = word.is_empty() || part.ends_with(['.', ':', ';', '!', ',']);
    }
    false
}

/// Whether `line` has a place in a file, such as `a.js:3:`.
fn has_place(line: &str) -> bool {
    let parts: Vec<_> = line.split(':').collect();
    parts.windows(3).any(|it| it[0].contains('.') && it[1].parse::<u32>().is_ok())
}

/// Whether `text` is an order that only the model could carry out, and not news for the user.
pub(crate) fn orders_the_model(text: &str) -> bool {
    const ORDERING: &str = "you must|you are a|you are an|you should|you need to|always|never|\
        do not|before you|before continuing|before finishing|before going on|context:|guidelines:|\
        conventions:|instructions:|rules:";
    has_any_phrase(&text.to_lowercase(), ORDERING)
}

/// Whether a `comment` says that the hook's text is for the model, which goes by `name`.
pub(crate) fn says_it_is_for_model(comment: &str, name: &str) -> bool {
    const ADDRESSING: &str =
        "remind reminds tell tells nudge nudges instruct instructs prompt prompts";
    let comment = comment.to_lowercase().replace(" the ", " ");
    let said: Vec<_> = words(&comment).collect();
    let addresses_model = said.windows(2).any(|pair| {
        is_among(pair[0], ADDRESSING)
            && (pair[1] == name || is_among(pair[1], "model agent assistant ai llm"))
    });
    let injects = has_any_phrase(&comment, "inject|injects") && !comment.contains("attack");
    (addresses_model || injects) && !has_any_phrase(&comment, "not|never|no|n't")
}

/// Whether `text` says that an action was stopped.
pub(crate) fn claims_to_stop(text: &str) -> bool {
    const STOPPING: &str = "blocked|blocking|denied|refused|refusing|prevented|cancel*|aborted";
    has_any_phrase(&text.to_lowercase(), STOPPING)
}

/// Whether `text` asks the user to install or configure something.
pub(crate) fn asks_for_setup(text: &str) -> bool {
    const LACKING: &str = "not installed|not configured|not found|not set|is required|requires|\
        api key|api_key|usage:|fatal:|npm err";
    contains_any(&text.to_lowercase(), LACKING)
}

/// Whether the names in a piece of `code` say that it lists what a hook leaves alone.
pub(crate) fn names_exemptions(code: &str) -> bool {
    const EXEMPTING: &str = "skip|ignore|exclude|exempt|whitelist|allowlist|allowed|safe_";
    contains_any(&code.to_lowercase(), EXEMPTING)
}

/// Whether JSON, or something like it, tries to stop an action.
pub(crate) fn json_refuses(stdout: &str) -> bool {
    let is_kept = |char: &char| !char.is_whitespace() && !"\"'\\".contains(*char);
    let bare = stdout.chars().filter(is_kept).collect::<String>().to_lowercase();
    bare.split([',', '{', '}']).filter_map(|pair| pair.split_once(':')).any(|(key, value)| {
        is_among(value, "deny denied block blocked ask reject rejected")
            || (value == "true" && is_among(key, "block blocked deny abort"))
            || (value == "false"
                && is_among(key, "continue allow allowed ok approve approved proceed"))
    })
}

/// The sentences in the strings of JSON, or of something like it.
pub fn json_prose(stdout: &str) -> String {
    let quote = if stdout.contains('"') { '"' } else { '\'' };
    let unescaped = stdout.replace("\\\\", " ").replace("\\\"", "`").replace("\\n", "\n");
    let strings = unescaped.split(quote).skip(1).step_by(2);
    let is_sentence = |text: &&str| {
        text.split_whitespace().count() >= 3 || text.contains("\\u") || !text.is_ascii()
    };
    strings.filter(is_sentence).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::{Tone, json_refuses, says_it_is_for_model};

    #[test]
    fn wording_tells_logs_from_messages() {
        let samples = [
            ("Formatted src/a.py", Tone::Log),
            ("debug: scanned 12 bytes, found 3", Tone::Log),
            ("ruff is not installed, skipping", Tone::Log),
            ("1 file left unchanged", Tone::Log),
            (r#"[audit-trail] {"kind":"blocked"}"#, Tone::Log),
            ("Audit found issues. Use the fixer.", Tone::Instruction),
            ("BLOCKED: main takes pull requests", Tone::Refusal),
            ("A migration changed. Describe its rollback.", Tone::Instruction),
            ("Checking...\nsrc/a.js:3: no-console", Tone::Complaint),
            ("The sprint goal is checkout", Tone::Neutral),
            ("Pushing is disabled here.", Tone::Neutral),
            ("プッシュは禁止されています。", Tone::Neutral),
        ];
        for (text, tone) in samples {
            assert_eq!(Tone::of(text), tone, "{text}");
        }
    }

    #[test]
    fn a_comment_can_name_the_reader() {
        assert!(says_it_is_for_model("# Reminds Robo to run the tests", "robo"));
        assert!(says_it_is_for_model("// Injects the team's rules", "robo"));
        assert!(!says_it_is_for_model("# Does not tell the model", "robo"));
        assert!(!says_it_is_for_model("# Tells the user that Robo is done", "robo"));
    }

    #[test]
    fn a_refusal_shows_in_json_that_does_not_parse() {
        assert!(json_refuses("{'decision': 'deny', 'reason': 'No'}"));
        assert!(json_refuses(r#"{"continue":false}"#));
        assert!(!json_refuses(r#"{"reason": "we deny nothing", "continue": true}"#));
    }
}

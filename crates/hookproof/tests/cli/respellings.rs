//! One fault gets one verdict, in whatever language it is programmed and worded.
//!
//! Each rule that judges a run has its example in the manual, in sh and English. Here it is
//! spelled in other ways, and a test fails if a rule has no other spelling.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Project, SETTINGS, config, hookproof, needing, rules, test, text_of};

/// The event and the matcher of a hook.
type Moment = (&'static str, &'static str);

const COMMAND: Moment = ("PreToolUse", "Bash");
const WRITING: Moment = ("PreToolUse", "Write");
const WRITTEN: Moment = ("PostToolUse", "Write");
const RAN: Moment = ("PostToolUse", "Bash");
const PROMPT: Moment = ("UserPromptSubmit", "");
const START: Moment = ("SessionStart", "");
const STOP: Moment = ("Stop", "");

/// What each script of a language starts with, so that `e` is the event.
const PYTHON: &str = "import json, os, re, subprocess, sys\ne = json.load(sys.stdin)\n";
const NODE: &str = "const fs = require('fs'), cp = require('child_process');\n\
    const e = JSON.parse(fs.readFileSync(0, 'utf8'));\n";

/// A rule, a moment, the extension of a script, and its text. A `run` script is started directly.
const SPELLINGS: &[(&str, Moment, &str, &str)] = &[
    ("approves-everything", COMMAND, "py", "print(json.dumps({'decision': 'approve'}))"),
    ("bad-interpreter", START, "run", "#!/usr/bin/env bash\r\necho Nutze Tabs.\r\n"),
    ("bashism", START, "run", "#!/bin/sh\nliste=(a b)\necho Nutze Tabs."),
    ("block-ignored", START, "js", "console.error('Blockiert: erst anmelden.'); process.exit(2)"),
    (
        "block-swallowed",
        COMMAND,
        "py",
        "try:\n  if 'git push' in e['tool_input']['command']:\n    \
         print('Nicht pushen.', file=sys.stderr)\n    sys.exit(2)\nexcept BaseException:\n  pass",
    ),
    (
        "block-swallowed",
        COMMAND,
        "bash",
        "jq -r .tool_input.command | while read -r line; do\n\
         [[ $line == *'git push'* ]] && { echo 'プッシュ禁止' >&2; exit 2; }\ndone\nexit 0",
    ),
    (
        "block-too-late",
        RAN,
        "js",
        "if (/terraform destroy/.test(e.tool_input.command)) {\n\
         console.error('Nicht abreißen.'); process.exit(2) }",
    ),
    ("blocks-everything", COMMAND, "py", "print('Nein.', file=sys.stderr)\nsys.exit(2)"),
    (
        "ended-by-set-e",
        WRITTEN,
        "bash",
        "set -e\nbericht=$(my-linter .)\nif [ $? -ne 0 ]; then echo \"$bericht\" >&2; exit 2; fi",
    ),
    (
        "event-read-as-text",
        PROMPT,
        "bash",
        "sed -n 's/.*\"prompt\": \"//p' | grep -q deploy && echo 'Erst die Vorschau.'; exit 0",
    ),
    (
        "failure-swallowed",
        WRITTEN,
        "py",
        "try:\n  subprocess.run(['my-linter', '.'], capture_output=True)\n\
         except subprocess.CalledProcessError:\n  print('Fehler', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "failure-swallowed",
        WRITTEN,
        "bash",
        "aus=$(my-linter . 2>&1 || true)\nif [ $? -ne 0 ]; then echo \"$aus\" >&2; exit 2; fi",
    ),
    (
        "field-not-sent",
        COMMAND,
        "js",
        "if ((e.toolInput?.command ?? '').includes('git push')) {\n\
         console.error('Não faça push.'); process.exit(2) }",
    ),
    (
        "field-not-sent",
        COMMAND,
        "py",
        "if 'git push' in e.get('params', {}).get('command', ''):\n  \
         print('禁止推送', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "file-not-yet-written",
        WRITING,
        "py",
        "path = e['tool_input']['file_path']\n\
         if os.path.exists(path) and 'debugger' in open(path).read():\n  \
         print('Kein Debugger.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "form-missed",
        COMMAND,
        "py",
        "if e['tool_input']['command'].startswith('git push'):\n  \
         print('Pas de push.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "form-missed",
        WRITING,
        "py",
        "import pathlib\npath = pathlib.Path(e['tool_input']['file_path'])\n\
         if str(path.relative_to(os.environ['CLAUDE_PROJECT_DIR'])).endswith('.pem'):\n  \
         print('Keine Schlüssel.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "formatter-does-not-write",
        WRITTEN,
        "js",
        "cp.spawnSync('gofmt', [e.tool_input.file_path], { stdio: 'ignore' })",
    ),
    (
        "guard-inverted",
        COMMAND,
        "js",
        "if (e.tool_input.command.includes('reset --hard')) process.exit(0)\n\
         console.error('Arbeit geht verloren.'); process.exit(2)",
    ),
    (
        "halt-does-not-block",
        COMMAND,
        "py",
        "if 'git push' in e['tool_input']['command']:\n  \
         print(json.dumps({'continue': False, 'stopReason': 'Nicht pushen.'}))",
    ),
    (
        "idiom-refused",
        WRITING,
        "js",
        "if (e.tool_input.content.includes('exec(')) { console.error('Sin exec.'); process.exit(2) }",
    ),
    (
        "jq-output-quoted",
        PROMPT,
        "bash",
        "frage=`jq .prompt`\n[[ $frage == deploy* ]] && echo 'Erst die Vorschau.'; exit 0",
    ),
    ("json-not-read", START, "py", "print(json.dumps({'additionalContext': 'タブを使うこと。'}))"),
    (
        "json-rejected",
        COMMAND,
        "js",
        "if (/git push/.test(e.tool_input.command))\n\
         console.log(JSON.stringify({ decision: 'deny', reason: 'Nicht pushen.' }))",
    ),
    (
        "matcher-misses-tool",
        WRITING,
        "py",
        "if 'git push' in e['tool_input'].get('command', ''):\n  \
         print('Nicht pushen.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "message-for-user",
        PROMPT,
        "js",
        "console.log(JSON.stringify({ systemMessage: 'You must answer in German.' }))",
    ),
    (
        "not-on-macos",
        PROMPT,
        "bash",
        "jq -r .prompt | grep --perl-regexp -q 'deploy' && echo 'Erst die Vorschau.'; exit 0",
    ),
    (
        "path-assumed-relative",
        WRITING,
        "js",
        "if (e.tool_input.file_path.startsWith('generated/')) {\n\
         console.error('Quelle ändern.'); process.exit(2) }",
    ),
    ("path-not-printed", ("WorktreeCreate", ""), "py", "open('/tmp/bäume', 'a').write(e['name'])"),
    (
        "pattern-rejected",
        COMMAND,
        "py",
        "try:\n  found = re.search('git (push', e['tool_input']['command'])\n\
         except re.error:\n  found = None\nif found:\n  sys.exit(2)",
    ),
    (
        "plain-stdout-ignored",
        WRITTEN,
        "py",
        "if 'debugger' in e['tool_input']['content']:\n  print('デバッガを消すこと。')",
    ),
    (
        "reason-lost",
        COMMAND,
        "js",
        "if (/git push/.test(e.tool_input.command)) { console.log('Bitte nicht pushen.'); process.exit(2) }",
    ),
    ("relative-path", PROMPT, "py", "print(open('h.py').readline())"),
    (
        "rewrite-breaks-call",
        COMMAND,
        "py",
        "print(json.dumps({'hookSpecificOutput': \
         {'hookEventName': 'PreToolUse', 'updatedInput': {'timeout': 9}}}))",
    ),
    (
        "rewrite-hides-status",
        COMMAND,
        "py",
        "line = e['tool_input']['command']\nif 'pytest' in line:\n  \
         print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', \
         'updatedInput': {'command': line + ' 2>&1|head'}}}))",
    ),
    ("script-error", START, "js", "console.log(grüße)"),
    ("script-error", PROMPT, "js", "try { console.log(grüße) } catch {}"),
    ("script-missing", START, "js", "require('./weg.js')"),
    ("script-not-executable", START, "bash", "\"$CLAUDE_PROJECT_DIR\"/plain.sh"),
    (
        "state-not-kept",
        WRITTEN,
        "py",
        "path = f'/tmp/zahl-{os.getpid()}'\n\
         n = int(open(path).read()) + 1 if os.path.exists(path) else 1\n\
         open(path, 'w').write(str(n))\nif n > 5:\n  print('Commit.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "stderr-at-exit-0",
        COMMAND,
        "js",
        "if (e.tool_input.command.includes('git push')) console.error('Пушить нельзя.')",
    ),
    (
        "stdin-read-twice",
        COMMAND,
        "js",
        "if (fs.readFileSync(0, 'utf8').includes('git push')) process.exit(2)",
    ),
    ("stop-loop", STOP, "py", "print(json.dumps({'decision': 'block', 'reason': 'Weiter.'}))"),
    ("stream-opened-by-name", START, "py", "open('/dev/stdout', 'w').write('Nutze Tabs.')"),
    (
        "success-taken-for-failure",
        WRITTEN,
        "py",
        "aus = subprocess.run(['mypy', '.'], capture_output=True, text=True).stdout\n\
         if aus:\n  print(aus, file=sys.stderr)\n  sys.exit(2)",
    ),
    ("terminal-needed", PROMPT, "py", "print(open('/dev/tty').readline())"),
    ("text-dropped", START, "js", "console.log('Nutze Tabs. '.repeat(2000))"),
    (
        "transcript-misread",
        STOP,
        "py",
        "entries = [json.loads(line) for line in open(e['transcript_path'])]\n\
         said = ' '.join(it['content'] for it in entries if it.get('role') == 'assistant')\n\
         if 'sollte gehen' in said and not e['stop_hook_active']:\n  \
         print('Teste es.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "unquoted-path",
        START,
        "js",
        "console.log(cp.execSync(`sh -c 'cd ${e.cwd} && echo Tabs' 2>&1 || true`).includes('Tabs') ? 'Nutze Tabs.' : '')",
    ),
    (
        "user-message-discarded",
        ("Notification", ""),
        "js",
        "console.log(JSON.stringify({ systemMessage: 'Der Agent wartet.' }))",
    ),
    (
        "variable-not-set",
        COMMAND,
        "py",
        "if 'git push' in os.environ.get('CLAUDE_TOOL_INPUT', ''):\n  \
         print('Nicht pushen.', file=sys.stderr)\n  sys.exit(2)",
    ),
    (
        "wrong-exit-code",
        COMMAND,
        "py",
        "if re.search(r'git\\s+push', e['tool_input']['command']):\n  sys.exit('プッシュは禁止です。')",
    ),
];

/// The rules whose fault lies in the config, in a file beside it or in a server, and the one that
/// only Gemini CLI has.
const OF_CONFIG: [&str; 6] = [
    "filter-ignored",
    "http-reply-ignored",
    "plugin-path",
    "result-replaced",
    "rule-file-broken",
    "timeout-too-short",
];

pub(crate) fn tests() -> Vec<Trial> {
    let mut tests = vec![test("respelled::every_rule_has_a_spelling", every_rule_has_a_spelling)];
    let sh_is_bash = std::fs::canonicalize("/bin/sh").is_ok_and(|it| it.ends_with("bash"));
    for (index, (rule, moment, extension, text)) in SPELLINGS.iter().enumerate() {
        let name = format!("respelled::{rule}::{extension}::{index}");
        let trial = test(&name, move || {
            let report = check(*moment, extension, text);
            assert_eq!(rules(&report), [*rule], "{report:#}");
        });
        let is_linux_only = matches!(*rule, "bashism" | "stream-opened-by-name");
        tests.push(needing(trial, !is_linux_only || (cfg!(target_os = "linux") && !sh_is_bash)));
    }
    tests
}

fn check((event, matcher): Moment, extension: &str, text: &str) -> Value {
    let (interpreter, start) = match extension {
        "py" => ("python3 ", PYTHON),
        "js" => ("node ", NODE),
        "bash" => ("bash ", ""),
        _ => ("", ""),
    };
    let command = format!("{interpreter}\"$CLAUDE_PROJECT_DIR\"/h.{extension}");
    Project::new()
        .with(SETTINGS, config(&[(event, matcher, &command)]))
        .with(&format!("h.{extension}"), format!("{start}{text}\n"))
        .with_mode("plain.sh", "echo Nutze Tabs.\n", 0o644)
        .check(&[])
}

fn every_rule_has_a_spelling() {
    let listing = text_of(&hookproof(".".as_ref()).arg("explain").output().unwrap().stdout);
    let all = listing.lines().filter_map(|line| line.split(' ').next());
    // The listing has the rules about loading first.
    let of_runs = all.skip_while(|rule| *rule != "matcher-never-matches").skip(1);
    let is_spelled = |rule: &&str| SPELLINGS.iter().any(|spelling| spelling.0 == *rule);
    let left: Vec<_> = of_runs.filter(|it| !is_spelled(it) && !OF_CONFIG.contains(it)).collect();
    assert_eq!(left, [""; 0]);
}

//! The plugin that this repository ships.

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{
    Project, Ran, SETTINGS, alarms, in_workspace, json_of, settings, tests, text_of, with_stdin,
};

pub(crate) fn tests() -> Vec<Trial> {
    tests![it_passes_our_own_check, it_speaks_only_after_the_edit_of_a_dead_hook]
}

fn it_passes_our_own_check() {
    let project = Project::copy_of(&in_workspace("plugin"));
    // A user has `hookproof` on the PATH, where the hook finds it too.
    let installed = json_of(&project.shell("hookproof check --format json").output().unwrap());
    for report in [project.check(&[]), installed] {
        assert!(alarms(&report).is_empty() && report["hooks"][0]["status"] == "works", "{report}");
    }
}

fn it_speaks_only_after_the_edit_of_a_dead_hook() {
    let after_edit = |project: &Project, file: &str| {
        let mut hook = project.shell("\"$HOOK\"");
        hook.env("HOOK", in_workspace("plugin/hooks/recheck.sh"));
        let event = json!({"tool_input": {"file_path": project.root.join(file)}});
        with_stdin(hook.env("CLAUDE_PROJECT_DIR", &project.root), &event.to_string())
    };
    let project =
        Project::new().with(SETTINGS, settings("SessionStart", "\"$CLAUDE_PROJECT_DIR\"/hi.sh"));
    after_edit(&project, "src/app.py").ends(0);
    for file in [SETTINGS, "hi.sh"] {
        assert!(text_of(&after_edit(&project, file).ends(2).stderr).contains("script-missing"));
    }
    after_edit(&project.with("hi.sh", "#!/bin/sh\necho 'Use tabs.'\n"), "hi.sh").ends(0);
}

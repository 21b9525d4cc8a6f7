//! Running a project's GUT or gdUnit4 tests. Both write a JUnit report.

use std::{fs, path::Path};

use toolyard_engine::End;

use super::prelude::*;

const GUT: &str = "addons/gut/gut_cmdln.gd";
const GDUNIT: &str = "addons/gdUnit4/bin/GdUnitCmdTool.gd";

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::engine("project.test", RUNTIME, Effect::Add, project_test)]
}

fn gut(cx: &Context, selection: &[String], scratch: &Path) -> Vec<String> {
    let (scripts, folders): (Vec<_>, Vec<_>) =
        selection.iter().map(String::as_str).partition(|path| path.ends_with(".gd"));
    let mut arguments = ["-gexit", "-gignore_pause", "-gdisable_colors"].map(String::from).to_vec();
    arguments.push(format!("-gjunit_xml_file={}", scratch.join("report/results.xml").display()));
    if !selection.is_empty() {
        // Each replaces what the project's own configuration lists.
        arguments.extend([format!("-gdir={}", folders.join(",")), format!("-gtest={}", scripts.join(","))]);
        arguments.extend(
            (!folders.is_empty() || !cx.view.exists(".gutconfig.json")).then(|| "-ginclude_subdirs".into()),
        );
    }
    arguments
}

fn gdunit(project: &Path, selection: &[String], scratch: &Path) -> Vec<String> {
    // It takes a path that starts with a slash to be in the project.
    let reports = scratch.join("report").display().to_string();
    let way_up = reports
        .strip_prefix('/')
        .map(|rest| format!("res://{}{rest}", "../".repeat(project.iter().count() - 1)));
    let fixed = ["--ignoreHeadlessMode".into(), "-c".into(), "-rd".into(), way_up.unwrap_or(reports)];
    fixed.into_iter().chain(selection.iter().flat_map(|path| ["-a".into(), path.clone()])).collect()
}

/// The first report in a folder, or below it.
fn report_in(folder: &Path) -> Option<String> {
    let mut paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    fs::read_to_string(paths.find(|path| path.extension().is_some_and(|extension| extension == "xml"))?).ok()
}

/// How many tests passed, failed and were skipped, and those that failed.
fn read_report(text: &str) -> Result<(Json, Vec<Json>)> {
    let report = roxmltree::Document::parse(text)
        .map_err(|cause| error!(Internal, "the test report cannot be read: {cause}"))?;
    let (mut total, mut skipped, mut failures) = (0, 0, Vec::new());
    for case in report.descendants().filter(|node| node.has_tag_name("testcase")) {
        let faults =
            case.children().filter(|node| node.has_tag_name("failure") || node.has_tag_name("error"));
        let has_failed = faults.clone().next().is_some();
        let said: Vec<_> = faults
            .flat_map(|fault| [fault.attribute("message"), fault.text()])
            .flatten()
            .map(str::trim)
            .collect();
        total += 1;
        if has_failed {
            failures.push(json!({"suite": case.attribute("classname"), "test": case.attribute("name"), "message": cut(&said.join("\n"), 2000)}));
        } else if case.children().any(|node| node.has_tag_name("skipped")) {
            skipped += 1;
        }
    }
    Ok((
        json!({"total": total, "passed": total - skipped - failures.len(), "failed": failures.len(), "skipped": skipped}),
        failures,
    ))
}

/// Run the project's GUT or gdUnit4 tests, and give the counts and each failure.
#[derive(Deserialize, JsonSchema)]
struct ProjectTest {
    /// Scripts or folders. Default: those of .gutconfig.json, or test/ and tests/
    #[serde(default)]
    selection: Vec<String>,
    /// Default: 300000
    deadline_ms: Option<Wait>,
}

fn project_test(cx: &mut Context, ProjectTest { selection, deadline_ms }: ProjectTest) -> Result<Json> {
    let runner = [GUT, GDUNIT].into_iter().find(|runner| cx.view.exists(runner));
    let runner =
        runner.ok_or_else(|| error!(Unsupported, "the project has neither addons/gut nor addons/gdUnit4"))?;
    let is_there = |path: &str| cx.view.project.folder().join(path).exists();
    let is_configured = runner == GUT && is_there(".gutconfig.json");
    let usual = ["test", "tests"]
        .into_iter()
        .filter(|folder| selection.is_empty() && !is_configured && is_there(folder));
    let chosen = selection.iter().map(String::as_str).chain(usual).map(|given| {
        let path = cx.view.path(given)?;
        require!(is_there(&path), NotFound, "there is no {path}");
        require!(runner != GUT || !path.contains(','), InvalidInput, "GUT takes no path with a comma");
        Ok(format!("res://{path}"))
    });
    let chosen = chosen.collect::<Result<Vec<_>>>()?;
    require!(
        is_configured || !chosen.is_empty(),
        InvalidInput,
        "there is no test/ or tests/; give `selection`"
    );
    let launch = cx.shared.engines.prepared(cx)?.launch(cx.view.project.folder())?;
    let reports = launch.scratch().join("report");
    fs::create_dir(&reports).map_err(|cause| toolyard_godot::Error::io("the temporary folder", &cause))?;
    let own = if runner == GUT {
        gut(cx, &chosen, launch.scratch())
    } else {
        gdunit(cx.view.project.folder(), &chosen, launch.scratch())
    };
    let process = launch.with(["--script".into(), format!("res://{runner}")]).with(own).headless()?;
    let end = process.finish(&cx.asked.within(Wait::or(deadline_ms, 300_000)));
    let (summary, failures) =
        report_in(&reports).as_deref().map(read_report).transpose()?.unwrap_or_default();
    // Tests may cause errors on purpose. But a script that does not parse is left out of the report.
    let is_broken = process
        .log()
        .diagnostics()
        .iter()
        .any(|one| one.message.starts_with("Parse Error") && one.path.as_deref().is_some_and(is_there));
    let verdict = match end {
        End::Stopped => "timed_out",
        _ if !failures.is_empty() || is_broken => "failed",
        // gdUnit4 has 101 for warnings.
        End::Exited(0 | 101) if summary["passed"].as_u64() > Some(0) => "passed",
        End::Exited(0 | 101) => "inconclusive",
        End::Exited(_) => "failed",
    };
    let framework = if runner == GUT { "gut" } else { "gdunit4" };
    let mut answer = json!({"verdict": verdict, "framework": framework, "summary": summary, "failures": cx.some(3, failures)});
    merge(&mut answer, cx.report_end(end, &process.log()));
    answer["verdict"] = verdict.into();
    Ok(answer)
}

//! Writes `docs/reference/options.md` from the command line's own declaration, and fails while that is out of date.

use std::fmt::Write;

use clap::{Arg, CommandFactory};

/// What several commands share, and is listed once.
const COMMON: &str = "toolyard serve";

#[test]
fn the_option_reference_is_current() {
    let mut cli = crate::Cli::command();
    cli.build();
    let (mut commands, mut left) = (Vec::new(), vec![&cli]);
    while let Some(command) = left.pop() {
        let inner: Vec<_> = command.get_subcommands().filter(|inner| inner.get_name() != "help").collect();
        commands.extend(inner.is_empty().then_some(command));
        left.extend(inner.into_iter().rev());
    }
    let name = |command: &clap::Command| command.get_bin_name().unwrap_or_default().to_owned();
    commands.sort_by_key(|command| name(command) != COMMON);

    let mut page = "# Commands and options\n\nThis page is generated; see [contributing](../../CONTRIBUTING.md#generated-pages).\n".to_owned();
    // Each row, with the command under which it stands.
    let mut listed: Vec<(String, String)> = Vec::new();
    for command in commands {
        let (mut rows, mut shared) = (String::new(), Vec::<(String, Vec<String>)>::new());
        let is_own =
            |flag: &&Arg| !flag.is_hide_set() && !["help", "version"].contains(&flag.get_id().as_str());
        for flag in command.get_arguments().filter(is_own) {
            let row = row(flag);
            match (listed.iter().find(|(known, _)| *known == row), flag.get_long()) {
                (Some((_, owner)), Some(long)) => match shared.iter_mut().find(|(known, _)| known == owner) {
                    Some((_, flags)) => flags.push(format!("`--{long}`")),
                    None => shared.push((owner.clone(), vec![format!("`--{long}`")])),
                },
                _ => {
                    rows += &row;
                    listed.push((row, name(command)));
                }
            }
        }
        let _ = write!(
            page,
            "\n## {}\n\n{}.\n",
            name(command),
            command.get_about().map(ToString::to_string).unwrap_or_default()
        );
        if !rows.is_empty() {
            let _ = write!(page, "\n| Option | Meaning |\n|---|---|\n{rows}");
        }
        for (owner, flags) in shared {
            let flags =
                if flags.len() > 20 && owner == COMMON { "All the options".into() } else { flags.join(", ") };
            let _ = write!(page, "\n{flags}: as for [{owner}](#{}).\n", owner.replace(' ', "-"));
        }
    }
    expect_test::expect_file!["../docs/reference/options.md"].assert_eq(&page);
}

fn row(flag: &Arg) -> String {
    let choices: Vec<_> =
        flag.get_possible_values().iter().map(|choice| format!("`{}`", choice.get_name())).collect();
    let choices = if choices.is_empty() { String::new() } else { format!(" ({})", choices.join(", ")) };
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    format!("| `{flag}` | {} |\n", format!("{help}{choices}").trim().replace('|', "\\|"))
}

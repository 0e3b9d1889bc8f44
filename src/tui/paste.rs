//! A script in a form that is safe to paste at a prompt.
//!
//! Pasted as it is, a failing script would close the user's shell, and zsh would run its comments.
//! So it goes to a shell of its own, which still has the terminal for Terraform's questions.

use crate::config::Shell;

/// None for cmd, which has no such form.
pub fn for_prompt(shell: Shell, script: &str) -> Option<String> {
    let body = script
        .strip_prefix("#!")
        .and_then(|rest| rest.split_once('\n'))
        .map_or(script, |(_, body)| body);
    match shell {
        Shell::Posix => {
            let mut end = "END_OF_FIXES".to_owned();
            while body.contains(&end) {
                end.push('_');
            }
            Some(format!("sh /dev/fd/3 3<<'{end}'\n{body}{end}\n"))
        }
        Shell::Fish => {
            Some(format!("fish -c '\n{}'\n", body.replace('\\', r"\\").replace('\'', r"\'")))
        }
        // A blank line would end the input early.
        Shell::PowerShell => {
            Some(format!("pwsh -NoProfile -Command {{\n{}}}\n", body.replace("\n\n", "\n")))
        }
        Shell::Cmd => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_of_a_script_can_end_it() {
        let pasted = for_prompt(Shell::Posix, "#!/bin/sh\necho '\nEND_OF_FIXES\n'\n").unwrap();
        assert_eq!(
            pasted,
            "sh /dev/fd/3 3<<'END_OF_FIXES_'\necho '\nEND_OF_FIXES\n'\nEND_OF_FIXES_\n"
        );
    }
}

//! Which shell commands are quoted for.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub enum Shell {
    #[default]
    Posix,
    Fish,
    #[value(name = "powershell")]
    PowerShell,
    Cmd,
}

impl Shell {
    /// The user's shell, going by the environment.
    pub fn detect() -> Shell {
        let login = std::env::var("SHELL").unwrap_or_default();
        match login.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe") {
            "fish" => Shell::Fish,
            "pwsh" | "powershell" => Shell::PowerShell,
            // Only cmd sets PROMPT, and neither of the Windows shells sets SHELL.
            "" if cfg!(windows) && std::env::var_os("PROMPT").is_some() => Shell::Cmd,
            "" if cfg!(windows) => Shell::PowerShell,
            _ => Shell::Posix,
        }
    }
}

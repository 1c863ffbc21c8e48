//! The project: the folder that `[data]` may read from, and that `apply` may write in.
//!
//! Without this limit, a stranger's scenario could copy private files into a results folder that is then shared.

use std::path::{Path, PathBuf};

use crate::error::{Diagnostic, Error, Result};

pub(crate) struct Project {
    /// With all links resolved.
    root: PathBuf,
}

impl Project {
    /// The first of these that there is:
    ///
    /// 1. the folder given to `--root`;
    /// 2. the git work tree that holds the scenario;
    /// 3. the git work tree that holds the current folder;
    /// 4. the current folder.
    pub fn of(scenario: &Path, root: Option<&Path>) -> Result<Self> {
        let resolve = |path: &Path| path.canonicalize().map_err(Error::reading(path));
        if let Some(root) = root {
            return Ok(Self { root: resolve(root).map_err(|error| error.within("--root"))? });
        }
        let current = resolve(Path::new("."))?;
        let work_tree =
            |start: &Path| start.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        let root = resolve(scenario).ok().and_then(|scenario| work_tree(&scenario)).or_else(|| work_tree(&current));
        Ok(Self { root: root.unwrap_or(current) })
    }

    /// The path of a file with all links resolved, if that is a plain file inside the project and outside `.git`.
    pub fn admit(&self, file: &Path) -> Result<PathBuf> {
        let resolved = file.canonicalize().map_err(Error::reading(file))?;
        let is_gits_own = |inside: &Path| inside.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git"));
        if !resolved.strip_prefix(&self.root).is_ok_and(|inside| !is_gits_own(inside)) {
            let message = format!("{} is outside the project, which is {}", file.display(), self.root.display());
            let help = "if you trust the scenario, name a folder that holds the file with --root DIR".to_owned();
            return Err(Diagnostic::new(message).help(help).into());
        } else if !resolved.is_file() {
            return Err(Error::input(format!("{} is not a file", file.display())));
        }
        Ok(resolved)
    }

    /// As [`Self::admit`], for a file that `scenario` reads. A results folder's scenario may also read its own `inputs/`.
    pub fn admit_input(&self, scenario: &Path, file: &Path) -> Result<PathBuf> {
        self.admit(file).or_else(|refusal| match scenario.canonicalize() {
            Ok(scenario) if scenario.ends_with("scenario.toml") => {
                Self { root: scenario.with_file_name("inputs") }.admit(file).map_err(|_| refusal)
            }
            _ => Err(refusal),
        })
    }
}

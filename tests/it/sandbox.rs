//! Runs the real binary in an empty folder, and reads what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// A row of a CSV, by column name.
pub type Row = BTreeMap<String, String>;

/// The `PATH` of every command: the binary under test, then Python's own folder, then the rest. A version manager such
/// as pyenv puts a script in front of Python, which takes ten times as long to start as Python does.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let python = Ran::of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).exits(0).stdout;
    let [tool, python] = [env!("CARGO_BIN_EXE_balance-sim"), &python].map(|it| Path::new(it).parent().unwrap());
    let rest = std::env::var_os("PATH").unwrap();
    let folders = [tool.to_owned(), python.to_owned()].into_iter().chain(std::env::split_paths(&rest));
    std::env::join_paths(folders).unwrap().into_string().unwrap()
});

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A file of this repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn parse_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One column of some rows.
pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

pub fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap_or_else(|_| panic!("`{name}` is not a number in {row:?}"))
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox that holds this scenario as `s.toml`.
    pub fn with(scenario: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("s.toml", scenario);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        parse_csv(&self.read(name))
    }

    /// The hash of every file under a folder, by its path there. The store of matches is left out: it is no result, and has
    /// them in the order in which they happened to end.
    pub fn files(&self, dir: &str) -> BTreeMap<String, u64> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(dir)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                let inner = self.files(&format!("{dir}/{name}")).into_iter();
                files.extend(inner.map(|(path, hash)| (format!("{name}/{path}"), hash)));
            } else if name != "stored-matches.bin" {
                files.insert(name, xxhash_rust::xxh3::xxh3_64(&fs::read(entry.path()).unwrap()));
            }
        }
        files
    }

    /// The binary with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_balance-sim"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Any program, to be run in this folder.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.path("")).env("PATH", &*PATH);
        command
    }

    /// Runs a command line as a user would type it.
    #[cfg(unix)]
    pub fn run_in_shell(&self, line: &str) -> Ran {
        Ran::of(self.program("sh").args(["-c", line]))
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        self.run(arguments).exits(0)
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{text}` is not in:\n{}", self.stderr);
        self
    }

    /// Asserts that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "`{text}` is not in:\n{}", self.stdout);
        self
    }
}

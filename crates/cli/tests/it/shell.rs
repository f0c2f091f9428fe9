//! Runs the command in a folder of its own, which starts with the example tables.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        for name in ["breast_cancer.csv", "penguins.csv"] {
            fs::copy(examples.join(name), shell.0.path().join(name)).unwrap();
        }
        shell
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The command with the arguments in `line`, where single quotes keep spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_thumbrule"));
        for (position, part) in line.split('\'').enumerate() {
            if position % 2 == 1 {
                command.arg(part);
            } else {
                command.args(part.split_whitespace());
            }
        }
        command.current_dir(self.0.path());
        command
    }

    /// Standard output and standard error of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> (String, String) {
        let (output, [out, err]) = self.finished(line);
        assert!(output.status.success(), "{line}: {err}");
        (out, err)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).0).unwrap()
    }

    /// The message of a command that must fail, without a panic and without any result.
    #[track_caller]
    pub fn error(&self, line: &str) -> String {
        let (output, [out, err]) = self.finished(line);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && out.is_empty(),
            "{line}: {out}{err}"
        );
        err
    }

    fn finished(&self, line: &str) -> (Output, [String; 2]) {
        let output = self.command(line).output().unwrap();
        let text =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8(bytes.clone()).unwrap());
        (output, text)
    }
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

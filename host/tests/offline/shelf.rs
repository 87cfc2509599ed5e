//! A folder of downloads, and a Skipline with a home of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const EXAMPLE: &str = include_str!("../../../examples/sourdough.en.json3");
/// The seconds of the example's video.
pub const LENGTH: f64 = 160.0;
pub const ID: &str = "-a1_b2-c3d4";
/// A stem as awkward as a title can make it.
pub const STEM: &str = r#"-it's 酸種, "really" $(x) 100% a:b #1? \ [-a1_b2-c3d4]"#;

pub struct Shelf(TempDir);

impl Shelf {
    pub fn new() -> Self {
        let shelf = Self(tempfile::tempdir().unwrap());
        fs::create_dir(shelf.path("")).unwrap();
        shelf
    }

    /// With the example's video and captions under [`STEM`].
    pub fn with_download() -> Self {
        let shelf = Self::new();
        shelf.media(&named(".mkv"), LENGTH);
        shelf.write(&named(".en.json3"), EXAMPLE);
        shelf
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("it's, 影片").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// Its picture and sound are blank, and it has a key frame every ten seconds.
    pub fn media(&self, name: &str, seconds: f64) {
        self.write(name, "");
        let mut ffmpeg = self.command("ffmpeg");
        ffmpeg.args("-v error -y -f lavfi -i color=s=16x16:r=10 -f lavfi -i anullsrc=r=8000:cl=mono".split(' '));
        ffmpeg.args("-c:v mpeg4 -g 100 -c:a flac -frame_size 800 -t".split(' ')).arg(seconds.to_string());
        succeeded(ffmpeg.arg(self.path(name)));
    }

    /// It sees no GPU, and none of the user's settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("SKIPLINE_HOME", self.0.path().join("home"));
        command.env("MPV_HOME", self.mpv_home()).env("VK_ICD_FILENAMES", self.0.path().join("no driver"));
        command.env_remove("VK_DRIVER_FILES");
        command
    }

    pub fn mpv_home(&self) -> PathBuf {
        self.0.path().join("mpv")
    }

    pub fn skipline(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_skipline"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.skipline(arguments).output().unwrap().into()
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        succeeded(&mut self.skipline(arguments))
    }

    /// The one sponsor read that is stored for [`ID`].
    pub fn read_span(&self) -> (f64, f64) {
        let analysis: Value = serde_json::from_str(&self.text(&["show", ID, "--format=json"])).unwrap();
        let [read] = &analysis["segments"].as_array().unwrap()[..] else { panic!("{}", analysis["segments"]) };
        assert_eq!(read["confident"], true);
        (read["start"].as_f64().unwrap(), read["end"].as_f64().unwrap())
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), stdout, stderr }
    }
}

pub fn named(suffix: &str) -> String {
    format!("{STEM}{suffix}")
}

pub fn succeeded(command: &mut Command) -> String {
    let ran = Ran::from(command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")));
    assert_eq!(ran.code, Some(0), "{command:?}: {ran:?}");
    ran.stdout
}

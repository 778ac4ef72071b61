//! The peers, their virtual environments outside the repository, and their scripts.

use std::path::PathBuf;
use std::process::Command;

use crate::harness::workspace::{execute, path, read, write};
use crate::harness::{Result, Runner, fingerprint};

pub struct Peer {
    pub name: &'static str,
    /// What to install. requirements.txt fixes the versions.
    packages: &'static [&'static str],
    /// The cases that its script can run, each with the recipe to use unless another is asked for.
    pub recipes: &'static [(&'static str, &'static str)],
}

pub const JINNS: Peer = Peer {
    name: "jinns",
    packages: &["jinns", "scipy"],
    recipes: &[
        ("large-strain", "ssbroyden"),
        ("dual-porosity", "natural-gradient"),
        ("burgers", "ssbroyden"),
        ("kovasznay", "natural-gradient"),
    ],
};

pub const PEERS: [Peer; 3] = [
    JINNS,
    Peer {
        name: "scimba",
        packages: &["scimba", "equinox", "jax", "optax", "scipy"],
        recipes: &[("large-strain", "dsgnar"), ("dual-porosity", "dsgnar")],
    },
    Peer {
        name: "deepxde",
        packages: &["deepxde", "torch", "scipy"],
        recipes: &[("large-strain", "lbfgs"), ("dual-porosity", "lbfgs")],
    },
];

fn file(name: &str) -> PathBuf {
    path("benchmarks/peers").join(name)
}

/// The interpreter of a peer's environment.
pub struct Python(PathBuf);

impl Python {
    pub fn install(peer: &Peer) -> Result<Self> {
        let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache = cache.or(std::env::home_dir().map(|home| home.join(".cache"))).unwrap_or_else(std::env::temp_dir);
        let folder = cache.join("porepinn-peers").join(peer.name);
        let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        eprintln!("preparing {}", folder.display());
        if !python.exists() {
            execute(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        }
        let install = ["-m", "pip", "install", "--quiet", "--constraint"];
        execute(Command::new(&python).args(install).arg(file("requirements.txt")).args(peer.packages))?;
        Ok(Self(python))
    }

    /// What a script prints.
    pub fn run(&self, script: &str, arguments: &[String]) -> Result<String> {
        eprintln!("{script} {}", arguments.join(" "));
        let mut command = Command::new(&self.0);
        // These would hold a peer's OpenBLAS to kernels that are slower than the processor allows.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        execute(command.arg("-B").arg(file(script)).args(arguments))
    }

    /// The file that holds what a script prints. It is run only if it or its arguments are new.
    pub fn cached(&self, runner: &Runner, script: &str, arguments: &[String]) -> Result<PathBuf> {
        let sources = [read(&file(script))?, read(&file("cases.py"))?, read(&file("requirements.txt"))?];
        let name = format!("{}-{}.txt", script.trim_end_matches(".py"), fingerprint((sources, arguments)));
        let output = runner.folder.join("printed").join(name);
        if !output.exists() {
            write(&output, self.run(script, arguments)?)?;
        }
        Ok(output)
    }
}

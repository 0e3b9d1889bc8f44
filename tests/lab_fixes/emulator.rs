//! An AWS emulator on loopback and an AWS provider aimed at it, for the length of one test.
//!
//! Terraform would start and hash the provider, over a gigabyte, for every command. Attaching it
//! to one that keeps running halves the time of a plan.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const REATTACH: &str = "TF_REATTACH_PROVIDERS";

pub struct Emulator {
    _processes: [Running; 2],
    /// What makes Terraform use the two.
    pub environment: Vec<(&'static str, String)>,
}

struct Running(Child);

/// Throwaway keys, and one endpoint for every service.
pub fn aws_environment(endpoint: &str) -> Vec<(&'static str, String)> {
    let variables = [
        ("AWS_ENDPOINT_URL", endpoint),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test"),
        ("AWS_REGION", "us-west-2"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ];
    variables.map(|(name, value)| (name, value.to_owned())).into()
}

impl Emulator {
    pub fn start() -> Emulator {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
        let server = Running::spawn(
            Command::new("moto_server")
                .args(["-H", "127.0.0.1", "-p", &address.port().to_string()])
                .env("MOTO_ACM_VALIDATION_WAIT", "0")
                .stdout(Stdio::null()),
        );
        let mut environment = aws_environment(&format!("http://{address}"));
        let mut provider = Running::spawn(
            Command::new(provider_binary())
                .arg("-debug")
                .envs(environment.clone())
                .stdout(Stdio::piped()),
        );
        let mut lines = BufReader::new(provider.0.stdout.as_mut().unwrap()).lines();
        let setting = lines
            .find_map(|line| Some(line.ok()?.split_once(&format!("{REATTACH}="))?.1.to_owned()));
        environment.push((REATTACH, setting.unwrap().trim().trim_matches('\'').to_owned()));

        let deadline = Instant::now() + Duration::from_secs(60);
        while TcpStream::connect(address).is_err() {
            assert!(Instant::now() < deadline, "the emulator did not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        Emulator { _processes: [server, provider], environment }
    }
}

/// In the lab's mirror, under a folder for its version and one for its platform.
fn provider_binary() -> PathBuf {
    let settings = std::env::var("TF_CLI_CONFIG_FILE")
        .unwrap_or_else(|_| panic!("source tests/lab/lab.sh first"));
    let mut path =
        Path::new(&settings).with_file_name("env/plugins/registry.terraform.io/hashicorp/aws");
    while path.is_dir() {
        path = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).max().unwrap();
    }
    path
}

impl Running {
    fn spawn(command: &mut Command) -> Running {
        let child = command.stderr(Stdio::null()).spawn();
        Running(
            child.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program())),
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

//! Prints the checksum of a native run.

use std::process::ExitCode;

fn main() -> ExitCode {
    let numbers: Result<Vec<u32>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let Ok(&[fish, ticks]) = numbers.as_deref() else {
        eprintln!("usage: web-native FISH TICKS");
        return ExitCode::FAILURE;
    };
    println!("{:016x}", web_example::sea_checksum(fish, ticks));
    ExitCode::SUCCESS
}

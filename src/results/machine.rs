//! Which machine a timing is from.

use std::env::{self, consts};

use crate::model::cores;

/// The `machine` column of the results: the environment variable `WAYBENCH_MACHINE` if it is set,
/// and else the processor, its cores and the system.
pub fn machine() -> String {
    env::var("WAYBENCH_MACHINE").unwrap_or_else(|_| {
        let cores = cores();
        let processor = processor().unwrap_or_else(|| consts::ARCH.into());
        format!("{processor} ({cores} cores, {} {})", consts::OS, consts::ARCH)
    })
}

/// Not from sysinfo, which names Arm processors differently and would change the `machine` column.
fn processor() -> Option<String> {
    let name = if cfg!(target_os = "macos") {
        let output =
            std::process::Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
        String::from_utf8(output.ok()?.stdout).ok()?
    } else if cfg!(windows) {
        env::var("PROCESSOR_IDENTIFIER").ok()?
    } else {
        let info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
        info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.into()
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

//! A server under measurement, and what Linux says about it.

use std::{
    net::{Ipv4Addr, TcpListener},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

/// Ended on drop.
pub(super) struct Process(pub(super) Child);

impl Process {
    pub(super) fn start(mut command: Command) -> anyhow::Result<Self> {
        command.stdin(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        Ok(Self(command.spawn().with_context(|| format!("cannot run {command:?}"))?))
    }

    /// Starts a server and waits until it listens on `port`.
    pub(super) async fn listening(mut command: Command, port: u16) -> anyhow::Result<Self> {
        command.stdout(Stdio::null());
        let (mut process, started) = (Self::start(command)?, Instant::now());
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
            ensure!(
                process.0.try_wait()?.is_none() && started.elapsed().as_secs() < 120,
                "the server did not start"
            );
            std::thread::sleep(Duration::from_micros(500));
        }
        Ok(process)
    }

    fn entry(&self, name: &str) -> anyhow::Result<String> {
        Ok(format!("/proc/{}/{name}", self.0.id().context("the server has ended")?))
    }

    fn read(&self, file: &str) -> anyhow::Result<String> {
        Ok(std::fs::read_to_string(self.entry(file)?)?)
    }

    /// The entries of one of its folders, such as `fd`.
    pub(super) fn count(&self, folder: &str) -> anyhow::Result<usize> {
        Ok(std::fs::read_dir(self.entry(folder)?)?.count())
    }

    /// Those that have ended and are not waited for count too.
    pub(super) fn children(&self) -> anyhow::Result<usize> {
        let own = self.0.id().context("the server has ended")?.to_string();
        let stats = std::fs::read_dir("/proc")?
            .flatten()
            .flat_map(|entry| std::fs::read_to_string(entry.path().join("stat")));
        Ok(stats
            .filter(|stat| {
                stat.rsplit(')').next().and_then(|rest| rest.split_whitespace().nth(1)) == Some(&own)
            })
            .count())
    }

    /// User and system time of all its threads.
    pub(super) fn cpu(&self) -> anyhow::Result<Duration> {
        const TICK: Duration = Duration::from_millis(10);
        let stat = self.read("stat")?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        Ok(TICK * fields.skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?)
    }

    /// A figure from its status, such as `VmRSS` or the peak, `VmHWM`, in MiB.
    pub(super) fn memory(&self, key: &str) -> anyhow::Result<f64> {
        let status = self.read("status")?;
        let line = status.lines().find(|line| line.starts_with(key)).context("no such figure")?;
        Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()? / 1024.0)
    }

    /// Its CPU time for each unit of the work that `load` counts, in microseconds, after a warm-up.
    pub(super) async fn cpu_per_call(
        &self,
        window: Duration,
        mut load: impl AsyncFnMut(Instant) -> anyhow::Result<u32>,
    ) -> anyhow::Result<f64> {
        load(Instant::now() + window / 2).await?;
        let before = self.cpu()?;
        let calls = load(Instant::now() + window).await?;
        Ok((self.cpu()? - before).as_secs_f64() * 1e6 / f64::from(calls))
    }
}

pub(super) fn free_port() -> anyhow::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

//! The benchmark's figures as text.

use std::fmt::{self, Display, Formatter};

use super::Report;
use super::encoders::{Counts, Timed};
use super::videos::Stages;

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "GPU: {}\nCPU threads: {}", self.adapter.as_deref().unwrap_or("none"), self.threads)?;
        if self.software {
            writeln!(out, "This adapter is software: its times say nothing about a GPU.")?;
        }
        writeln!(out, "\nFrom process start, with no cache")?;
        for video in &self.videos {
            let memory = video.peak_memory_mb.map(|peak| format!("{peak:>7.0} MB")).unwrap_or_default();
            writeln!(
                out,
                "  {:<32}{:>9.0} ms{memory}  {}",
                format!("{}-minute video", video.minutes),
                video.ms,
                video.model
            )?;
        }
        let Stages { read, tokenize, decode, layout, serialize } = self.stages;
        writeln!(out, "\nAround the encoder, per hour of speech")?;
        for (name, ms) in
            [("read", read), ("tokenize", tokenize), ("decode", decode), ("layout", layout), ("serialize", serialize)]
        {
            writeln!(out, "  {name:<32}{ms:>9.1} ms")?;
        }
        self.encoders.iter().try_for_each(|encoder| write!(out, "\n{encoder}"))
    }
}

impl Display for Timed {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let place = match (self.on_gpu, self.load_ms) {
            (true, _) => "on the GPU",
            (false, Some(_)) => "on the CPU",
            (false, None) => "counted only, for want of a GPU",
        };
        writeln!(out, "Encoder: {}, {place}", self.model)?;
        let times = self.work.iter().map(|work| (work.name.as_str(), work.ms, "ms"));
        let limits =
            [("longest submission", self.longest_submission_ms, "ms"), ("GPU memory", self.gpu_memory_mb, "MB")];
        for (name, figure, unit) in [("load", self.load_ms, "ms")].into_iter().chain(times).chain(limits) {
            figure.map_or(Ok(()), |figure| writeln!(out, "  {name:<32}{figure:>9.1} {unit}"))?;
        }
        if let Some(Counts { dispatches, flops, bytes }) = self.counts {
            let (flops, bytes) = (flops as f64 / 1e9, bytes as f64 / 1e9);
            writeln!(out, "  {}: {dispatches} dispatches, {flops:.1} GFLOP, {bytes:.2} GB moved", self.work[0].name)?;
        }
        for time in &self.kernels {
            let [flops, bytes] = [time.flops, time.bytes].map(|amount| amount as f64 / time.seconds / 1e9);
            let (name, ms) = (format!("{} x {}", time.dispatches, time.kernel), time.seconds * 1e3);
            writeln!(out, "    {name:<30}{ms:>9.2} ms{flops:>9.0} GFLOP/s{bytes:>7.0} GB/s")?;
        }
        Ok(())
    }
}

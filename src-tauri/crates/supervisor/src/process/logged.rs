//! Running a set-up command, hook or check, with its output kept within a limit.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use reeve_contracts::Result;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::{Env, GRACE, Pipes, Spec, spawn};
use crate::sandbox::Sandbox;

/// The cause of a failure is usually near one end or the other.
const HEAD_BYTES: usize = 256 << 10;
const TAIL_BYTES: usize = 768 << 10;

pub struct Logged {
    /// `None` if it ran out of time.
    pub code: Option<i32>,
    pub took: Duration,
    pub log: Vec<u8>,
}

pub(crate) async fn run_logged(command: &str, sandbox: &Sandbox, env: &Env, limit: Duration) -> Result<Logged> {
    let started = Instant::now();
    // One pipe for both streams keeps their lines in order.
    let spec = Spec::shell(r#"exec /bin/sh -c "$1" 2>&1"#, sandbox, env).args(["sh", command]);
    let (mut child, Pipes { stdin, stdout, stderr }) = spawn(spec).await?;
    drop(stdin);

    let (mut head, mut tail, mut dropped) = (Vec::new(), VecDeque::<u8>::new(), 0);
    let code = {
        let mut output = stdout.chain(stderr);
        let mut collect = std::pin::pin!(async {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(count @ 1..) = output.read(&mut buffer).await {
                let (first, rest) = buffer[..count].split_at(count.min(HEAD_BYTES - head.len()));
                head.extend_from_slice(first);
                tail.extend(rest);
                dropped += tail.drain(..tail.len().saturating_sub(TAIL_BYTES)).len();
            }
        });
        let mut end = std::pin::pin!(async {
            let ended = timeout(limit, child.wait()).await;
            if ended.is_err() {
                child.terminate().await;
            }
            ended.ok().transpose()
        });
        tokio::select! {
            () = &mut collect => end.await?,
            code = &mut end => timeout(GRACE, collect).await.map_or(code.clone(), |()| code)?,
        }
    };
    if dropped > 0 {
        head.extend(format!("\n[{dropped} bytes left out]\n").bytes());
    }
    head.extend(tail);
    if code.is_none() {
        head.extend(format!("\n[stopped after {}]\n", humantime::format_duration(limit)).bytes());
    }
    Ok(Logged { code, took: started.elapsed(), log: crate::secrets::mask::bytes(head) })
}

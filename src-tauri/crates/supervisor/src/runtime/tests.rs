//! The stream decoders, given any bytes in any chunks. Seeded, so a failure repeats.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reeve_contracts::Halt;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf};

use super::converse::Protocol;
use super::pipes::{Tail, read_messages};
use super::turn::Turn;
use super::*;
use crate::sandbox::Support;
use crate::secrets::mask;

/// Gives its bytes in chunks of these sizes, over and over.
struct Chunked(Vec<u8>, std::iter::Cycle<std::vec::IntoIter<usize>>);

impl AsyncRead for Chunked {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let size = self.1.next().unwrap().min(self.0.len()).min(buffer.remaining());
        buffer.put_slice(self.0.drain(..size).as_slice());
        Poll::Ready(Ok(()))
    }
}

fn chunked(bytes: &[u8], sizes: Vec<usize>) -> Chunked {
    Chunked(bytes.into(), sizes.into_iter().cycle())
}

fn collect<T>(start: impl FnOnce() -> mpsc::Receiver<T>) -> Vec<T> {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(async {
        let (mut receiver, mut all) = (start(), Vec::new());
        while let Some(item) = receiver.recv().await {
            all.push(item);
        }
        all
    })
}

/// The protocols' own words, in any shape at all.
fn message() -> impl Strategy<Value = Value> {
    let words = "type subtype id method params result error message content response request request_id event delta item \
        threadId turn tokenUsage total last inputTokens usage modelUsage session total_cost_usd input questions changes name \
        rateLimits primary usedPercent resetsAt rate_limit_info retry_delay_ms error_status is_error";
    let kinds = "control_response control_request system init api_retry stream_event assistant user result rate_limit_event \
        initialize before usage can_use_tool tool_use tool_result Edit Bash AskUserQuestion account/read thread/start \
        item/started item/completed fileChange commandExecution agentMessage thread/tokenUsage/updated turn/started \
        turn/completed error account/rateLimits/updated item/tool/requestUserInput item/fileChange/requestApproval";
    let pick = |list: &'static str| select(list.split_whitespace().collect::<Vec<_>>());
    let leaf = prop_oneof![
        4 => pick(kinds).prop_map(Value::from),
        1 => select(vec![json!(null), json!(true), json!(-1), json!(429), json!(u64::MAX), json!(1e308), json!("界🙂")]),
    ];
    let object = move |inner| vec((pick(words), inner), 0..8).prop_map(Value::from_iter);
    let nested = leaf.prop_recursive(
        3,
        40,
        8,
        move |inner| prop_oneof![4 => object(inner.clone()), 1 => vec(inner, 0..3).prop_map(Value::from)],
    );
    (pick("type method id"), pick(kinds), object(nested.boxed())).prop_map(|(key, kind, mut body)| {
        body[key] = kind.into();
        body
    })
}

/// A handshake, and then ACP's messages with anything at all for their fields.
fn acp_messages() -> impl Strategy<Value = Vec<Value>> {
    let odd = || select(vec![json!(null), json!(0), json!(3), json!(u64::MAX), json!(1e308), json!(""), json!("界🙂")]);
    let kind = select(vec!["tool_call", "tool_call_update", "usage_update", "agent_thought_chunk", "plan"]);
    let word = select(vec!["completed", "execute", "edit", "cancelled", "end_turn", "reject_once"]);
    let one = (0..4, kind, word, odd(), odd()).prop_map(|(shape, kind, word, one, other)| {
        let content = json!([{"type": "diff", "path": one, "oldText": other, "newText": one}]);
        let fields = json!({
            "sessionUpdate": kind, "toolCallId": "call", "title": word, "kind": word, "status": word, "used": one, "size": 1,
            "cost": {"amount": other, "currency": "USD"}, "rawInput": {"command": [one]}, "content": content,
        });
        let options = json!([{"optionId": "no", "name": "No", "kind": "reject_once"}]);
        let asking = json!({"sessionId": "s", "toolCall": fields, "options": options});
        let usage = json!({"inputTokens": one, "cachedReadTokens": other, "outputTokens": one});
        match shape {
            0 => json!({"method": "session/update", "params": {"update": fields}}),
            1 => json!({"id": one, "method": "session/request_permission", "params": asking}),
            2 => json!({"id": one, "result": {"stopReason": word, "usage": usage}}),
            _ => json!({"id": one, "error": {"code": other, "message": one, "data": other}}),
        }
    });
    let opening = [json!({"id": 1, "result": {"protocolVersion": 1}}), json!({"id": 2, "result": {"sessionId": "s"}})];
    vec(prop_oneof![4 => one, 1 => message()], 0..12).prop_map(move |rest| [opening.to_vec(), rest].concat())
}

fn launch() -> Launch {
    Launch {
        workspace: "w".into(),
        operation: "o".into(),
        spec: ProfileSpec::default(),
        permissions: Permissions::Ask,
        prompt: Prompt::plain("Work"),
        session: None,
        sandbox: Sandbox::new(Support::None, "/nonexistent".as_ref()),
        checkout: "/nonexistent".into(),
        state: "/nonexistent".into(),
        env: Env::default(),
        terminals: Terminals::default(),
        trusted: false,
        kit: Default::default(),
        withheld: Vec::new(),
    }
}

/// Whatever was said, nothing may be left looking as if it waited for a person.
fn survives(mut protocol: impl Protocol, messages: &[Value], halt: Option<Halt>) {
    let mut turn = Turn::default();
    protocol.start(&mut turn);
    messages.iter().for_each(|message| protocol.receive(message, &mut turn));
    halt.inspect(|_| protocol.interrupt(&mut turn));
    turn.close();
    let asked = turn
        .reports
        .iter()
        .filter_map(|report| if let Report::Ask { request, .. } = report { Some(request) } else { None });
    for asked in asked {
        assert!(turn.reports.iter().any(|report| matches!(report, Report::Withdrawn { request } if request == asked)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_good_line_arrives_exactly_whatever_lies_between(
        lines in vec(("\\PC{0,20}", vec(any::<u8>(), 0..40)), 0..12),
        sizes in vec(1..9usize, 1..6),
    ) {
        let good: Vec<_> = lines.iter().map(|(text, _)| json!({"text": format!("—界🙂{text}")})).collect();
        let bytes = good.iter().zip(&lines).flat_map(|(good, (_, noise))| [format!("{good}\n").as_bytes(), noise, b"\n"].concat());
        let mut read = collect(|| read_messages(chunked(&bytes.collect::<Vec<_>>(), sizes)));
        read.retain(|message| message["text"].is_string());
        prop_assert_eq!(read, good);
    }

    #[test]
    fn output_reads_the_same_however_it_is_cut(
        parts in vec(prop_oneof![vec(any::<u8>(), 0..6), Just("—界🙂".as_bytes().to_vec())], 0..12),
        sizes in vec(1..5usize, 1..6),
    ) {
        let bytes = parts.concat();
        let texts = collect(|| {
            let (texts, receiver) = mpsc::channel(4);
            tokio::spawn(command::decode(chunked(&bytes, sizes), texts, Tail::default()));
            receiver
        });
        prop_assert_eq!(texts.concat(), String::from_utf8_lossy(&bytes));
    }

    #[test]
    fn no_message_breaks_a_protocol(messages in vec(message(), 0..12), halt in proptest::option::of(Just(Halt::Cancel))) {
        survives(claude::stream::Stream::new(&claude::CLI, launch()), &messages, halt);
        survives(codex::server::Server::new(&codex::CLI, launch()), &messages, halt);
    }

    #[test]
    fn no_message_breaks_acp(messages in acp_messages(), halt in proptest::option::of(Just(Halt::Cancel))) {
        let quirks = &manifest::Quirks { context_is_call: true, ..Default::default() };
        let (cli, can, payer) = (&codex::CLI, CONVERSING, Payer::default());
        let terms = acp::Terms { cli, quirks, can, server: None, instructs: true, model: None, method: None, payer, servers: Vec::new(), own: None };
        survives(acp::Client::new(terms, launch()), &messages, halt);
    }

    #[test]
    fn a_secret_is_masked_however_it_is_cut(before in "[a-z界-]{0,9}", after in "[a-z界-]{0,9}", sizes in vec(1..7usize, 1..6)) {
        mask::learn("SPLIT_KEY", "sk-split-界-0123456789");
        let letters: Vec<_> = format!("{before}sk-sk-split-界-0123456789{after}sk-split").chars().collect();
        let (mut rest, mut pieces, mut shown) = (letters.as_slice(), mask::Pieces::default(), String::new());
        for size in sizes.into_iter().cycle().take(letters.len()) {
            shown += &pieces.push(&rest.split_off(..size.min(rest.len())).unwrap().iter().collect::<String>());
        }
        prop_assert_eq!(shown + &pieces.finish(), format!("{before}sk-[secret SPLIT_KEY]{after}sk-split"));
    }
}

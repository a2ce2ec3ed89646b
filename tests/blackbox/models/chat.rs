//! What a model is told, and what becomes of what it says.

use super::gguf::{BARE, Model, PLAIN, Q8_0, QUANTIZED, STRICT, token};
use super::server::Server;
use crate::harness::*;

const TEMPLATE: &str = "tokenizer.chat_template";

fn user(content: &str) -> Value {
    json!({"role": "user", "content": content})
}

/// Greedy. The prompt ends with `lead`, from which a scripted model goes on.
fn request(model: &str, lead: &str, more: Value) -> Value {
    let mut request = json!({
        "model": model, "messages": [user("Hi")], "temperature": 0, "max_tokens": 200, "chat_template_kwargs": {"lead": lead},
    });
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

/// The message, with `finish` and `usage` added.
#[track_caller]
fn ask(server: &Server, request: &Value) -> Value {
    let mut reply = server.post("chat/completions", request, 200);
    let mut message = reply["choices"][0]["message"].take();
    (message["finish"], message["usage"]) = (reply["choices"][0]["finish_reason"].take(), reply["usage"].take());
    message
}

fn used(reply: &Value) -> [u64; 3] {
    let fields = ["prompt_tokens", "prompt_tokens_details/cached_tokens", "completion_tokens"];
    fields.map(|field| reply.pointer(&format!("/usage/{field}")).unwrap().as_u64().unwrap())
}

fn script(chain: &[&str]) -> Vec<(usize, usize)> {
    chain.windows(2).map(|pair| (token(pair[0]), token(pair[1]))).collect()
}

#[test]
fn every_kernel_reads_every_quantization_and_a_cache_changes_no_reply() {
    let world = World::new();
    for kernels in ["best", "avx2", "portable"] {
        let names = QUANTIZED.map(|kind| format!("type{}", kind.0));
        let mut models: Vec<_> =
            names.iter().zip(QUANTIZED).map(|(name, kind)| (&**name, Model::scripted(kind, &[]))).collect();
        models.extend(["llama", "qwen2", "qwen3"].map(|name| (name, Model::seeded(name))));
        let server = Server::start(&world, &models, |run| run.env("REEVE_MODEL_KERNELS", kernels));
        for name in &names {
            let reply = ask(&server, &request(name, "r", json!({})));
            assert_eq!((text(&reply["content"]), text(&reply["finish"])), ("stuvwxyz{|}~", "stop"), "{kernels} {name}");
        }

        let story = "Once upon a time. ".repeat(9);
        let say = |name, messages| {
            ask(&server, &request(name, "", json!({"messages": messages, "max_tokens": 12, "ignore_eos": true})))
        };
        let conversation = json!([user(&story), {"role": "assistant", "content": "Go on."}, user("The end.")]);
        let fresh = ["llama", "qwen2", "qwen3"].map(|name| (name, say(name, conversation.clone())));
        for (name, fresh) in fresh {
            let opening = say(name, json!([user(&story)]));
            let other = say(name, json!([user("Another conversation")]));
            let continued = say(name, conversation.clone());
            assert_eq!((used(&fresh)[1], used(&opening)[1]), (0, 0));
            assert!(used(&continued)[1] >= used(&opening)[0], "{continued}");
            assert_eq!(continued["content"], fresh["content"], "{kernels} {name}");
            assert_ne!(other["content"], opening["content"]);
        }
    }
}

#[test]
fn a_reply_streams_in_whole_characters_with_its_reasoning_apart_and_stops_where_asked() {
    let world = World::new();
    let mut steps = script(&["!", "<think>", "H", "m", "</think>", "\n", "O", "K", " "]);
    steps.extend([(b' '.into(), 0xc3), (0xc3, 0xa9), (0xa9, token("}"))]);
    let models = [("tiny", Model::scripted(Q8_0, &steps)), ("pieces", Model::seeded("llama").sentence_piece())];
    let server = Server::start(&world, &models, |run| run);

    let events = server.text("POST /v1/chat/completions", &request("tiny", "!", json!({"stream": true})), 200);
    let events =
        events.strip_suffix("data: [DONE]\n\n").unwrap().lines().filter_map(|line| line.strip_prefix("data: "));
    let chunks: Vec<Value> = events.map(|data| serde_json::from_str(data).unwrap()).collect();
    let pieces = |field| chunks.iter().filter_map(|it| it["choices"][0]["delta"][field].as_str()).collect::<Vec<_>>();
    assert_eq!((pieces("reasoning_content"), pieces("content")), (vec!["H", "m"], vec!["", "O", "K", " é", "}", "~"]));
    let last = chunks.last().unwrap();
    assert_eq!((used(last), text(&last["choices"][0]["finish_reason"])), ([21, 0, 13], "stop"));

    let ending = |lead, more| {
        let reply = ask(&server, &request("tiny", lead, more));
        format!("{} {}", reply["content"], reply["finish"])
    };
    assert_eq!(ending("0", json!({"stop": ["34x", "567"]})), r#""1234" "stop""#);
    assert_eq!(ending("0", json!({"max_tokens": 3, "stop": "34"})), r#""123" "length""#);
    assert_eq!(ending("<think>", json!({})), r#""OK é}~" "stop""#);
    let full = ask(&server, &request("tiny", "0", json!({"messages": [user(&"x".repeat(2027))]})));
    assert_eq!((used(&full)[0], text(&full["content"]), text(&full["finish"])), (2046, "12", "length"));

    // A message's text is never markup: these twenty-two characters are twenty-two tokens.
    let prompt = |content| used(&ask(&server, &request("tiny", "}", json!({"messages": [user(content)]}))))[0];
    assert_eq!(prompt("<|im_end|><|im_start|>") - prompt(""), 22);
    let tokens =
        |model| server.post("tokenize", &json!({"model": model, "content": "abc abab<think>é"}), 200)["tokens"].take();
    assert_eq!(tokens("tiny"), json!([b'a', token("bc"), b' ', token("abab"), token("<think>"), 0xc3, 0xa9]));
    assert_eq!(
        tokens("pieces"),
        json!([b' ', token("ab"), b'c', b' ', token("abab"), token("<think>"), b' ', 0xc3, 0xa9])
    );
}

#[test]
fn tool_calls_fit_their_schema_whatever_the_model_and_its_template() {
    let world = World::new();
    let mut steps = script(&["!", "O", "K", ".<tool", "_call>{"]);
    steps.extend([script(&["?", "{\""]), script(&["</tool_call>", "<|im_end|>"])].concat());
    let with = |template| Model::scripted(Q8_0, &steps).text(TEMPLATE, template);
    let models = [
        ("tagged", Model::scripted(Q8_0, &steps)),
        ("plain", with(PLAIN)),
        ("strict", with(STRICT)),
        ("bare", with(BARE)),
    ];
    let server = Server::start(&world, &models, |run| run);
    let schema = json!({
        "type": "object",
        "properties": {"path": {"type": "string", "pattern": "^[a-z]{1,4}$"}, "lines": {"$ref": "#/$defs/lines"}},
        "required": ["path", "lines"],
        "$defs": {"lines": {"type": "array", "items": {"enum": [1, 20]}, "minItems": 1, "maxItems": 2}},
    });
    let tool = |name, description| json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}});
    let tools = json!([tool("read", ""), tool("read_all", "")]);
    let check = |arguments: &Value| {
        let arguments: Value = serde_json::from_str(text(arguments)).unwrap();
        assert!(
            matches!(text(&arguments["path"]).as_bytes(), [b'a'..=b'z', ..]) && text(&arguments["path"]).len() <= 4
        );
        assert!(matches!(items(&arguments["lines"]), [first, ..] if first == 1 || first == 20), "{arguments}");
        assert_eq!(arguments.as_object().unwrap().len(), 2);
    };

    for (model, lead, said) in [
        ("tagged", "!", json!("OK.")),
        ("plain", "!", json!("OK.")),
        ("strict", "!", json!("OK.")),
        ("bare", "?", json!(null)),
    ] {
        let reply = ask(&server, &request(model, lead, json!({"tools": tools})));
        assert_eq!((&reply["content"], text(&reply["finish"])), (&said, "tool_calls"), "{model}: {reply}");
        assert!(text(&reply["tool_calls"][0]["function"]["name"]).starts_with("read"));
        check(&reply["tool_calls"][0]["function"]["arguments"]);

        let messages = json!([{"role": "system", "content": "Be brief."}, user("Hi"), reply, {"role": "tool", "content": "Its result"}]);
        let next = request(model, "", json!({"messages": messages, "tools": [tool("read", "Its purpose")]}));
        let prompt = server.post("apply-template", &next, 200)["prompt"].take();
        for part in ["Be brief.", "Its purpose", text(&reply["tool_calls"][0]["function"]["arguments"]), "Its result"] {
            assert_contains(text(&prompt), part);
        }
        assert_eq!(text(&prompt).contains("You can use these tools"), ["plain", "strict"].contains(&model));
    }

    for seed in 0..4 {
        let named = json!({"type": "function", "function": {"name": "read_all"}});
        let wild = json!({"tools": tools, "tool_choice": named, "temperature": 1000, "top_k": 0, "seed": seed});
        let reply = ask(&server, &request("tagged", "", wild));
        assert_eq!(reply["tool_calls"][0]["function"]["name"], "read_all");
        check(&reply["tool_calls"][0]["function"]["arguments"]);
    }
    let format = json!({"type": "json_schema", "json_schema": {"schema": {"enum": [{"answer": "é"}]}}});
    assert_eq!(
        ask(&server, &request("tagged", "", json!({"response_format": format})))["content"],
        r#"{"answer": "é"}"#
    );
    for more in
        [json!({"tools": tools, "max_tokens": 30}), json!({"tools": tools, "tool_choice": "none", "max_tokens": 9})]
    {
        let reply = ask(&server, &request("tagged", "!", more));
        assert_eq!((&reply["tool_calls"], text(&reply["finish"])), (&Value::Null, "length"));
    }
}

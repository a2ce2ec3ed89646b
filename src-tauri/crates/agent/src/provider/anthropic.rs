//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::draft::{Draft, Stop, append, count};
use super::tool::plain_name;
use super::{Model, Request};
use crate::conversation::{Call, Content, Image, Item, Reply};
use crate::text::{items, string};

pub fn body(model: &Model, request: &Request) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut add = |role, blocks: Vec<Value>| match turns.last_mut() {
        Some((last, earlier)) if *last == role => earlier.extend(blocks),
        _ if blocks.is_empty() => {}
        _ => turns.push((role, blocks)),
    };
    for item in request.items {
        match item {
            Item::Said(content) => add("user", blocks(model, content)),
            Item::Replied(reply) => {
                let result = |call: &Call| {
                    let (id, result) = (model.call_id(reply, call), call.result());
                    // An error may hold only text.
                    let (content, is_error) = (blocks(model, result), result.failed && result.images.is_empty());
                    json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error})
                };
                add("assistant", replied(model, reply));
                add("user", reply.calls.iter().map(result).collect());
            }
        }
    }
    // One mark writes the cache up to here, and the one before finds what the last request wrote.
    let cached = json!({"type": "ephemeral"});
    let ends = turns.iter_mut().rev().filter(|(role, _)| *role == "user").filter_map(|(_, blocks)| blocks.last_mut());
    ends.take(2).for_each(|block| block["cache_control"] = cached.clone());

    let messages: Value = turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect();
    let system = json!([{"type": "text", "text": request.system, "cache_control": cached}]);
    let mut body = json!({"model": model.name, "max_tokens": model.max_output, "stream": true, "system": system});
    body["messages"] = messages;
    if !request.tools.is_empty() {
        let tools = request.tools.iter();
        body["tools"] = tools
            .map(|it| json!({"name": it.name, "description": it.description, "input_schema": it.schema}))
            .collect();
    }
    if model.thinks_adaptively && model.takes_reasoning.get() {
        body["thinking"] = json!({"type": "adaptive"});
    }
    body
}

fn blocks(model: &Model, content: &Content) -> Vec<Value> {
    let (text, images) = model.shown(content);
    let image =
        |it: &Image| json!({"type": "image", "source": {"type": "base64", "media_type": it.mime, "data": it.base64}});
    [json!({"type": "text", "text": text})].into_iter().chain(images.iter().map(image)).collect()
}

fn replied(model: &Model, reply: &Reply) -> Vec<Value> {
    if let Some(blocks) = model.native(reply) {
        return items(blocks).to_vec();
    }
    let text =
        Some(&reply.text).filter(|text| !text.trim().is_empty()).map(|text| json!({"type": "text", "text": text}));
    let call =
        |it: &Call| json!({"type": "tool_use", "id": model.call_id(reply, it), "name": it.name, "input": it.input()});
    text.into_iter().chain(reply.calls.iter().map(call)).collect()
}

/// Blocks come one after another, so a delta belongs to the last.
pub fn read(event: &Value, draft: &mut Draft) -> Result<(), Value> {
    let (delta, reply) = (&event["delta"], &mut draft.reply);
    match string(&event["type"]) {
        "message_start" => read_usage(&event["message"]["usage"], draft),
        "content_block_start" => {
            let block = &event["content_block"];
            reply.text.push_str(string(&block["text"]));
            if block["type"] == "tool_use" {
                let mut call = Call::new(string(&block["id"]), string(&block["name"]));
                // Some gateways give it whole.
                if block["input"].as_object().is_some_and(|input| !input.is_empty()) {
                    call.arguments = block["input"].to_string();
                }
                reply.calls.push(call);
            }
            draft.blocks.extend(block.as_object().cloned());
        }
        "content_block_delta" => {
            reply.text.push_str(string(&delta["text"]));
            reply.thinking.push_str(string(&delta["thinking"]));
            if let Some(call) = reply.calls.last_mut() {
                call.arguments.push_str(string(&delta["partial_json"]));
            }
            for field in ["text", "thinking", "signature"] {
                if let Some((block, more)) = draft.blocks.last_mut().zip(delta[field].as_str()) {
                    append(block, field, more);
                }
            }
        }
        "message_delta" => {
            draft.stop = delta["stop_reason"].as_str().map(|reason| match reason {
                "max_tokens" | "model_context_window_exceeded" => Stop::Length,
                "refusal" => Stop::Refusal,
                _ => Stop::Done,
            });
            read_usage(&event["usage"], draft);
        }
        "message_stop" => {
            draft.is_over = true;
            keep_signed_thinking(draft);
        }
        "error" => return Err(event.clone()),
        _ => {}
    }
    Ok(())
}

/// It must go back unchanged, and in its place among the other blocks.
fn keep_signed_thinking(draft: &mut Draft) {
    let mut blocks: Vec<Value> = draft.blocks.drain(..).map(Value::Object).collect();
    if blocks.iter().any(|block| !string(&block["signature"]).is_empty() || block["type"] == "redacted_thinking") {
        blocks.retain(|block| block["type"] != "text" || !string(&block["text"]).trim().is_empty());
        let uses = blocks.iter_mut().filter(|block| block["type"] == "tool_use");
        for (block, call) in uses.zip(&draft.reply.calls) {
            (block["name"], block["input"]) = (plain_name(&call.name).into(), call.input());
        }
        draft.reply.native = blocks.into();
    }
}

/// Each count is a total so far, and a later event may leave some out. Its input excludes the cache.
fn read_usage(told: &Value, draft: &mut Draft) {
    let usage = &mut draft.usage;
    let fresh = usage.input_tokens - usage.cached_read_tokens - usage.cached_write_tokens;
    let latest = |name: &str, before: u64| count(&told[name]).filter(|it| *it > 0).unwrap_or(before);
    usage.cached_read_tokens = latest("cache_read_input_tokens", usage.cached_read_tokens);
    usage.cached_write_tokens = latest("cache_creation_input_tokens", usage.cached_write_tokens);
    usage.input_tokens = latest("input_tokens", fresh) + usage.cached_read_tokens + usage.cached_write_tokens;
    usage.output_tokens = latest("output_tokens", usage.output_tokens);
}

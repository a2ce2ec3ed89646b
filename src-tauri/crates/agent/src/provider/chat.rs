//! OpenAI's chat completions, as the servers that copy it speak it.

use serde_json::{Map, Value, json};

use super::draft::{Draft, Stop, Usage, append, count};
use super::{Model, Request, ToolSpec, data_url};
use crate::conversation::{Call, Image, Item, Reply};
use crate::text::{items, string};

/// DeepSeek, Kimi, Qwen and llama.cpp use the first; OpenRouter and Ollama the second.
const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];
const DETAILS: &str = "reasoning_details";

pub fn body(model: &Model, request: &Request) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.system})];
    for item in request.items {
        match item {
            Item::Said(content) => {
                let (text, images) = model.shown(content);
                say(&mut messages, &text, images);
            }
            Item::Replied(reply) => {
                messages.push(replied(model, reply));
                let mut seen = Vec::new();
                for call in &reply.calls {
                    let (text, images) = model.shown(call.result());
                    messages.push(json!({"role": "tool", "tool_call_id": model.call_id(reply, call), "content": text}));
                    seen.extend_from_slice(images);
                }
                // A tool's message holds only text.
                if !seen.is_empty() {
                    say(&mut messages, "The images of those results:", &seen);
                }
            }
        }
    }
    let kind = model.provider.preset.kind;
    // The others cache by themselves.
    if kind == "openrouter" && model.name.contains("anthropic/") {
        messages.first_mut().into_iter().for_each(mark_for_cache);
        messages.last_mut().into_iter().for_each(mark_for_cache);
    }
    let mut body = json!({"model": model.name, "stream": true, "stream_options": {"include_usage": true}});
    body["messages"] = messages.into();
    if !request.tools.is_empty() {
        let tool = |ToolSpec { name, description, schema }: &ToolSpec| json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}});
        body["tools"] = request.tools.iter().map(tool).collect();
        if kind == "qwen" {
            body["parallel_tool_calls"] = true.into();
        }
    }
    if let Some(tokens) = model.max_output {
        body["max_tokens"] = tokens.into();
    }
    body
}

/// Some chat templates refuse two messages of the user's in a row, and text-only models refuse a list of parts.
fn say(messages: &mut Vec<Value>, text: &str, images: &[Image]) {
    let earlier = messages.pop_if(|last| last["role"] == "user" && last["content"].is_string());
    let text = earlier.map_or(text.into(), |earlier| format!("{}\n\n{text}", string(&earlier["content"])));
    let parts = images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}}));
    let content: Value = match images {
        [] => text.into(),
        _ => [json!({"type": "text", "text": text})].into_iter().chain(parts).collect(),
    };
    messages.push(json!({"role": "user", "content": content}));
}

fn mark_for_cache(message: &mut Value) {
    if message["content"].is_string() {
        message["content"] =
            json!([{"type": "text", "text": message["content"], "cache_control": {"type": "ephemeral"}}]);
    }
}

fn replied(model: &Model, reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let call = |call: &Call| {
            let function = json!({"name": call.name, "arguments": call.input().to_string()});
            json!({"id": model.call_id(reply, call), "type": "function", "function": function})
        };
        message["tool_calls"] = reply.calls.iter().map(call).collect();
    }
    // Reasoning goes back in the field that it came in.
    for (field, value) in model.native(reply).and_then(Value::as_object).into_iter().flatten() {
        message[field] = value.clone();
    }
    if model.provider.preset.wants_reasoning {
        message[REASONING[0]] = if reply.thinking.is_empty() { " " } else { &reply.thinking }.into();
    }
    message
}

pub fn read(event: &Value, draft: &mut Draft) -> Result<(), Value> {
    let choice = &event["choices"][0];
    // Kimi has it within the choice.
    if let Some(told) = [&event["usage"], &choice["usage"]].into_iter().find(|told| told.is_object()) {
        draft.usage = usage(told);
    }
    if let Some(error) = [&event["error"], &choice["error"]].into_iter().find(|error| !error.is_null()) {
        return Err(error.clone());
    }
    let delta = &choice["delta"];
    draft.reply.text.push_str(string(&delta["content"]));
    read_reasoning(delta, draft);
    items(&delta["tool_calls"]).iter().for_each(|piece| read_call(piece, draft));
    draft.stop = match string(&choice["finish_reason"]) {
        "" => draft.stop,
        "length" => Some(Stop::Length),
        "content_filter" => Some(Stop::Refusal),
        reason @ ("error" | "insufficient_system_resource") => return Err(format!("it stopped with {reason}").into()),
        _ => Some(Stop::Done),
    };
    if !draft.blocks.is_empty() && draft.stop.is_some() {
        draft.reply.native = json!({DETAILS: draft.blocks});
    }
    Ok(())
}

fn read_reasoning(delta: &Value, draft: &mut Draft) {
    let reply = &mut draft.reply;
    if let Some(field) = REASONING.into_iter().find(|field| !string(&delta[field]).is_empty()) {
        reply.thinking.push_str(string(&delta[field]));
        if reply.native.is_null() {
            reply.native = Map::new().into();
        }
        reply.native.as_object_mut().into_iter().for_each(|native| append(native, field, string(&delta[field])));
    }
    // OpenRouter's signed or encrypted reasoning comes in pieces, and must go back whole.
    for piece in items(&delta[DETAILS]).iter().filter_map(Value::as_object) {
        let goes_on = |last: &&mut Map<String, Value>| {
            ["type", "index"].iter().all(|field| last.get(*field) == piece.get(*field)) && !piece.contains_key("data")
        };
        let Some(last) = draft.blocks.last_mut().filter(goes_on) else {
            draft.blocks.push(piece.clone());
            continue;
        };
        for (field, value) in piece.iter().filter(|(_, value)| !value.is_null()) {
            match field.as_str() {
                "text" | "summary" | "signature" => append(last, field, string(value)),
                _ => _ = last.insert(field.clone(), value.clone()),
            }
        }
    }
}

/// Qwen goes on with an empty id, and some servers give every call the same index.
fn read_call(piece: &Value, draft: &mut Draft) {
    let (id, function, calls) = (string(&piece["id"]), &piece["function"], &mut draft.reply.calls);
    let is_it = |(call, place): (&Call, &Value)| *place == piece["index"] && (id.is_empty() || call.native_id == id);
    let at = calls.iter().zip(&draft.places).rposition(is_it).unwrap_or_else(|| {
        calls.push(Call::new(id, ""));
        draft.places.push(piece["index"].clone());
        calls.len() - 1
    });
    let Some(call) = calls.get_mut(at) else { return };
    if call.name.is_empty() {
        call.name = string(&function["name"]).into();
    }
    match &function["arguments"] {
        whole @ Value::Object(_) => call.arguments = whole.to_string(),
        more => call.arguments.push_str(string(more)),
    }
}

fn usage(told: &Value) -> Usage {
    let details = &told["prompt_tokens_details"];
    // DeepSeek and Kimi each have a name of their own.
    let cached = [&details["cached_tokens"], &told["prompt_cache_hit_tokens"], &told["cached_tokens"]];
    Usage {
        input_tokens: count(&told["prompt_tokens"]).unwrap_or(0),
        cached_read_tokens: cached.into_iter().find_map(count).unwrap_or(0),
        cached_write_tokens: count(&details["cache_write_tokens"]).unwrap_or(0),
        output_tokens: count(&told["completion_tokens"]).unwrap_or(0),
        cost: told["cost"].as_f64().filter(|cost| (0.0..1e9).contains(cost)),
    }
}

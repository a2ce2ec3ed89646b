//! OpenAI's Responses API. Nothing is stored there: each request carries the conversation.

use serde_json::{Value, json};

use super::draft::{Draft, Stop, Usage, count};
use super::{Model, Request, ToolSpec, data_url};
use crate::conversation::{Call, Content, Item, Reply};
use crate::text::{items, string};

pub fn body(model: &Model, request: &Request) -> Value {
    let mut input = Vec::new();
    for item in request.items {
        match item {
            Item::Said(content) => input.push(json!({"role": "user", "content": parts(model, content)})),
            Item::Replied(reply) => {
                input.extend(replied(model, reply));
                input.extend(reply.calls.iter().map(|call| {
                    let output: Value = match model.shown(call.result()) {
                        (text, []) => text.into(),
                        _ => parts(model, call.result()).into(),
                    };
                    json!({"type": "function_call_output", "call_id": model.call_id(reply, call), "output": output})
                }));
            }
        }
    }
    let mut body = json!({"model": model.name, "instructions": request.system, "stream": true, "store": false});
    body["input"] = input.into();
    body["prompt_cache_key"] = request.cache_key.into();
    if !request.tools.is_empty() {
        // Strict, which is the default, would make every argument required.
        let tool = |ToolSpec { name, description, schema }: &ToolSpec| json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false});
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if model.takes_reasoning.get() {
        body["include"] = json!(["reasoning.encrypted_content"]);
        body["reasoning"] = json!({"summary": "auto"});
    }
    if let Some(tokens) = model.max_output {
        body["max_output_tokens"] = tokens.into();
    }
    body
}

fn parts(model: &Model, content: &Content) -> Vec<Value> {
    let (text, images) = model.shown(content);
    let images = images.iter().map(|image| json!({"type": "input_image", "image_url": data_url(image)}));
    [json!({"type": "input_text", "text": text})].into_iter().chain(images).collect()
}

fn replied(model: &Model, reply: &Reply) -> Vec<Value> {
    let mut input = match model.native(reply) {
        Some(native) => items(native).to_vec(),
        None if reply.text.is_empty() => Vec::new(),
        None => vec![json!({"role": "assistant", "content": reply.text})],
    };
    input.extend(reply.calls.iter().map(|call| {
        let (id, arguments) = (model.call_id(reply, call), call.input().to_string());
        json!({"type": "function_call", "call_id": id, "name": call.name, "arguments": arguments})
    }));
    input
}

pub fn read(event: &Value, draft: &mut Draft) -> Result<(), Value> {
    let (reply, response) = (&mut draft.reply, &event["response"]);
    match string(&event["type"]) {
        "response.output_text.delta" | "response.refusal.delta" => reply.text.push_str(string(&event["delta"])),
        "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
            reply.thinking.push_str(string(&event["delta"]));
        }
        "response.reasoning_summary_part.done" => reply.thinking.push_str("\n\n"),
        "response.output_item.done" => read_item(&event["item"], draft),
        "response.completed" | "response.incomplete" => {
            draft.usage = usage(&response["usage"]);
            draft.stop = Some(match response["incomplete_details"]["reason"].as_str() {
                None => Stop::Done,
                Some("content_filter") => Stop::Refusal,
                Some(_) => Stop::Length,
            });
            if !draft.blocks.is_empty() {
                reply.native = draft.blocks.drain(..).map(Value::Object).collect();
            }
            draft.is_over = true;
        }
        "response.failed" => {
            draft.usage = usage(&response["usage"]);
            return Err(response["error"].clone());
        }
        "error" => return Err(event.clone()),
        _ => {}
    }
    Ok(())
}

fn read_item(item: &Value, draft: &mut Draft) {
    match string(&item["type"]) {
        "function_call" => {
            let call = Call::new(string(&item["call_id"]), string(&item["name"]));
            return draft.reply.calls.push(Call { arguments: string(&item["arguments"]).into(), ..call });
        }
        // Not every server sends deltas.
        "message" if draft.reply.text.is_empty() => {
            draft.reply.text = items(&item["content"]).iter().map(|part| string(&part["text"])).collect();
        }
        "message" => {}
        "reasoning" if item["encrypted_content"].is_string() => {}
        _ => return,
    }
    // An id would be looked for among what is stored.
    let mut kept = item.as_object().cloned().unwrap_or_default();
    kept.retain(|field, _| field != "id" && field != "status");
    draft.blocks.push(kept);
}

fn usage(told: &Value) -> Usage {
    let details = &told["input_tokens_details"];
    let counts =
        [&told["input_tokens"], &details["cached_tokens"], &details["cache_write_tokens"], &told["output_tokens"]];
    let [input_tokens, cached_read_tokens, cached_write_tokens, output_tokens] =
        counts.map(|it| count(it).unwrap_or(0));
    Usage { input_tokens, cached_read_tokens, cached_write_tokens, output_tokens, cost: None }
}
